package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ddt/ddt/bench/internal/layout"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// stridedElement returns the basic type of a layout that is made of strides
// alone, with no struct or index list, or else nil.
func stridedElement(t *datatype.Type) *datatype.Type {
	for t != nil && !t.IsPredefined() {
		c := t.Contents()
		if c.Displs != nil {
			return nil
		}
		t = c.Old
	}
	return t
}

// swapWidth returns the length of the numbers whose bytes external32 reverses
// in a strided layout, or 0 if it is no such layout or does more than that.
func swapWidth(t *datatype.Type) int {
	elem := stridedElement(t)
	if elem == nil {
		return 0
	}
	if size, err := datatype.External32.PackSize(elem, 1); err != nil || size != elem.Size() {
		return 0
	}
	switch elem.Kind() {
	case datatype.KindComplex:
		return elem.Size() / 2
	case datatype.KindByte, datatype.KindInt, datatype.KindUint, datatype.KindFloat, datatype.KindBFloat:
		return elem.Size()
	default:
		return 0
	}
}

// external32 times conversion beside native packing, on the strided layouts.
func (s *suite) external32() error {
	t, err := s.compare(comparison{
		section: "External32", title: "External32", speedup: true,
		caption: "The speed of converting a strided layout to and from external32, as a multiple of moving it unchanged.",
		layouts: slices.DeleteFunc(slices.Clone(s.layouts), func(l layout.Layout) bool { return swapWidth(l.Type()) == 0 }),
		movers: func(w *workload, seg *segment.Segment) ([2]mover, error) {
			c, err := seg.As(datatype.External32)
			if err != nil {
				return [2]mover{}, err
			}
			m := [2]mover{inFragments("native", seg, w.stream, len(w.stream), 0), inFragments("external32", c, w.stream, len(w.stream), 0)}
			return m, w.checkBigEndian(m[1])
		},
	})
	for _, d := range directions {
		s.aimWorst(fmt.Sprintf("%v speed in external32 ÷ native", d), t, d.String(), atLeast(0.5))
	}
	return err
}

// checkBigEndian is check for a mover whose stream is big-endian.
func (w *workload) checkBigEndian(m mover) error {
	swap := timed(func() error {
		if binary.NativeEndian.Uint16([]byte{1, 0}) == 1 {
			for number := range slices.Chunk(w.stream, swapWidth(w.typ)) {
				slices.Reverse(number)
			}
		}
		return nil
	})
	return w.check(mover{m.name, [2]timer{both(m.run[pack], swap), both(swap, m.run[unpack])}})
}

// both runs one timer and then the other.
func both(first, second timer) timer {
	return func(n int) (time.Duration, error) {
		a, errA := first(n)
		b, errB := second(n)
		return a + b, errors.Join(errA, errB)
	}
}
