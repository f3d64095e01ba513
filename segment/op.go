package segment

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/ddt/ddt/datatype"
)

// ErrUnsuitable is an operation that is not defined for some element.
var ErrUnsuitable = errors.New("operation does not suit the type")

// An Op combines an element in memory with one that comes in, as MPI's
// reduction operations do. It sees a pair as one element. Ops can be compared
// with ==. The zero Op is an error as an argument.
type Op struct{ op *operation }

type operation struct {
	name string
	// combiner returns nil if the operation does not suit that basic type or pair.
	combiner func(element *datatype.Type) combiner
	// scatterer, which may be nil or return nil, is a faster way for short blocks.
	scatterer func(element *datatype.Type) scatterer
}

// A combiner sets each element of s.dst to its combination with that of s.src.
// A pair's members lie directly after each other in both.
type combiner func(s strip)

// A scatterer combines the elements that lie one after the other from src on
// with those at some offsets from dst, in order.
type scatterer func(dst unsafe.Pointer, offsets []int, src unsafe.Pointer)

// A verb is what a predefined operation does to two numbers.
type verb uint8

const (
	add verb = iota
	multiply
	least
	greatest
	logicalAnd
	logicalOr
	logicalXor
	bitAnd
	bitOr
	bitXor
)

// The predefined operations. Each suits the types that it does in MPI: see
// [datatype.Group].
var (
	// Sum and Prod wrap around on integers, and round each floating-point result
	// to nearest, ties to even.
	Sum  = numeric("sum", add)
	Prod = numeric("prod", multiply)

	// Min and Max give NaN if either number is one, and rank −0 below +0.
	Min = numeric("min", least)
	Max = numeric("max", greatest)

	// The logical operations take all but 0 as true, and give 0 or 1.
	LogicalAnd = numeric("logical and", logicalAnd)
	LogicalOr  = numeric("logical or", logicalOr)
	LogicalXor = numeric("logical xor", logicalXor)

	BitAnd = numeric("bitwise and", bitAnd)
	BitOr  = numeric("bitwise or", bitOr)
	BitXor = numeric("bitwise xor", bitXor)

	// MinLoc and MaxLoc keep the pair with the lower or higher value. NaN beats
	// every number. Equal values, two zeros and two NaN are ties, which the lower
	// index wins, and otherwise the pair in memory.
	MinLoc = newOp("minloc", func(t *datatype.Type) combiner { return locator(t, least) })
	MaxLoc = newOp("maxloc", func(t *datatype.Type) combiner { return locator(t, greatest) })

	// Replace stores what comes in, and NoOp ignores it. Both suit every type.
	Replace = newOp("replace", func(t *datatype.Type) combiner {
		size := t.Size()
		return func(s strip) { s.copy(size) }
	})
	NoOp = newOp("no-op", func(*datatype.Type) combiner { return func(strip) {} })
)

func newOp(name string, choose func(*datatype.Type) combiner) Op {
	return Op{&operation{name: name, combiner: choose}}
}

func numeric(name string, v verb) Op {
	return Op{&operation{name, func(t *datatype.Type) combiner {
		if !v.suits(t.Group()) {
			return nil
		}
		return v.combiner(t.Kind(), t.Size())
	}, func(t *datatype.Type) scatterer {
		if v > greatest || t.Group() == datatype.GroupComplex {
			return nil
		}
		if choose := formatOf(t.Kind(), t.Size()).scatterer; choose != nil {
			return choose(v)
		}
		return nil
	}}}
}

// suits is the MPI standard's table of operations and groups.
func (v verb) suits(g datatype.Group) bool {
	switch g {
	case datatype.GroupCInteger:
		return true
	case datatype.GroupFortranInteger, datatype.GroupMultiLanguage:
		return v <= greatest || v >= bitAnd
	case datatype.GroupFloat:
		return v <= greatest
	case datatype.GroupComplex:
		return v <= multiply
	case datatype.GroupLogical:
		return logicalAnd <= v && v <= logicalXor
	case datatype.GroupByte:
		return v >= bitAnd
	}
	return false
}

// NewOp returns an operation of the user's own, as MPI_Op_create does. The name
// appears in errors.
//
// When an accumulator is made, choose is asked once about each basic type and
// pair in the segment. It returns nil if the operation does not suit that
// element, and otherwise a function that combines a batch of them: it sets each
// element of acc from its old value and the same element of in.
//
// Both slices hold the elements one after the other, packed as in the stream, and
// start aligned for any number. They are copies, which the function must not keep.
// Batches come in any order, and from any goroutine that uses the accumulator,
// but an entry that is named twice gets its turns in stream order.
func NewOp(name string, choose func(element *datatype.Type) func(acc, in []byte)) (Op, error) {
	if name == "" || choose == nil {
		return Op{}, fmt.Errorf("segment: new op %q: empty name or nil function: %w", name, ErrArgument)
	}
	return newOp(name, func(t *datatype.Type) combiner {
		combine, size := choose(t), t.Size()
		if combine == nil {
			return nil
		}
		return func(s strip) {
			tmp := scratches.Get().(*scratch)
			acc := tmp.dst.gathered(s.dst, s.dstStep, s.n, size)
			combine(acc, tmp.src.gathered(s.src, s.srcStep, s.n, size))
			s.scatter(acc, size)
			scratches.Put(tmp)
		}
	}), nil
}

// String returns the name of op.
func (op Op) String() string {
	if op.op == nil {
		return "<zero>"
	}
	return op.op.name
}
