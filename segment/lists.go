package segment

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/compiled"
	"github.com/ddt/ddt/internal/golayout"
	"github.com/ddt/ddt/internal/plan"
	"github.com/ddt/ddt/internal/ptr"
)

// An Integer is any of Go's integer types.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// ResetIndexed binds s to one copy of t for each index. Copy i lies indexes[i] extents
// from the start of buf. [datatype.IndexedBlock] describes the same data, but
// ResetIndexed builds no type, and so suits a list that changes from step to step.
//
// It checks each copy as [New] would, and an error names the position of the first
// index that fails. It keeps its own copy of the list, so the caller may reuse indexes
// at once. Where an index is repeated, unpacking leaves the last value.
//
// It allocates only to hold a longer list than s has held before, or while a section of
// an earlier binding of s is in use. On an error, s stays as it was.
func ResetIndexed[E any, I Integer](s *Segment, buf []E, indexes []I, t *datatype.Type) error {
	c, size, err := measureEntries(s, len(indexes), 1, t)
	if err != nil || size == 0 {
		return s.bindEmptyList(c, len(indexes), err)
	}
	slots := slotsIn(c, byteLen(buf), ^I(0) < 0)
	l, list := s.beginList()
	list.Offsets = take(&l.store.ints, len(indexes))
	good := 0
	if slots.exist {
		good = plan.Offsets(list.Offsets, indexes, uint64(slots.lowest), slots.last, c.Extent())
	}
	if good < len(indexes) {
		return fmt.Errorf("%w: indexes[%d] = %d, %s", ErrBounds, good, indexes[good], describeSlots(c, byteLen(buf)))
	}
	hasBools, err := golayout.CheckListed[E](&c.Proofs, &c.Subject, indexes)
	if err != nil {
		return err
	}
	list.Longest = c.Size()
	s.bindList(l, list, c, len(indexes), hasBools)
	s.placeList(unsafe.Pointer(unsafe.SliceData(buf)), byteLen(buf), slots)
	return nil
}

// ResetBlocks binds s to blocks of copies of t. Block i has lens[i] copies, and begins
// starts[i] extents from the start of buf. [datatype.Indexed] describes the same data.
// A typical use is to pick rows out of a sparse matrix in CSR form.
//
// The two slices must be equally long, and no length may be negative. The start of an
// empty block is ignored. In all else, ResetBlocks is like [ResetIndexed].
func ResetBlocks[E any, I Integer](s *Segment, buf []E, starts, lens []I, t *datatype.Type) error {
	c, _, err := measureEntries(s, 0, 0, t)
	if err != nil {
		return err
	}
	if len(starts) != len(lens) {
		return fmt.Errorf("%w: ResetBlocks: %d lens for %d starts", ErrArgument, len(lens), len(starts))
	}
	slots := slotsIn(c, byteLen(buf), ^I(0) < 0)
	l, list := s.beginList()
	list.Offsets, list.Starts = take(&l.store.ints, len(starts)), take(&l.store.ints, len(starts)+1)
	copies, longest, good := listBlocks(list, starts, lens, &slots, c.Size(), c.Extent())
	switch {
	case good < len(starts):
		return badBlock(good, starts[good], lens[good], copies, c, byteLen(buf))
	case copies == 0 || c.Size() == 0:
		return s.bindEmptyList(c, copies, nil)
	case !c.Allows(longest):
		return c.CountError(longest)
	}
	hasBools, err := golayout.CheckBlocks[E](&c.Proofs, &c.Subject, starts, lens)
	if err != nil {
		return err
	}
	list.Longest = longest * c.Size()
	s.bindList(l, list, c, copies, hasBools)
	s.placeList(unsafe.Pointer(unsafe.SliceData(buf)), byteLen(buf), slots)
	return nil
}

// listBlocks fills list with the blocks that are not empty. It returns their copies
// in all and in the longest, and the number of blocks before the first bad one.
//
//go:noinline
func listBlocks[I Integer](list *plan.Entries, starts, lens []I, in *slots, size, extent int) (copies, longest, good int) {
	offsets, positions, lens := list.Offsets, list.Starts[:len(list.Offsets)], lens[:len(starts)]
	n, most := 0, math.MaxInt/max(size, 1)
	for ; good < len(starts); good++ {
		slot, count := uint64(starts[good])-uint64(in.lowest), uint64(lens[good])
		if count == 0 {
			continue
		}
		if count > uint64(most-copies) || !in.holds(slot, count) {
			break
		}
		offsets[n], positions[n] = int(slot)*extent, copies*size
		n, copies, longest = n+1, copies+int(count), max(longest, int(count))
	}
	list.Offsets, list.Starts = offsets[:n], list.Starts[:n+1]
	list.Starts[n] = copies * size
	return copies, longest, good
}

// badBlock returns the error for block i, which follows the given number of copies.
func badBlock[I Integer](i int, start, count I, before int, c *compiled.Type, length int) error {
	switch {
	case count < 0:
		return fmt.Errorf("%w: ResetBlocks: lens[%d] is %d, must not be negative", ErrArgument, i, count)
	case uint64(count) > uint64(math.MaxInt/max(c.Size(), 1)-before):
		return fmt.Errorf("%w: ResetBlocks: size up to lens[%d] = %d", ErrOverflow, i, count)
	}
	return fmt.Errorf("%w: starts[%d] = %d and lens[%d] = %d, %s", ErrBounds, i, start, i, count, describeSlots(c, length))
}

// slots are the indexes at which a copy of a type lies inside a buffer.
type slots struct {
	exist  bool
	lowest int64
	last   uint64 // the highest index minus lowest; all bits are set if any index will do
}

// holds reports whether count > 0 slots follow each other from lowest + slot on.
func (s *slots) holds(slot, count uint64) bool {
	return s.last == math.MaxUint64 || s.exist && slot <= s.last && count-1 <= s.last-slot
}

// slotsIn returns the slots for c in a buffer of length bytes. Unless signed, it
// leaves out the negative ones.
func slotsIn(c *compiled.Type, length int, signed bool) slots {
	span, step := c.Span(1), int64(c.Extent())
	var m checked.Math
	least, most := int64(m.Sub(0, span.Lo)), int64(m.Sub(length, span.Hi)) // displacements of the copy
	switch {
	case span.Size == 0 || !m.Overflow && step == 0 && least <= 0 && most >= 0:
		return slots{true, 0, math.MaxUint64}
	case m.Overflow || least > most || step == 0:
		return slots{}
	case step > 0 && least == 0: // as usual, with one division less
		return slots{true, 0, uint64(most / step)}
	case step < 0:
		least, most = most, least
	}
	// Division rounds towards 0, which is inwards only if the range holds 0.
	lowest, highest := least/step, most/step
	if rest := least % step; rest != 0 && rest < 0 == (step < 0) {
		lowest++
	}
	if rest := most % step; rest != 0 && rest < 0 != (step < 0) {
		highest--
	}
	if !signed {
		lowest = max(lowest, 0)
	}
	if lowest > highest {
		return slots{}
	}
	return slots{true, lowest, uint64(highest) - uint64(lowest)}
}

// describeSlots ends the text of an error about an index.
func describeSlots(c *compiled.Type, length int) string {
	span := c.Span(1)
	if in := slotsIn(c, length, true); in.exist && c.Extent() != 0 {
		return fmt.Sprintf("but only indexes %d to %d lie inside the buffer", in.lowest, in.lowest+int64(in.last))
	}
	return fmt.Sprintf("for displacements [%d, %d) and an extent of %d, in a buffer of %d bytes", span.Lo, span.Hi, c.Extent(), length)
}

// measureEntries checks the arguments for n entries of count copies of t each. It
// returns their size.
func measureEntries(s *Segment, n, count int, t *datatype.Type) (c *compiled.Type, size int, err error) {
	if s == nil {
		return nil, 0, errNilSegment
	}
	if c, err = compile(t, count); err != nil {
		return nil, 0, err
	}
	var m checked.Math
	if size = m.Mul(m.Mul(n, count), c.Size()); m.Overflow {
		return nil, 0, fmt.Errorf("%w: %d times %d copies of size %d", ErrOverflow, n, count, c.Size())
	}
	return c, size, nil
}

// bindEmptyList binds s to some copies that have no data, unless there is an error.
func (s *Segment) bindEmptyList(c *compiled.Type, copies int, err error) error {
	if err == nil {
		s.unbind()
		s.single[0], s.pos = part{typ: c, count: copies}, 0
		s.useSingle(lease{})
	}
	return err
}

// beginList returns an empty list in a store that the current binding does not use.
func (s *Segment) beginList() (lease, *plan.Entries) {
	l := s.freshStore(s)
	return l, &take(&l.store.lists, 1)[0]
}

// bindList binds s to a checked list of copies of c. The caller then says where the
// list lies, by placeList or finishList.
func (s *Segment) bindList(l lease, list *plan.Entries, c *compiled.Type, copies int, hasBools bool) {
	s.unbind()
	pt := &s.single[0]
	pt.Region, pt.typ, pt.columns = plan.Region{Entries: list}, c, nil
	pt.count, pt.slots, pt.origin, pt.hasBools = copies, 0, 0, hasBools
	pt.first, pt.size = 0, copies*c.Size()
	s.useSingle(l)
	s.reserveSpare()
	s.pos = 0
}

// placeList completes a list whose offsets count from the lowest of the slots, in the
// buffer of length bytes at buf.
func (s *Segment) placeList(buf unsafe.Pointer, length int, in slots) {
	pt := &s.single[0]
	pt.slots, pt.origin = 1, int(in.lowest)*pt.typ.Extent()
	if pt.typ.Extent() != 0 {
		pt.slots += int(in.last)
	}
	list, first := pt.Entries, pt.origin+pt.typ.Span(1).Offset
	list.Base, list.Lo, list.Hi = ptr.Add(buf, first), -first, length-first
	s.finishList(addresses{uintptr(buf), uintptr(buf) + uintptr(length)})
}

// finishList plans the list of s, all of whose data lies within span.
func (s *Segment) finishList(span addresses) {
	pt := &s.single[0]
	copies := 1
	if pt.Entries.Longest > pt.typ.Size() {
		copies = pt.entryCopies()
	}
	pt.Region, pt.span, s.span = pt.Entries.Plan(pt.typ.Plan(copies)), span, span
	if !pt.hasBools && pt.typ.IsKnownStorable(copies) && !pt.typ.Interleaves() {
		s.storing = uint32(storeFreely)
	}
}
