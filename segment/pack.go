package segment

import (
	"fmt"
	"io"
	"unsafe"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/compiled"
	"github.com/ddt/ddt/internal/golayout"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/overlap"
	"github.com/ddt/ddt/internal/plan"
	"github.com/ddt/ddt/internal/ptr"
	"github.com/ddt/ddt/internal/staging"
)

// Pack packs count copies of t from buf into dst, and returns their size. It needs no
// segment, and checks buf as [New] does. It leaves the rest of dst alone.
//
// If dst is too short, Pack changes nothing. The error is then both [ErrTruncated]
// and [io.ErrShortBuffer].
func Pack[E any](dst []byte, buf []E, count int, t *datatype.Type) (int, error) {
	c := types.Compiled(t)
	if c == nil || !c.Allows(count) {
		return 0, badCopies(c, count)
	}
	span := c.Span(count)
	first := unsafe.Pointer(unsafe.SliceData(buf))
	if golayout.IsKnownSafe[E](&c.Proofs) && span.IsWithin(byteLen(buf)) { // a short message would notice a call of locate
		first = ptr.Add(first, span.Offset)
	} else {
		var err error
		if first, _, err = locate(buf, 0, count, c, span); first == nil {
			return 0, err
		}
	}
	if len(dst) < span.Size {
		return 0, fmt.Errorf("%w: Pack: dst has %d of %d bytes (%w)", ErrTruncated, len(dst), span.Size, io.ErrShortBuffer)
	}
	if dst = dst[:span.Size]; addressesFrom(first, span).meets(addressesOf(dst)) {
		moveNearby(plan.Pack, dst, first, count, c)
	} else {
		c.Plan(count).Move(plan.Pack.Sized(span.Size), dst, first, 0)
	}
	return span.Size, nil
}

// Unpack is the inverse of [Pack]. It returns the number of bytes of src that it used,
// and ignores any bytes after those.
//
// If src is too short, Unpack changes nothing. The error is then both [ErrTruncated]
// and [io.ErrUnexpectedEOF]. A type that names a byte twice is [ErrOverlap].
func Unpack[E any](buf []E, count int, t *datatype.Type, src []byte) (int, error) {
	c := types.Compiled(t)
	if c == nil || !c.Allows(count) {
		return 0, badCopies(c, count)
	}
	span := c.Span(count)
	first, hasBools := unsafe.Pointer(unsafe.SliceData(buf)), false
	if golayout.IsKnownSafe[E](&c.Proofs) && span.IsWithin(byteLen(buf)) {
		first = ptr.Add(first, span.Offset)
	} else {
		var err error
		if first, hasBools, err = locate(buf, 0, count, c, span); first == nil {
			return 0, err
		}
	}
	switch {
	case len(src) < span.Size:
		return 0, fmt.Errorf("%w: Unpack: src has %d of %d bytes (%w)", ErrTruncated, len(src), span.Size, io.ErrUnexpectedEOF)
	case !c.IsKnownStorable(count):
		if err := checkStorable(c, count); err != nil {
			return 0, err
		}
	}
	if src = src[:span.Size]; addressesFrom(first, span).meets(addressesOf(src)) {
		moveNearby(plan.Unpack, src, first, count, c)
	} else {
		c.Plan(count).Move(plan.Unpack.Sized(span.Size), src, first, 0)
	}
	if hasBools {
		c.Layout().NormaliseBools(first, 0, span.Size)
	}
	return span.Size, nil
}

// moveNearby moves the whole stream of count copies of c, where the stream buffer lies
// within their span. It makes no binding, which would move both buffers to the heap.
func moveNearby(m plan.Mode, stream []byte, first unsafe.Pointer, count int, c *compiled.Type) {
	distance := int(uintptr(first) - addressesOf(stream).lo)
	if len(stream) > staging.Size {
		data := []overlap.Placed{{Loop: c.Loop(count), To: len(stream), At: distance}}
		if overlap.Between(data, placedBytes(addresses{0, uintptr(len(stream))})) == overlap.None {
			c.Plan(count).Move(m.Sized(len(stream)), stream, first, 0)
			return
		}
	}
	buffer := staging.Get()
	defer buffer.Release()
	if m == plan.Unpack {
		c.Plan(count).Move(m, buffer.Holding(stream), first, 0)
		return
	}
	packed := buffer.Sized(len(stream))
	c.Plan(count).Move(m, packed, first, 0)
	limit.Copy(stream, packed)
}
