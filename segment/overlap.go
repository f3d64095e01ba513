package segment

import (
	"sync"

	"github.com/ddt/ddt/internal/overlap"
)

// MayOverlap reports whether the stream may name some byte of memory twice, through
// its type or through repeated indexes, rows or parts. If it does, the result of
// several writes depends on their order, so they must not run in parallel.
//
// The answer is exact, except that it is true where [datatype.Type.Overlap] would be
// undecided.
func (s *Segment) MayOverlap() bool { return !s.isEmpty() && s.mayOverlap() }

// MayOverlap is [Segment.MayOverlap] for the memory of c.
func (c *Converter) MayOverlap() bool { return c.check() == nil && c.mayOverlap() }

// MayOverlap is [Segment.MayOverlap] for the memory of a.
func (a *Accumulator) MayOverlap() bool { return a.check() == nil && a.mayOverlap() }

// fewLeaves is the most leaves that are compared pair by pair, which needs no memory.
const fewLeaves = 32

func (b *binding) mayOverlap() bool {
	if pt := &b.single[0]; b.size > 0 && pt.isCopies() && pt.size == pt.count*pt.typ.Size() {
		return !pt.isDistinct()
	}
	var space [fewLeaves]partRange
	leaves, isSimple := space[:0], true
	b.eachLeaf(0, b.size, func(r partRange) bool {
		leaves, isSimple = append(leaves, r), isSimple && r.isDistinct() && r.entriesAscend()
		return true
	})
	return (!isSimple || !areAllApart(leaves)) && searchAmong(leaves)
}

// isDistinct reports whether no entry of a leaf names a byte twice.
func (pt *part) isDistinct() bool {
	_, verdict := pt.typ.Overlap(pt.entryCopies())
	return verdict == overlap.None
}

// entriesAscend reports whether each entry of a leaf lies above all of the one before.
func (pt *part) entriesAscend() bool {
	l := pt.Entries
	if l == nil {
		return true
	}
	span := pt.typ.Span(pt.entryCopies())
	for i := 1; i < l.Len(); i++ {
		if at, before := uintptr(l.At(i)), uintptr(l.At(i-1)); at < before || at-before < uintptr(span.Hi-span.Lo) {
			return false
		}
	}
	return true
}

// columnsMayShare reports whether two columns of a zipped part may share a byte.
func (pt *part) columnsMayShare() bool {
	var space [fewLeaves]partRange
	leaves := space[:0]
	for i := range pt.columns {
		leaves = append(leaves, pt.columns[i].all())
	}
	return !areAllApart(leaves) && searchAmong(leaves)
}

// areAllApart reports whether no two leaves share a byte, as far as their spans and
// envelopes show.
func areAllApart(leaves []partRange) bool {
	if len(leaves) <= fewLeaves {
		for i := range leaves {
			for k := range i {
				if !areApart(&leaves[i], &leaves[k]) {
					return false
				}
			}
		}
		return true
	}
	envelopes := make([]overlap.Placed, len(leaves))
	for i, r := range leaves {
		var ok bool
		if envelopes[i], ok = r.envelope(); !ok {
			return false
		}
	}
	return overlap.Among(envelopes) == overlap.None
}

// searchAmong reports whether the leaves may name any byte twice, even within one of them.
func searchAmong(leaves []partRange) bool {
	all := placedLists.Get().(*[]overlap.Placed)
	defer placedLists.Put(all)
	defer release(all)
	for i := range leaves {
		*all = leaves[i].appendPlaced(*all)
	}
	return overlap.Among(*all) != overlap.None
}

// placedLists spares a zip that is bound anew in every step the allocation of its search.
var placedLists = sync.Pool{New: func() any { return new([]overlap.Placed) }}
