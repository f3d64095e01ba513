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

// This file computes on complex numbers, and on the formats that Go lacks.

// widen loads a float of 16 bits.
func widen(f element.Format, p unsafe.Pointer) float32 {
	if f.Kind == element.BFloat {
		return number.FromBFloat16(load[uint16](p))
	}
	return number.FromFloat16(load[uint16](p))
}

// narrow stores the float of 16 bits that is nearest to x.
func narrow(f element.Format, p unsafe.Pointer, x float32) {
	if f.Kind == element.BFloat {
		store(p, number.ToBFloat16(x))
	} else {
		store(p, number.ToFloat16(x))
	}
}

// onHalves combines two floats of 16 bits in float32. That has over twice their
// precision, so rounding a sum or product twice is the same as rounding it once.
func onHalves(op Op, f element.Format, dst, src unsafe.Pointer) {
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
}

func loadExact(f element.Format, p unsafe.Pointer) number.Exact {
	return longFormat(f).Load(bytesAt(p, f.Size))
}

func storeExact(f element.Format, p unsafe.Pointer, x number.Exact) {
	longFormat(f).Store(bytesAt(p, f.Size), x)
}

// onLongDoubles combines two long doubles exactly, and rounds once.
func onLongDoubles(op Op, f element.Format, dst, src unsafe.Pointer) {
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

func complexProductTwin[T float32 | float64](dst, src unsafe.Pointer, g *nest.Grid) {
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

// multiplySoftComplex sets x to the product of x and y, whose parts have format f:
// float16 or a long double.
func multiplySoftComplex(f element.Format, x, y unsafe.Pointer) {
	xi, yi := ptr.Add(x, f.Size), ptr.Add(y, f.Size)
	if f == float16Format {
		re, im := complexProduct(float64(widen(f, x)), float64(widen(f, xi)), float64(widen(f, y)), float64(widen(f, yi)))
		narrow(f, x, number.Shorten(re))
		narrow(f, xi, number.Shorten(im))
		return
	}
	a, b, c, d := loadExact(f, x), loadExact(f, xi), loadExact(f, y), loadExact(f, yi)
	storeExact(f, x, a.Mul(c).Sub(b.Mul(d)))
	storeExact(f, xi, a.Mul(d).Add(b.Mul(c)))
}

func loadInt128(p unsafe.Pointer) number.Uint128 { return number.LoadUint128(bytesAt(p, 16)) }

// onInt128s does any operation but a bitwise one on integers of 16 bytes.
func onInt128s(op Op, dst, src unsafe.Pointer) {
	if op == reverse {
		b := *(*[16]byte)(src)
		slices.Reverse(b[:])
		*(*[16]byte)(dst) = b
		return
	}
	x, y := loadInt128(dst), loadInt128(src)
	if op == truth {
		op, x = LogicalOr, y
	}
	op.onInt128(x, y).Store(bytesAt(dst, 16))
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
