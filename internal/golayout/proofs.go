package golayout

import (
	"math/bits"
	"sync/atomic"
)

// Proofs remembers where copies of one datatype are known to be safe. It is safe
// for concurrent use, and the zero Proofs is empty. When two goroutines race, one
// may lose its proof, which costs no more than making it again.
type Proofs struct {
	// The typeKey of the first Go type for which any number of copies is safe from
	// the start of any element, with no bools. Most datatypes meet no other case,
	// and so never allocate.
	first atomic.Uintptr

	table atomic.Pointer[proofTable] // all other proofs
}

// A predefined datatype can meet every Go type in a program. Past these limits, a
// proof is made anew each time.
const maxProofs, maxProofsPerGoType = 512, 16

// A proof says that up to count copies are safe in a slice of one Go type, from
// each of the positions from, from+step, from+2·step and so on, up to from+reach.
type proof struct {
	key         typeKey
	from        int
	step, reach uint
	count       int
	bools       bool
	madeAt      int // the position that was asked about
}

func (f *proof) covers(key typeKey, at, count int) bool {
	d := uint(at - f.from)
	return f.key == key && count <= f.count && d <= f.reach && (d == 0 || d%f.step == 0)
}

// A proofTable is a hash table of proofs with linear probing. It is immutable.
type proofTable struct {
	slots  []*proof // a power of two of them, and at least half are nil
	mask   uint     // one less than their number
	proofs int
}

func (t *proofTable) slot(i uint) **proof { return &t.slots[i&t.mask] }

// find returns a proof for count copies from position at, or nil. t may be nil.
func (t *proofTable) find(key typeKey, at, count int) *proof {
	for i := key.hash(); t != nil; i++ {
		if f := t.slots[i&t.mask]; f == nil || f.covers(key, at, count) {
			return f
		}
	}
	return nil
}

// widen returns all that follows from count safe copies of s from position at.
// They are safe too when moved by whole units within the run that holds them. If
// more copies would reach no new position, any number is safe.
func (l *Layout) widen(s *Subject, at, count int64, bools bool) proof {
	root := l.pointers
	if l.needsNumbers(s) {
		root = l.numbers
	}
	f := proof{key: l.key, count: int(count), bools: bools, madeAt: int(at)}
	if distinct := repeatsAfter(int64(s.Extent), root.size); count >= distinct {
		f.count, count = everyIndex, distinct
	}
	lo, width := series{loop: s.Bytes, stride: int64(s.Extent)}.times(count).span()
	w := root.window(l.add(l.add(at, int64(s.Bytes.Offset())), lo), width)
	if w.before == endless {
		w.before, w.after = at, l.size-at
	}
	back := w.before - w.before%w.unit.size
	f.from, f.step, f.reach = int(at-back), uint(w.unit.size), uint(back+w.after)
	return f
}

// replaces reports whether f answers what old was made for.
func (f *proof) replaces(old *proof) bool { return f.covers(old.key, old.madeAt, old.count) }

// remember adds f to p, within the limits.
func (p *Proofs) remember(f proof) {
	if f.madeAt == 0 && f.count == everyIndex && !f.bools && p.first.CompareAndSwap(0, uintptr(f.key)) {
		return
	}
	old := p.table.Load()
	if old == nil {
		p.table.CompareAndSwap(nil, new(proofTable).with(f))
		return
	}
	all, ofGoType := old.proofs, 0
	for i := f.key.hash(); *old.slot(i) != nil; i++ {
		if g := *old.slot(i); f.replaces(g) {
			all--
		} else if g.key == f.key {
			ofGoType++
		}
	}
	if all < maxProofs && ofGoType < maxProofsPerGoType {
		p.table.CompareAndSwap(old, old.with(f))
	}
}

// with returns a table of f, and of the proofs of t that f does not replace.
func (t *proofTable) with(f proof) *proofTable {
	n := uint(2) << bits.Len(uint(t.proofs))
	next := &proofTable{slots: make([]*proof, n), mask: n - 1}
	next.insert(&f)
	for _, g := range t.slots {
		if g != nil && !f.replaces(g) {
			next.insert(g)
		}
	}
	return next
}

func (t *proofTable) insert(f *proof) {
	i := f.key.hash()
	for *t.slot(i) != nil {
		i++
	}
	*t.slot(i) = f
	t.proofs++
}
