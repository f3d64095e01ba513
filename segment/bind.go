package segment

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/compiled"
	"github.com/ddt/ddt/internal/golayout"
	"github.com/ddt/ddt/internal/plan"
	"github.com/ddt/ddt/internal/ptr"
)

// Of returns the segment of all of buf, with the type that [datatype.Of] gives for E.
func Of[E any](buf []E) (*Segment, error) {
	t, err := datatype.Of[E]()
	if err != nil {
		return nil, err
	}
	return New(buf, len(buf), t)
}

// Bytes returns the memory of buf as bytes, without copying it. Any type can be bound
// to bytes, so this is the way to reinterpret memory on purpose. If E holds a pointer,
// the error is [ErrPointers].
func Bytes[E any](buf []E) ([]byte, error) {
	if golayout.Of[E]().HasPointers() {
		return nil, fmt.Errorf("%w: Bytes: buffer of type %v", ErrPointers, reflect.TypeFor[[]E]())
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(buf))), byteLen(buf)), nil
}

func byteLen[E any](buf []E) int { return len(buf) * int(unsafe.Sizeof(buf[0])) }

// New returns the segment of count copies of t, with displacement 0 at the start of
// buf. It compiles t on its first use, and checks the data against buf once and for all:
//
//   - All of it must lie within len(buf), or the error is [ErrBounds].
//   - Each basic element must lie on a Go number of the same kind and size, or the
//     error is [ErrElements]. Any element may lie on a []byte or an array of bytes,
//     and [datatype.Byte] may lie on any number.
//   - None of it may touch a pointer, or the error is [ErrPointers].
func New[E any](buf []E, count int, t *datatype.Type) (*Segment, error) {
	return NewAt(buf, 0, count, t)
}

// NewAt is like [New], but puts displacement 0 at origin. The origin counts bytes
// from the start of buf, not elements. It may lie outside buf if the data does not.
func NewAt[E any](buf []E, origin, count int, t *datatype.Type) (*Segment, error) {
	s := new(Segment)
	if err := Reset(s, buf, origin, count, t); err != nil {
		return nil, err
	}
	return s, nil
}

// Reset binds s anew, to what [NewAt] would bind it to, without allocating. As there,
// origin counts bytes, and is usually 0. On an error, s stays as it was.
func Reset[E any](s *Segment, buf []E, origin, count int, t *datatype.Type) error {
	if s == nil {
		return errNilSegment
	}
	c := types.Compiled(t)
	if c == nil || !c.Allows(count) {
		return badCopies(c, count)
	}
	span := c.Span(count)
	first, hasBools, err := locate(buf, origin, count, c, span)
	if err != nil {
		return err
	}
	s.unbind()
	pt := &s.single[0]
	pt.Region, pt.typ, pt.columns = plan.Region{Node: c.Plan(count), First: first}, c, nil
	pt.count, pt.slots, pt.origin, pt.hasBools = count, 0, 0, hasBools
	pt.first, pt.size, pt.span = 0, span.Size, addressesFrom(first, span)
	s.useSingle(lease{})
	if s.pos = 0; !hasBools && c.IsKnownStorable(count) {
		s.storing = uint32(storeFreely)
	}
	return nil
}

// compile commits t, and checks that count copies of it can be described.
func compile(t *datatype.Type, count int) (*compiled.Type, error) {
	c := types.Compiled(t)
	if c == nil || !c.Allows(count) {
		return nil, badCopies(c, count)
	}
	return c, nil
}

func badCopies(c *compiled.Type, count int) error {
	if c == nil {
		return errNoType
	}
	return c.CountError(count)
}

// locate returns the first stream byte of count copies of c in buf, or nil if their
// span is empty. It also reports whether they put a logical on a Go bool. This check
// is all that stands between a type and the caller's memory.
func locate[E any](buf []E, origin, count int, c *compiled.Type, span compiled.Span) (first unsafe.Pointer, hasBools bool, err error) {
	if span.Size == 0 {
		return nil, false, nil
	}
	if origin != 0 || !golayout.IsKnownSafe[E](&c.Proofs) {
		if hasBools, err = golayout.Check[E](&c.Proofs, &c.Subject, origin, count); err != nil {
			return nil, false, err
		}
	}
	if !inside(span.Lo, span.Hi, origin, byteLen(buf)) {
		return nil, false, outOfBounds(span, origin, byteLen(buf), count, types.TypeOf(c))
	}
	return ptr.Add(unsafe.Pointer(unsafe.SliceData(buf)), origin+span.Offset), hasBools, nil
}
