// Package elementwise applies an operation to the elements of a layout: it
// combines them with those of a stream, or converts them to or from it.
//
// A loop whose leaves are tagged with their elements is compiled once into a
// [Plan], which serves every operation. Its leaves are tables. A table sorts the
// blocks of a few thousand elements into columns, one for each kind of element
// and size of block, so that one call of a kernel takes a whole column, and with
// it all rows of the repetition around the table. However a record mixes its
// fields, it costs a call for each kind of them in a batch of records.
//
//	struct{int32; float64; int32; float64} × 1000
//
//	repeat 1000, stride 32
//	  table: int32 at [0, 16], float64 at [8, 24]
//
// That changes the order of the elements, but never that of two which share a
// byte. Rows that might are spelled out in a table of their own, which can tell.
package elementwise

import (
	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/nest"
)

// An Element is one kind of leaf.
type Element struct {
	Tag dataloop.Element
	// Memory and Stream are the bytes that one element spans on either side.
	Memory, Stream int
	// In memory, a pair may have Gap bytes that are not its own, from GapAt on.
	Gap, GapAt int
}

// A Plan is a tagged loop, compiled. It is immutable.
type Plan struct {
	Elements []Element // in order of first appearance

	loop  *dataloop.Loop
	index map[dataloop.Element]int // into Elements
	root  *node
	row   row // that the stream begins with, if any
}

// A node is a table, a repetition or a sequence. Its offsets in memory count
// from its first stream byte, and in every Dim of it, Dst is the side of memory.
type node struct {
	size int // of its stream
	cost float32

	table

	steps nest.Dim
	child *node
	// reorderable is how many consecutive steps of a child that is a table may
	// be taken column by column. Any two of them coincide or share no byte.
	reorderable int

	members []member
}

// A member is a prefix of a node, which lasts until the next member starts.
type member struct {
	offset, start int
	*node
}

// Locate returns the nearest positions between elements that are at most and at
// least pos, which lies inside the stream, and where the element at the lower
// one begins in memory.
func (p *Plan) Locate(pos int) (below, above, offset int) {
	l, into := p.loop, pos
	for into > 0 && l.Element() == nil {
		step, start := l.Find(into)
		at, _, child := l.Step(step)
		l, into, offset = child, into-start, offset+at
	}
	if into == 0 {
		return pos, pos, offset
	}
	e := &p.Elements[0]
	if len(p.Elements) > 1 {
		e = &p.Elements[p.index[l.Element()]]
	}
	below, above = e.boundaries(into)
	return pos - into + below, pos - into + above, offset + below
}

// ElementSize returns the stream bytes of the only kind of element, or 0 if there are several.
func (p *Plan) ElementSize() int {
	if len(p.Elements) > 1 {
		return 0
	}
	return p.Elements[0].Stream
}

// Boundaries is [Plan.Locate] without the offset, which is quicker.
func (p *Plan) Boundaries(pos int) (below, above int) {
	if len(p.Elements) == 1 {
		return p.Elements[0].boundaries(pos)
	}
	below, above, _ = p.Locate(pos)
	return below, above
}

// boundaries rounds a position in a stream of such elements both ways.
func (e *Element) boundaries(pos int) (below, above int) {
	into := pos & (e.Stream - 1)
	if e.Stream&(e.Stream-1) != 0 {
		into = pos % e.Stream
	}
	if into == 0 {
		return pos, pos
	}
	return pos - into, pos - into + e.Stream
}

// Postorder lists the loops in root down to its tagged leaves, each once and
// after all that it contains.
func Postorder(root *dataloop.Loop) []*dataloop.Loop {
	var order []*dataloop.Loop
	seen := make(map[*dataloop.Loop]bool)
	var visit func(l *dataloop.Loop)
	visit = func(l *dataloop.Loop) {
		if seen[l] {
			return
		}
		seen[l] = true
		for i := range NumChildren(l) {
			_, _, child := l.Step(i)
			visit(child)
		}
		order = append(order, l)
	}
	visit(root)
	return order
}

// NumChildren returns how many of the first steps of l it takes to meet every
// child. A tagged leaf has none.
func NumChildren(l *dataloop.Loop) int {
	switch {
	case l.Element() != nil:
		return 0
	case l.Kind() == dataloop.KindStruct:
		return l.Count()
	}
	return min(l.Count(), 1)
}
