package segment

import (
	"unsafe"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/number"
)

// combiner returns v on a number format that it suits.
func (v verb) combiner(kind datatype.Kind, size int) combiner {
	switch kind {
	case datatype.KindComplex:
		return v.onComplex(datatype.KindFloat, size/2)
	case datatype.KindX87Complex:
		return v.onComplex(datatype.KindX87, size/2)
	case datatype.KindDoubleDoubleComplex:
		return v.onComplex(datatype.KindDoubleDouble, size/2)
	}
	return formatOf(kind, size).combiner(v)
}

// onComplex returns v, which adds or multiplies, on two parts of that format.
func (v verb) onComplex(kind datatype.Kind, size int) combiner {
	part := formatOf(kind, size)
	if v == multiply {
		return part.complexProduct
	}
	sum := part.combiner(add)
	return func(s strip) {
		if s.dstStep == 2*size && s.srcStep == 2*size {
			sum(strip{s.dst, s.src, size, size, 2 * s.n})
			return
		}
		sum(s)
		sum(s.from(size))
	}
}

// A numberFormat is what the predefined operations need of a real number.
type numberFormat struct {
	combiner       func(v verb) combiner
	complexProduct combiner // of two such parts
	compare        comparer

	// Only Go's own numbers have these faster ways.
	scatterer func(v verb) scatterer
	locate    func(s strip, v verb, tie *tieBreak)
}

func formatOf(kind datatype.Kind, size int) numberFormat {
	switch kind {
	case datatype.KindBFloat:
		return brainHalf.format()
	case datatype.KindX87:
		return wideFloat{number.X87, size}.format()
	case datatype.KindDoubleDouble:
		return wideFloat{number.DoubleDouble, size}.format()
	case datatype.KindFloat:
		switch size {
		case 2:
			return ieeeHalf.format()
		case 4:
			return floatFormat[float32]()
		case 8:
			return floatFormat[float64]()
		}
		return wideFloat{number.Binary128, size}.format()
	}
	switch signed := kind == datatype.KindInt; size {
	case 1:
		return integerFormat[int8, uint8](signed)
	case 2:
		return integerFormat[int16, uint16](signed)
	case 4:
		return integerFormat[int32, uint32](signed)
	case 8:
		return integerFormat[int64, uint64](signed)
	}
	return numberFormat{combiner: int128Combiner, compare: compareInt128}
}

func integerFormat[S integer, U word](signed bool) numberFormat {
	f := scalarFormat[U]()
	if signed {
		f = scalarFormat[S]()
	}
	ordered := f.combiner
	f.combiner = func(v verb) combiner {
		if v <= greatest {
			return ordered(v)
		}
		return func(s strip) { logic[U](s, v) }
	}
	return f
}

func floatFormat[T float]() numberFormat {
	f := scalarFormat[T]()
	f.complexProduct = complexProducts[T]
	return f
}

func scalarFormat[T scalar]() numberFormat {
	return numberFormat{
		combiner:  func(v verb) combiner { return func(s strip) { arithmetic[T](s, v) } },
		compare:   compareScalars[T],
		scatterer: scatterScalars[T],
		locate:    locateScalars[T],
	}
}

func scatterScalars[T scalar](v verb) scatterer {
	return func(dst unsafe.Pointer, offsets []int, src unsafe.Pointer) {
		scatterArithmetic[T](v, dst, offsets, src)
	}
}

func scatterArithmetic[T scalar](v verb, dst unsafe.Pointer, offsets []int, src unsafe.Pointer) {
	for i, offset := range offsets {
		p := unsafe.Add(dst, offset)
		switch x, y := load[T](p), load[T](unsafe.Add(src, uintptr(i)*unsafe.Sizeof(T(0)))); v {
		case add:
			store(p, x+y)
		case multiply:
			store(p, x*y)
		case least:
			store(p, min(x, y))
		default:
			store(p, max(x, y))
		}
	}
}

// arithmetic and logic spell out a loop for each verb, because a switch or a
// call inside the loop would cost more than the operation.
func arithmetic[T scalar](s strip, v verb) {
	dst, src, dstStep, srcStep := s.dst, s.src, s.dstStep, s.srcStep
	switch v {
	case add:
		for i := range s.n {
			p := unsafe.Add(dst, i*dstStep)
			store(p, load[T](p)+load[T](unsafe.Add(src, i*srcStep)))
		}
	case multiply:
		for i := range s.n {
			p := unsafe.Add(dst, i*dstStep)
			store(p, load[T](p)*load[T](unsafe.Add(src, i*srcStep)))
		}
	case least:
		for i := range s.n {
			p := unsafe.Add(dst, i*dstStep)
			store(p, min(load[T](p), load[T](unsafe.Add(src, i*srcStep))))
		}
	default:
		for i := range s.n {
			p := unsafe.Add(dst, i*dstStep)
			store(p, max(load[T](p), load[T](unsafe.Add(src, i*srcStep))))
		}
	}
}

func logic[T word](s strip, v verb) {
	dst, src, dstStep, srcStep := s.dst, s.src, s.dstStep, s.srcStep
	switch v {
	case bitAnd:
		for i := range s.n {
			p := unsafe.Add(dst, i*dstStep)
			store(p, load[T](p)&load[T](unsafe.Add(src, i*srcStep)))
		}
	case bitOr:
		for i := range s.n {
			p := unsafe.Add(dst, i*dstStep)
			store(p, load[T](p)|load[T](unsafe.Add(src, i*srcStep)))
		}
	case bitXor:
		for i := range s.n {
			p := unsafe.Add(dst, i*dstStep)
			store(p, load[T](p)^load[T](unsafe.Add(src, i*srcStep)))
		}
	default:
		table := v.truthTable()
		for i := range s.n {
			p := unsafe.Add(dst, i*dstStep)
			trues := min(load[T](p), 1) + min(load[T](unsafe.Add(src, i*srcStep)), 1)
			store(p, T(table>>(trues&3)&1))
		}
	}
}

// truthTable returns in bit n the result of a logical verb for n true operands.
func (v verb) truthTable() uint64 {
	switch v {
	case logicalAnd:
		return 0b100
	case logicalOr:
		return 0b110
	}
	return 0b010
}

// complexProduct rounds each product, so that no platform fuses it with the sum.
func complexProduct(a, b, c, d float64) (re, im float64) {
	return float64(a*c) - float64(b*d), float64(a*d) + float64(b*c)
}

func complexProducts[T float](s strip) {
	size := unsafe.Sizeof(T(0))
	for i := range s.n {
		x, y := s.item(i)
		xi, yi := unsafe.Add(x, size), unsafe.Add(y, size)
		re, im := complexProduct(float64(load[T](x)), float64(load[T](xi)), float64(load[T](y)), float64(load[T](yi)))
		store(x, T(re))
		store(xi, T(im))
	}
}
