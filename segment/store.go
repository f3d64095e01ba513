package segment

import (
	"math/rand/v2"
	"sync/atomic"
	"unsafe"

	"github.com/ddt/ddt/internal/elementwise"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/plan"
)

// A store is the memory for the lists, zips and joined parts of one binding. Its owner
// reuses it for later bindings, so that rebinding allocates nothing. Three rules keep
// that from changing anything that was made before:
//
//   - A clone, join, converter or accumulator copies what it needs into its own store.
//   - A section borrows the store instead, and the owner leaves a borrowed store alone.
//   - Each reuse changes the store's version. A Segment that was copied by assignment
//     still has the old version in its lease, and so is known to be stale.
type store struct {
	version uint64

	// tickets is the sum of the borrowers' tickets, which are random. A count would drop to
	// 0 too early if two copies of one section both gave the store back. The sum then stays
	// above 0 instead, and the owner allocates another store.
	tickets atomic.Uint64

	parts     []part
	lists     []plan.Entries
	ints      []int
	rows      []unsafe.Pointer
	zips      []plan.Zip
	columns   []plan.Column
	typed     []typedPart
	combiners []elementwise.Combiner
}

// A lease is the right to use one version of a store. The zero lease has no store.
type lease struct {
	store   *store
	version uint64
	ticket  uint64 // if the store is borrowed, and otherwise 0
}

func (l *lease) isStale() bool { return l.store != nil && l.store.version != l.version }

// isReusable reports whether an owner's lease is on a store that no section uses.
func (l *lease) isReusable() bool {
	return l.store != nil && l.store.version == l.version && l.store.tickets.Load() == 0
}

// borrowed returns a lease that keeps the owner from reusing the store of l.
func (l *lease) borrowed() lease {
	if l.store == nil {
		return lease{}
	}
	ticket := rand.Uint64() | 1
	l.store.tickets.Add(ticket)
	return lease{l.store, l.version, ticket}
}

// renew empties the store of l, and makes every other lease on it stale.
func (l *lease) renew() {
	st := l.store
	st.version++
	l.version = st.version
	st.ints = st.ints[:0]
	if len(st.lists) == 1 { // as usual, without the calls that a short list would notice
		st.lists[0], st.lists = plan.Entries{}, st.lists[:0]
	}
	release(&st.lists)
	release(&st.rows)
	if len(st.parts) > 0 { // the others come only with parts
		release(&st.parts)
		release(&st.zips)
		release(&st.columns)
		release(&st.typed)
		release(&st.combiners)
	}
}

// take returns n more elements of all. Unless they are ints, they are zero. If all has
// to grow, what was taken before stays in the old array, and after the next renewal
// everything fits the new one.
func take[T any](all *[]T, n int) []T {
	used := len(*all)
	reserve(all, used+n)
	*all = (*all)[:used+n]
	return (*all)[used : used+n : used+n]
}

func reserve[T any](all *[]T, n int) {
	if n > cap(*all) {
		*all = make([]T, len(*all), max(n, cap(*all)+cap(*all)/2))
	}
}

// release empties all, and lets go of whatever its elements point to.
func release[T any](all *[]T) {
	if len(*all) > 0 {
		limit.Clear(*all)
		*all = (*all)[:0]
	}
}

// freshStore returns an empty store of s that none of the busy segments is bound to.
// Unless s is one of them, its current binding may be lost.
func (s *Segment) freshStore(busy ...*Segment) lease {
	for i := range s.stores {
		if l := &s.stores[i]; l.isReusable() && !l.store.holdsAny(busy) {
			l.renew()
			return *l
		}
	}
	l := &s.stores[0]
	if l.store != nil && (l.store == s.lease.store || s.stores[1].store == nil) {
		l = &s.stores[1]
	}
	*l = lease{store: new(store)}
	return *l
}

func (st *store) holdsAny(segments []*Segment) bool {
	for _, s := range segments {
		if s.lease.store == st {
			return true
		}
	}
	return false
}

// unbind gives up the store of the current binding, which the caller then replaces.
func (s *Segment) unbind() {
	if s.lease.store != nil {
		s.giveBack(s.lease)
	}
}

func (s *Segment) giveBack(old lease) {
	switch {
	case old.isStale():
	case old.ticket != 0:
		old.store.tickets.Add(-old.ticket)
	default:
		for i := range s.stores {
			if l := &s.stores[i]; l.store == old.store && l.isReusable() {
				l.renew()
			}
		}
	}
}

// reserveSpare makes the store that s is not using large enough for the list in the
// other one. So the next list of the same length allocates nothing.
func (s *Segment) reserveSpare() {
	used, spare := s.lease.store, &s.stores[0]
	if spare.store == used {
		spare = &s.stores[1]
	}
	if spare.store == nil {
		spare.store = new(store)
	}
	if st := spare.store; spare.isReusable() {
		reserve(&st.lists, 1)
		reserve(&st.ints, len(used.ints))
		reserve(&st.rows, len(used.rows))
	}
}

// adopt makes pt independent of the store that it came from, by copying into st.
func (st *store) adopt(pt *part) {
	switch {
	case pt.Zip != nil:
		columns := take(&st.parts, len(pt.columns))
		copy(columns, pt.columns)
		st.zip(pt, columns)
	case pt.Entries != nil:
		st.adoptList(pt)
	}
}

// adoptList copies the entries that hold the part's range.
func (st *store) adoptList(pt *part) {
	old, l := pt.Entries, &take(&st.lists, 1)[0]
	first, into := old.Find(pt.first)
	last, _ := old.Find(pt.first + pt.size - 1)
	l.Base, l.Lo, l.Hi, l.Longest, pt.first = old.Base, old.Lo, old.Hi, old.Longest, into
	if n := last + 1 - first; len(old.Rows) > 0 {
		l.Rows = take(&st.rows, n)
		limit.Copy(l.Rows, old.Rows[first:])
	} else {
		l.Offsets = take(&st.ints, n)
		limit.Copy(l.Offsets, old.Offsets[first:])
	}
	if len(old.Starts) > 0 {
		l.Starts = take(&st.ints, l.Len()+1)
		for i := range l.Starts {
			l.Starts[i] = old.Starts[first+i] - old.Starts[first]
		}
	}
	pt.Region = l.Plan(pt.typ.Plan(pt.entryCopies()))
}

// zip gives pt the region of those columns, which lie in st but still point into
// other stores. It leaves the range of pt alone.
func (st *store) zip(pt *part, columns []part) {
	z := &take(&st.zips, 1)[0]
	z.Columns = take(&st.columns, len(columns))[:0]
	pt.span = noAddresses
	for i := range columns {
		c := &columns[i]
		st.adopt(c)
		z.Add(c.Region, c.count, c.typ.Extent(), c.typ.Plan(1))
		pt.span, pt.hasBools = pt.span.with(c.span), pt.hasBools || c.hasBools
	}
	pt.Region, pt.columns, pt.count = plan.Region{Zip: z}, columns, columns[0].count
}
