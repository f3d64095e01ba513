package segment

import (
	"slices"
	"unsafe"

	"github.com/ddt/ddt/internal/plan"
)

// A store is the memory for the parts, lists and columns of one segment,
// converter or accumulator. Nothing in it is shared: whoever takes a part copies
// it into a store of its own. So rebinding can reuse all of it, and changes
// nothing that was made before.
type store struct {
	parts   []part
	lists   []list
	zips    []zip
	columns []plan.Column
	rows    []unsafe.Pointer
	offsets []int
	// The spares take a new list while it is checked, and the old one is still in use.
	spareOffsets []int
	spareRows    []unsafe.Pointer
}

// take returns n more elements of all. If that has to grow, what was taken before
// stays where it is, and after the next reset all of it fits.
func take[T any](all *[]T, n int) []T {
	used := len(*all)
	*all = slices.Grow(*all, n)[:used+n]
	return (*all)[used : used+n : used+n]
}

// release empties all, and lets go of what it points to.
func release[T any](all *[]T) {
	if len(*all) > 0 {
		clear(*all)
		*all = (*all)[:0]
	}
}

func (st *store) reset() {
	release(&st.parts)
	release(&st.lists)
	release(&st.zips)
	release(&st.columns)
	release(&st.rows)
	st.offsets = st.offsets[:0]
}

// resetToSpares resets st but for what its spares hold, and returns that as a list.
// The new spares are as large, so that the next list allocates nothing either.
func (st *store) resetToSpares() *list {
	st.reset()
	l := &take(&st.lists, 1)[0]
	l.Offsets = st.spareOffsets
	st.offsets, st.spareOffsets = l.Offsets, slices.Grow(st.offsets, len(l.Offsets))
	if len(st.spareRows) > 0 {
		l.Rows = st.spareRows
		st.rows, st.spareRows = l.Rows, slices.Grow(st.rows, len(l.Rows))
	}
	return l
}

func (s *Segment) ownStore() *store {
	if s.store == nil {
		s.store = new(store)
	}
	return s.store
}

// emptyStore returns the store of s, reset.
func (s *Segment) emptyStore() *store {
	s.ownStore().reset()
	return s.store
}

// own replaces what pt points to in another store with a copy in st.
func (st *store) own(pt *part) {
	switch {
	case pt.zip != nil:
		columns := take(&st.parts, len(pt.zip.columns))
		copy(columns, pt.zip.columns)
		*pt = st.zipOf(columns, pt.start)
	case pt.list != nil:
		st.ownList(pt)
	}
}

// ownList is own for a listed part.
func (st *store) ownList(pt *part) {
	old, l := pt.list, &take(&st.lists, 1)[0]
	l.Offsets, l.Base, l.Lo, l.Hi, l.origin = take(&st.offsets, len(old.Offsets)), old.Base, old.Lo, old.Hi, old.origin
	copy(l.Offsets, old.Offsets)
	if old.Rows != nil {
		l.Rows = take(&st.rows, len(old.Rows))
		copy(l.Rows, old.Rows)
	}
	pt.list = l
	pt.planList()
}

// zipOf returns the zipped part of those columns, which lie in st but still point
// to other stores. Their size together fits an int.
func (st *store) zipOf(columns []part, start int) part {
	z := &take(&st.zips, 1)[0]
	z.columns, z.plan.Columns = columns, take(&st.columns, len(columns))[:0]
	for i := range columns {
		c := &columns[i]
		if c.start = z.plan.Record; c.list != nil {
			st.ownList(c)
		}
		z.plan.Add(c.Region, c.count, c.typ.Extent(), plan.Of(c.typ.Program(), 1))
	}
	count := columns[0].count
	return part{Region: plan.Region{Zip: &z.plan}, size: count * z.plan.Record, start: start, count: count, zip: z}
}
