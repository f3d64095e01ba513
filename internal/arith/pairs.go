package arith

import (
	"unsafe"

	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/number"
	"github.com/ddt/ddt/internal/ptr"
)

// A Pair is a value and an index, as minloc and maxloc take them. The index
// lies at DstIndex in dst, and at SrcIndex in src.
type Pair struct {
	Value, Index       element.Format
	DstIndex, SrcIndex int
}

// Locate returns the kernel that keeps the pair whose value op, Min or Max,
// prefers. NaN beats every number, and the lower index breaks a tie.
func Locate(op Op, p Pair) *Kernel {
	l := &locator{Pair: p, op: op, compareIndexes: comparerOf(p.Index)}
	k := p.kernel(nil)
	if p.Index == (element.Format{Kind: element.Int, Size: 4}) && p.Value.Size == 4 {
		k.withVector(vectorKey{op, element.Format{Kind: element.Pair, Size: 8}, p.Value})
	}
	value := p.Value
	if p.Index != (element.Format{Kind: element.Int, Size: 4}) {
		value = element.Format{} // none of MPI's own pairs
	}
	switch value {
	case float32Format:
		k.twin = scalarLocator[float32](l)
	case float64Format:
		k.twin = scalarLocator[float64](l)
	case element.Format{Kind: element.Int, Size: 2}:
		k.twin = scalarLocator[int16](l)
	case element.Format{Kind: element.Int, Size: 4}:
		k.twin = scalarLocator[int32](l)
	case element.Format{Kind: element.Int, Size: 8}:
		k.twin = scalarLocator[int64](l)
	default:
		compare := comparerOf(p.Value)
		k.twin = eachElement(func(dst, src unsafe.Pointer) { l.settle(dst, src, compare(src, dst)) })
	}
	return k
}

// CopyPairs returns the kernel that replaces pairs.
func CopyPairs(p Pair) *Kernel { return p.kernel(eachElement(p.copy)) }

func (p Pair) kernel(t twin) *Kernel {
	return &Kernel{dstSize: p.DstIndex + p.Index.Size, srcSize: p.SrcIndex + p.Index.Size, twin: t}
}

func (p *Pair) copy(dst, src unsafe.Pointer) {
	copy(bytesAt(dst, p.Value.Size), bytesAt(src, p.Value.Size))
	copy(bytesAt(ptr.Add(dst, p.DstIndex), p.Index.Size), bytesAt(ptr.Add(src, p.SrcIndex), p.Index.Size))
}

type locator struct {
	Pair
	op             Op
	compareIndexes comparer
}

// settle replaces the pair at dst if that at src wins, given how their values compare.
func (l *locator) settle(dst, src unsafe.Pointer, values order) {
	tied := values == equal || values == bothAreNaN
	if l.op.prefers(values) || tied && l.compareIndexes(ptr.Add(src, l.SrcIndex), ptr.Add(dst, l.DstIndex)) == lower {
		l.copy(dst, src)
	}
}

// scalarLocator returns the twin for the values of MPI's own pairs.
func scalarLocator[T scalar](l *locator) twin {
	loops := [2]locateLoop{locateScalars[[Min]byte, T, strided], locateScalars[[Min]byte, T, listed]}
	if l.op == Max {
		loops = [2]locateLoop{locateScalars[[Max]byte, T, strided], locateScalars[[Max]byte, T, listed]}
	}
	return func(dst, src unsafe.Pointer, g *nest.Grid) {
		loop := loops[0]
		if g.Items.Listed() {
			loop = loops[1]
		}
		for row := range g.Rows.Count {
			d, s := g.Rows.At(row)
			dst, src := ptr.Add(dst, d), ptr.Add(src, s)
			for i := loop(dst, src, &g.Items, 0, &l.Pair); i < g.Items.Count; i = loop(dst, src, &g.Items, i+1, &l.Pair) {
				d, s := g.Items.At(i)
				p, q := ptr.Add(dst, d), ptr.Add(src, s)
				l.settle(p, q, compareScalars[T](q, p))
			}
		}
	}
}

// A locateLoop settles pairs from the first on, for as long as that takes no
// call, and returns where it stopped. With no call in it, it stays in registers.
type locateLoop func(dst, src unsafe.Pointer, items *nest.Dim, first int, pair *Pair) int

// locateScalars is a locateLoop for an index that is an int32. It stops at NaN.
func locateScalars[O constantOp, T scalar, A addressing](dst, src unsafe.Pointer, items *nest.Dim, first int, pair *Pair) int {
	var (
		op   O
		mode A
	)
	dstStep, srcStep, count := items.Dst, items.Src, items.Count
	dstIndex, srcIndex := ptr.Add(dst, pair.DstIndex), ptr.Add(src, pair.SrcIndex)
	for i, d, s := first, first*dstStep, first*srcStep; i < count; i, d, s = i+1, d+dstStep, s+srcStep {
		if len(mode) == len(listed{}) {
			d, s = items.At(i)
		}
		x, y := load[T](ptr.Add(dst, d)), load[T](ptr.Add(src, s))
		if Op(len(op)) == Max {
			x, y = y, x
		}
		if x < y || x <= y && load[int32](ptr.Add(dstIndex, d)) <= load[int32](ptr.Add(srcIndex, s)) {
			continue
		}
		if !(x >= y) { //nolint:staticcheck // true for NaN
			return i
		}
		store(ptr.Add(dst, d), load[T](ptr.Add(src, s)))
		store(ptr.Add(dstIndex, d), load[int32](ptr.Add(srcIndex, s)))
	}
	return count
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

var scalarComparers = map[element.Format]comparer{
	{Kind: element.Int, Size: 1}: compareScalars[int8], {Kind: element.Uint, Size: 1}: compareScalars[uint8],
	{Kind: element.Int, Size: 2}: compareScalars[int16], {Kind: element.Uint, Size: 2}: compareScalars[uint16],
	{Kind: element.Int, Size: 4}: compareScalars[int32], {Kind: element.Uint, Size: 4}: compareScalars[uint32],
	{Kind: element.Int, Size: 8}: compareScalars[int64], {Kind: element.Uint, Size: 8}: compareScalars[uint64],
	float32Format: compareScalars[float32], float64Format: compareScalars[float64],
}

func comparerOf(f element.Format) comparer {
	switch {
	case scalarComparers[f] != nil:
		return scalarComparers[f]
	case f.Kind == element.Int:
		return func(a, b unsafe.Pointer) order { return order(loadInt128(a).CompareSigned(loadInt128(b))) }
	case f.Size == 2:
		return func(a, b unsafe.Pointer) order { return orderOf(widen(f, a), widen(f, b)) }
	}
	return func(a, b unsafe.Pointer) order { return orderExact(loadExact(f, a), loadExact(f, b)) }
}
