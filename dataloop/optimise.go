package dataloop

import (
	"slices"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/kernel"
)

// The functions in optimise*.go choose the cheapest loop for a stream that a
// builder has checked, so their arithmetic cannot overflow. An offset given to
// them is the displacement of a first byte: the child's own does not count.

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

// opens reports whether l is a loop of that kind which may be taken apart.
func (l *Loop) opens(kind Kind) bool { return l.kind == kind && l.elem == nil }

func contig(offset, size int, elem Element) *Loop {
	if size == 0 {
		return empty
	}
	return &Loop{
		elem:    elem,
		summary: summary{offset: offset, hi: size, end: size, size: size, runs: 1, blocks: 1},
		plan:    kernel.Contig(),
	}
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
	l := &Loop{kind: KindVector, depth: child.depth + 1, count: count, stride: stride, child: child.at(0)}
	l.summary = child.repeated(new(checked.Math), count, stride)
	l.offset = offset
	l.choosePlan()
	return l
}

// irregular returns a loop of the given kind, with n steps that lie at offsets
// and of which step describes each. It takes over offsets.
func irregular(kind Kind, offsets []int, child *Loop, children []*Loop, step func(i int) summary) *Loop {
	n := len(offsets)
	s := &list{offsets: offsets, children: children}
	l := &Loop{kind: kind, count: n, child: child, list: s}
	if child != nil {
		l.depth = child.depth + 1
	}
	for _, c := range children {
		l.depth = max(l.depth, c.depth+1)
	}
	if kind != KindBlockIndexed {
		s.starts = make([]int, n+1)
	}

	var m checked.Math
	for i := range offsets {
		next := step(i)
		next.offset = offsets[i]
		run := l.add(&m, next)
		offsets[i] -= l.offset
		if s.starts != nil {
			s.starts[i+1] = l.size
		}
		if s.runAt == nil && (run != i || next.runs > 1) {
			s.runAt = make([]int, n)
			for j := range i {
				s.runAt[j] = j
			}
		}
		if s.runAt != nil {
			s.runAt[i] = run
		}
	}
	l.choosePlan()
	return l
}

// maxCompared is the longest list that same compares step by step.
const maxCompared = 16

// same reports whether a and b are sure to be the same stream, but for their
// offsets. It looks at a bounded part of them, and says no when in doubt.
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
		slices.Equal(s.starts, t.starts) && slices.Equal(s.children, t.children)
}

// period returns the least p that divides the length of a list which consists
// of shifted copies of its first p items, a constant stride apart. alike
// compares two items but for their offsets.
func period(offsets []int, alike func(i, j int) bool) int {
	// Every period that divides the length is a multiple of the least, so
	// prime factors can be taken out one at a time.
	p := len(offsets)
	for rest, f := p, 2; rest > 1; f++ {
		if f > rest/f {
			f = rest
		}
		for ; rest%f == 0; rest /= f {
			if repeats(offsets[:p], 0, p/f, alike) {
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
