package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// ragged emits the copy of listed blocks of any lengths.
func ragged(t tier) {
	function(fmt.Sprint("ragged", t), "r uintptr")
	dst, src, r := param("dst"), param("src"), param("r")
	dstList, srcList, starts := load(field(r, "Runs_Dst")), load(field(r, "Runs_Src")), load(field(r, "Runs_Starts"))
	SUBQ(at(dstList), dst)
	SUBQ(at(srcList), src)
	i, count := GP64(), load(field(r, "Runs_Count"))
	XORQ(i, i)
	start := load(at(starts))

	// Every class of size ends in a jump of its own to the next block, which is
	// one jump less, and easier to predict.
	loop := func(cs []class) {
		block := label("block")
		define(block)
		end, to, from := load(entry(starts, i).Offset(8)), load(entry(dstList, i)), load(entry(srcList, i))
		size := load(end)
		SUBQ(start, size)
		MOVQ(end, start)
		bySize(size, cs, func(c class) {
			if c.how == masked {
				moveMasked(c.width, lowMask(size), indexed(dst, to), indexed(src, from))
			} else {
				ADDQ(dst, to)
				ADDQ(src, from)
				blockLoop{class: c, tier: t, size: size}.copy(side{ptr: to}, side{ptr: from}, 0)
			}
			next(i, count, block)
		})
	}
	if t == avx2 {
		loop([]class{{1, exact, 1}, {3, ends, 2}, {7, ends, 4}, {15, ends, 8}, {32, ends, 16}, {64, ends, 32}, {128, pairs, 32}, {0, long, 32}})
		return
	}
	Comment("Short blocks need no branch, and half vectors cross fewer cache lines.")
	mixed := label("mixed")
	CMPQ(field(r, "Runs_Longest"), U8(32))
	JA(mixed)
	loop([]class{{32, masked, 32}})
	define(mixed)
	loop([]class{{64, masked, 64}, {0, long, 64}})
}

// next counts i up, and goes back to loop or, at count, returns.
func next(i, count reg.Register, loop LabelRef) {
	INCQ(i)
	CMPQ(i, count)
	JB(loop)
	leave()
}
