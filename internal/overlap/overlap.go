// Package overlap finds a byte that dataloops name twice, without listing their
// bytes. [Find] asks about copies of one loop, [Among] about several loops in
// memory, and [Between] about the two sides of a move.
//
// Ordinary layouts are settled by their spans and strides (nest.go), and long
// lists by a bitmap or a radix sort (blocks.go, runs.go). All others are searched;
// decide.go makes the choice.
//
// The order of the stream does not matter to the search, so a loop is reduced to a
// shape: a block or a list, repeated along dimensions that are sorted by stride.
// Three steps then settle a set of shapes, the cheapest first:
//
//   - Separate them into groups that cannot meet, because their spans are
//     disjoint, or their spans modulo a stride, as those of two columns are.
//   - Open the lists in a group that will not separate, and try again.
//   - Compare two regular shapes by solving a linear equation in their indexes.
//
// That equation includes subset sum, so all work is drawn from a budget.
package overlap

import (
	"cmp"
	"slices"

	"github.com/ddt/ddt/dataloop"
)

// The budget is counted in steps, each a part sorted or an index tried.
const (
	// baseSteps take some tenths of a second.
	baseSteps = 1 << 22
	// stepsPerEntry more come with each entry of a list, so that length alone
	// leaves no list undecided.
	stepsPerEntry = 32
	// stepsPerPart is the price of making a part, which bounds the memory.
	stepsPerPart = 4
)

// A Verdict is the outcome of a search.
type Verdict uint8

// The verdicts.
const (
	None      Verdict = iota // no byte is named twice
	Found                    // some byte is
	Undecided                // the budget ran out
)

// Find looks for a byte that count copies of l, extent apart, name twice, and
// returns its displacement. The copies must have data, and their size and span
// must fit an int.
func Find(l *dataloop.Loop, count, extent int) (displ int, v Verdict) {
	var n nest
	n.add(count, extent)
	if n.open(l); n.plainlyDisjoint() {
		return 0, None
	}
	copies, err := dataloop.Vector(0, count, extent, l)
	if err != nil {
		return 0, Undecided // only if they do not fit
	}
	return decide([]Placed{{Loop: copies, To: copies.Size(), At: copies.Offset()}}, nil)
}

// A search ends with the first verdict other than None. Its methods do next to
// nothing from then on, and their results mean nothing.
type search struct {
	verdict  Verdict
	displ    int
	steps    int64           // left in the budget
	perEntry int64           // added to steps for each entry of a list
	parts    map[prefix]part // what each prefix reduces to, with its first byte at 0

	// With twoSides, only a byte that parts of both sides have counts. Parts and
	// lists may then name a byte twice.
	twoSides bool
}

func (s *search) found(displ int) {
	if s.verdict == None {
		s.verdict, s.displ = Found, displ
	}
}

// spend takes n*each steps from the budget, and reports whether the
// search goes on.
func (s *search) spend(n, each int) bool {
	if s.steps -= int64(n) * int64(each); s.steps < 0 && s.verdict == None {
		s.verdict = Undecided
	}
	return s.verdict == None
}

// among looks for a byte that parts name twice, be it within one. It reorders
// them.
func (s *search) among(parts []part) {
	if s.verdict != None || s.twoSides && !slices.ContainsFunc(parts, func(p part) bool { return p.side != parts[0].side }) {
		return
	}
	if len(parts) == 1 {
		s.within(parts[0])
		return
	}
	if s.separate(parts, 0) {
		return
	}
	widest := slices.MaxFunc(parts, func(a, b part) int { return cmp.Compare(a.span, b.span) })
	for _, d := range slices.Backward(widest.hull().dims) {
		if s.separate(parts, d.stride) {
			return
		}
	}

	var blocks int64
	for _, p := range parts {
		if p.list != nil {
			s.among(s.openLists(parts))
			return
		}
		blocks += min(int64(p.copies()), s.steps) // more are too many, and could overflow
	}
	// Many short parts are sooner sorted block by block than compared in pairs.
	if n := int64(len(parts)); blocks > n && blocks < n*n/2 && blocks < s.steps/(2*stepsPerPart) {
		s.spend(int(blocks), stepsPerPart)
		parts = openDims(parts)
	}
	s.comparePairs(parts)
}

// separate divides parts into groups whose spans are disjoint modulo m, or as
// they are if m is 0, and searches each. It reports false if all is one group.
func (s *search) separate(parts []part, m int) bool {
	if !s.spend(len(parts), 1) {
		return true
	}
	sortParts(parts, m)
	var end uint // of the spans so far; at first, of those that wrap around
	if m > 0 {
		for _, p := range parts {
			end = max(end, p.end(m))
		}
		end -= min(end, uint(m))
	}
	first, last := -1, -1 // where the first and the latest group begin
	for i, p := range parts {
		if p.start >= end {
			if first < 0 {
				first = i
			} else {
				s.among(parts[last:i])
			}
			last = i
		}
		end = max(end, p.end(m))
	}
	if first == last {
		return false
	}
	s.among(append(slices.Clip(parts[last:]), parts[:first]...))
	return true
}

// comparePairs is among for parts without lists.
func (s *search) comparePairs(parts []part) {
	sortParts(parts, 0)
	var later [2][]part // the parts of each side that come after a
	for _, p := range parts {
		later[p.side] = append(later[p.side], p)
	}
	for _, a := range parts {
		later[a.side] = later[a.side][1:]
		others := later[a.side]
		if s.twoSides {
			others = later[1-a.side]
		} else {
			s.within(a)
		}
		for _, b := range others {
			if b.start >= a.end(0) || s.verdict != None {
				break
			}
			if displ, ok := s.commonByte(a, b); ok {
				s.found(displ)
			}
		}
	}
}

// within looks for a byte that p names twice. Its list, if it has one, names
// none twice, so two copies must meet. Take the outermost dimension in which
// their indexes differ: shifting both makes one of those indexes 0.
func (s *search) within(p part) {
	if p.checked {
		return
	}
	p.checked = true
	span := p.width
	for i, d := range p.dims {
		if d.stride < span {
			first := newShape(p.item, p.dims[:i]...)
			others := first.repeated(dim{d.count - 1, d.stride})
			displ, ok := s.commonByte(part{shape: first.hull(), at: p.at}, part{shape: others.hull(), at: p.at + d.stride})
			if ok && p.list != nil {
				s.among(s.openLists([]part{p}))
				return
			}
			if ok {
				s.found(displ)
			}
		}
		span += d.reach()
	}
}

// openLists replaces each part that has a list by the list's own parts.
func (s *search) openLists(parts []part) []part {
	var opened []part
	for _, p := range parts {
		if p.list == nil {
			opened = append(opened, p)
			continue
		}
		if !s.spend(len(p.list.parts), stepsPerPart) {
			return nil
		}
		repeated := map[*shape]*shape{}
		for _, q := range p.list.parts {
			if repeated[q.shape] == nil {
				s.spend(len(p.dims)+len(q.dims), stepsPerPart)
				repeated[q.shape] = q.repeated(p.dims...)
			}
			opened = append(opened, part{shape: repeated[q.shape], at: p.at + q.at, side: p.side})
		}
	}
	return opened
}

// openDims replaces parts without lists by their blocks.
func openDims(parts []part) []part {
	var blocks []part
	for _, p := range parts {
		first := len(blocks)
		blocks = append(blocks, part{shape: newShape(p.item), at: p.at, side: p.side})
		for _, d := range p.dims {
			n := len(blocks) - first
			for i := range (d.count - 1) * n {
				b := blocks[first+i]
				b.at += d.stride
				blocks = append(blocks, b)
			}
		}
	}
	return blocks
}
