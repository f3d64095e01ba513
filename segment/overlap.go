package segment

import (
	"unsafe"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/checked"
)

// MayOverlap reports whether the stream may name a byte of memory twice, so that
// writes of disjoint ranges must not run in parallel. It asks
// [datatype.Type.Overlap], of all parts together, and is true where that is
// undecided.
func (s *Segment) MayOverlap() bool {
	if s.Size() == 0 {
		return false
	}
	parts := s.parts()
	return partsMayOverlap(len(parts), func(i int) *part { return &parts[i] })
}

// MayOverlap is [Segment.MayOverlap] for the memory of c.
func (c *Converter) MayOverlap() bool {
	return c != nil && c.mayOverlap()
}

// MayOverlap is [Segment.MayOverlap] for the memory of a.
func (a *Accumulator) MayOverlap() bool {
	return a != nil && a.mayOverlap()
}

func (s *typedStream) mayOverlap() bool {
	return partsMayOverlap(len(s.parts), func(i int) *part { return &s.parts[i].memory })
}

// maxPairedParts is the most parts whose spans are compared pair by pair. That
// needs no memory, and settles a message of a few separate arrays.
const maxPairedParts = 32

// partsMayOverlap is for n parts that are not empty.
func partsMayOverlap(n int, at func(int) *part) bool {
	apart := n <= maxPairedParts
	for i := 0; i < n && apart; i++ {
		if e, err := elementPlanOf(&at(i).typ); err != nil || at(i).mayOverlap(e) {
			return true
		}
		lo, hi := at(i).addresses()
		for j := range i {
			otherLo, otherHi := at(j).addresses()
			apart = apart && (hi <= otherLo || otherHi <= lo)
		}
	}
	return !apart && structMayOverlap(n, at)
}

// structMayOverlap asks about all parts as one struct, as MPI_BOTTOM would have it.
func structMayOverlap(n int, at func(int) *part) bool {
	fields := make([]datatype.Field, n)
	var m checked.Math
	for i := range fields {
		pt := at(i)
		typ := pt.typ
		offset := m.Sub(int(uintptr(pt.first)-uintptr(at(0).first)), typ.Loop().Offset())
		fields[i] = datatype.Field{Count: pt.count, Offset: offset, Type: &typ}
	}
	all, err := datatype.Struct(fields...)
	if err != nil || m.Overflow {
		return true
	}
	_, found, err := all.Overlap(1)
	return found || err != nil
}

// addresses returns the span of the part's data.
func (pt *part) addresses() (lo, hi uintptr) {
	_, span, _ := pt.typ.Program().Repeat(pt.count) // as when it was bound
	lo = uintptr(unsafe.Add(pt.first, span.Lo-span.Offset))
	return lo, lo + uintptr(span.Hi-span.Lo)
}
