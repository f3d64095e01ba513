package arith

import (
	"unsafe"

	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/number"
)

// A Pair is a value and an index, as minloc and maxloc take them. In src the
// index follows the value directly, and in dst it lies at IndexAt.
type Pair struct {
	Value, Index Format
	IndexAt      int
}

// Locate returns the kernel that keeps the pair whose value op, Min or Max,
// prefers. NaN beats every number, and the lower index breaks a tie.
func Locate(op Op, p Pair) *Kernel {
	l := &locator{Pair: p, op: op, compareIndexes: comparerOf(p.Index)}
	k := p.kernel(nil)
	switch v := p.Value; {
	case v == float32Format:
		k.twin = scalarLocator[float32](l)
	case v == float64Format:
		k.twin = scalarLocator[float64](l)
	case v == Format{Int, 2}:
		k.twin = scalarLocator[int16](l)
	case v == Format{Int, 4}:
		k.twin = scalarLocator[int32](l)
	case v == Format{Int, 8}:
		k.twin = scalarLocator[int64](l)
	default:
		compare := comparerOf(v)
		k.twin = eachElement(func(dst, src unsafe.Pointer) { l.settle(dst, src, compare(src, dst)) })
	}
	return k
}

// CopyPairs returns the kernel that replaces pairs.
func CopyPairs(p Pair) *Kernel { return p.kernel(eachElement(p.copy)) }

func (p Pair) kernel(t twin) *Kernel {
	return &Kernel{dstSize: p.IndexAt + p.Index.Size, srcSize: p.Value.Size + p.Index.Size, twin: t}
}

func (p *Pair) copy(dst, src unsafe.Pointer) {
	copy(bytesAt(dst, p.Value.Size), bytesAt(src, p.Value.Size))
	copy(bytesAt(unsafe.Add(dst, p.IndexAt), p.Index.Size), bytesAt(unsafe.Add(src, p.Value.Size), p.Index.Size))
}

type locator struct {
	Pair
	op             Op
	compareIndexes comparer
}

// settle replaces the pair at dst if that at src wins, given how their values compare.
func (l *locator) settle(dst, src unsafe.Pointer, values order) {
	tied := values == equal || values == bothAreNaN
	if l.op.prefers(values) || tied && l.compareIndexes(unsafe.Add(src, l.Value.Size), unsafe.Add(dst, l.IndexAt)) == lower {
		l.copy(dst, src)
	}
}

// scalarLocator returns the twin for the values of MPI's own pairs.
func scalarLocator[T scalar](l *locator) twin {
	loop := locateScalars[[Min]byte, T]
	if l.op == Max {
		loop = locateScalars[[Max]byte, T]
	}
	return func(dst, src unsafe.Pointer, g *nest.Grid) {
		for row := range g.Rows.Count {
			d, s := g.Rows.At(row)
			for i := 0; ; i++ {
				if i = loop(unsafe.Add(dst, d), unsafe.Add(src, s), &g.Items, i, l); i == g.Items.Count {
					break
				}
				di, si := g.Items.At(i)
				p, q := unsafe.Add(dst, d+di), unsafe.Add(src, s+si)
				l.settle(p, q, compareScalars[T](q, p))
			}
		}
	}
}

// locateScalars settles pairs from the first on, as long as that takes no call,
// and returns where it stopped. With no call in it, the loop stays in registers.
func locateScalars[O constantOp, T scalar](dst, src unsafe.Pointer, items *nest.Dim, first int, l *locator) int {
	var op O
	if l.Index != (Format{Int, 4}) {
		for i := first; i < items.Count; i++ {
			d, s := items.At(i)
			if x, y := load[T](unsafe.Add(dst, d)), load[T](unsafe.Add(src, s)); !(Op(len(op)) == Min && x < y || Op(len(op)) == Max && x > y) {
				return i
			}
		}
		return items.Count
	}
	dim, indexAt := *items, l.IndexAt
	for i := first; i < dim.Count; i++ {
		d, s := dim.At(i)
		p, q := unsafe.Add(dst, d), unsafe.Add(src, s)
		x, y := load[T](p), load[T](q)
		if Op(len(op)) == Max {
			x, y = y, x
		}
		if x < y {
			continue
		}
		index := load[int32](unsafe.Add(q, sizeOf[T]()))
		switch {
		case x > y, x == y && index < load[int32](unsafe.Add(p, indexAt)):
			store(p, load[T](q))
			store(unsafe.Add(p, indexAt), index)
		case x != y:
			return i
		}
	}
	return dim.Count
}

// An order is how one number compares with another.
type order int

const (
	lower order = iota - 1
	equal
	higher
	firstIsNaN
	secondIsNaN
	bothAreNaN
)

// prefers reports whether op, which is Min or Max, takes the first number.
func (op Op) prefers(o order) bool {
	return o == firstIsNaN || o == lower && op == Min || o == higher && op == Max
}

func unordered(first, second bool) order {
	switch {
	case !second:
		return firstIsNaN
	case !first:
		return secondIsNaN
	}
	return bothAreNaN
}

func orderOf[T scalar](a, b T) order {
	switch {
	case a < b:
		return lower
	case a > b:
		return higher
	case a == b:
		return equal
	}
	return unordered(a != a, b != b) //nolint:gocritic // only NaN differs from itself
}

func orderExact(a, b number.Exact) order {
	if a.IsNaN() || b.IsNaN() {
		return unordered(a.IsNaN(), b.IsNaN())
	}
	return order(a.Compare(b))
}

type comparer func(a, b unsafe.Pointer) order

func compareScalars[T scalar](a, b unsafe.Pointer) order { return orderOf(load[T](a), load[T](b)) }

var scalarComparers = map[Format]comparer{
	{Int, 1}: compareScalars[int8], {unsigned, 1}: compareScalars[uint8],
	{Int, 2}: compareScalars[int16], {unsigned, 2}: compareScalars[uint16],
	{Int, 4}: compareScalars[int32], {unsigned, 4}: compareScalars[uint32],
	{Int, 8}: compareScalars[int64], {unsigned, 8}: compareScalars[uint64],
	float32Format: compareScalars[float32], float64Format: compareScalars[float64],
}

func comparerOf(f Format) comparer {
	switch {
	case scalarComparers[f] != nil:
		return scalarComparers[f]
	case f.Kind == Int:
		return func(a, b unsafe.Pointer) order { return order(loadInt128(a).CompareSigned(loadInt128(b))) }
	case f.Size == 2:
		return func(a, b unsafe.Pointer) order { return orderOf(f.widen(a), f.widen(b)) }
	}
	return func(a, b unsafe.Pointer) order { return orderExact(f.loadExact(a), f.loadExact(b)) }
}
