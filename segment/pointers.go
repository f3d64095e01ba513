package segment

// This file keeps stream bytes out of pointers, which the garbage collector
// must be able to trust. Only the data has to miss them: kernels may load a
// pointer that lies in a gap, but they never store into one, nor leave its bytes
// in the stream.

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/pointers"
)

// everyIndex is the count that stands for copies at all multiples of the
// extent, negative ones too. A type that really has so many copies has met every
// position in an element that its extent can reach, so the two agree.
const everyIndex = math.MaxInt

// pointersOf returns the map of E, or nil if E holds no pointer.
func pointersOf[E any]() *pointers.Map {
	if unsafe.Sizeof(*new(E)) < unsafe.Sizeof(uintptr(0)) {
		return nil
	}
	switch any((*E)(nil)).(type) {
	case *float64, *int64, *int, *uint64, *complex128, *complex64:
		return nil // the usual elements need no look-up
	}
	return pointers.Of[E]()
}

// checkPointers reports [ErrPointers] unless count copies of t, from byte origin
// of an array of the elements that m maps, touch no pointer. [describe] has
// accepted t and count.
func checkPointers(m *pointers.Map, origin, count int, t *datatype.Type) error {
	if m == nil {
		return nil
	}
	var at int64
	if origin != 0 {
		at = m.Add(0, origin)
	}
	if pointers.Holds(pointers.In(t.Program()), m, at, count) || count == 0 || t.Size() == 0 {
		return nil
	}
	if touched, ok := proveCopies(m, at, count, t); !ok {
		return pointerError(m, touched, count, t)
	}
	return nil
}

// checkPointersIndexed is checkPointers for copies of t at indexes[i] extents
// from the start of the array, which are known to lie in bounds. It looks at the
// indexes only if some multiple of the extent would be unsafe.
func checkPointersIndexed[I Integer](m *pointers.Map, indexes []I, t *datatype.Type) error {
	if m == nil || pointers.Holds(pointers.In(t.Program()), m, 0, everyIndex) || t.Size() == 0 {
		return nil
	}
	if distinct := repeatsAfter(t.Extent(), m.Size()); distinct <= len(indexes) {
		if _, _, err := t.Program().Repeat(distinct); err == nil {
			if _, ok := proveCopies(m, 0, distinct, t); ok {
				return nil
			}
		}
	}
	loop := t.Loop()
	p, first := newProver(m), m.Add(0, loop.Offset())
	for i, index := range indexes {
		p.work += workPerEntry
		if !p.one(prefix{loop, loop.Size()}, m.Add(first, int(index)*t.Extent())) {
			return fmt.Errorf("%w, with indexes[%d] = %d", pointerError(m, p.touched, 1, t), i, index)
		}
	}
	return nil
}

// An Integer is any of Go's integer types.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// proveCopies proves count > 0 copies of t safe, and remembers it. Otherwise it
// returns the pointer byte that they touch, or -1 if the proof took too long.
func proveCopies(m *pointers.Map, origin int64, count int, t *datatype.Type) (touched int64, ok bool) {
	p, loop := newProver(m), t.Loop()
	if !p.copies(prefix{loop, loop.Size()}, count, t.Extent(), m.Add(origin, loop.Offset())) {
		return p.touched, false
	}
	if count >= repeatsAfter(t.Extent(), m.Size()) {
		count = everyIndex
	}
	pointers.Remember(pointers.In(t.Program()), m, origin, count)
	return 0, true
}

func pointerError(m *pointers.Map, touched int64, count int, t *datatype.Type) error {
	if touched < 0 {
		return fmt.Errorf("%w: the layout is too intricate to prove that it misses those of %v", ErrPointers, m)
	}
	cause := ""
	if count > 1 && int64(t.Extent())%m.Size() != 0 {
		cause = fmt.Sprintf("; copies lie %d bytes apart, but elements %d", t.Extent(), m.Size())
	}
	return fmt.Errorf("%w: in a buffer of %v, the data touches %s%s", ErrPointers, m, m.Name(touched), cause)
}
