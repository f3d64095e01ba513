package elementwise

import (
	"cmp"
	"math"
	"slices"
	"unsafe"

	"github.com/ddt/ddt/internal/arith"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/nest"
)

// A block is count consecutive elements of one kind, from offset on in memory.
type block struct{ element, count, offset int }

func (p *Plan) end(b block) int { return b.offset + b.count*p.Elements[b.element].Memory }

// A sheet is blocks that are sorted into columns. The columns are ordered by their first
// stream byte. When a sheet is taken column by column, two blocks that share a byte still
// come in the order of the stream.
type sheet struct {
	columns []column

	// hull is the bytes from the start of the lowest block to the end of the highest,
	// or 0 if that is not known.
	hull int

	// Where the blocks lie in memory. Unless they are known to share no byte,
	// all three are 0.
	span      int // from the lowest byte to the end of the highest
	widest    int // the bytes of the longest block
	clearance int // the least distance between two blocks
}

// A column is equal blocks, in the order of the stream.
type column struct {
	element        int
	memory, stream int // the bytes of a block
	offset, start  int // where the offsets of items count from
	items          nest.Dim
}

// column returns the column of b alone.
func (p *Plan) column(b block) column {
	e := &p.Elements[b.element]
	c := column{element: b.element, memory: b.count * e.Memory, stream: b.count * e.Stream, offset: b.offset}
	c.items = nest.Dim{Count: 1, Src: c.stream}
	return c
}

// repeatedBlock returns the sheet of the block in c at each of the steps.
func repeatedBlock(c column, steps nest.Dim) sheet {
	c.items = steps
	t := sheet{columns: []column{c}}
	switch stride := int(checked.Abs(steps.Dst)); {
	case steps.DstList == nil:
		if t.hull = (steps.Count-1)*stride + c.memory; stride >= c.memory {
			t.span, t.widest, t.clearance = t.hull, c.memory, stride-c.memory
		}
	case steps.Count <= maxSheet: // a longer list gains nothing from another order
		intervals := make([]interval, steps.Count)
		for i, offset := range listOf(&steps) {
			intervals[i] = interval{lo: offset, hi: offset + c.memory}
		}
		t.measure(intervals)
	}
	return t
}

func listOf(d *nest.Dim) []int { return unsafe.Slice(d.DstList, d.Count) }

// An interval is the offsets [lo, hi).
type interval struct {
	lo, hi int
	block  int // the index of the block that lies there
}

// measure sorts the intervals of the blocks of t, and records where they lie if they
// share no byte.
func (t *sheet) measure(intervals []interval) {
	slices.SortFunc(intervals, func(a, b interval) int { return cmp.Compare(a.lo, b.lo) })
	widest, clearance := 0, math.MaxInt
	for i, a := range intervals {
		t.hull = max(t.hull, a.hi-intervals[0].lo)
		if widest = max(widest, a.hi-a.lo); i > 0 {
			clearance = min(clearance, a.lo-intervals[i-1].hi)
		}
	}
	if clearance >= 0 {
		t.span, t.widest, t.clearance = t.hull, widest, clearance
	}
}

// sheet returns the node of blocks that follow each other in the stream.
func (p *Plan) sheet(blocks []block) *node {
	n, intervals := new(node), make([]interval, len(blocks))
	for i, b := range blocks {
		intervals[i] = interval{b.offset, p.end(b), i}
	}
	n.measure(intervals)
	// Blocks that share bytes, directly or through other blocks, form a group. To keep
	// their order, a block may not join a column before the last one that its group uses.
	group, lastColumn, end := make([]int, len(blocks)), make([]int, 0, len(blocks)), math.MinInt
	for _, a := range intervals {
		if a.lo >= end {
			lastColumn = append(lastColumn, 0)
		}
		group[a.block], end = len(lastColumn)-1, max(end, a.hi)
	}

	var offsets, starts [][]int // for each column
	latest := make(map[[2]int]int)
	add := func(b block, last *int) {
		shape := [2]int{b.element, b.count}
		i, ok := latest[shape]
		if !ok || i < *last {
			i, latest[shape] = len(n.columns), len(n.columns)
			n.columns, offsets, starts = append(n.columns, p.column(b)), append(offsets, nil), append(starts, nil)
			n.columns[i].start = n.size
		}
		c := &n.columns[i]
		offsets[i], starts[i] = append(offsets[i], b.offset-c.offset), append(starts[i], n.size-c.start)
		n.size, *last = n.size+c.stream, i
	}
	shapes := make(map[[2]int]int)
	for _, b := range blocks {
		shapes[[2]int{b.element, b.count}]++
	}
	alike := len(shapes) == 1
	cut := 1 // a short block is cut into parts of this many elements, so that the columns are few
	if len(blocks) <= shortRow/2 && arith.HasShortLoops() {
		cut = arith.ShortBlock // in a record of few blocks, each takes a pass of its own anyway
	}
	for i, b := range blocks {
		if alike || b.count >= longBlock || earnsColumn(b.count, shapes[[2]int{b.element, b.count}]) {
			add(b, &lastColumn[group[i]])
			continue
		}
		for k := 0; k < b.count; k += cut {
			add(block{b.element, min(cut, b.count-k), b.offset + k*p.Elements[b.element].Memory}, &lastColumn[group[i]])
		}
	}
	for i := range n.columns {
		if d := &n.columns[i].items; len(offsets[i]) > 1 {
			d.Count = len(offsets[i])
			d.Dst, d.DstList = strideOrList(offsets[i])
			d.Src, d.SrcList = strideOrList(starts[i])
		}
	}
	return n
}

// strideOrList returns the stride of two or more offsets that begin at 0. If they have
// no constant stride, it returns a copy of the list instead.
func strideOrList(offsets []int) (stride int, list *int) {
	for i := 2; i < len(offsets); i++ {
		if offsets[i]-offsets[i-1] != offsets[1] {
			return 0, &slices.Clone(offsets)[0]
		}
	}
	return offsets[1], nil
}

// reorderableSteps returns how many consecutive steps of t may be taken together,
// block by block. Such steps share no byte, or they coincide and the blocks of t
// share none.
func (t *sheet) reorderableSteps(steps *nest.Dim) int {
	switch stride := checked.Abs(steps.Dst); {
	case t.hull > 0 && stride >= uint(t.hull):
		return steps.Count
	case t.span == 0:
		return 0
	case steps.DstList != nil:
		if areApart(listOf(steps), t.span) {
			return steps.Count
		}
	case stride == 0:
		return steps.Count
	case stride >= uint(t.widest): // the steps interleave
		return t.clearance/int(stride) + 1
	}
	return 1
}

// areApart reports whether any two offsets are equal or at least span apart.
func areApart(offsets []int, span int) bool {
	divisor := uint(0) // the greatest common one; in most lists it is an extent, which spares the sort
	for _, offset := range offsets {
		for rest := checked.Abs(offset); rest != 0; {
			divisor, rest = rest, divisor%rest
		}
	}
	if divisor >= uint(span) {
		return true
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(offsets)))
	for i := 1; i < len(sorted); i++ {
		if sorted[i]-sorted[i-1] < span {
			return false
		}
	}
	return true
}
