package golayout

// This file looks for a hit without visiting the data. Four things keep the work
// near the size of the description:
//
//   - A series is judged in the innermost run of the Go type that holds it, where
//     the memory repeats with a short period. In Go bytes there is nothing to find.
//   - Copies that lie a multiple of that period apart are alike, and one of them
//     stands for all. That settles a slice of plain numbers in one pass.
//   - Other copies are halved until they fit a run, so each border between two
//     fields costs a few steps.
//   - A series is looked at once for each offset in a unit.
//
// Where that is not enough, sets of positions take over. The general question
// contains subset sum, so for huge Go types the search may still give up.

import (
	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/element"
)

// A step is one series looked at, or one entry of a list: some tens of nanoseconds.
const (
	// A search remembers nothing for its first steps, so a short one allocates nothing.
	stepsUnremembered = 256
	// The sets take over once they would have been as quick, for a Go type of some KiB.
	stepsBeforeSets = 1 << 12
	// Without the sets, a search gives up after some tens of milliseconds.
	stepsInAll = 1 << 17
	// Both limits grow with each entry of a list and each field of the Go type, so
	// that length alone leaves nothing undecided.
	stepsPerEntry = 32
)

// A search puts one question about all entries of some series. Its methods
// report whether it goes on: false means a hit, or that it gave up.
type search struct {
	question question
	layout   *Layout
	root     *unit
	uniform  *element.Type // as for seriesOf

	hit            hit
	steps, allowed int64 // taken, and allowed on top of the limits
	seen           map[placedSeries]struct{}
	lists          map[*dataloop.Loop]struct{} // that have added to allowed
	sets           *sets
}

// A placedSeries is a series whose lowest byte lies at an offset in a unit.
type placedSeries struct {
	series
	unit   *unit
	offset int64
}

// clear reports whether p has no hit, with its first byte at position at.
func (s *search) clear(p series, at int64) bool {
	if p.loop != nil && p.count == 1 {
		p = seriesOf(p.loop, p.loop.Size(), s.uniform)
	}
	if p.element != nil && !s.question.concerns(p.element) {
		return true
	}
	s.steps++
	if s.sets == nil && s.steps > stepsBeforeSets+s.allowed && s.root.size <= maxSetPositions {
		s.sets = newSets(s.question, s.root, s.uniform)
	}
	if !s.sets.working() && s.steps > stepsInAll+s.allowed {
		return false
	}

	lo, width := p.span()
	w := s.root.window(s.layout.add(at, lo), width)
	if w.unit == goByte {
		return true
	}
	if p.count > 1 {
		if distinct := repeatsAfter(p.stride, w.unit.size); distinct < p.count {
			return s.clear(p.times(distinct), at)
		}
	}
	if p.element != nil && p.count == 1 {
		s.hit = s.question.ask(s.root, p.element, at)
		return s.hit.entry == nil
	}
	if p.loop != nil && s.knownClear(placedSeries{p, w.unit, w.offset}, at) {
		return true
	}
	if p.count == 1 {
		return s.clearList(p.loop, at, w.unit.size)
	}
	half := p.count / 2
	return s.clear(p.times(half), at) &&
		s.clear(p.times(p.count-half), s.layout.add(at, multiply(half, p.stride, s.layout.size)))
}

// knownClear reports whether p, with its first byte at position at, needs no closer
// look. If the sets say that it has a hit, the search goes on to find the entry.
// Otherwise p counts as clear from now on, since a hit in it would end the search.
func (s *search) knownClear(p placedSeries, at int64) bool {
	if s.sets.working() {
		if hits := s.sets.of(p.series); hits != nil {
			return !hits.has(at % s.root.size)
		}
	}
	if s.steps <= stepsUnremembered {
		return false
	}
	if s.seen == nil {
		s.seen, s.lists = map[placedSeries]struct{}{}, map[*dataloop.Loop]struct{}{}
	}
	_, seen := s.seen[p]
	s.seen[p] = struct{}{}
	return seen
}

// clearList is clear for a list, under which the Go memory repeats every period bytes.
func (s *search) clearList(l *dataloop.Loop, at, period int64) bool {
	offsets, _, _ := loops.List(l)
	if _, counted := s.lists[l]; !counted {
		s.allowed += stepsPerEntry * int64(len(offsets))
		if s.lists != nil {
			s.lists[l] = struct{}{}
		}
	}
	if l.Kind() != dataloop.KindStruct && allMultiples(offsets, period) {
		// The steps differ only in length, so a longest one stands for all. It is
		// the whole child.
		for i := range offsets {
			if offset, size, child := l.Step(i); size == child.Size() {
				ok := s.clear(seriesOf(child, size, s.uniform), s.layout.add(at, int64(offset)))
				s.steps += int64(len(offsets))
				return ok
			}
		}
	}
	for i := range offsets {
		offset, size, step := l.Step(i)
		if !s.clear(seriesOf(step, size, s.uniform), s.layout.add(at, int64(offset))) {
			return false
		}
	}
	return true
}
