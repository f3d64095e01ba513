package elementwise

import (
	"sync/atomic"
	"unsafe"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/arith"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/plan"
)

// A Layout is where the elements of one type lie, for any number of copies. It
// compiles each of its plans when an operation first needs it, and is safe for
// concurrent use.
type Layout struct {
	// Elements lists the type's basic types and pairs, in order of first appearance.
	Elements []*element.Type

	elementSize int // of all elements, or 0 if they differ
	hasPairs    bool
	extent      int

	// Each array has an entry for OneCopy and one for ManyCopies.
	loops [2]*dataloop.Loop
	bytes [2]*plan.Node
	plans [2]atomic.Pointer[Plan]

	reductions [numOps][numShapes]atomic.Pointer[Reduction]
	truths     atomic.Pointer[[]Action] // see NormaliseBools
}

// A Shape is the kind of [plan.Region] that an operation is prepared for.
type Shape uint8

// The shapes.
const (
	OneCopy    Shape = iota
	ManyCopies       // one extent apart
	Indexed          // listed single copies in one buffer
	Scattered        // any region at all
	numShapes
)

// ShapeOf returns the shape of a region that holds count copies.
func ShapeOf(r *plan.Region, count int) Shape {
	switch {
	case r.Node == nil:
		return Scattered
	case r.Entries != nil:
		return Indexed
	case count == 1:
		return OneCopy
	}
	return ManyCopies
}

// NewLayout returns the layout of a type, given its typed loops for one copy and for
// many, and the byte plans of both.
func NewLayout(one, many *dataloop.Loop, extent int, bytes [2]*plan.Node) *Layout {
	l := &Layout{extent: extent, loops: [2]*dataloop.Loop{one, many}, bytes: bytes}
	seen := make(map[*element.Type]bool)
	for _, inner := range Postorder(one) {
		if e := loops.Element(inner); e != nil && !seen[e] {
			seen[e], l.Elements, l.hasPairs = true, append(l.Elements, e), l.hasPairs || e.Kind == element.Pair
		}
	}
	l.elementSize = l.Elements[0].Size
	for _, e := range l.Elements {
		if e.Size != l.elementSize {
			l.elementSize = 0
		}
	}
	return l
}

// Loop returns a typed loop whose stream begins with count copies.
func (l *Layout) Loop(count int) *dataloop.Loop { return l.loops[min(count, 2)-1] }

// IsUniform reports whether all elements are the same basic type or pair.
func (l *Layout) IsUniform() bool { return len(l.Elements) == 1 }

// ElementSize returns the size that all elements have, or 0 if their sizes differ.
func (l *Layout) ElementSize() int { return l.elementSize }

// Boundaries returns the nearest positions between elements that are at most and
// at least pos, in the stream of any number of copies.
func (l *Layout) Boundaries(pos int) (below, above int) {
	size, into := l.elementSize, pos
	if size == 0 {
		var leaf *dataloop.Loop
		leaf, into, _ = leafAt(l.loops[OneCopy], pos%l.loops[OneCopy].Size())
		size = loops.Element(leaf).Size
	}
	return roundBothWays(pos, into, size)
}

// plan returns the element plan for OneCopy or ManyCopies.
func (l *Layout) plan(shape Shape) *Plan {
	if p := l.plans[shape].Load(); p != nil {
		return p
	}
	p := newPlan(l.loops[shape], func(e *element.Type) (int, int) { return e.Size, e.Size })
	l.plans[shape].Store(p)
	return p
}

// planFor returns the element plan that [Layout.apply] takes for a shape.
func (l *Layout) planFor(shape Shape) *Plan {
	if shape == Indexed {
		return l.plan(OneCopy)
	}
	return l.plan(min(shape, ManyCopies))
}

// apply runs op between a region that is not zipped and the whole elements in
// stream, which begins at position pos. The plan p is the one for the region's shape.
// No action of op can fail.
func (l *Layout) apply(p *Plan, op operation, r *plan.Region, stream []byte, pos int) {
	switch list := r.Entries; {
	case list == nil:
		p.apply(op, r.First, stream, pos)
	case r.Node != nil:
		p.applyListed(op, r.First, list.Offsets, checked.Abs(l.extent), uint(list.Hi-list.Lo), stream, pos)
	default:
		for i, into := list.Find(pos); len(stream) > 0; i, into = i+1, 0 {
			n := min(len(stream), list.Start(i+1)-list.Start(i)-into)
			p.apply(op, list.At(i), stream[:n], into)
			stream = stream[n:]
		}
	}
}

// NormaliseBools stores 1 in each one-byte logical that is not 0, within stream
// bytes [from, to) of the copies that begin at first. The range may cut other elements.
func (l *Layout) NormaliseBools(first unsafe.Pointer, from, to int) {
	actions := l.truths.Load()
	if actions == nil {
		actions = new([]Action)
		for _, e := range l.Elements {
			var a Action
			if e.Kind == element.Bool && e.Size == 1 {
				a.Kernel = arith.Truth(1)
			}
			*actions = append(*actions, a)
		}
		l.truths.Store(actions)
	}
	l.plan(ManyCopies).applyAlike(*actions, first, first, from, to)
}
