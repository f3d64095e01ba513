package elementwise

import (
	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/nest"
)

// An Element is one kind of leaf.
type Element struct {
	Tag *element.Type
	// Memory and Stream are the bytes that one element spans on either side.
	Memory, Stream int
	// In memory, a pair may have Gap bytes that are not its own, from GapAt on.
	Gap, GapAt int
}

// A Plan is a tagged loop, compiled. It is immutable.
type Plan struct {
	Elements []Element // in order of first appearance

	loop  *dataloop.Loop
	index map[*element.Type]int // into Elements
	root  *node
	row   row // the row that the stream begins with; zero if there is none
}

// A node is a sheet of blocks, a repetition of child, or a sequence of members. Its
// offsets in memory count from its first stream byte. In all its Dims, Dst is the side of
// memory and Src the side of the stream.
type node struct {
	size int // of its stream
	cost float32

	sheet

	steps nest.Dim
	child *node
	// If child is a sheet, this many consecutive steps may be taken column by column,
	// because any two of them either coincide or share no byte.
	reorderable int

	members []member
}

// A member is the first bytes of a node. It ends where the next member starts.
type member struct {
	offset, start int
	*node
}

// locate returns the nearest positions between elements that are at most and at
// least pos, which lies inside the stream. It also returns where the element at the
// lower position begins in memory.
func (p *Plan) locate(pos int) (below, above, offset int) {
	leaf, into, offset := leafAt(p.loop, pos)
	e := &p.Elements[0]
	if len(p.Elements) > 1 && into > 0 {
		e = &p.Elements[p.index[loops.Element(leaf)]]
	}
	below, above = roundBothWays(pos, into, e.Stream)
	return below, above, offset + into - (pos - below)
}

// leafAt returns the tagged loop that holds stream byte pos of l, how far into the
// leaf's stream pos lies, and the offset of the leaf.
func leafAt(l *dataloop.Loop, pos int) (leaf *dataloop.Loop, into, offset int) {
	for loops.Element(l) == nil {
		step, start := l.Find(pos)
		at, _, child := l.Step(step)
		l, pos, offset = child, pos-start, offset+at
	}
	return l, pos, offset
}

// roundBothWays returns the nearest boundaries around pos, which lies into bytes
// after the start of some consecutive elements of the given size.
func roundBothWays(pos, into, size int) (below, above int) {
	if size&(size-1) == 0 {
		into &= size - 1
	} else {
		into %= size
	}
	if into == 0 {
		return pos, pos
	}
	return pos - into, pos - into + size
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

// NumChildren returns the number of children of l, which are those of its first steps.
// A tagged leaf counts as having none.
func NumChildren(l *dataloop.Loop) int {
	switch {
	case loops.Element(l) != nil:
		return 0
	case l.Kind() == dataloop.KindStruct:
		return l.Count()
	}
	return min(l.Count(), 1)
}
