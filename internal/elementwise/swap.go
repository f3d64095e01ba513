package elementwise

import (
	"slices"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/plan"
)

// Reversing the bytes of each number is a layout too: the same memory, with each
// number listed backwards. Packing that layout converts in one pass, and where
// short records are packed by shuffles, it takes no longer than packing does.

// maxSwappedRecord is the stream bytes of the longest record that is listed byte by byte.
const maxSwappedRecord = 128

// A swappedLayout packs a region with each number reversed.
type swappedLayout struct {
	plan   *plan.Node // nil if the region is not one short record or a vector of them
	offset int        // of its first byte, from the region's
}

// swapped returns the swapped layout for OneCopy or ManyCopies.
func (l *Layout) swapped(shape Shape) swappedLayout {
	all, record, count := l.loops[shape], l.loops[shape], 1
	if all.Kind() == dataloop.KindVector && loops.Element(all) == nil {
		_, _, record = all.Step(0)
		count = all.Count()
	}
	if record.Size() > maxSwappedRecord {
		return swappedLayout{}
	}
	offsets := make([]int, record.Size())
	for pos := range offsets {
		leaf, into, offset := leafAt(record, pos)
		offsets[pos] = offset + reversedOffset(loops.Element(leaf), into)
	}
	first := offsets[0]
	for pos := range offsets {
		offsets[pos] -= first
	}
	m := l.bytes[shape].Machine()
	n := plan.List(m, offsets, slices.Min(offsets), slices.Max(offsets)+1, plan.Block(1))
	if count > 1 {
		n = new(plan.Node).Repeat(m, count, all.Stride(), n)
	}
	return swappedLayout{n, first}
}

// reversedOffset returns where byte pos of the reversed stream lies, among
// consecutive elements e. Numbers that are swapped have sizes that are powers of two.
func reversedOffset(e *element.Type, pos int) int {
	if e.Kind != element.Pair {
		return pos ^ (e.Part().Size - 1)
	}
	into := pos % e.Size
	if into < e.Value.Size {
		return pos - into + reversedOffset(e.Value, into)
	}
	return pos - into + e.IndexOffset + reversedOffset(e.Index, into-e.Value.Size)
}
