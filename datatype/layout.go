package datatype

import "github.com/ddt/ddt/internal/checked"

// A span is the lowest and the highest of a set of displacements.
type span struct{ lo, hi int }

// reach returns the span from 0 to end, which may be negative.
func reach(end int) span { return span{min(end, 0), max(end, 0)} }

// plus returns the span of all sums of a member of s and a member of o.
func (s span) plus(m *checked.Math, o span) span {
	return span{m.Add(s.lo, o.lo), m.Add(s.hi, o.hi)}
}

// times returns the span of the members of s, each multiplied by n.
func (s span) times(m *checked.Math, n int) span {
	a, b := m.Mul(s.lo, n), m.Mul(s.hi, n)
	return span{min(a, b), max(a, b)}
}

// with returns the span of the members of s and x.
func (s span) with(x int) span { return span{min(s.lo, x), max(s.hi, x)} }

// union returns the span of both sets, or o alone if s does not exist.
func (s span) union(exists bool, o span) span {
	if !exists {
		return o
	}
	return span{min(s.lo, o.lo), max(s.hi, o.hi)}
}

// A layout is the few numbers of a type map from which its bounds, and those
// of any map built from it, follow. The zero layout is the empty map.
//
// Constructors combine layouts in the order in which lowering combines loops,
// so whatever would overflow a loop has overflowed here first.
type layout struct {
	size, elements, runs int
	align                int
	first, last          int  // where the stream begins and ends in memory
	data                 span // the true bounds
	lower, upper         span // the markers of each kind
	hasLower, hasUpper   bool

	// The sequence of basic types is a whole number of repetitions of unit's:
	// a basic type, or a struct or pair whose members differ in their units.
	// Questions about that sequence skip every level in between. It is nil
	// with no data, and while such a struct is being measured.
	unit *desc
}

func (l *layout) isEmpty() bool { return l.size == 0 && !l.hasLower && !l.hasUpper }

// spread makes l into several copies whose origins cover the given span. The
// order of the copies, and so runs, first and last, is left to the caller.
func (l *layout) spread(m *checked.Math, copies int, origins span) {
	if l.size > 0 {
		l.size = m.Mul(l.size, copies)
		l.elements *= copies // at most size
		l.data = l.data.plus(m, origins)
		m.Sub(l.data.hi, l.data.lo)
	}
	if l.hasLower {
		l.lower = l.lower.plus(m, origins)
	}
	if l.hasUpper {
		l.upper = l.upper.plus(m, origins)
	}
}

// repeat makes l into n copies, stride bytes apart.
func (l *layout) repeat(m *checked.Math, n, stride int) {
	if n == 0 {
		*l = layout{}
	}
	if n <= 1 || l.isEmpty() {
		return
	}
	end := m.Mul(n-1, stride)
	l.spread(m, n, reach(end))
	if l.size > 0 {
		l.runs *= n
		if l.first+stride == l.last {
			l.runs -= n - 1
		}
		l.last += end
	}
}

// shift moves l by offset bytes.
func (l *layout) shift(m *checked.Math, offset int) {
	l.spread(m, 1, span{offset, offset})
	if l.size > 0 {
		l.first += offset
		l.last += offset
	}
}

// append adds the entries and markers of next after those of l.
func (l *layout) append(m *checked.Math, next *layout) {
	if next.hasLower {
		l.lower, l.hasLower = l.lower.union(l.hasLower, next.lower), true
	}
	if next.hasUpper {
		l.upper, l.hasUpper = l.upper.union(l.hasUpper, next.upper), true
	}
	switch {
	case next.size == 0:
		return
	case l.size == 0:
		l.first, l.unit = next.first, next.unit
	case l.last == next.first:
		l.runs--
	}
	if l.unit != next.unit {
		l.unit = nil
	}
	l.data = l.data.union(l.size > 0, next.data)
	m.Sub(l.data.hi, l.data.lo)
	l.size = m.Add(l.size, next.size)
	l.elements += next.elements
	l.runs += next.runs
	l.last = next.last
	l.align = max(l.align, next.align)
}

// mark replaces all markers by one of each kind.
func (l *layout) mark(lb, ub int) {
	l.lower, l.hasLower = span{lb, lb}, true
	l.upper, l.hasUpper = span{ub, ub}, true
}

// bounds applies the standard's definitions of lb and ub.
func (l *layout) bounds(m *checked.Math) (lb, extent int) {
	all, exists := l.data, l.size > 0
	if l.hasLower {
		all, exists = all.union(exists, l.lower), true
	}
	if l.hasUpper {
		all = all.union(exists, l.upper)
	}
	lb = all.lo
	if l.hasLower {
		lb = l.lower.lo
	}
	if l.hasUpper {
		return lb, m.Sub(l.upper.hi, lb)
	}
	extent = alignUp(m, m.Sub(all.hi, lb), max(l.align, 1))
	m.Add(lb, extent)
	return lb, extent
}

// alignUp rounds n up to a multiple of align, a power of two.
func alignUp(m *checked.Math, n, align int) int { return m.Add(n, -n&(align-1)) }
