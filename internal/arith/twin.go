package arith

import (
	"unsafe"

	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// A loop is a family of twins.
type loop uint8

const (
	copying loop = iota // has no twin here: package kernel does the work
	integers
	floats
	complexProducts
	floatCasts
	pairs
)

// twin defines k, on a grid of single elements. Go's own numbers have a loop for
// each operation. All others share one, which decides anew for each element.
func (k *Kernel) twin(dst, src unsafe.Pointer, g *nest.Grid) {
	switch signed := k.dst.Kind == element.Int; {
	case k.loop == integers && k.dstSize == 1:
		integerTwin[int8, uint8](k.op, signed, dst, src, g)
	case k.loop == integers && k.dstSize == 2:
		integerTwin[int16, uint16](k.op, signed, dst, src, g)
	case k.loop == integers && k.dstSize == 4:
		integerTwin[int32, uint32](k.op, signed, dst, src, g)
	case k.loop == integers && k.dstSize == 8:
		integerTwin[int64, uint64](k.op, signed, dst, src, g)
	case k.loop == floats && k.dst == float32Format:
		orderedTwin[float32, uint32](k.op, dst, src, g)
	case k.loop == floats && k.dst == float64Format:
		orderedTwin[float64, uint64](k.op, dst, src, g)
	case k.loop == complexProducts && k.dst.Part() == float32Format:
		complexProductTwin[float32](dst, src, g)
	case k.loop == complexProducts && k.dst.Part() == float64Format:
		complexProductTwin[float64](dst, src, g)
	case k.loop == pairs && k.op != replace && k.pair.Index == int32Format:
		k.locateTwin(dst, src, g)
	default:
		k.eachElement(dst, src, g)
	}
}

// eachElement is the twin for elements that take too long for the loop to matter.
func (k *Kernel) eachElement(dst, src unsafe.Pointer, g *nest.Grid) {
	for row := range g.Rows.Count {
		dstRow, srcRow := g.Rows.At(row)
		for i := range g.Items.Count {
			d, s := g.Items.At(i)
			switch x, y := ptr.Add(dst, dstRow+d), ptr.Add(src, srcRow+s); {
			case k.loop == floatCasts:
				castFloat(k.dst, k.src, x, y)
			case k.loop == floats && k.dstSize == 2:
				onHalves(k.op, k.dst, x, y)
			case k.loop == floats:
				onLongDoubles(k.op, k.dst, x, y)
			case k.loop == integers:
				onInt128s(k.op, x, y)
			case k.loop == complexProducts:
				multiplySoftComplex(k.dst.Part(), x, y)
			case k.op == replace:
				k.pair.copy(x, y)
			default:
				k.pair.settle(k.op, x, y)
			}
		}
	}
}
