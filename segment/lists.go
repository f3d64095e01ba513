package segment

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/plan"
	"github.com/ddt/ddt/internal/ptr"
)

// ResetIndexed makes s the segment of one copy of t for each index, where copy i
// lies indexes[i] extents from the start of buf. That is what
// [datatype.IndexedBlock] describes, at a small part of the cost, for a list that
// changes from step to step.
//
// It checks and copies the indexes, so the caller may reuse the slice at once. An
// index whose copy would lie outside buf is [ErrBounds], and one whose copy would
// touch a pointer is [ErrPointers]. Both name its position. It allocates nothing
// once s has had that many. On an error, s stays as it was.
func ResetIndexed[E any, I Integer](s *Segment, buf []E, indexes []I, t *datatype.Type) error {
	var pt part
	span, err := pt.describeSteps(s, len(indexes), 1, t)
	if err != nil || pt.size == 0 {
		return s.setUnlessFailed(&pt, err)
	}
	extent, length := t.Extent(), len(buf)*int(unsafe.Sizeof(buf[0]))
	lowest, highest := validIndexes(span, extent, length)
	if signed := ^I(0) < 0; !signed {
		lowest = max(lowest, 0)
	}
	st := s.ownStore()
	st.spareOffsets = slices.Grow(st.spareOffsets[:0], len(indexes))[:len(indexes)]
	last, bad := uint64(highest)-uint64(lowest), 0
	if extent == 0 {
		last = math.MaxUint64
	}
	if lowest <= highest {
		bad = plan.Offsets(st.spareOffsets, indexes, uint64(lowest), last, extent)
	}
	if bad < len(indexes) {
		return fmt.Errorf("%w: indexes[%d] = %d, for displacements [%d, %d) and an extent of %d, in a buffer of %d bytes",
			ErrBounds, bad, indexes[bad], span.Lo, span.Hi, extent, length)
	}
	if err := checkPointersIndexed(pointersOf[E](), indexes, t); err != nil {
		return err
	}

	l := st.resetToSpares()
	l.origin = int(lowest) * extent
	first := l.origin + span.Offset
	l.Lo, l.Hi = -first, length-first
	l.Base, pt.list = ptr.Add(unsafe.Pointer(unsafe.SliceData(buf)), first), l
	pt.planList()
	s.setSingle(&pt)
	return nil
}

// validIndexes returns the range of indexes at which a copy with that span lies
// in a buffer. With an extent of 0, index 0 stands for all.
func validIndexes(span dataloop.Span, extent, length int) (lowest, highest int64) {
	var m checked.Math
	least, most := int64(m.Sub(0, span.Lo)), int64(m.Sub(length, span.Hi)) // displacements of the copy
	step := int64(extent)
	switch {
	case m.Overflow || least > most || extent == 0 && (least > 0 || most < 0):
		return 1, 0
	case extent == 0:
		return 0, 0
	case extent > 0 && least == 0: // as usual, with one division less
		return 0, most / step
	case extent < 0:
		least, most = most, least
	}
	// Division rounds towards 0, which is inwards only if the range holds 0.
	lowest, highest = least/step, most/step
	if rest := least % step; rest != 0 && rest < 0 == (step < 0) {
		lowest++
	}
	if rest := most % step; rest != 0 && rest < 0 != (step < 0) {
		highest--
	}
	return lowest, highest
}

// ResetRows makes s the segment of count copies of t in each of the rows in turn,
// with displacement 0 at the start of each. The rows may have been allocated
// apart, and may differ in length. A run never reaches from one into the next.
//
// It checks each row as [New] would, and keeps the rows but not the slice of
// them. It allocates nothing once s has had that many. On an error, s stays as
// it was.
func ResetRows[E any](s *Segment, rows [][]E, count int, t *datatype.Type) error {
	var pt part
	span, err := pt.describeSteps(s, len(rows), count, t)
	if err != nil || pt.size == 0 {
		return s.setUnlessFailed(&pt, err)
	}
	// What holds for the first row holds for any other that is long enough.
	if _, err := locate(rows[0], 0, count, t, span); err != nil {
		return fmt.Errorf("%w, in rows[0]", err)
	}
	st, n := s.ownStore(), len(rows)
	st.spareOffsets, st.spareRows = st.spareOffsets[:0], slices.Grow(st.spareRows[:0], n)[:n]
	if bad := locateRows(st.spareRows, rows, span.Offset, (span.Hi-1)/int(unsafe.Sizeof(rows[0][0]))); bad < n {
		release(&st.spareRows)
		_, err := locate(rows[bad], 0, count, t, span)
		return fmt.Errorf("%w, in rows[%d]", err, bad)
	}

	pt.list = st.resetToSpares()
	pt.planList()
	s.setSingle(&pt)
	return nil
}

// locateRows finds the byte at displ in each row.
// It stops at a row that has no element last, and returns how far it came.
//
//go:noinline
func locateRows[E any](firsts []unsafe.Pointer, rows [][]E, displ, last int) int {
	firsts = firsts[:len(rows)]
	for i := range rows {
		if len(rows[i]) <= last {
			return i
		}
		firsts[i] = ptr.Add(unsafe.Pointer(unsafe.SliceData(rows[i])), displ)
	}
	return len(rows)
}

// describeSteps makes the zero pt so many steps of count copies of t, which lie
// nowhere yet, and returns the span of one step.
func (pt *part) describeSteps(s *Segment, steps, count int, t *datatype.Type) (span dataloop.Span, err error) {
	if s == nil {
		return span, errNilSegment
	}
	if _, span, err = describe(t, count); err != nil {
		return span, err
	}
	var m checked.Math
	if pt.typ, pt.count, pt.size = *t, m.Mul(steps, count), m.Mul(steps, span.Size); m.Overflow {
		err = fmt.Errorf("%w: %d times %d copies of size %d", ErrOverflow, steps, count, t.Size())
	}
	return span, err
}

// setUnlessFailed makes s the empty part pt, if there is no error.
func (s *Segment) setUnlessFailed(pt *part, err error) error {
	if err == nil {
		s.emptyStore()
		s.setSingle(pt)
	}
	return err
}
