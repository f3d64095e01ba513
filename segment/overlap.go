package segment

import (
	"slices"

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
	var space [maxPairedParts]*part
	parts := space[:0] // with columns for zips
	for i := range n {
		if pt := at(i); pt.zip == nil {
			parts = append(parts, pt)
		} else {
			for k := range pt.zip.columns {
				parts = append(parts, &pt.zip.columns[k])
			}
		}
	}
	settled := len(parts) <= maxPairedParts
	for i := 0; i < len(parts) && settled; i++ {
		pt := parts[i]
		if e, err := elementPlanOf(&pt.typ); err != nil || pt.mayOverlap(e) {
			return true
		}
		settled = pt.stepsAscend() && !slices.ContainsFunc(parts[:i], func(other *part) bool { return !apart(pt, other) })
	}
	return !settled && structMayOverlap(parts)
}

// stepsAscend reports whether each step of a list lies above all of the one before.
func (pt *part) stepsAscend() bool {
	if pt.list == nil {
		return true
	}
	span, offsets := pt.stepSpan(), pt.offsets()
	for i, offset := range offsets[1:] {
		if offset < offsets[i] || offset-offsets[i] < span.Hi-span.Lo {
			return false
		}
	}
	return true
}

// offsets returns where the steps of a listed part lie. Those of rows are addresses,
// which serve only for comparing.
func (pt *part) offsets() []int {
	offsets := pt.list.Offsets
	for _, row := range pt.list.Rows {
		offsets = append(offsets, int(uintptr(row)))
	}
	return offsets
}

// structMayOverlap asks about all parts as one struct, as MPI_BOTTOM would have it.
func structMayOverlap(parts []*part) bool {
	fields := make([]datatype.Field, len(parts))
	var m checked.Math
	for i, pt := range parts {
		typ := pt.typ
		offset := m.Sub(int(uintptr(pt.First)-uintptr(parts[0].First)), typ.Loop().Offset())
		fields[i] = datatype.Field{Count: pt.count, Offset: offset, Type: &typ}
		if pt.list != nil {
			listed, err := datatype.HIndexedBlock(pt.stepCopies(), pt.offsets(), &typ)
			if err != nil {
				return true
			}
			fields[i].Count, fields[i].Type = 1, listed
		}
	}
	all, err := datatype.Struct(fields...)
	if err != nil || m.Overflow {
		return true
	}
	_, found, err := all.Overlap(1)
	return found || err != nil
}

// apart reports whether two parts that are not zipped are sure to share no byte: they
// lie in different memory, or are different fields of one array.
func apart(a, b *part) bool {
	aLo, aHi := a.addresses()
	bLo, bHi := b.addresses()
	extent := checked.Abs(a.typ.Extent())
	switch {
	case aHi <= bLo || bHi <= aLo:
		return true
	case extent == 0 || extent != checked.Abs(b.typ.Extent()) || a.hasRows() || b.hasRows():
		return false
	}
	gap := (b.lowestByte()%extent + extent - a.lowestByte()%extent) % extent
	return gap >= uint(a.typ.TrueExtent()) && extent-gap >= uint(b.typ.TrueExtent())
}

func (pt *part) hasRows() bool { return pt.list != nil && pt.list.Rows != nil }

// lowestByte returns the lowest address of the copy at offset 0.
func (pt *part) lowestByte() uint {
	return uint(uintptr(pt.First)) + uint(pt.typ.TrueLB()-pt.typ.Loop().Offset())
}

// addresses returns bounds on those of the data of a part that is not zipped.
func (pt *part) addresses() (lo, hi uint) {
	first := uint(uintptr(pt.First))
	switch {
	case pt.hasRows():
		return 0, ^uint(0)
	case pt.list != nil:
		return first + uint(pt.list.Lo), first + uint(pt.list.Hi)
	}
	span := pt.stepSpan()
	return first + uint(span.Lo-span.Offset), first + uint(span.Hi-span.Offset)
}
