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
	k := p.kernel(op)
	if p.Index == int32Format && p.DstIndex == max(p.Value.Size, 4) { // as in C
		k.findAssembly(element.Format{Kind: element.Pair, Size: k.srcSize}, p.Value)
	}
	return k
}

// CopyPairs returns the kernel that replaces pairs.
func CopyPairs(p Pair) *Kernel { return p.kernel(replace) }

func (p Pair) kernel(op Op) *Kernel {
	k := &Kernel{op: op, dst: p.Value, src: p.Value, pair: p, loop: pairs}
	k.setSizes(p.DstIndex+p.Index.Size, p.SrcIndex+p.Index.Size)
	return k
}

func (p *Pair) copy(dst, src unsafe.Pointer) {
	copy(bytesAt(dst, p.Value.Size), bytesAt(src, p.Value.Size))
	copy(bytesAt(ptr.Add(dst, p.DstIndex), p.Index.Size), bytesAt(ptr.Add(src, p.SrcIndex), p.Index.Size))
}

// settle replaces the pair at dst if op prefers the pair at src.
func (p *Pair) settle(op Op, dst, src unsafe.Pointer) {
	values := compare(p.Value, src, dst)
	tied := values == equal || values == bothAreNaN
	if op.prefers(values) || tied && compare(p.Index, ptr.Add(src, p.SrcIndex), ptr.Add(dst, p.DstIndex)) == lower {
		p.copy(dst, src)
	}
}

// locateTwin is the twin of [Locate] for an index that is an int32. The values of
// MPI's own pairs have loops of their own.
func (k *Kernel) locateTwin(dst, src unsafe.Pointer, g *nest.Grid) {
	switch k.pair.Value {
	case float32Format:
		locateRows[float32](k, dst, src, g)
	case float64Format:
		locateRows[float64](k, dst, src, g)
	case element.Format{Kind: element.Int, Size: 2}:
		locateRows[int16](k, dst, src, g)
	case int32Format:
		locateRows[int32](k, dst, src, g)
	case element.Format{Kind: element.Int, Size: 8}:
		locateRows[int64](k, dst, src, g)
	default:
		k.eachElement(dst, src, g)
	}
}

func locateRows[T scalar](k *Kernel, dst, src unsafe.Pointer, g *nest.Grid) {
	for row := range g.Rows.Count {
		d, s := g.Rows.At(row)
		dst, src := ptr.Add(dst, d), ptr.Add(src, s)
		for i := 0; i < g.Items.Count; i++ {
			switch isListed := g.Items.Listed(); {
			case k.op == Min && isListed:
				i = locateScalars[[Min]byte, T, listed](dst, src, &g.Items, i, &k.pair)
			case k.op == Min:
				i = locateScalars[[Min]byte, T, strided](dst, src, &g.Items, i, &k.pair)
			case isListed:
				i = locateScalars[[Max]byte, T, listed](dst, src, &g.Items, i, &k.pair)
			default:
				i = locateScalars[[Max]byte, T, strided](dst, src, &g.Items, i, &k.pair)
			}
			if i < g.Items.Count {
				d, s := g.Items.At(i)
				k.pair.settle(k.op, ptr.Add(dst, d), ptr.Add(src, s))
			}
		}
	}
}

// locateScalars settles the items from first on, until it meets a NaN, and returns
// where it stopped. Leaving NaN to its caller keeps calls out of the loop, so that
// the loop stays in registers.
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

// prefers reports whether op, which is Min or Max, takes the first of two numbers
// that compare as o.
func (op Op) prefers(o order) bool {
	return o == firstIsNaN || o == lower && op == Min || o == higher && op == Max
}

// unordered returns the order of two numbers, given which of them are NaN. At least one is.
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

func compareScalars[T scalar](a, b unsafe.Pointer) order { return orderOf(load[T](a), load[T](b)) }

func compareIntegers[S, U integer](signed bool, a, b unsafe.Pointer) order {
	if signed {
		return compareScalars[S](a, b)
	}
	return compareScalars[U](a, b)
}

// compare returns how the number at a compares with the number at b.
func compare(f element.Format, a, b unsafe.Pointer) order {
	switch signed := f.Kind == element.Int; {
	case f == float32Format:
		return compareScalars[float32](a, b)
	case f == float64Format:
		return compareScalars[float64](a, b)
	case isFloat(f) && f.Size == 2:
		return orderOf(widen(f, a), widen(f, b))
	case isFloat(f):
		return orderExact(loadExact(f, a), loadExact(f, b))
	case f.Size == 1:
		return compareIntegers[int8, uint8](signed, a, b)
	case f.Size == 2:
		return compareIntegers[int16, uint16](signed, a, b)
	case f.Size == 4:
		return compareIntegers[int32, uint32](signed, a, b)
	case f.Size == 8:
		return compareIntegers[int64, uint64](signed, a, b)
	}
	return order(loadInt128(a).CompareSigned(loadInt128(b)))
}
