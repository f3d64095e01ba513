package overlap

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ddt/ddt/dataloop"
)

// A Placed is some bytes in memory: those of stream positions [From, To) of Loop,
// where 0 ≤ From ≤ To ≤ Loop.Size().
type Placed struct {
	Loop     *dataloop.Loop
	From, To int
	// At is where the loop's stream byte 0 lies, whatever From is; the loop's own
	// Offset does not count. In one call, all are addresses, as int(uintptr), or all
	// are offsets from one place.
	At int
}

func (p *Placed) empty() bool { return p.From >= p.To }

// sameRange reports whether p and q differ at most in where they lie.
func (p *Placed) sameRange(q *Placed) bool {
	return p.Loop == q.Loop && p.From == q.From && p.To == q.To
}

// bounds returns a block that holds p, which is not empty, counted from p.At.
func (p *Placed) bounds() block {
	l := p.Loop
	switch {
	case l.Kind() == dataloop.KindContig:
		return block{p.From, p.To}
	case l.Kind() != dataloop.KindVector || p.To-p.From == l.Size():
		lo, hi := l.Span()
		return block{lo, hi}
	}
	child, first, last := p.steps()
	lo, hi := child.Span()
	from, to := first*l.Stride(), last*l.Stride()
	return block{lo + min(from, to), hi + max(from, to)}
}

// steps returns the child of a vector, and the first and last step that p has bytes of.
func (p *Placed) steps() (child *dataloop.Loop, first, last int) {
	_, each, child := p.Loop.Step(0)
	if p.From >= each {
		first = p.From / each
	}
	if p.To > each {
		last = (p.To - 1) / each
	}
	return child, first, last
}

// Apart reports whether a and b are sure to share no byte, because their spans
// are disjoint, or their spans modulo a stride, as those of two columns of a
// matrix are. It takes some nanoseconds, and allocates nothing.
func Apart(a, b Placed) bool {
	if a.empty() || b.empty() {
		return true
	}
	x, y := a.bounds(), b.bounds()
	distance := (b.At + y.lo) - (a.At + x.lo) // right as a uint, even if it wraps
	if uint(distance) >= uint(x.hi-x.lo) && uint(-distance) >= uint(y.hi-y.lo) {
		return true
	}
	var m, n nest
	m.set(&a)
	n.set(&b)
	return m.missesModulo(&n, distance) || n.missesModulo(&m, -distance)
}

// maxPaired is the most pairs that are compared one by one, which needs no memory.
const maxPaired = 512

// Between looks for a byte that is both in a and in b. Bytes that one side names
// twice do not count. Its time is about linear in the length of a, b and the lists
// in their loops.
func Between(a, b []Placed) Verdict {
	if len(a) == 0 || len(b) == 0 {
		return None
	}
	if wraps(a) || wraps(b) {
		a, b = turned(a), turned(b)
	}
	if len(a) <= maxPaired/len(b) {
		if allApart(a, b) {
			return None
		}
	} else if !boundsMeet(a, b) {
		return None
	}
	_, v := decide(a, b)
	return v
}

// Among looks for a byte that all names twice, be it within one Placed. Its time
// is as that of [Between].
func Among(all []Placed) Verdict {
	if wraps(all) {
		all = turned(all)
	}
	sure := true
	if len(all) > 0 && len(all) <= 2*maxPaired/len(all) {
		for i := 1; i < len(all) && sure; i++ {
			sure = allApart(all[:i], all[i:i+1])
		}
	} else {
		sure = !boundsMeet(all, nil)
	}
	for i := 0; i < len(all) && sure; i++ {
		if p := &all[i]; !p.empty() && (i == 0 || !p.sameRange(&all[i-1])) {
			var n nest
			n.set(p)
			sure = n.plainlyDisjoint()
		}
	}
	if sure {
		return None
	}
	_, v := decide(all, nil)
	return v
}

// wraps reports whether some Placed reaches from the largest int to the smallest.
// Only with 32 bits is there memory at those addresses.
func wraps(all []Placed) bool {
	for i := 0; i < len(all) && bits.UintSize == 32; i++ {
		if p := &all[i]; !p.empty() {
			if b := p.bounds(); p.At+b.hi < p.At+b.lo {
				return true
			}
		}
	}
	return false
}

// turned returns a copy of all in which address 0, where no memory is, has become
// the smallest int.
func turned(all []Placed) []Placed {
	all = slices.Clone(all)
	for i := range all {
		all[i].At += math.MinInt
	}
	return all
}

func allApart(a, b []Placed) bool {
	for _, p := range a {
		for _, q := range b {
			if !Apart(p, q) {
				return false
			}
		}
	}
	return true
}

// boundsMeet asks the question of Between, or that of Among about a if b is empty,
// with the bounds of each Placed in place of its bytes.
func boundsMeet(a, b []Placed) bool {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	w.blocks = appendBounds(w.blocks[:0], a)
	split := len(w.blocks)
	w.blocks = appendBounds(w.blocks, b)
	if len(b) == 0 {
		return w.repeats(w.blocks)
	}
	return w.share(w.blocks[:split], w.blocks[split:])
}

func appendBounds(blocks []block, all []Placed) []block {
	blocks = slices.Grow(blocks, len(all))
	var last Placed
	var bounds block
	for i := range all {
		p := &all[i]
		if p.empty() {
			continue
		}
		if !p.sameRange(&last) {
			last, bounds = *p, p.bounds()
		}
		blocks = append(blocks, block{p.At + bounds.lo, p.At + bounds.hi})
	}
	return blocks
}
