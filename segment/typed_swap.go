package segment

// Reversing the bytes of each number is a layout too: that of the same memory,
// with each number read backwards. Where a repetition of short records is packed
// by shuffles, those can do it at no cost.

import (
	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/plan"
	"github.com/ddt/ddt/internal/ptr"
)

const (
	// maxSwappedRecord is the stream bytes of the longest record that is tried.
	maxSwappedRecord = 128
	// minSwapped is the shortest range that makes up for its ends, where bytes
	// that fill no shuffle are moved one by one.
	minSwapped = 8 << 10
)

// A swappedLayout packs a part as big-endian numbers. Without a plan, there is none.
type swappedLayout struct {
	plan   *plan.Node
	offset int // of its first byte, from the part's
}

func (l *swappedLayout) move(pt *part, m plan.Mode, p []byte, pos int) {
	l.plan.Move(m, p, ptr.Add(pt.First, l.offset), pos)
}

// swapped returns the layout of count copies, or of any larger number, with the
// bytes of each number reversed. Every element of e has one basic type.
func (e *elementPlan) swapped(count int) *swappedLayout {
	known := &e.swaps[min(count, 2)-1]
	if known.Load() == nil {
		known.Store(new(swappedLayout).build(e, count))
	}
	return known.Load()
}

func (l *swappedLayout) build(e *elementPlan, count int) *swappedLayout {
	all, _, _ := e.of.TypedProgram().Repeat(count) // binding has checked that many
	_, size, record := all.Step(0)
	if all.Kind() != dataloop.KindVector || all.Element() != nil || size > maxSwappedRecord {
		return l
	}
	offsets := make([]int, size)
	for pos := range offsets {
		leaf, into, offset := record, pos, 0
		for leaf.Element() == nil {
			step, start := leaf.Find(into)
			at, _, child := leaf.Step(step)
			leaf, into, offset = child, into-start, offset+at
		}
		offsets[pos] = offset + (into ^ (wordSize(leaf.Element().(*datatype.Type)) - 1))
	}
	one, _ := dataloop.Contig(1)
	bytes, _ := dataloop.BlockIndexed(offsets, one) // they lie where those of record do
	if program, err := dataloop.NewProgram(bytes, all.Stride()); err == nil {
		l.plan, l.offset = plan.Of(program, 2), offsets[0]
	}
	return l
}

// wordSize returns the size of the numbers in an element of one basic type.
func wordSize(element *datatype.Type) int {
	basic, _ := element.Basic()
	return formatOf(basic).Part().Size
}
