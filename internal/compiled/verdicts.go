package compiled

import (
	"sync/atomic"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/overlap"
)

// A repeatVerdict is the outcome of a search that found a repeated byte, or gave up.
type repeatVerdict struct {
	count, displ int
	verdict      overlap.Verdict
}

// Interleaves reports whether the spans of neighbouring copies overlap.
func (t *Type) Interleaves() bool { return checked.Abs(t.extent) < uint(t.one.Hi-t.one.Lo) }

// Overlap looks for a byte that count copies name twice, and returns its
// displacement. The copies have data, and t allows the count.
func (t *Type) Overlap(count int) (displ int, verdict overlap.Verdict) {
	covered := count // by a verdict of None
	if !t.Interleaves() {
		count, covered = 1, t.most
	}
	if count == 1 && t.loops[0].NumRuns() == 1 {
		return 0, overlap.None
	}
	d := t.more()
	if int64(count) <= d.distinct.Load() {
		return 0, overlap.None
	}
	if last := d.repeat.Load(); last != nil && last.count == count {
		return last.displ, last.verdict
	}
	if displ, verdict = overlap.Find(t.loops[0], count, t.extent); verdict == overlap.None {
		d.distinct.Store(int64(covered))
	} else {
		d.repeat.Store(&repeatVerdict{count, displ, verdict})
	}
	return displ, verdict
}

// IsKnownStorable reports whether [Type.Storable] has accepted count copies before.
func (t *Type) IsKnownStorable(count int) bool { return int64(count) <= t.storable.Load() }

// Storable reports whether count copies may be unpacked into. If not, it returns the
// displacement of a byte that they name twice. An undecided search accepts them.
func (t *Type) Storable(count int) (displ int, ok bool) {
	if t.IsKnownStorable(count) {
		return 0, true
	}
	displ, verdict := t.Overlap(count)
	if verdict == overlap.Found {
		return displ, false
	}
	if !t.Interleaves() {
		count = t.most
	}
	t.storable.Store(int64(count))
	return 0, true
}

// A Placement is two ranges of streams in one array: one of a type's own stream, and
// one of another type's.
type Placement struct {
	From, To, OtherFrom, OtherTo int
	Distance                     int // from the type's first stream byte to the other type's first
}

// sharingVerdicts is a hash table that remembers whether the two sides of a placement
// may share a byte. It has room for one type's halos on all 26 sides of a grid.
type sharingVerdicts [64]atomic.Pointer[sharingVerdict]

// probes is the number of slots in which the verdict on a placement may lie.
const probes = 8

type sharingVerdict struct {
	Placement
	other  uint64 // the ID of the other type
	shares bool
}

// MayShare reports whether the two sides of p may share a byte. A hurried caller gets
// true instead of a search whose verdict there is no room to keep, since staging a
// short message takes less time than searching every time.
func (t *Type) MayShare(other *Type, p *Placement, hurried bool) bool {
	d := t.more()
	known, id := d.sharing.Load(), d.id
	if known == nil {
		known = publish(&d.sharing, new(sharingVerdicts))
	}
	if other != t {
		id = other.ID()
	}
	hash := (uint64(p.Distance+p.From+p.OtherTo) + id<<32) * 0x9E3779B97F4A7C15 >> 32
	slot, isFull := &known[hash%uint64(len(known))], true
	for i := range uint64(probes) {
		at := &known[(hash+i)%uint64(len(known))]
		if v := at.Load(); v == nil {
			slot, isFull = at, false
			break
		} else if v.other == id && v.Placement == *p {
			return v.shares
		}
	}
	a := overlap.Placed{Loop: t.loops[1], From: p.From, To: p.To}
	b := overlap.Placed{Loop: other.loops[1], From: p.OtherFrom, To: p.OtherTo, At: p.Distance}
	switch {
	case isFull && overlap.Apart(a, b):
		return false
	case isFull && hurried:
		return true
	}
	shares := overlap.Between([]overlap.Placed{a}, []overlap.Placed{b}) != overlap.None
	slot.Store(&sharingVerdict{*p, id, shares})
	return shares
}
