package golayout

import (
	"math"
	"math/bits"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/access"
	"github.com/ddt/ddt/internal/element"
)

var loops = dataloop.Internal.Export(&access.Key)

// A series is count > 0 copies of an element or of a loop, stride apart. Every
// loop but a list is one series, and so is every step of a list.
type series struct {
	element       *element.Type
	loop          *dataloop.Loop // if element is nil
	count, stride int64
}

// seriesOf returns the first size stream bytes of l, which are whole steps or
// whole elements. All of l's entries are of type uniform; if that is nil, l is
// a typed loop.
func seriesOf(l *dataloop.Loop, size int, uniform *element.Type) series {
	e := loops.Element(l)
	switch {
	case l.Kind() == dataloop.KindContig:
		if uniform != nil {
			e = uniform
		}
		return series{element: e, count: int64(size / e.Size), stride: int64(e.Size)}
	case e != nil && uniform == nil:
		return series{element: e, count: 1} // a pair with a gap
	case l.Kind() == dataloop.KindVector:
		_, each, child := l.Step(0)
		return series{loop: child, count: int64(size / each), stride: int64(l.Stride())}
	}
	return series{loop: l, count: 1}
}

// times returns p with another count.
func (p series) times(count int64) series {
	if p.count = count; count == 1 {
		p.stride = 0
	}
	return p
}

// span returns the offset of p's lowest byte, and the distance from there to
// the end of its highest. A width that does not fit is the largest int64, which
// no Go type holds; lo is then 0.
func (p series) span() (lo, width int64) {
	if p.element != nil {
		width = int64(p.element.Size + p.element.Gap())
	} else {
		from, to := p.loop.Span()
		lo, width = int64(from), int64(to-from)
	}
	high, reach := bits.Mul64(uint64(p.count-1), uint64(max(p.stride, -p.stride)))
	switch {
	case high != 0 || reach > uint64(math.MaxInt64-width):
		return 0, math.MaxInt64
	case p.stride < 0:
		lo -= int64(reach)
	}
	return lo, width + int64(reach)
}

// repeatsAfter returns the least number of strides that is a multiple of period.
// More copies than that reach no new position.
func repeatsAfter(stride, period int64) int64 {
	a, b := period, modulo(stride, period)
	for b != 0 {
		a, b = b, a%b
	}
	return period / a
}

// allMultiples reports whether every offset is a multiple of period.
func allMultiples(offsets []int, period int64) bool {
	if period&(period-1) == 0 {
		all := 0
		for _, offset := range offsets {
			all |= offset
		}
		return int64(all)&(period-1) == 0
	}
	for _, offset := range offsets {
		if int64(offset)%period != 0 {
			return false
		}
	}
	return true
}

// multiply returns n*stride modulo m, for n ≥ 0, even if the product would overflow.
func multiply(n, stride, m int64) int64 {
	high, low := bits.Mul64(uint64(n), uint64(modulo(stride, m)))
	return int64(bits.Rem64(high, low, uint64(m)))
}
