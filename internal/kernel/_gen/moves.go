package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// moveWidths is kernel.widths: moves are 1, 2, 4, ... 32 bytes wide.
const moveWidths = 6

// moves emits the loop that applies a table of moves to records, four at a time
// so that reading the table costs little. The two fields of a move are the
// offsets on this function's destination and source.
func moves(name, dstField, srcField string) {
	function(fmt.Sprint(name, avx2), "t, d uintptr")
	t := param("t")
	first := load(field(t, "Table_moves"))
	var ends [moveWidths]Mem
	for w := range ends {
		end := load(field(t, "Table_ends").Offset(8 * w))
		LEAQ(entry(first, end), end)
		ends[w] = local(end)
	}
	start := local(first)
	d := dimAt(param("d"), "")
	to, from := newRecords(argument("dst"), d.dst), newRecords(argument("src"), d.src)

	byFours(local(d.count), func(n int) {
		dst, src := to.take(n), from.take(n)
		m := load(start)
		for w, end := range ends {
			loop, done := label("move"), label("moved")
			CMPQ(m, end)
			JE(done)
			define(loop)
			dstAt, srcAt := GP64(), GP64()
			MOVLQSX(field(m, dstField), dstAt)
			MOVLQSX(field(m, srcField), srcAt)
			for i := range n {
				move(1<<w, indexed(dst[i], dstAt), indexed(src[i], srcAt))
			}
			ADDQ(U8(8), m)
			CMPQ(m, end)
			JNE(loop)
			define(done)
		}
	})
	leave()
}

// records is the state of one side, which lives on the stack: the pointers to
// four records on each side leave no register for it.
type records struct{ base, stride, list Mem }

func newRecords(base Mem, s steps) records {
	return records{local(base), local(s.stride), local(s.list)}
}

// take returns pointers to the next n records.
func (r records) take(n int) []reg.Register {
	p := make([]reg.Register, n)
	for i := range p {
		p[i] = GP64()
	}
	list, listed, done := load(r.list), label("listed"), label("taken")
	MOVQ(r.base, p[0])
	TESTQ(list, list)
	JNZ(listed)
	stride := load(r.stride)
	for i := 1; i < n; i++ {
		LEAQ(indexed(p[i-1], stride), p[i])
	}
	ADDQ(p[n-1], stride)
	MOVQ(stride, r.base)
	JMP(done)

	define(listed)
	for i := n - 1; i >= 0; i-- {
		if i > 0 {
			MOVQ(p[0], p[i])
		}
		ADDQ(at(list).Offset(8*i), p[i])
	}
	ADDQ(U8(8*n), list)
	MOVQ(list, r.list)
	define(done)
	return p
}
