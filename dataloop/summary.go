package dataloop

import "github.com/ddt/ddt/internal/checked"

// A summary is what a parent needs to know about a stream. All is 0 for an
// empty one.
type summary struct {
	offset int // displacement of the first byte; the next three count from it
	lo, hi int // the span of all bytes
	end    int // just past the last byte
	size   int
	runs   int
}

// runsAdded returns the runs that one more copy of s adds, stride further on.
func (s *summary) runsAdded(stride int) int {
	if s.end == stride {
		return s.runs - 1
	}
	return s.runs
}

// add appends count > 0 copies of next, which is not empty. They lie stride
// apart, with the first byte at offset. It returns the run that holds that byte.
// The caller has checked with an [extents] that all fits.
func (s *summary) add(offset, count, stride int, next *summary) (run int) {
	if s.size == 0 {
		s.offset = offset
	}
	at, reach := offset-s.offset, (count-1)*stride
	run = s.runs
	if at == s.end && run > 0 {
		run--
	}
	s.lo, s.hi = min(s.lo, at+next.lo+min(reach, 0)), max(s.hi, at+next.hi+max(reach, 0))
	s.end = at + reach + next.end
	s.size += count * next.size
	s.runs = run + next.runs + (count-1)*next.runsAdded(stride)
	return run
}

// extents checks that the size and span of a stream fit an int, and with them
// every number about any part of it.
type extents struct{ lo, hi, size int }

// add takes in count > 0 copies of l, which is not empty. They lie stride
// apart, from displacement offset on. It reports whether all still fits.
func (e *extents) add(offset, count, stride int, l *Loop) bool {
	var m checked.Math
	reach, first := m.Mul(count-1, stride), m.Add(offset, l.offset)
	lo, hi := m.Add(m.Add(first, l.lo), min(reach, 0)), m.Add(m.Add(first, l.hi), max(reach, 0))
	if e.size > 0 {
		lo, hi = min(lo, e.lo), max(hi, e.hi)
	}
	m.Sub(hi, lo)
	e.lo, e.hi, e.size = lo, hi, m.Add(e.size, m.Mul(count, l.size))
	return !m.Overflow
}
