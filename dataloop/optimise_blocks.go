package dataloop

import (
	"slices"

	"github.com/ddt/ddt/internal/nest"
)

// blocks is an index list under optimisation: block i is counts[i] > 0 copies
// of child, stride apart, from offsets[i] on. It owns its slices.
type blocks struct {
	offsets, counts []int
	stride          int
	child           *Loop // not empty
}

// optimise returns the cheapest loop for b, and uses b up.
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
	// The counts turn into stream positions in place.
	steps := &list{offsets: tight(b.offsets), starts: nest.Starts{At: tight(append(b.counts, 0))}}
	l := irregular(KindIndexed, steps, vector(0, slices.Max(b.counts), b.stride, b.child))
	for i, count := range b.counts {
		l.setStep(i, count, b.stride, b.child)
	}
	return l
}

func (b *blocks) alike(i, j int) bool { return b.counts[i] == b.counts[j] }

// part returns the loop for blocks i up to j, and leaves b as it is.
func (b *blocks) part(i, j int) *Loop {
	return blocks{slices.Clone(b.offsets[i:j]), slices.Clone(b.counts[i:j]), b.stride, b.child}.optimise()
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
	n := len(b.offsets)
	for p := 1; p <= maxFramedPeriod && p*minFramedCount <= n-2; p++ {
		if !repeats(b.offsets[:n-1], 1, p, b.alike) {
			continue
		}
		count := (n - 2) / p
		body := vector(b.offsets[1], count, b.offsets[1+p]-b.offsets[1], b.part(1, 1+p))
		head, tail := b.part(0, 1), b.part(1+count*p, n)
		return members{[]int{head.offset, body.offset, tail.offset}, []*Loop{head, body, tail}}.loop()
	}
	return nil
}

// asBlockIndexed gives a list of equal blocks the loop for that. It also cuts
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
	l := irregular(KindBlockIndexed, &list{offsets: tight(offsets)}, block)
	for i := range offsets {
		l.setStep(i, 1, 0, block)
	}
	return l
}

// tight returns s without much unused capacity, for keeping.
func tight(s []int) []int {
	if len(s) < cap(s)-cap(s)/8 {
		return slices.Clone(s)
	}
	return s
}
