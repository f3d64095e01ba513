package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// moveWidths is kernel.widths: moves are 1, 2, 4, ... 32 bytes wide.
const moveWidths = 6

// moves emits the loop that applies a table of moves to records, several at a
// time: every load from the table takes the place of one that could be waiting
// for a cache.
func moves(name string, back bool) {
	function(fmt.Sprint(name, avx2), "t, d uintptr")
	t := param("t")
	first := load(field(t, "Table_moves"))
	var ends [moveWidths]Mem
	for w := range ends {
		end := load(field(t, "Table_ends").Offset(8 * w))
		LEAQ(entry(first, end), end)
		ends[w] = local(end)
	}
	widths := local(field(t, "Table_widths"))
	start, lists := local(first), [2]Mem{AllocLocal(8), AllocLocal(8)}
	d := dimAt(param("d"), "")

	byAddressing(d, func(a addressing) {
		to, from := newRecords("dst", d.dst, a.dstList, lists[0]), newRecords("src", d.src, a.srcList, lists[1])
		many, used := 4, Op(widths)
		if !a.dstList && !a.srcList {
			many = 8
		}
		if !a.dstList || !a.srcList {
			used = load(widths)
		}
		unrolled(load(d.count), many, func(n int) {
			to.find(n)
			from.find(n)
			m := load(start)
			for w, end := range ends {
				loop, done := label("move"), label("moved")
				TESTQ(U32(1<<w), used)
				JZ(done)
				end := load(end)
				define(loop)
				dst, src := offsets(m, back)
				dstAt, srcAt := to.at(dst, n), from.at(src, n)
				for i := range n {
					move(1<<w, dstAt(i), srcAt(i))
				}
				ADDQ(U8(8), m)
				CMPQ(m, end)
				JNE(loop)
				define(done)
			}
			to.advance(n)
			from.advance(n)
		})
		leave()
	})
}

// offsets loads both halves of the move at m, as the destination's and the source's.
func offsets(m reg.Register, back bool) (dst, src reg.Register) {
	low, high := GP64(), load(field(m, "Move_Dst"))
	MOVLQSX(high.As32(), low)
	SARQ(U8(32), high)
	if back {
		return high, low
	}
	return low, high
}

// byAddressing emits a branch to the body for the lists that d has.
func byAddressing(d dim, body func(addressing)) {
	for _, dstList := range []bool{false, true} {
		next := label("dstListed")
		if !dstList {
			CMPQ(d.dst.list, U8(0))
			JNE(next)
		}
		listed := label("srcListed")
		CMPQ(d.src.list, U8(0))
		JNE(listed)
		body(addressing{dstList: dstList})
		define(listed)
		body(addressing{dstList: dstList, srcList: true})
		if !dstList {
			define(next)
		}
	}
}

// records is one side of the records in hand. With a list, each has a pointer,
// which leaves no register for the list's own state.
type records struct {
	strided    side
	base, list Mem
	pointers   []reg.Register
}

func newRecords(base string, s steps, listed bool, list Mem) *records {
	if listed {
		MOVQ(load(s.list), list)
		return &records{base: argument(base), list: list}
	}
	return &records{strided: strided(param(base), s.stride)}
}

// find takes the next n records in hand.
func (r *records) find(n int) {
	if r.strided.ptr != nil {
		return
	}
	list, base := load(r.list), load(r.base)
	r.pointers = r.pointers[:0]
	for i := range n {
		r.pointers = append(r.pointers, load(at(list).Offset(8*i)))
		ADDQ(base, r.pointers[i])
	}
	ADDQ(U8(8*n), list)
	MOVQ(list, r.list)
}

// at returns the address at offset p of each of n records, and uses p up.
func (r *records) at(p reg.Register, n int) func(i int) Mem {
	if r.strided.ptr == nil {
		return func(i int) Mem { return indexed(r.pointers[i], p) }
	}
	if n == 1 {
		return func(int) Mem { return indexed(r.strided.ptr, p) }
	}
	ADDQ(r.strided.ptr, p)
	return side{ptr: p, step: r.strided.step, step3: r.strided.step3}.inTurn
}

func (r *records) advance(n int) {
	if r.strided.ptr != nil {
		r.strided.advance(n)
	}
}
