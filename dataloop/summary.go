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
	blocks int // contig leaves that a walk meets
}

// shifted returns s moved by offset.
func (s summary) shifted(m *checked.Math, offset int) summary {
	if s.size > 0 {
		s.offset = m.Add(s.offset, offset)
	}
	return s
}

// runsAdded returns the runs that one more copy of s adds, stride further on.
func (s *summary) runsAdded(stride int) int {
	if s.end == stride {
		return s.runs - 1
	}
	return s.runs
}

// repeated returns count copies of s that lie stride apart.
func (s summary) repeated(m *checked.Math, count, stride int) summary {
	if count == 0 || s.size == 0 {
		return summary{}
	}
	reach := m.Mul(count-1, stride)
	return summary{
		offset: s.offset,
		lo:     m.Add(s.lo, min(reach, 0)),
		hi:     m.Add(s.hi, max(reach, 0)),
		end:    s.end + reach,
		size:   m.Mul(s.size, count),
		runs:   s.runs + (count-1)*s.runsAdded(stride), // like blocks, at most size
		blocks: s.blocks * count,
	}
}

// add appends next to s, and returns the run that holds next's first byte.
func (s *summary) add(m *checked.Math, next summary) (run int) {
	if s.size == 0 {
		*s = next
		return 0
	}
	if next.size == 0 {
		return s.runs
	}
	at := m.Sub(next.offset, s.offset)
	run = s.runs
	if at == s.end {
		run--
	}
	s.lo, s.hi, s.end = min(s.lo, m.Add(at, next.lo)), max(s.hi, m.Add(at, next.hi)), at+next.end
	s.size, s.runs, s.blocks = m.Add(s.size, next.size), run+next.runs, s.blocks+next.blocks
	return run
}

// fits reports whether the arithmetic so far, and the span of s, fit an int.
// Then so does everything about any part of s.
func (s *summary) fits(m *checked.Math) bool {
	m.Add(s.offset, s.lo)
	m.Add(s.offset, s.hi)
	m.Sub(s.hi, s.lo)
	return !m.Overflow
}
