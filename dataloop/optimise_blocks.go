package dataloop

import (
	"slices"

	"github.com/ddt/ddt/internal/limit"
)

// blocks is an index list under optimisation: block i is counts[i] > 0 copies
// of child, stride apart, from offsets[i] on. It owns its slices.
type blocks struct {
	offsets, counts []int
	stride          int
	child           *Loop // not empty
}

// optimise returns the cheapest loop for b. It overwrites the slices of b.
func (b blocks) optimise() *Loop {
	if len(b.offsets) == 0 {
		return empty
	}
	// Merging can hide a period, by joining the end of one to the start of the
	// next, and it can bring one out: so look before and after.
	if l := b.asVector(); l != nil {
		return l
	}
	if n := len(b.offsets); b.merge() < n {
		if l := b.asVector(); l != nil {
			return l
		}
	}
	if l := b.asFramedVector(); l != nil {
		return l
	}
	if l := b.asBlockIndexed(); l != nil {
		return l
	}
	return b.asIndexed()
}

// optimiseEqual is optimise for a list of single copies, which has no counts yet.
// Most long lists are irregular, and are moved element by element even where some
// elements touch. Such a list never needs counts.
func (b blocks) optimiseEqual() *Loop {
	alike := func(_, _ int) bool { return true }
	n := len(b.offsets)
	if n > maxCompared && period(b.offsets, alike) == n && framedPeriod(b.offsets, alike) == 0 {
		if touching := countSteps(b.offsets, b.child.end); touching <= n/2 || b.child.kind != KindContig {
			return blockIndexed(b.offsets, touching, b.child)
		}
	}
	b.counts = make([]int, len(b.offsets), len(b.offsets)+1)
	for i := range b.counts {
		b.counts[i] = 1
	}
	return b.optimise()
}

// asIndexed returns b as an indexed loop, just as it is.
func (b *blocks) asIndexed() *Loop {
	unit := &b.child.summary
	l := irregular(KindIndexed, tight(b.offsets), vector(0, slices.Max(b.counts), b.stride, b.child))
	// Each count is overwritten with the stream position of its block.
	offsets, starts := l.list.offsets, tight(limit.Append(b.counts, 0))
	lo, hi, end, copies, touching := 0, 0, -1, 0, 0
	for i, offset := range offsets {
		at, reach := offset-l.offset, (starts[i]-1)*b.stride
		if at == end && i > 0 {
			touching++
		}
		lo, hi, end = min(lo, at, at+reach), max(hi, at, at+reach), at+reach+unit.end
		offsets[i], starts[i], copies = at, copies*unit.size, copies+starts[i]
	}
	l.lo, l.hi, l.end, l.size = lo+unit.lo, hi+unit.hi, end, copies*unit.size
	l.runs = l.count*unit.runs + (copies-l.count)*unit.runsAdded(b.stride) - touching
	starts[l.count], l.list.starts.At, l.list.merges = l.size, starts, touching > 0
	l.list.starts.Index()
	return l
}

// blockIndexed returns the loop of block at each offset, and keeps the offsets.
// touching is the number of blocks that begin where the one before ends.
func blockIndexed(offsets []int, touching int, block *Loop) *Loop {
	l := irregular(KindBlockIndexed, offsets, block)
	lo, hi := rebase(offsets)
	l.lo, l.hi, l.end = lo+block.lo, hi+block.hi, offsets[l.count-1]+block.end
	l.size, l.runs, l.list.merges = l.count*block.size, l.count*block.runs-touching, touching > 0
	return l
}

// countSteps returns how many offsets lie distance bytes beyond the one before.
func countSteps(offsets []int, distance int) (n int) {
	before := offsets[0]
	for _, offset := range offsets[1:] {
		if offset-before == distance {
			n++
		}
		before = offset
	}
	return n
}

// rebase makes offsets count from the first, and returns the least and the greatest.
//
//go:noinline
func rebase(offsets []int) (lo, hi int) {
	first := offsets[0]
	for i, offset := range offsets {
		offset -= first
		offsets[i], lo, hi = offset, min(lo, offset), max(hi, offset)
	}
	return lo, hi
}

func (b *blocks) alike(i, j int) bool { return b.counts[i] == b.counts[j] }

// part returns the loop for blocks i up to j, and leaves b as it is.
func (b *blocks) part(i, j int) *Loop {
	return blocks{limit.Clone(b.offsets[i:j]), limit.Clone(b.counts[i:j]), b.stride, b.child}.optimise()
}

// asVector finds the vector in a regular list, level by level:
//
//	[0 8 16 100 108 116]  →  vector 2 stride 100 of vector 3 stride 8
func (b *blocks) asVector() *Loop {
	n := len(b.offsets)
	if n == 1 {
		return vector(b.offsets[0], b.counts[0], b.stride, b.child)
	}
	p := period(b.offsets, b.alike)
	if p == n {
		return nil
	}
	return vector(b.offsets[0], n/p, b.offsets[p]-b.offsets[0], b.part(0, p))
}

// merge joins each block to the one before, if it goes on where that one left
// off, and returns the new number of blocks.
func (b *blocks) merge() int {
	last := 0
	for i := 1; i < len(b.offsets); i++ {
		if b.offsets[i] == b.offsets[last]+b.counts[last]*b.stride {
			b.counts[last] += b.counts[i]
			continue
		}
		last++
		b.offsets[last], b.counts[last] = b.offsets[i], b.counts[i]
	}
	b.offsets, b.counts = b.offsets[:last+1], b.counts[:last+1]
	return last + 1
}

// A framed vector has a period of at most maxFramedPeriod blocks and at least
// minFramedCount steps; fewer do not pay for the frame.
const maxFramedPeriod, minFramedCount = 16, 16

// asFramedVector finds a vector between an odd first and last block, which is
// what a cut or merged regular list looks like.
func (b *blocks) asFramedVector() *Loop {
	n, p := len(b.offsets), framedPeriod(b.offsets, b.alike)
	if p == 0 {
		return nil
	}
	count := (n - 2) / p
	body := vector(b.offsets[1], count, b.offsets[1+p]-b.offsets[1], b.part(1, 1+p))
	head, tail := b.part(0, 1), b.part(1+count*p, n)
	return members{[]int{head.offset, body.offset, tail.offset}, []*Loop{head, body, tail}}.loop()
}

// framedPeriod returns the period of a list between its first and last item, or 0.
func framedPeriod(offsets []int, alike func(i, j int) bool) int {
	for p := 1; p <= maxFramedPeriod && p*minFramedCount <= len(offsets)-2; p++ {
		if repeats(offsets[:len(offsets)-1], 1, p, alike) {
			return p
		}
	}
	return 0
}

// asBlockIndexed returns the block-indexed loop of a list of equal blocks, or nil. It also cuts
// a few longer blocks down to the common size: a shuffled list has some that
// merged by chance, and the kernels for one size are much the faster.
func (b *blocks) asBlockIndexed() *Loop {
	n, unit := len(b.offsets), slices.Min(b.counts)
	extra := 0
	for _, count := range b.counts {
		if count == unit {
			continue
		}
		if extra += count/unit - 1; count%unit != 0 || extra > n/4 {
			return nil
		}
	}
	offsets := b.offsets
	if extra > 0 {
		offsets = make([]int, 0, n+extra)
		for i, offset := range b.offsets {
			for j := 0; j < b.counts[i]; j += unit {
				offsets = append(offsets, offset+j*b.stride)
			}
		}
	}
	block := vector(0, unit, b.stride, b.child)
	return blockIndexed(tight(offsets), countSteps(offsets, block.end), block)
}

// tight returns s without much unused capacity, for keeping.
func tight(s []int) []int {
	if len(s) < cap(s)-cap(s)/8 {
		return limit.Clone(s)
	}
	return s
}
