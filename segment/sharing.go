package segment

// Where the two sides of a call share bytes, the result is as if the source had been
// read first. This file finds out whether they may. The caller then stages the whole
// message, so an answer of "yes" is always safe, and only costs time and memory.

import (
	"slices"
	"unsafe"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/compiled"
	"github.com/ddt/ddt/internal/overlap"
	"github.com/ddt/ddt/internal/staging"
)

// addresses are the range [lo, hi) of memory. They are only ever compared. The memory of
// a binding is not on a stack, since a segment points to it, and so it never moves.
type addresses struct{ lo, hi uintptr }

// noAddresses meets nothing, and adds nothing to other addresses.
var noAddresses = addresses{lo: ^uintptr(0)}

func addressesOf(p []byte) addresses {
	lo := uintptr(unsafe.Pointer(unsafe.SliceData(p)))
	return addresses{lo, lo + uintptr(len(p))}
}

// addressesFrom returns where a span lies whose first stream byte is at first.
func addressesFrom(first unsafe.Pointer, span compiled.Span) addresses {
	return addresses{uintptr(first) + uintptr(span.Lo-span.Offset), uintptr(first) + uintptr(span.Hi-span.Offset)}
}

func (a addresses) meets(b addresses) bool { return a.lo < b.hi && b.lo < a.hi }

func (a addresses) with(b addresses) addresses { return addresses{min(a.lo, b.lo), max(a.hi, b.hi)} }

// addresses returns a range that holds all data of r.
func (r *partRange) addresses() addresses {
	if r.IsBlock() {
		return addresses{uintptr(r.First) + uintptr(r.from), uintptr(r.First) + uintptr(r.to)}
	}
	return r.span
}

// meets reports whether the span of the leaf r meets other. For a list, it looks at
// the span of each entry.
func (r *partRange) meets(other addresses) bool {
	l := r.Entries
	if meets := r.addresses().meets(other); !meets || l == nil {
		return meets
	}
	first, _ := l.Find(r.from)
	last, _ := l.Find(r.to - 1)
	// An entry meets other if its first byte lies within width of lowest.
	span := r.typ.Span(r.entryCopies())
	lowest, width := other.lo-uintptr(span.Hi-span.Offset)+1, other.hi-other.lo+uintptr(span.Hi-span.Lo)-1
	if len(l.Rows) > 0 {
		return anyWithin(unsafe.Slice((*uintptr)(unsafe.Pointer(&l.Rows[first])), last+1-first), lowest, width)
	}
	return anyWithin(l.Offsets[first:last+1], lowest-uintptr(l.Base), width)
}

// anyWithin reports whether some value lies in [lowest, lowest+width).
func anyWithin[T int | uintptr](values []T, lowest, width uintptr) bool {
	for ; len(values) >= 4; values = values[4:] {
		if uintptr(values[0])-lowest < width || uintptr(values[1])-lowest < width ||
			uintptr(values[2])-lowest < width || uintptr(values[3])-lowest < width {
			return true
		}
	}
	return slices.ContainsFunc(values, func(v T) bool { return uintptr(v)-lowest < width })
}

// envelope returns a regular layout that holds all data of the leaf r. It reports false
// if r has none, as rows do not.
func (r *partRange) envelope() (overlap.Placed, bool) {
	if r.Entries == nil {
		return overlap.Placed{Loop: r.typ.Loop(r.count), From: r.from, To: r.to, At: int(uintptr(r.First))}, true
	}
	all := overlap.Placed{Loop: r.typ.Loop(r.slots), To: r.slots * r.typ.Size(), At: int(uintptr(r.Entries.Base))}
	return all, r.slots > 0 && r.typ.Allows(r.slots)
}

// areApart reports whether two leaves surely share no byte. It does not search.
func areApart(x, y *partRange) bool {
	if !x.addresses().meets(y.addresses()) {
		return true
	}
	a, okA := x.envelope()
	b, okB := y.envelope()
	return okA && okB && overlap.Apart(a, b) || !x.meets(y.addresses()) || !y.meets(x.addresses())
}

// appendPlaced appends exactly where the data of the leaf r lies.
func (r *partRange) appendPlaced(all []overlap.Placed) []overlap.Placed {
	all = slices.Grow(all, r.numPieces())
	r.eachPiece(func(p piece) bool {
		all = append(all, overlap.Placed{Loop: r.typ.Loop(p.copies), From: p.from, To: p.to, At: int(uintptr(p.base)) + p.offset})
		return true
	})
	return all
}

func (r *partRange) numPieces() int {
	if r.Entries == nil {
		return 1
	}
	first, _ := r.Entries.Find(r.from)
	last, _ := r.Entries.Find(r.to - 1)
	return last + 1 - first
}

// placed returns exactly where stream bytes [pos, end) lie.
func (b *binding) placed(pos, end int) (all []overlap.Placed) {
	b.eachLeaf(pos, end, func(r partRange) bool {
		all = r.appendPlaced(all)
		return true
	})
	return all
}

// placedBytes returns where a buffer lies.
func placedBytes(a addresses) []overlap.Placed {
	l, _ := dataloop.Contig(int(a.hi - a.lo)) // the size is not negative
	return []overlap.Placed{{Loop: l, To: l.Size(), At: int(a.lo)}}
}

// isCheapToStage reports whether staging size bytes takes no more time and memory than
// an exact search through stream bytes [pos, end) would.
func (b *binding) isCheapToStage(size, pos, end int) bool {
	return size <= staging.Size || !b.eachLeaf(pos, end, func(r partRange) bool {
		size -= r.numPieces() * int(unsafe.Sizeof(overlap.Placed{}))
		return size > 0
	})
}

// mayShareBuffer reports whether a buffer may share a byte with stream bytes [pos, end).
func (b *binding) mayShareBuffer(buffer addresses, pos, end int) bool {
	if !b.span.meets(buffer) || b.eachLeaf(pos, end, func(r partRange) bool { return !r.meets(buffer) }) {
		return false
	}
	return b.isCheapToStage(int(buffer.hi-buffer.lo), pos, end) || overlap.Between(b.placed(pos, end), placedBytes(buffer)) != overlap.None
}

// maxLeafPairs is the most pairs of leaves that are compared one by one. That needs no
// memory, and settles messages of a few separate arrays.
const maxLeafPairs = 1024

// mayShare reports whether the first aSize bytes of a may share a byte with the first
// bSize bytes of b. Neither size is 0.
func mayShare(a *binding, aSize int, b *binding, bSize int) bool {
	if !a.span.meets(b.span) {
		return false
	}
	size := min(aSize, bSize)
	if x, y := &a.single[0], &b.single[0]; x.isCopies() && y.isCopies() {
		return copiesMayShare(x, aSize, y, bSize)
	}
	pairs := 0
	if a.eachLeaf(0, aSize, func(x partRange) bool {
		return !x.addresses().meets(b.span) || b.eachLeaf(0, bSize, func(y partRange) bool {
			pairs++
			return pairs <= maxLeafPairs && areApart(&x, &y)
		})
	}) {
		return false
	}
	return a.isCheapToStage(size, 0, aSize) || b.isCheapToStage(size, 0, bSize) ||
		overlap.Between(a.placed(0, aSize), b.placed(0, bSize)) != overlap.None
}

// isCopies reports whether pt is copies of a type that lie one extent apart.
func (pt *part) isCopies() bool { return pt.Node != nil && pt.Entries == nil }

// copiesMayShare is mayShare for two parts without lists. One of their types remembers
// the verdict, as a halo is copied again and again.
func copiesMayShare(x *part, xSize int, y *part, ySize int) bool {
	if x.IsBlock() { // its type is likely to be one that the whole program uses
		if y.IsBlock() {
			return addressesOf(x.Bytes(x.first, xSize)).meets(addressesOf(y.Bytes(y.first, ySize)))
		}
		x, xSize, y, ySize = y, ySize, x, xSize
	}
	p := compiled.Placement{From: x.first, To: x.first + xSize, OtherFrom: y.first, OtherTo: y.first + ySize}
	p.Distance = int(uintptr(y.First) - uintptr(x.First))
	return x.typ.MayShare(y.typ, &p, min(xSize, ySize) <= staging.Size)
}

// A holder is a segment, converter or accumulator. One may be the reader or the writer
// of another, as in io.Copy.
type holder interface{ memory() *binding }

func (s *Segment) memory() *binding {
	if s == nil {
		return nil
	}
	return &s.binding
}

// mayShareWithPeer reports whether b may share a byte with a reader or writer. The
// peer is nil if it is no holder.
func (b *binding) mayShareWithPeer(peer holder) bool {
	if peer == nil {
		return false
	}
	other := peer.memory()
	return other != nil && other.size > 0 && b.size > 0 && !other.lease.isStale() && mayShare(b, b.size, other, other.size)
}
