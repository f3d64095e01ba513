package golayout

// This file answers a question for all positions at once. A series's set holds the
// positions of its first byte at which it has a hit. With H for that set, and
// H-d for H moved down by d positions, modulo the size of the Go type:
//
//	H(list)      = ∪ H(step i) - offset i
//	H(2n copies) = H(n copies) ∪ (H(n copies) - n·stride)
//
// So the work is one pass over a set for each entry of a list, and two for each
// bit of a count, however the strides combine.

import "github.com/ddt/ddt/internal/element"

const (
	// Asking about one kind of entry at maxSetPositions positions takes some tens of milliseconds.
	maxSetPositions = 1 << 20
	// The sets of one search hold at most 32 MiB.
	maxSetWords = 1 << 22
	// They may pass over wordsInAll words, in some tens of milliseconds, and over
	// wordsPerEntry more for each entry of a list: a whole set of 64 Ki positions.
	wordsInAll, wordsPerEntry = 1 << 24, 1 << 10
)

// A set has one bit for each position in a unit. Any bits past the last position are 0.
type set []uint64

func (s set) has(at int64) bool { return s[at/64]>>(at%64)&1 != 0 }

// addMoved adds each position p of from to s as p-distance, modulo n. The two
// sets are not the same, and 0 ≤ distance < n.
func (s set) addMoved(from set, distance, n int64) {
	// Positions from distance on move down by distance. A shift by 64 gives 0.
	words, bits := int(distance/64), uint(distance%64)
	for i := words; i < len(from); i++ {
		s[i-words] |= from[i] >> bits
		if i > words {
			s[i-words-1] |= from[i] << (64 - bits)
		}
	}
	// The lower ones wrap around, and so move up by n-distance.
	words, bits = int((n-distance)/64), uint((n-distance)%64)
	for i := words; i < len(s); i++ {
		s[i] |= from[i-words] << bits
		if i > words {
			s[i] |= from[i-words-1] >> (64 - bits)
		}
	}
	s[len(s)-1] &= ^uint64(0) >> (-uint64(n) % 64)
}

// sets makes and keeps the sets for one question.
type sets struct {
	question question
	root     *unit
	uniform  *element.Type // as for seriesOf
	made     map[series]set
	words    int64 // left to pass over
	gaveUp   bool
}

func newSets(q question, root *unit, uniform *element.Type) *sets {
	return &sets{q, root, uniform, map[series]set{}, wordsInAll, false}
}

// working reports whether s exists, and is within its limits.
func (s *sets) working() bool { return s != nil && !s.gaveUp }

// of returns the set of p, which must not be changed, or nil once a limit is passed.
func (s *sets) of(p series) set {
	n := s.root.size
	if p = p.times(min(p.count, repeatsAfter(p.stride, n))); p.loop != nil && p.count == 1 {
		if inner := seriesOf(p.loop, p.loop.Size(), s.uniform); inner != p {
			return s.of(inner)
		}
	}
	if hits := s.made[p]; hits != nil {
		return hits
	}
	words := (n + 63) / 64
	if int64(len(s.made))*words > maxSetWords {
		s.gaveUp = true
		return nil
	}
	hits, ok := make(set, words), true
	switch {
	case p.count > 1:
		ok = s.addCopies(hits, p)
	case p.loop != nil:
		ok = s.addList(hits, p)
	case s.question.concerns(p.element):
		for at := range n {
			if s.question.ask(s.root, p.element, at).entry != nil {
				hits[at/64] |= 1 << (at % 64)
			}
		}
		s.words -= n
	}
	if !ok {
		return nil
	}
	s.made[p] = hits
	return hits
}

// add adds to hits the hits of a part that begins offset bytes further on.
func (s *sets) add(hits, part set, offset int64) bool {
	if s.words -= int64(len(hits)); part == nil || s.words < 0 {
		s.gaveUp = true
		return false
	}
	hits.addMoved(part, modulo(offset, s.root.size), s.root.size)
	return true
}

// addCopies doubles the copies that hits stands for, until there are p.count.
func (s *sets) addCopies(hits set, p series) bool {
	if !s.add(hits, s.of(p.times(1)), 0) {
		return false
	}
	before := make(set, len(hits))
	for done := int64(1); done < p.count; {
		more := min(done, p.count-done) // the last round covers some copies twice
		if copy(before, hits); !s.add(hits, before, multiply(more, p.stride, s.root.size)) {
			return false
		}
		done += more
	}
	return true
}

func (s *sets) addList(hits set, p series) bool {
	for i := range p.loop.Count() {
		offset, size, step := p.loop.Step(i)
		s.words += wordsPerEntry
		if !s.add(hits, s.of(seriesOf(step, size, s.uniform)), int64(offset)) {
			return false
		}
	}
	return true
}
