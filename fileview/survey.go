package fileview

import (
	"cmp"
	"slices"
)

// An extent is a range of the file that begins and ends with data, and has no long
// gap. It takes one request, unless it is longer than a request may be.
type extent struct {
	window
	pos int64 // in the stream if the extent is one run, and otherwise severalRuns
}

const severalRuns = -1

func (e *extent) isRun() bool { return e.pos != severalRuns }

// A survey says how the data of a window lies.
type survey struct {
	window
	extents     []extent // by rising offset
	bytes, runs int64    // of data
	next        int64    // the offset of the next data after the window

	clipper    clipper
	maxGap     int64
	sorted     bool
	maxExtents int
}

func (t *transfer) newSurvey() survey {
	return survey{clipper: clipper{converter: t.converter}, maxExtents: t.view.limits.extents}
}

// take surveys w, or a first part of w if all has too many extents. Runs that lie
// closer than maxGap share an extent, so 1 merges only runs that touch.
func (s *survey) take(root box, w window, maxGap int64) {
	for finished := false; !finished; w.hi -= (w.hi - w.lo) / 2 {
		s.window, s.extents, s.bytes, s.runs, s.maxGap, s.sorted = w, s.extents[:0], 0, 0, maxGap, true
		s.next, finished = s.clipper.clip(root, w, s.visit)
	}
	s.merge()
}

func (s *survey) visit(b box) bool {
	if b.isRun() { // the usual case in a list, in short
		s.bytes, s.runs = s.bytes+b.item, s.runs+1
		return s.add(extent{window{b.at, b.at + b.item}, b.pos})
	}
	s.bytes += b.size()
	s.runs += b.runs()
	return s.cover(b)
}

// cover adds the extents of b, and reports false if there are too many.
func (s *survey) cover(b box) bool {
	switch {
	case b.isRun():
		return s.add(extent{window{b.at, b.at + b.item}, b.pos})
	case b.gap() < s.maxGap:
		return s.add(extent{window{b.at, b.end()}, severalRuns})
	}
	for part := range b.parts {
		if !s.cover(part) {
			return false
		}
	}
	return true
}

func (s *survey) add(e extent) bool {
	if n := len(s.extents); n > 0 {
		if last := &s.extents[n-1]; e.lo < last.lo {
			s.sorted = false
		} else if s.absorb(last, e) {
			return true
		}
	}
	if s.extents = append(s.extents, e); len(s.extents) < s.maxExtents {
		return true
	}
	s.merge()
	return len(s.extents) < s.maxExtents/2
}

// absorb extends last by e, which begins no earlier, if they lie close enough.
func (s *survey) absorb(last *extent, e extent) bool {
	if e.lo-last.hi >= s.maxGap {
		return false
	}
	if e.lo != last.hi || e.pos != last.pos+(last.hi-last.lo) {
		last.pos = severalRuns
	}
	last.hi = max(last.hi, e.hi)
	return true
}

// merge sorts the extents, and joins those that lie close together.
func (s *survey) merge() {
	if s.sorted {
		return
	}
	slices.SortFunc(s.extents, func(a, b extent) int { return cmp.Compare(a.lo, b.lo) })
	merged := s.extents[:1]
	for _, e := range s.extents[1:] {
		if !s.absorb(&merged[len(merged)-1], e) {
			merged = append(merged, e)
		}
	}
	s.extents, s.sorted = merged, true
}

// bounds returns the range from the first byte of data to the last. There must be some.
func (s *survey) bounds() window { return window{s.extents[0].lo, s.extents[len(s.extents)-1].hi} }

// covered returns the length of all extents.
func (s *survey) covered() (n int64) {
	for _, e := range s.extents {
		n += e.hi - e.lo
	}
	return n
}

// crowded reports whether the extents fill at least half of their bounds.
func (s *survey) crowded() bool { b := s.bounds(); return 2*s.covered() >= b.hi-b.lo }
