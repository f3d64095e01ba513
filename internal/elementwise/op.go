package elementwise

import (
	"github.com/ddt/ddt/internal/arith"
	"github.com/ddt/ddt/internal/element"
)

// An Op is one of MPI's predefined reductions.
type Op uint8

// The operations. Those up to BitXor have the values of package arith.
const (
	Sum        = Op(arith.Sum)
	Prod       = Op(arith.Prod)
	Min        = Op(arith.Min)
	Max        = Op(arith.Max)
	LogicalAnd = Op(arith.LogicalAnd)
	LogicalOr  = Op(arith.LogicalOr)
	LogicalXor = Op(arith.LogicalXor)
	BitAnd     = Op(arith.BitAnd)
	BitOr      = Op(arith.BitOr)
	BitXor     = Op(arith.BitXor)
)

// The operations that are not on single numbers.
const (
	MinLoc = BitXor + 1 + iota
	MaxLoc
	Replace
	NoOp
	numOps
)

// suits is the MPI standard's table of operations and groups.
func (op Op) suits(e *element.Type) bool {
	switch {
	case op >= Replace:
		return true
	case op >= MinLoc:
		return e.Kind == element.Pair
	}
	switch e.Group {
	case element.CInteger:
		return true
	case element.FortranInteger, element.MultiLanguage:
		return op <= Max || op >= BitAnd
	case element.FloatingPoint:
		return op <= Max
	case element.ComplexNumber:
		return op <= Prod
	case element.Logical:
		return LogicalAnd <= op && op <= LogicalXor
	case element.Bits:
		return op >= BitAnd
	}
	return false
}

// action returns what op does to elements that it suits. The incoming elements lie
// in a stream, or with fromMemory in memory of the same layout. Only a pair with a
// gap differs between the two.
func (op Op) action(e *element.Type, fromMemory bool) Action {
	switch {
	case op == NoOp:
		return Action{}
	case op < MinLoc:
		return Action{Kernel: arith.Combine(arith.Op(op), e.Number)}
	case op == Replace && e.Gap() == 0:
		return Action{Kernel: arith.Copy()}
	}
	pair := arith.Pair{Value: e.Value.Number, Index: e.Index.Number, DstIndex: e.IndexOffset, SrcIndex: e.Value.Size}
	if fromMemory {
		pair.SrcIndex = e.IndexOffset
	}
	switch op {
	case MinLoc:
		return Action{Kernel: arith.Locate(arith.Min, pair)}
	case MaxLoc:
		return Action{Kernel: arith.Locate(arith.Max, pair)}
	}
	return Action{Kernel: arith.CopyPairs(pair)}
}
