package overlap

// This file settles ordinary layouts by their spans and strides alone, with no
// search and next to no memory. Its answers are "surely not" and "perhaps".

import (
	"slices"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/access"
)

var loops = dataloop.Internal.Export(&access.Key)

// A nest is copies of a base loop along a few dimensions.
type nest struct {
	base  *dataloop.Loop // nil for consecutive bytes
	width int            // the span of the base
	rank  int
	dims  [8]dim // in no order; a stride may be 0
}

// set makes the zero nest n hold all bytes of p, with the span of p.bounds.
func (n *nest) set(p *Placed) {
	switch l := p.Loop; l.Kind() {
	case dataloop.KindContig:
		n.width = p.To - p.From
	case dataloop.KindVector:
		child, first, last := p.steps()
		n.add(last-first+1, l.Stride())
		n.open(child)
	default:
		n.open(l)
	}
}

// add adds a dimension, for which n has room.
func (n *nest) add(count, stride int) {
	if count > 1 {
		n.dims[n.rank] = dim{count, max(stride, -stride)}
		n.rank++
	}
}

// open adds the vectors at the top of l as dimensions, and makes the rest the base.
func (n *nest) open(l *dataloop.Loop) {
	for l.Kind() == dataloop.KindVector && n.rank < len(n.dims) {
		n.add(l.Count(), l.Stride())
		_, _, l = l.Step(0)
	}
	lo, hi := l.Span()
	if n.width = hi - lo; l.Kind() != dataloop.KindContig {
		n.base = l
	}
}

// spanModulo returns a length such that each byte of n lies within it from a
// multiple of m, counted from n's lowest byte.
func (n *nest) spanModulo(m int) int {
	span := n.width
	for _, d := range n.dims[:n.rank] {
		if d.stride != m && (d.stride < m || d.stride%m != 0) {
			span += d.reach()
		}
	}
	return span
}

// missesModulo reports whether the spans of n and other are disjoint modulo one of
// n's strides. The lowest byte of other lies distance bytes above that of n.
func (n *nest) missesModulo(other *nest, distance int) bool {
	for i := n.rank - 1; i >= 0; i-- {
		m := n.dims[i].stride
		if m <= n.width {
			continue
		}
		start := distance % m
		if start < 0 {
			start += m
		}
		if start >= n.spanModulo(m) && m-start >= other.spanModulo(m) {
			return true
		}
	}
	return false
}

// maxGlances is the most bases that plainlyDisjoint looks into. It remembers none,
// so without a limit, shared loops could take it exponential time.
const maxGlances = 256

// plainlyDisjoint reports whether n is sure to name no byte twice: each stride
// clears all that the shorter ones span, and no two steps of a list have spans
// that meet.
func (n *nest) plainlyDisjoint() bool {
	glances := maxGlances
	return n.disjoint(&glances)
}

func (n *nest) disjoint(glances *int) bool {
	dims, span := n.dims[:n.rank], n.width
	for i := range dims {
		for j := i + 1; j < len(dims); j++ {
			if dims[j].stride < dims[i].stride {
				dims[i], dims[j] = dims[j], dims[i]
			}
		}
		if dims[i].stride < span {
			return false
		}
		span += dims[i].reach()
	}
	if n.base == nil {
		return true
	}
	if *glances--; *glances < 0 {
		return false
	}
	if n.base.Kind() == dataloop.KindVector {
		return loopDisjoint(n.base, glances)
	}
	return !stepsMeet(n.base) && childrenDisjoint(n.base, glances)
}

func loopDisjoint(l *dataloop.Loop, glances *int) bool {
	if l.Kind() == dataloop.KindContig {
		return true
	}
	var n nest
	n.open(l)
	return n.disjoint(glances)
}

func childrenDisjoint(list *dataloop.Loop, glances *int) bool {
	children := 1
	if list.Kind() == dataloop.KindStruct {
		children = list.Count()
	}
	var last *dataloop.Loop
	for i := range children {
		_, _, child := list.Step(i)
		if child != last && !loopDisjoint(child, glances) {
			return false
		}
		last = child
	}
	return true
}

// stepsMeet reports whether the spans of two steps of a list meet.
func stepsMeet(list *dataloop.Loop) bool {
	if list.Count() <= maxShort {
		var room [maxShort]block
		return shortRepeats(appendSteps(room[:0], list, 0))
	}
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	w.blocks = appendSteps(w.blocks[:0], list, 0)
	return w.repeats(w.blocks)
}

// appendSteps appends the span of each step of a list whose first byte lies at at.
func appendSteps(blocks []block, list *dataloop.Loop, at int) []block {
	offsets, positions, _ := loops.List(list)
	_, _, child := list.Step(0)
	first := len(blocks)
	blocks = slices.Grow(blocks, len(offsets))[:first+len(offsets)]
	steps := blocks[first:][:len(offsets)]
	switch {
	case list.Kind() == dataloop.KindBlockIndexed:
		lo, hi := child.Span()
		for i, offset := range offsets {
			steps[i] = block{at + offset + lo, at + offset + hi}
		}
	case list.Kind() == dataloop.KindIndexed && child.Kind() == dataloop.KindContig:
		starts := positions.At[:len(offsets)+1]
		for i, offset := range offsets {
			steps[i] = block{at + offset, at + offset + starts[i+1] - starts[i]}
		}
	case list.Kind() == dataloop.KindIndexed && child.Kind() == dataloop.KindVector:
		starts, stride := positions.At[:len(offsets)+1], child.Stride()
		_, each, unit := child.Step(0)
		lo, hi := unit.Span()
		for i, offset := range offsets {
			reach := ((starts[i+1]-starts[i])/each - 1) * stride
			steps[i] = block{at + offset + lo + min(reach, 0), at + offset + hi + max(reach, 0)}
		}
	default:
		for i := range steps {
			offset, _, child := list.Step(i)
			lo, hi := child.Span()
			steps[i] = block{at + offset + lo, at + offset + hi}
		}
	}
	return blocks
}
