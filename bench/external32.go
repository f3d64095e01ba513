package main

import (
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/ddt/ddt/bench/internal/layout"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// swapWidth returns the length of the numbers whose bytes external32 reverses
// in a basic type, or 0 if it does more than that.
func swapWidth(elem *datatype.Type) int {
	if size, err := datatype.External32.PackSize(elem, 1); err != nil || size != elem.Size() {
		return 0
	}
	switch elem.Kind() {
	case datatype.KindComplex:
		return elem.Size() / 2
	case datatype.KindByte, datatype.KindChar, datatype.KindInt, datatype.KindUint, datatype.KindFloat, datatype.KindBFloat:
		return elem.Size()
	default:
		return 0
	}
}

// onlySwaps reports whether external32 does nothing to l but reverse numbers.
func onlySwaps(l layout.Layout) bool {
	for basic := range l.Type().BasicCounts() {
		if swapWidth(basic) == 0 {
			return false
		}
	}
	return true
}

// external32 times conversion beside native packing.
func (s *suite) external32() error {
	return s.compare(comparison{
		section: "External32", title: "External32", speedup: true,
		caption: "The speed of converting a layout to and from external32, as a multiple of moving it unchanged.",
		layouts: slices.DeleteFunc(slices.Clone(s.layouts), func(l layout.Layout) bool { return !onlySwaps(l) }),
		movers: func(w *workload, seg *segment.Segment) ([2]mover, error) {
			c, err := seg.As(datatype.External32)
			if err != nil {
				return [2]mover{}, err
			}
			m := [2]mover{inFragments("native", seg, w.stream, len(w.stream), 0), inFragments("external32", c, w.stream, len(w.stream), 0)}
			return m, w.checkBigEndian(m[1])
		},
	})
}

// checkBigEndian is check for a mover whose stream is big-endian.
func (w *workload) checkBigEndian(m mover) error {
	stretches, err := segment.Stretches(w.typ, w.Count, 0, len(w.stream))
	if err != nil {
		return err
	}
	swap := timed(func() error {
		rest := w.stream
		for s := range stretches {
			size := s.Count * s.Type.Size()
			if binary.NativeEndian.Uint16([]byte{1, 0}) == 1 {
				for number := range slices.Chunk(rest[:size], swapWidth(s.Type)) {
					slices.Reverse(number)
				}
			}
			rest = rest[size:]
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
