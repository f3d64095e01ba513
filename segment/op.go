package segment

import (
	"fmt"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/elementwise"
)

// An Op combines an element in memory with one that comes in, as MPI's reduction
// operations do. It sees a pair as one element. Ops can be compared with ==. The zero
// Op is not a valid argument.
type Op struct{ op *operation }

type operation struct {
	name       string
	predefined elementwise.Op
	choose     func(t *datatype.Type) func(acc, in []byte) // nil for a predefined operation
}

// The predefined operations. Each suits the same types as in MPI; see [datatype.Group].
var (
	// Sum and Prod wrap around on integers. They round each floating-point result to
	// nearest, with ties to even.
	Sum  = Op{&operation{name: "sum", predefined: elementwise.Sum}}
	Prod = Op{&operation{name: "prod", predefined: elementwise.Prod}}

	// Min and Max give NaN if either number is NaN, and rank −0 below +0.
	Min = Op{&operation{name: "min", predefined: elementwise.Min}}
	Max = Op{&operation{name: "max", predefined: elementwise.Max}}

	// The logical operations take any nonzero value as true, and give 0 or 1.
	LogicalAnd = Op{&operation{name: "logical and", predefined: elementwise.LogicalAnd}}
	LogicalOr  = Op{&operation{name: "logical or", predefined: elementwise.LogicalOr}}
	LogicalXor = Op{&operation{name: "logical xor", predefined: elementwise.LogicalXor}}

	// The bitwise operations.
	BitAnd = Op{&operation{name: "bitwise and", predefined: elementwise.BitAnd}}
	BitOr  = Op{&operation{name: "bitwise or", predefined: elementwise.BitOr}}
	BitXor = Op{&operation{name: "bitwise xor", predefined: elementwise.BitXor}}

	// MinLoc and MaxLoc keep the pair with the lower or the higher value, and NaN
	// beats every number. Equal values, two zeros and two NaNs are ties. The lower
	// index wins a tie, and if the indexes are equal too, the pair in memory stays.
	MinLoc = Op{&operation{name: "minloc", predefined: elementwise.MinLoc}}
	MaxLoc = Op{&operation{name: "maxloc", predefined: elementwise.MaxLoc}}

	// Replace stores what comes in, and NoOp ignores it. Both suit every type.
	Replace = Op{&operation{name: "replace", predefined: elementwise.Replace}}
	NoOp    = Op{&operation{name: "no-op", predefined: elementwise.NoOp}}
)

// NewOp returns an operation of your own, as MPI_Op_create does. The name appears in
// errors.
//
// When an accumulator is made, it calls choose once for each basic type and pair in
// its segment. choose returns nil if the operation does not suit that element.
// Otherwise it returns a function that combines a batch of such elements, by setting
// each element of acc from its old value and the matching element of in.
//
// Both slices hold packed elements, and are aligned for any number. They are
// temporary copies, valid only during the call. Batches come in any order, and from
// any goroutine that uses the accumulator. But if the type names an element twice, its
// two updates come in stream order.
func NewOp(name string, choose func(element *datatype.Type) func(acc, in []byte)) (Op, error) {
	if name == "" || choose == nil {
		return Op{}, fmt.Errorf("%w: NewOp %q: empty name or nil function", ErrArgument, name)
	}
	return Op{&operation{name: name, choose: choose}}, nil
}

// String returns the name of op.
func (op Op) String() string {
	if op.op == nil {
		return "<zero>"
	}
	return op.op.name
}

// A reducer prepares one operation for parts. A type remembers what is prepared for a
// predefined operation, and the reducer what is prepared for a user's.
type reducer struct {
	op         Op
	functions  map[*element.Type]func(acc, in []byte)
	reductions map[layoutShape]*elementwise.Reduction
}

type layoutShape struct {
	layout *elementwise.Layout
	shape  elementwise.Shape
}

// reduction returns the reduction for a leaf, or [ErrUnsuitable].
func (rd *reducer) reduction(leaf *part) (r *elementwise.Reduction, err error) {
	key := layoutShape{leaf.typ.Layout(), elementwise.ShapeOf(&leaf.Region, leaf.count)}
	var unsuited *element.Type
	if o := rd.op.op; o.choose == nil {
		r, unsuited = key.layout.Reduction(o.predefined, key.shape)
	} else if r = rd.reductions[key]; r == nil {
		r, unsuited = rd.customReduction(key)
	}
	switch {
	case unsuited == nil:
		return r, nil
	case unsuited.Kind == element.Byte:
		return nil, fmt.Errorf("%w: %v of %v, which is no number; datatype.Uint8 is one", ErrUnsuitable, rd.op, unsuited)
	}
	return nil, fmt.Errorf("%w: %v of %v", ErrUnsuitable, rd.op, unsuited)
}

func (rd *reducer) customReduction(key layoutShape) (r *elementwise.Reduction, unsuited *element.Type) {
	if rd.reductions == nil {
		rd.functions, rd.reductions = make(map[*element.Type]func(acc, in []byte)), make(map[layoutShape]*elementwise.Reduction)
	}
	for _, e := range key.layout.Elements {
		if rd.functions[e] == nil {
			if rd.functions[e] = rd.op.op.choose(types.ElementType(e)); rd.functions[e] == nil {
				return nil, e
			}
		}
	}
	rd.reductions[key] = key.layout.CustomReduction(rd.functions, key.shape)
	return rd.reductions[key], nil
}

// check reports [ErrUnsuitable] unless the operation suits every element of b's types.
func (rd *reducer) check(b *binding) (err error) {
	// An accumulator that is reset to ever other types must not keep them all.
	const spare = 64
	leaves := 0
	b.eachPart(0, b.size, func(r partRange) bool {
		leaves += max(len(r.columns), 1)
		return true
	})
	if len(rd.reductions) > 2*leaves+spare {
		rd.functions, rd.reductions = nil, nil
	}
	b.eachPart(0, b.size, func(r partRange) bool {
		if r.Zip == nil {
			_, err = rd.reduction(&r.part)
		}
		for i := 0; i < len(r.columns) && err == nil; i++ {
			_, err = rd.reduction(&r.columns[i])
		}
		return err == nil
	})
	return err
}

// combiner returns the combiner for a part that [reducer.check] has accepted. columns
// has an element for each column of the part.
func (rd *reducer) combiner(pt *part, columns []elementwise.Combiner) elementwise.Combiner {
	if pt.Zip == nil {
		r, _ := rd.reduction(pt)
		return elementwise.Combiner{Reduction: r, Distinct: r.MayStage() && pt.isDistinct()}
	}
	for i := range columns {
		columns[i] = rd.combiner(&pt.columns[i], nil)
	}
	return elementwise.Combiner{Columns: columns, Distinct: !pt.columnsMayShare()}
}
