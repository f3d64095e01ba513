package segment

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/compiled"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/overlap"
	"github.com/ddt/ddt/internal/plan"
	"github.com/ddt/ddt/internal/ptr"
	"github.com/ddt/ddt/internal/staging"
)

// storeRules say what unpacking into a binding has to mind. The first store finds
// them, and the binding remembers.
type storeRules uint32

const (
	storeFreely  storeRules = 1 << iota // is always set, so that no rules are 0
	storeBools                          // Go bools must end up 0 or 1
	storeInOrder                        // entries or columns overlap, in a way that a plan could reorder
)

func (b *binding) storesFreely() bool { return atomic.LoadUint32(&b.storing) == uint32(storeFreely) }

// rules returns the rules for unpacking into b, or [ErrOverlap] if that is not allowed.
func (b *binding) rules() (rules storeRules, err error) {
	if known := atomic.LoadUint32(&b.storing); known != 0 {
		return storeRules(known), nil
	}
	rules = storeFreely
	b.eachPart(0, b.size, func(r partRange) bool {
		if r.hasBools {
			rules |= storeBools
		}
		if r.Zip != nil && r.columnsMayShare() {
			rules |= storeInOrder
		}
		return r.eachLeaf(func(leaf partRange) bool {
			if err = checkStorable(leaf.typ, leaf.entryCopies()); err == nil && leaf.indexesMayOverlap() {
				rules |= storeInOrder
			}
			return err == nil
		})
	})
	if err == nil {
		atomic.StoreUint32(&b.storing, uint32(rules))
	}
	return rules, err
}

func checkStorable(c *compiled.Type, count int) error {
	if displ, ok := c.Storable(count); !ok {
		return fmt.Errorf("%w: displacement %d, with a count of %d; such a type can be packed or accumulated into, but not unpacked into",
			ErrOverlap, displ, count)
	}
	return nil
}

// indexesMayOverlap reports whether a leaf picks copies at two different indexes that
// may share a byte. A plan keeps the order only of copies that coincide, or are blocks.
func (pt *part) indexesMayOverlap() bool {
	l, extent := pt.Entries, checked.Abs(pt.typ.Extent())
	if l == nil || len(l.Rows) > 0 || extent == 0 || !pt.typ.Interleaves() {
		return false
	}
	count := int(uint(slices.Max(l.Offsets)-slices.Min(l.Offsets))/extent) + pt.entryCopies()
	if !pt.typ.Allows(count) {
		return true
	}
	_, verdict := pt.typ.Overlap(count)
	return verdict != overlap.None
}

// pack packs the stream from pos on into p. The range lies inside the stream.
func (b *binding) pack(p []byte, pos int) {
	if !b.mayShareBuffer(addressesOf(p), pos, pos+len(p)) {
		b.move(plan.Pack.Part(len(p), b.size), p, pos)
		return
	}
	buffer := staging.Get()
	defer buffer.Release()
	packed := buffer.Sized(len(p))
	b.move(plan.Pack, packed, pos)
	limit.Copy(p, packed)
}

// unpack unpacks p as the stream from pos on. The range lies inside the stream.
func (b *binding) unpack(p []byte, pos int) error {
	if len(p) == 0 {
		return nil
	}
	rules, err := b.rules()
	if err != nil {
		return err
	}
	if b.mayShareBuffer(addressesOf(p), pos, pos+len(p)) {
		buffer := staging.Get()
		defer buffer.Release()
		p = buffer.Holding(p)
	}
	b.unpackBy(rules, p, pos)
	return nil
}

// unpackBy is unpack for a p that shares no byte with the range.
func (b *binding) unpackBy(rules storeRules, p []byte, pos int) {
	end := pos + len(p)
	if rules&storeInOrder == 0 {
		b.move(plan.Unpack.Part(len(p), b.size), p, pos)
	} else {
		done := 0
		b.eachPart(pos, end, func(r partRange) bool {
			return r.eachPiece(func(x piece) bool {
				x.typ.Plan(x.copies).Move(plan.Unpack, p[done:][:x.to-x.from], ptr.Add(x.base, x.offset), x.from)
				done += x.to - x.from
				return true
			})
		})
	}
	if rules&storeBools != 0 {
		b.normaliseBools(pos, end)
	}
}

// move hands each part its share of p, with no checks.
func (b *binding) move(m plan.Mode, p []byte, pos int) {
	if pt := &b.single[0]; b.joined == nil && len(p) > 0 {
		pt.Move(m, p, pt.first+pos)
		return
	}
	for i := b.indexAt(pos); len(p) > 0; i++ {
		pt := &b.joined[i]
		into := b.skip + pos - pt.start
		n := min(len(p), pt.size-into)
		pt.Move(m, p[:n], pt.first+into)
		p, pos = p[n:], pos+n
	}
}

// normaliseBools makes 1 of every nonzero bool in stream bytes [pos, end).
func (b *binding) normaliseBools(pos, end int) {
	b.eachLeaf(pos, end, func(r partRange) bool {
		if r.hasBools {
			r.eachPiece(func(p piece) bool {
				r.typ.Layout().NormaliseBools(ptr.Add(p.base, p.offset), p.from, p.to)
				return true
			})
		}
		return true
	})
}
