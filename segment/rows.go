package segment

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/golayout"
	"github.com/ddt/ddt/internal/plan"
	"github.com/ddt/ddt/internal/ptr"
)

// ResetRows binds s to count copies of t in each of the rows in turn, with
// displacement 0 at the start of each row. It takes the same data from every row,
// however long the row is. To take each row whole, use [ResetRagged].
//
// The rows may have been allocated separately, and a run never reaches from one into
// the next. ResetRows checks each row as [New] would. It keeps the rows but not the
// slice that lists them, so the caller may reuse that slice at once.
//
// It allocates only to hold more rows than s has held before, or while a section of an
// earlier binding of s is in use. On an error, s stays as it was.
func ResetRows[E any](s *Segment, rows [][]E, count int, t *datatype.Type) error {
	c, size, err := measureEntries(s, len(rows), count, t)
	if err != nil || size == 0 {
		return s.bindEmptyList(c, len(rows)*count, err)
	}
	// What holds for the first row holds for any other that is long enough.
	span := c.Span(count)
	_, hasBools, err := locate(rows[0], 0, count, c, span)
	if err != nil {
		return fmt.Errorf("%w, in rows[0]", err)
	}
	l, list := s.beginList()
	list.Rows, list.Longest = take(&l.store.rows, len(rows)), span.Size
	firsts, good := listRows(list.Rows, rows, span.Offset, (span.Hi-1)/int(unsafe.Sizeof(rows[0][0])))
	if good < len(rows) {
		s.giveBack(l)
		return fmt.Errorf("%w, in rows[%d]", outOfBounds(span, 0, byteLen(rows[good]), count, types.TypeOf(c)), good)
	}
	s.bindList(l, list, c, len(rows)*count, hasBools)
	s.finishList(addresses{firsts.lo + uintptr(span.Lo-span.Offset), firsts.hi + uintptr(span.Hi-span.Offset)})
	return nil
}

// listRows points each of firsts at the byte displ of its row, and returns the lowest
// and the highest of those addresses. It stops at a row that has no element last, and
// returns the number of rows before that one.
//
//go:noinline
func listRows[E any](firsts []unsafe.Pointer, rows [][]E, displ, last int) (all addresses, good int) {
	firsts, all = firsts[:len(rows)], noAddresses
	for i := range rows {
		if len(rows[i]) <= last {
			return all, i
		}
		first := ptr.Add(unsafe.Pointer(unsafe.SliceData(rows[i])), displ)
		firsts[i], all = first, all.with(addresses{uintptr(first), uintptr(first)})
	}
	return all, len(rows)
}

// ResetRagged binds s to all of each row in turn: len(row) copies of t from each. The
// rows may differ in length, and may be empty. The stream does not record the lengths,
// so a receiver binds rows of the same lengths.
//
// t describes one element of a row, so its extent must be the size of E. In all else,
// ResetRagged is like [ResetRows].
func ResetRagged[E any](s *Segment, rows [][]E, t *datatype.Type) error {
	c, _, err := measureEntries(s, 0, 0, t)
	if err != nil {
		return err
	}
	hasBools, err := golayout.Check[E](&c.Proofs, &c.Subject, 0, 1)
	span, extent := c.Span(1), int(unsafe.Sizeof(rows[0][0]))
	switch {
	case err != nil:
		return err
	case c.Extent() != extent:
		return fmt.Errorf("%w: ResetRagged: the type has an extent of %d bytes, but the elements of the rows have %d", ErrArgument, c.Extent(), extent)
	case span.Lo < 0 || span.Hi > extent:
		return fmt.Errorf("%w: ResetRagged: displacements [%d, %d), in elements of %d bytes", ErrBounds, span.Lo, span.Hi, extent)
	}
	l, list := s.beginList()
	list.Rows, list.Starts = take(&l.store.rows, len(rows)), take(&l.store.ints, len(rows)+1)
	all, copies, longest := listRagged(list, rows, span.Offset, span.Size)
	if err := checkRaggedSize(rows, longest, span.Size); err != nil || copies == 0 || span.Size == 0 {
		s.giveBack(l)
		return s.bindEmptyList(c, copies, err)
	}
	list.Longest = longest * span.Size
	s.bindList(l, list, c, copies, hasBools)
	s.finishList(all)
	return nil
}

// listRagged fills list with the rows that are not empty. Each element has size stream
// bytes, of which the first lies at displ. It returns where the rows lie, and their
// elements in all and in the longest.
//
//go:noinline
func listRagged[E any](list *plan.Entries, rows [][]E, displ, size int) (all addresses, copies, longest int) {
	firsts, starts, n := list.Rows, list.Starts[:len(list.Rows)], 0
	all = noAddresses
	for _, row := range rows {
		if len(row) == 0 {
			continue
		}
		data := unsafe.Pointer(unsafe.SliceData(row))
		firsts[n], starts[n] = ptr.Add(data, displ), copies*size
		all = all.with(addresses{uintptr(data), uintptr(data) + uintptr(byteLen(row))})
		n, copies, longest = n+1, copies+len(row), max(longest, len(row))
	}
	list.Rows, list.Starts = firsts[:n], list.Starts[:n+1]
	list.Starts[n] = copies * size
	return all, copies, longest
}

// checkRaggedSize checks that the elements of rows, and their stream, can be counted
// in an int. No row is longer than longest.
func checkRaggedSize[E any](rows [][]E, longest, size int) error {
	var m checked.Math
	if m.Mul(m.Mul(len(rows), longest), size); !m.Overflow {
		return nil
	}
	room := math.MaxInt / max(size, 1)
	for i, row := range rows {
		if room -= len(row); room < 0 {
			return fmt.Errorf("%w: ResetRagged: size up to rows[%d]", ErrOverflow, i)
		}
	}
	return nil
}
