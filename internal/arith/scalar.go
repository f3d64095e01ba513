package arith

import (
	"math/bits"
	"unsafe"

	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// This file has the twins of the kernels on Go's own numbers. They do the work
// wherever there is no assembly, so their loop can afford no switch and no call.
//
// Go compiles a generic function once for each size of its type arguments. So
// the operation and the addressing come as array types, whose lengths are
// constants to the compiler, and it keeps only the branches that they select.

// An Op is what a kernel does to the element x in dst, given y in src.
type Op uint8

// The operations. Those of integers wrap around.
const (
	Sum Op = iota
	Prod
	Min // NaN if either is; −0 is below +0
	Max
	LogicalAnd // 0 or 1
	LogicalOr
	LogicalXor
	BitAnd
	BitOr
	BitXor

	replace // y
	cast    // y in the format of x
	reverse // y with its bytes reversed
	truth   // 1 unless y is 0
)

type (
	constantOp interface {
		[Sum]byte | [Prod]byte | [Min]byte | [Max]byte | [LogicalAnd]byte | [LogicalOr]byte | [LogicalXor]byte |
			[BitAnd]byte | [BitOr]byte | [BitXor]byte | [reverse]byte | [truth]byte
	}
	strided    [0]byte
	listed     [1]byte
	addressing interface{ strided | listed }
)

// scalarTwin is the twin of operation O on numbers T, whose bits are a U.
func scalarTwin[O constantOp, T scalar, U word](dst, src unsafe.Pointer, g *nest.Grid) {
	switch dstListed, srcListed := g.Items.DstList != nil, g.Items.SrcList != nil; {
	case dstListed && srcListed:
		scalarLoop[O, T, U, listed, listed](dst, src, g)
	case dstListed:
		scalarLoop[O, T, U, listed, strided](dst, src, g)
	case srcListed:
		scalarLoop[O, T, U, strided, listed](dst, src, g)
	default:
		scalarLoop[O, T, U, strided, strided](dst, src, g)
	}
}

//nolint:gocritic // only NaN differs from itself
func scalarLoop[O constantOp, T scalar, U word, Dst, Src addressing](dst, src unsafe.Pointer, g *nest.Grid) {
	var (
		op      O
		dstMode Dst
		srcMode Src
	)
	const intSize = bits.UintSize / 8
	count, dstStep, srcStep := g.Items.Count, g.Items.Dst, g.Items.Src
	dstList, srcList := unsafe.Pointer(g.Items.DstList), unsafe.Pointer(g.Items.SrcList)
	for row := range g.Rows.Count {
		d, s := g.Rows.At(row)
		dst, src := ptr.Add(dst, d), ptr.Add(src, s)
		d, s = 0, 0
		for i := range count {
			if len(dstMode) == len(listed{}) {
				d = *(*int)(ptr.Add(dstList, i*intSize))
			}
			if len(srcMode) == len(listed{}) {
				s = *(*int)(ptr.Add(srcList, i*intSize))
			}
			p, q := ptr.Add(dst, d), ptr.Add(src, s)
			d, s = d+dstStep, s+srcStep

			switch Op(len(op)) {
			case Sum:
				x, y := load[T](p), load[T](q)
				if r := x + y; r == r {
					store(p, r)
				} else {
					store(p, x+secondOperand(x, y))
				}
			case Prod:
				x, y := load[T](p), load[T](q)
				if r := x * y; r == r {
					store(p, r)
				} else {
					store(p, x*secondOperand(x, y))
				}
			case Min:
				if r := min(load[T](p), load[T](q)); r == r {
					store(p, r)
				} else {
					store(p, load[U](p)|load[U](q))
				}
			case Max:
				if r := max(load[T](p), load[T](q)); r == r {
					store(p, r)
				} else {
					store(p, ^U(0))
				}
			case LogicalAnd:
				store(p, isTrue(load[U](p))&isTrue(load[U](q)))
			case LogicalOr:
				store(p, isTrue(load[U](p)|load[U](q)))
			case LogicalXor:
				store(p, isTrue(load[U](p))^isTrue(load[U](q)))
			case BitAnd:
				store(p, load[U](p)&load[U](q))
			case BitOr:
				store(p, load[U](p)|load[U](q))
			case BitXor:
				store(p, load[U](p)^load[U](q))
			case reverse:
				store(p, reversed(load[U](q)))
			case truth:
				store(p, isTrue(load[U](q)))
			}
		}
	}
}

// secondOperand returns y, or x if x is NaN. Given two NaN, the processor returns
// its first operand, and the compiler is free to choose which that is. With this as
// the second operand, the result is always x.
func secondOperand[T scalar](x, y T) T {
	if x != x { //nolint:gocritic // only NaN differs from itself
		return x
	}
	return y
}

func isTrue[U word](x U) (one U) {
	if x != 0 {
		one = 1
	}
	return one
}

func reversed[U word](x U) U {
	switch unsafe.Sizeof(x) {
	case 2:
		return U(bits.ReverseBytes16(uint16(x)))
	case 4:
		return U(bits.ReverseBytes32(uint32(x)))
	}
	return U(bits.ReverseBytes64(uint64(x)))
}

// orderedTwin is the twin of Sum, Prod, Min or Max.
func orderedTwin[T scalar, U word](op Op, dst, src unsafe.Pointer, g *nest.Grid) {
	switch op {
	case Sum:
		scalarTwin[[Sum]byte, T, U](dst, src, g)
	case Prod:
		scalarTwin[[Prod]byte, T, U](dst, src, g)
	case Min:
		scalarTwin[[Min]byte, T, U](dst, src, g)
	case Max:
		scalarTwin[[Max]byte, T, U](dst, src, g)
	}
}

// integerTwin is the twin of any operation on the integers S or U.
func integerTwin[S integer, U word](op Op, signed bool, dst, src unsafe.Pointer, g *nest.Grid) {
	switch {
	case signed && op == Min:
		scalarTwin[[Min]byte, S, U](dst, src, g)
	case signed && op == Max:
		scalarTwin[[Max]byte, S, U](dst, src, g)
	case op <= Max:
		orderedTwin[U, U](op, dst, src, g)
	case op == LogicalAnd:
		scalarTwin[[LogicalAnd]byte, U, U](dst, src, g)
	case op == LogicalOr:
		scalarTwin[[LogicalOr]byte, U, U](dst, src, g)
	case op == LogicalXor:
		scalarTwin[[LogicalXor]byte, U, U](dst, src, g)
	case op == BitAnd:
		scalarTwin[[BitAnd]byte, U, U](dst, src, g)
	case op == BitOr:
		scalarTwin[[BitOr]byte, U, U](dst, src, g)
	case op == BitXor:
		scalarTwin[[BitXor]byte, U, U](dst, src, g)
	case op == reverse:
		scalarTwin[[reverse]byte, U, U](dst, src, g)
	case op == truth:
		scalarTwin[[truth]byte, U, U](dst, src, g)
	}
}
