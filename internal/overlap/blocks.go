package overlap

// This file finds out whether blocks of bytes meet, in a few nanoseconds for each.
// Blocks that lie close together are marked in a bitmap, and others are sorted.

import (
	"math/bits"
	"slices"
	"sync"
)

// A block is the bytes [lo, hi), where lo < hi.
type block struct{ lo, hi int }

// A workspace is memory that one call leaves to the next.
type workspace struct {
	blocks, spare []block
	bitmap        []uint64
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

const (
	// Up to maxShort blocks are sorted by insertion.
	maxShort = 24
	// Clearing more words than this for each block takes longer than sorting
	// (BenchmarkFind/sparse).
	maxWordsPerBlock = 8
)

// repeats reports whether two of the blocks share a byte. It may reorder them.
func (w *workspace) repeats(blocks []block) bool {
	if ascending(blocks) == len(blocks) {
		return false
	}
	g := gridOf(blocks)
	if bitmap := w.bitmapFor(g, len(blocks)); bitmap != nil {
		return g.markNew(bitmap, blocks)
	}
	w.sort(blocks, g)
	return ascending(blocks) < len(blocks)
}

// shortRepeats is repeats for a few blocks.
func shortRepeats(blocks []block) bool {
	sortShort(blocks)
	return ascending(blocks) < len(blocks)
}

// share reports whether a block of a and a block of b share a byte. It may reorder both.
func (w *workspace) share(a, b []block) bool {
	if len(a) == 0 || len(b) == 0 {
		return false
	}
	x, y := gridOf(a), gridOf(b)
	if x.hi <= y.lo || y.hi <= x.lo {
		return false
	}
	both := x.with(y)
	if n := len(a) + len(b); both.words() <= maxWordsPerBlock*uint(n) && both.short(a, n) && both.short(b, n) {
		bitmap := w.bitmapFor(both, n)
		both.mark(bitmap, a)
		return both.anyMarked(bitmap, b)
	}
	w.sort(a, x)
	w.sort(b, y)
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].hi <= b[0].lo:
			a = a[1:]
		case b[0].hi <= a[0].lo:
			b = b[1:]
		default:
			return true
		}
	}
	return false
}

// ascending returns how many blocks, from the first on, each lie wholly above the one before.
func ascending(blocks []block) int {
	for i := 1; i < len(blocks); i++ {
		if blocks[i].lo < blocks[i-1].hi {
			return i
		}
	}
	return len(blocks)
}

// A grid divides the bytes [lo, hi) into cells of 1<<shift bytes, such that each
// of some blocks begins where a cell does. Two of them that have bytes in the same
// cell then both have its first byte.
type grid struct {
	lo, hi int
	shift  uint
}

// gridOf returns the coarsest grid for one or more blocks.
func gridOf(blocks []block) grid {
	first := blocks[0].lo
	lo, hi, differ := first, first, 0
	for _, b := range blocks {
		lo, hi, differ = min(lo, b.lo), max(hi, b.hi), differ|(b.lo^first)
	}
	return grid{lo, hi, shiftFor(differ)}
}

// shiftFor returns the number of low bits in which some starts agree, given the
// bits in which they differ.
func shiftFor(differ int) uint { return uint(min(bits.TrailingZeros(uint(differ)), bits.UintSize-1)) }

// with returns the grid for the blocks of both g and h.
func (g grid) with(h grid) grid {
	return grid{min(g.lo, h.lo), max(g.hi, h.hi), min(g.shift, h.shift, shiftFor(g.lo^h.lo))}
}

// cell returns the cell that holds byte at.
func (g grid) cell(at int) uint { return uint(at-g.lo) >> (g.shift % bits.UintSize) }

// words returns the length of a bitmap with a bit for each cell.
func (g grid) words() uint { return g.cell(g.hi-1)/64 + 1 }

// short reports whether the blocks together cover no more words than a bitmap for
// n blocks may have. Long blocks that repeat each other can cover many more.
func (g grid) short(blocks []block, n int) bool {
	var words uint64
	for _, b := range blocks {
		words += uint64(uint(b.hi-b.lo) >> (g.shift % bits.UintSize) / 64)
	}
	return words <= maxWordsPerBlock*uint64(n)
}

// bitmapFor returns a clear bitmap for g, or nil if sorting n blocks is quicker.
func (w *workspace) bitmapFor(g grid, n int) []uint64 {
	if g.words() > maxWordsPerBlock*uint(n) {
		return nil
	}
	w.bitmap = slices.Grow(w.bitmap[:0], int(g.words()))[:g.words()]
	clear(w.bitmap)
	return w.bitmap
}

// bitsOf returns the first and the last word of a bitmap that b has cells in, the
// bits of the first from b's first cell on, and those of the last up to b's last cell.
func (g grid) bitsOf(b block) (first, last uint, from, upTo uint64) {
	lo, hi := g.cell(b.lo), g.cell(b.hi-1)
	return lo / 64, hi / 64, ^uint64(0) << (lo % 64), ^uint64(0) >> (^hi % 64)
}

// markNew marks the cells of the blocks, and stops with true at one that was marked before.
func (g grid) markNew(bitmap []uint64, blocks []block) bool {
	for _, b := range blocks {
		i, last, mask, upTo := g.bitsOf(b)
		for ; i < last; i, mask = i+1, ^uint64(0) {
			if bitmap[i]&mask != 0 {
				return true
			}
			bitmap[i] |= mask
		}
		if mask &= upTo; bitmap[i]&mask != 0 {
			return true
		}
		bitmap[i] |= mask
	}
	return false
}

func (g grid) mark(bitmap []uint64, blocks []block) {
	for _, b := range blocks {
		i, last, mask, upTo := g.bitsOf(b)
		for ; i < last; i, mask = i+1, ^uint64(0) {
			bitmap[i] |= mask
		}
		bitmap[i] |= mask & upTo
	}
}

func (g grid) anyMarked(bitmap []uint64, blocks []block) bool {
	var marked uint64
	for _, b := range blocks {
		i, last, mask, upTo := g.bitsOf(b)
		for ; i < last; i, mask = i+1, ^uint64(0) {
			marked |= bitmap[i] & mask
		}
		marked |= bitmap[i] & mask & upTo
	}
	return marked != 0
}

// sort sorts the blocks of g by where they begin: by radix, the lowest digit first.
func (w *workspace) sort(blocks []block, g grid) {
	if len(blocks) <= maxShort {
		sortShort(blocks)
		return
	}
	// The counts of a digit's values stay in the first cache, and are no more than the blocks.
	const maxDigitBits = 11
	keyBits, most := bits.Len(g.cell(g.hi-1)), min(bits.Len(uint(len(blocks)))-1, maxDigitBits)
	digits := (keyBits + most - 1) / most
	w.spare = slices.Grow(w.spare[:0], len(blocks))[:len(blocks)]
	from, to := blocks, w.spare
	var room [1 << maxDigitBits]int
	for d := range digits {
		digitBits := (keyBits + digits - 1) / digits
		place, shift := room[:1<<digitBits], uint(d*digitBits)%bits.UintSize
		mask := uint(len(place) - 1)
		clear(place)
		for _, b := range from {
			place[g.cell(b.lo)>>shift&mask]++
		}
		sum := 0
		for value, n := range place {
			place[value], sum = sum, sum+n
		}
		for _, b := range from {
			next := &place[g.cell(b.lo)>>shift&mask]
			to[*next] = b
			*next++
		}
		from, to = to, from
	}
	if digits%2 != 0 {
		copy(blocks, from)
	}
}

func sortShort(blocks []block) {
	for i, b := range blocks {
		for ; i > 0 && blocks[i-1].lo > b.lo; i-- {
			blocks[i] = blocks[i-1]
		}
		blocks[i] = b
	}
}
