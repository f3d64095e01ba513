package arith

import (
	"math"
	"slices"
	"unsafe"

	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/number"
	"github.com/ddt/ddt/internal/ptr"
)

// This file has the twins for the formats that Go cannot compute in.

// widen returns a number of 16 bits.
func widen(f element.Format, p unsafe.Pointer) float32 {
	if f.Kind == element.BFloat {
		return number.FromBFloat16(load[uint16](p))
	}
	return number.FromFloat16(load[uint16](p))
}

// narrow stores the number of 16 bits that is nearest to x.
func narrow(f element.Format, p unsafe.Pointer, x float32) {
	if f.Kind == element.BFloat {
		store(p, number.ToBFloat16(x))
	} else {
		store(p, number.ToFloat16(x))
	}
}

// halfTwin computes in float32, which has so many bits to spare that rounding a
// sum or product twice is the same as rounding it once.
func halfTwin(op Op, f element.Format) twin {
	return eachElement(func(dst, src unsafe.Pointer) {
		x, y := widen(f, dst), widen(f, src)
		switch a, b := math.Float32bits(x), math.Float32bits(y); {
		case op == Sum:
			x += secondOperand(x, y)
		case op == Prod:
			x *= secondOperand(x, y)
		case op == Min && x < y, op == Max && x > y:
		case x < y || x > y:
			x = y
		case op == Min:
			x = math.Float32frombits(a | b)
		case x == y:
			x = math.Float32frombits(a & b)
		default:
			x = math.Float32frombits(math.MaxUint32)
		}
		narrow(f, dst, x)
	})
}

func loadExact(f element.Format, p unsafe.Pointer) number.Exact {
	return longFormat(f).Load(bytesAt(p, f.Size))
}

func storeExact(f element.Format, p unsafe.Pointer, x number.Exact) {
	longFormat(f).Store(bytesAt(p, f.Size), x)
}

// longTwin computes exactly, and rounds once.
func longTwin(op Op, f element.Format) twin {
	return eachElement(func(dst, src unsafe.Pointer) {
		switch x, y := loadExact(f, dst), loadExact(f, src); op {
		case Sum:
			storeExact(f, dst, x.Add(y))
		case Prod:
			storeExact(f, dst, x.Mul(y))
		default:
			if o := orderExact(y, x); op.prefers(o) || o == equal && y.Signbit() == (op == Min) {
				copy(bytesAt(dst, f.Size), bytesAt(src, f.Size))
			}
		}
	})
}

// complexProduct rounds each product, so that no platform fuses it with the sum.
func complexProduct(a, b, c, d float64) (re, im float64) {
	return oneNaN(float64(a*c) - float64(b*d)), oneNaN(float64(a*d) + float64(b*c))
}

// oneNaN sets all bits of a NaN, which would otherwise depend on the order of operands.
func oneNaN(x float64) float64 {
	if math.IsNaN(x) {
		return math.Float64frombits(math.MaxUint64)
	}
	return x
}

func complexProducts[T float32 | float64](dst, src unsafe.Pointer, g *nest.Grid) {
	size, items := sizeOf[T](), g.Items
	for row := range g.Rows.Count {
		dstRow, srcRow := g.Rows.At(row)
		for i := range items.Count {
			d, s := items.At(i)
			x, y := ptr.Add(dst, dstRow+d), ptr.Add(src, srcRow+s)
			xi, yi := ptr.Add(x, size), ptr.Add(y, size)
			re, im := complexProduct(float64(load[T](x)), float64(load[T](xi)), float64(load[T](y)), float64(load[T](yi)))
			store(x, T(re))
			store(xi, T(im))
		}
	}
}

// complexProductTwin multiplies complex numbers whose parts have format f.
func complexProductTwin(f element.Format) twin {
	switch f {
	case float32Format:
		return complexProducts[float32]
	case float64Format:
		return complexProducts[float64]
	case float16Format:
		return eachElement(func(x, y unsafe.Pointer) {
			xi, yi := ptr.Add(x, f.Size), ptr.Add(y, f.Size)
			re, im := complexProduct(float64(widen(f, x)), float64(widen(f, xi)), float64(widen(f, y)), float64(widen(f, yi)))
			narrow(f, x, number.Shorten(re))
			narrow(f, xi, number.Shorten(im))
		})
	}
	return eachElement(func(x, y unsafe.Pointer) {
		xi := ptr.Add(x, f.Size)
		a, b, c, d := loadExact(f, x), loadExact(f, xi), loadExact(f, y), loadExact(f, ptr.Add(y, f.Size))
		storeExact(f, x, a.Mul(c).Sub(b.Mul(d)))
		storeExact(f, xi, a.Mul(d).Add(b.Mul(c)))
	})
}

func loadInt128(p unsafe.Pointer) number.Uint128 { return number.LoadUint128(bytesAt(p, 16)) }

// int128Twin serves all operations but the bitwise ones and copying.
func int128Twin(op Op) twin {
	if op == reverse {
		return eachElement(func(dst, src unsafe.Pointer) {
			b := *(*[16]byte)(src)
			slices.Reverse(b[:])
			*(*[16]byte)(dst) = b
		})
	}
	return eachElement(func(dst, src unsafe.Pointer) {
		op.onInt128(loadInt128(dst), loadInt128(src)).Store(bytesAt(dst, 16))
	})
}

func (op Op) onInt128(x, y number.Uint128) number.Uint128 {
	result := !y.IsZero()
	switch op {
	case Sum:
		return x.Add(y)
	case Prod:
		return x.Mul(y)
	case Min, Max:
		if op.prefers(order(y.CompareSigned(x))) {
			return y
		}
		return x
	case LogicalAnd:
		result = result && !x.IsZero()
	case LogicalOr:
		result = result || !x.IsZero()
	case LogicalXor:
		result = result == x.IsZero()
	}
	if result {
		return number.From64(1)
	}
	return number.Uint128{}
}
