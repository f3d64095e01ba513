package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// This file emits the loops over the items of one row. The general loop serves
// strides and lists alike. Short blocks are too little work to hide its cost, so
// they get a loop for each common addressing too.

// A blockBody does one block.
type blockBody func(dst, src Mem)

// A cursor is one side of the general loop. The next item lies at ptr + *entry.
// With a list, the stride is 0 and entry moves on. With a stride, entry stays on a
// word that holds 0. So the loop needs no branch to tell the two apart.
type cursor struct {
	stride, firstEntry, entryStep Mem
	ptr, entry                    reg.Register
}

// newCursor emits the part of the setup that all rows share.
func newCursor(s steps, zero Mem) cursor {
	first, step, listed := load(s.list), load(U32(8)), label("listed")
	TESTQ(first, first)
	JNZ(listed)
	LEAQ(zero, first)
	XORQ(step, step)
	define(listed)
	c := cursor{stride: s.stride, firstEntry: AllocLocal(8), entryStep: AllocLocal(8), entry: GP64()}
	MOVQ(first, c.firstEntry)
	MOVQ(step, c.entryStep)
	return c
}

// next returns a new register that points to the next item.
func (c cursor) next() reg.Register {
	p := load(at(c.entry))
	ADDQ(c.ptr, p)
	ADDQ(c.entryStep, c.entry)
	ADDQ(c.stride, c.ptr)
	return p
}

// side returns c for a loop that knows whether there is a list, and that takes
// turn blocks at a time.
func (c cursor) side(listed bool, turn int) side {
	switch {
	case listed:
		return side{ptr: c.ptr, list: c.entry}
	case turn > 3:
		return strided(c.ptr, c.stride)
	}
	return side{ptr: c.ptr, step: load(c.stride)}
}

// An itemLoop is the items of the current row.
type itemLoop struct {
	dst, src cursor
	count    reg.Register
	done     LabelRef  // the end of the row
	cold     *[]func() // emit the code that lies out of line
}

// eachRowOfItems emits body for each row of the function's grid, and then exit.
func eachRowOfItems(body func(itemLoop), exit func()) {
	g, zero := loadGrid(), AllocLocal(8)
	MOVQ(U32(0), zero)
	row := itemLoop{dst: newCursor(g.items.dst, zero), src: newCursor(g.items.src, zero), done: label("row_done"), cold: new([]func())}
	g.eachRowThen(argument("dst"), argument("src"), func(dst, src, count reg.Register) {
		row.dst.ptr, row.src.ptr, row.count = dst, src, count
		MOVQ(row.dst.firstEntry, row.dst.entry)
		MOVQ(row.src.firstEntry, row.src.entry)
		body(row)
		define(row.done)
	}, exit)
	for _, emit := range *row.cold {
		emit()
	}
}

// outOfLine returns the label of code that body emits after the function's return,
// where it costs the usual path no jump. The body must end in a jump.
func (l itemLoop) outOfLine(name string, body func()) LabelRef {
	start := label(name)
	*l.cold = append(*l.cold, func() {
		define(start)
		body()
	})
	return start
}

// eachElement emits the general loop, from top on, around a loop that takes the
// elements of a block one by one. They have dstSize and srcSize bytes. That loop is
// unrolled by each of the turns, the last of which is 1.
func (l itemLoop) eachElement(top LabelRef, dstSize, srcSize int, turns []int, body blockBody) {
	l.general(top, func(dst, src reg.Register) {
		left := param("size")
		for _, turn := range turns {
			elements, rest := label("elements"), label("rest")
			SUBQ(U8(turn*dstSize), left)
			JB(rest)
			defineAligned(elements)
			for i := range turn {
				body(at(dst).Offset(i*dstSize), at(src).Offset(i*srcSize))
			}
			ADDQ(U8(turn*dstSize), dst)
			ADDQ(U8(turn*srcSize), src)
			SUBQ(U8(turn*dstSize), left)
			JAE(elements)
			define(rest)
			ADDQ(U8(turn*dstSize), left)
		}
	})
}

// general emits the general loop, which begins at top. Its body may change both pointers.
func (l itemLoop) general(top LabelRef, body func(dst, src reg.Register)) {
	defineAligned(top)
	body(l.dst.next(), l.src.next())
	DECQ(l.count)
	JNZ(top)
}

// short emits, from start on, a loop that takes turn blocks at a time for each of the
// ways, and the general loop for other ways and for the remainder.
func (l itemLoop) short(start LabelRef, ways []addressing, turn int, body blockBody) {
	rest, general := label("rest"), label("general")
	define(start)
	CMPQ(l.count, U8(turn))
	JB(general)
	lists := load(l.src.entryStep)
	ADDQ(lists, lists)
	ADDQ(l.dst.entryStep, lists)
	for _, way := range ways {
		other, entryStep := label("not_"+way.name), map[bool]int{true: 8}
		CMPQ(lists, U8(entryStep[way.dstList]+2*entryStep[way.srcList]))
		JNE(other)
		dst, src := l.dst.side(way.dstList, turn), l.src.side(way.srcList, turn)
		SUBQ(U8(turn), l.count)
		top := label(way.name)
		defineAligned(top)
		for i := range turn {
			body(dst.block(i), src.block(i))
		}
		dst.advance(turn)
		src.advance(turn)
		SUBQ(U8(turn), l.count)
		JAE(top)
		JMP(rest)
		define(other)
	}
	JMP(general)
	define(rest)
	ADDQ(U8(turn), l.count)
	JZ(l.done)
	l.general(general, func(dst, src reg.Register) { body(at(dst), at(src)) })
}
