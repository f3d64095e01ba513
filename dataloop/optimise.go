package dataloop

import (
	"slices"

	"github.com/ddt/ddt/internal/element"
)

// The functions in optimise*.go choose the cheapest loop for a stream that a
// builder has checked, so their arithmetic cannot overflow. An offset given to
// them is the displacement of a child's first byte, and replaces the child's own Offset.

var empty = new(Loop)

// at returns l with its first byte at offset.
func (l *Loop) at(offset int) *Loop {
	if l.offset == offset || l.size == 0 {
		return l
	}
	moved := *l
	moved.offset = offset
	return &moved
}

// opens reports whether l has the given kind and no tag, so that it may be taken apart.
func (l *Loop) opens(kind Kind) bool { return l.kind == kind && l.elem == nil }

// shortContigs spares most types the allocation of their leaves.
var shortContigs = func() (loops [129]*Loop) {
	loops[0] = empty
	for size := 1; size < len(loops); size++ {
		loops[size] = newContig(0, size, nil)
	}
	return loops
}()

func contig(offset, size int, elem *element.Type) *Loop {
	if size < len(shortContigs) && offset == 0 && elem == nil {
		return shortContigs[size]
	}
	return newContig(offset, size, elem)
}

func newContig(offset, size int, elem *element.Type) *Loop {
	l := new(Loop)
	l.offset, l.hi, l.end, l.size, l.runs = offset, size, size, size, 1
	l.elem = elem
	return l
}

// vector returns count copies of child that lie stride apart.
func vector(offset, count, stride int, child *Loop) *Loop {
	switch {
	case count == 0 || child.size == 0:
		return empty
	case count == 1:
		return child.at(offset)
	case child.kind == KindContig && stride == child.size:
		// The copies touch.
		return contig(offset, count*child.size, child.elem)
	case child.opens(KindVector) && stride == child.count*child.stride:
		// Each copy goes on where the one before left off.
		return vector(offset, count*child.count, child.stride, child.child)
	}
	l := new(Loop)
	l.kind, l.depth, l.count, l.stride, l.child = KindVector, child.depth+1, count, stride, child
	l.add(offset, count, stride, &child.summary)
	return l
}

// irregular returns a loop with a step at each of the offsets, and keeps the slice. The
// offsets are still displacements; the caller makes them count from the first.
func irregular(kind Kind, offsets []int, child *Loop) *Loop {
	both := new(struct {
		Loop
		steps list
	})
	l := &both.Loop
	l.kind, l.count, l.child, l.list, l.offset = kind, len(offsets), child, &both.steps, offsets[0]
	if l.list.offsets = offsets; child != nil {
		l.depth = child.depth + 1
	}
	return l
}

// maxCompared is the longest list that same compares step by step.
const maxCompared = 16

// same reports whether a and b surely have the same layout, apart from where they
// begin. It looks at a bounded part of them, and says no when in doubt.
func same(a, b *Loop) bool {
	for range maxCompared {
		switch {
		case a == b:
			return true
		case a.kind != b.kind || a.size != b.size || a.count != b.count || a.stride != b.stride || a.elem != b.elem:
			return false
		case a.list != b.list && !a.list.equal(b.list):
			return false
		}
		a, b = a.child, b.child
	}
	return false
}

func (s *list) equal(t *list) bool {
	return len(s.offsets) <= maxCompared && slices.Equal(s.offsets, t.offsets) &&
		slices.Equal(s.starts.At, t.starts.At) && slices.Equal(s.children, t.children)
}

// period returns the least p that divides the length of a list which consists
// of shifted copies of its first p items, a constant stride apart. alike
// compares two items, ignoring their offsets.
func period(offsets []int, alike func(i, j int) bool) int {
	// Every period that divides the length is a multiple of the least, so
	// prime factors can be taken out one at a time. A shorter period holds
	// throughout if it holds within the longer one and across its end.
	p := len(offsets)
	for rest, f := p, 2; rest > 1; f++ {
		if f > rest/f {
			f = rest
		}
		for ; rest%f == 0; rest /= f {
			if repeats(offsets[:min(p+p/f, len(offsets))], 0, p/f, alike) {
				p /= f
			}
		}
	}
	return p
}

// repeats reports whether each item from first+p on is like the one p before
// it, and a constant stride further.
func repeats(offsets []int, first, p int, alike func(i, j int) bool) bool {
	stride := offsets[first+p] - offsets[first]
	for i := first + p; i < len(offsets); i++ {
		if offsets[i]-offsets[i-p] != stride || !alike(i, i-p) {
			return false
		}
	}
	return true
}
