package segment

import (
	"unsafe"

	"github.com/ddt/ddt/internal/number"
)

// This file has the number formats that Go cannot compute in.

// A half is a format of 16 bits. It computes in float32, which has enough bits
// to spare that rounding a sum or product twice is the same as rounding it once.
type half bool

const ieeeHalf, brainHalf half = false, true

func (h half) load(p unsafe.Pointer) float32 {
	if h == brainHalf {
		return number.FromBFloat16(load[uint16](p))
	}
	return number.FromFloat16(load[uint16](p))
}

func (h half) format() numberFormat {
	return numberFormat{
		combiner:       func(v verb) combiner { return func(s strip) { h.combine(s, v) } },
		complexProduct: h.complexProducts,
		compare:        func(a, b unsafe.Pointer) order { return orderOf(h.load(a), h.load(b)) },
	}
}

// combine widens a few elements at a time, so that each loop stays tight.
func (h half) combine(s strip, v verb) {
	var x, y [64]float32
	for first := 0; first < s.n; first += len(x) {
		n := min(len(x), s.n-first)
		dst, src := s.item(first)
		h.widen(x[:n], dst, s.dstStep)
		h.widen(y[:n], src, s.srcStep)
		arithmetic[float32](strip{unsafe.Pointer(&x), unsafe.Pointer(&y), 4, 4, n}, v)
		h.narrow(dst, s.dstStep, x[:n])
	}
}

func (h half) widen(dst []float32, src unsafe.Pointer, step int) {
	for i := range dst {
		if bits := load[uint16](unsafe.Add(src, i*step)); h == brainHalf {
			dst[i] = number.FromBFloat16(bits)
		} else {
			dst[i] = number.FromFloat16(bits)
		}
	}
}

func (h half) narrow(dst unsafe.Pointer, step int, src []float32) {
	for i, x := range src {
		if p := unsafe.Add(dst, i*step); h == brainHalf {
			store(p, number.ToBFloat16(x))
		} else {
			store(p, number.ToFloat16(x))
		}
	}
}

func (h half) complexProducts(s strip) {
	for i := range s.n {
		x, y := s.item(i)
		xi, yi := unsafe.Add(x, 2), unsafe.Add(y, 2)
		re, im := complexProduct(float64(h.load(x)), float64(h.load(xi)), float64(h.load(y)), float64(h.load(yi)))
		h.narrow(x, 2, []float32{float32(re), float32(im)})
	}
}

// A wideFloat is a long double. It computes exactly, and rounds once.
type wideFloat struct {
	number.Format
	size int
}

func (w wideFloat) load(p unsafe.Pointer) number.Exact { return w.Load(bytesAt(p, w.size)) }

func (w wideFloat) store(p unsafe.Pointer, x number.Exact) { w.Store(bytesAt(p, w.size), x) }

func (w wideFloat) format() numberFormat {
	return numberFormat{
		combiner:       func(v verb) combiner { return func(s strip) { w.combine(s, v) } },
		complexProduct: w.complexProducts,
		compare:        func(a, b unsafe.Pointer) order { return orderExact(w.load(a), w.load(b)) },
	}
}

func (w wideFloat) combine(s strip, v verb) {
	for i := range s.n {
		dst, src := s.item(i)
		switch x, y := w.load(dst), w.load(src); v {
		case add:
			w.store(dst, x.Add(y))
		case multiply:
			w.store(dst, x.Mul(y))
		default:
			o := orderExact(y, x)
			if v.prefers(o) || o == equal && y.Signbit() == (v == least) {
				copy(bytesAt(dst, w.size), bytesAt(src, w.size))
			}
		}
	}
}

func (w wideFloat) complexProducts(s strip) {
	for i := range s.n {
		x, y := s.item(i)
		xi := unsafe.Add(x, w.size)
		a, b, c, d := w.load(x), w.load(xi), w.load(y), w.load(unsafe.Add(y, w.size))
		w.store(x, a.Mul(c).Sub(b.Mul(d)))
		w.store(xi, a.Mul(d).Add(b.Mul(c)))
	}
}

func orderExact(a, b number.Exact) order {
	if a.IsNaN() || b.IsNaN() {
		return unordered(a.IsNaN(), b.IsNaN())
	}
	return order(a.Compare(b))
}

func loadInt128(p unsafe.Pointer) number.Uint128 { return number.LoadUint128(bytesAt(p, 16)) }

func compareInt128(a, b unsafe.Pointer) order {
	return order(loadInt128(a).CompareSigned(loadInt128(b)))
}

func int128Combiner(v verb) combiner {
	if v >= bitAnd {
		return func(s strip) {
			logic[uint64](s, v)
			logic[uint64](s.from(8), v)
		}
	}
	return func(s strip) {
		for i := range s.n {
			dst, src := s.item(i)
			v.onInt128(loadInt128(dst), loadInt128(src)).Store(bytesAt(dst, 16))
		}
	}
}

func (v verb) onInt128(x, y number.Uint128) number.Uint128 {
	switch v {
	case add:
		return x.Add(y)
	case multiply:
		return x.Mul(y)
	case least, greatest:
		if v.prefers(order(y.CompareSigned(x))) {
			return y
		}
		return x
	}
	table := v.truthTable()
	for _, operand := range [...]number.Uint128{x, y} {
		if !operand.IsZero() {
			table >>= 1
		}
	}
	return number.From64(table & 1)
}
