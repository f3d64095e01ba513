package segment

import (
	"errors"
	"fmt"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/arith"
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/elementwise"
)

// ErrUnsuitable is an operation that is not defined for some element.
var ErrUnsuitable = errors.New("operation does not suit the type")

// An Op combines an element in memory with one that comes in, as MPI's
// reduction operations do. It sees a pair as one element. Ops can be compared
// with ==. The zero Op is an error as an argument.
type Op struct{ op *operation }

type operation struct {
	name string
	// Each returns nil if the operation does not suit that basic type or pair.
	// NoOp has neither.
	kernel func(t *datatype.Type, from operandForm) *arith.Kernel
	choose func(t *datatype.Type) func(acc, in []byte)

	index int // among the predefined operations that have kernels
}

// An operandForm says where the incoming elements lie. Only a pair with a gap can tell.
type operandForm int

const (
	fromStream operandForm = iota
	fromMemory             // of the same layout
	numOperandForms
)

const (
	minLocIndex = int(arith.BitXor) + 1 + iota
	maxLocIndex
	replaceIndex
	numPredefinedOps
)

// The predefined operations. Each suits the types that it does in MPI: see
// [datatype.Group].
var (
	// Sum and Prod wrap around on integers, and round each floating-point result
	// to nearest, ties to even.
	Sum  = numeric("sum", arith.Sum)
	Prod = numeric("prod", arith.Prod)

	// Min and Max give NaN if either number is one, and rank −0 below +0.
	Min = numeric("min", arith.Min)
	Max = numeric("max", arith.Max)

	// The logical operations take all but 0 as true, and give 0 or 1.
	LogicalAnd = numeric("logical and", arith.LogicalAnd)
	LogicalOr  = numeric("logical or", arith.LogicalOr)
	LogicalXor = numeric("logical xor", arith.LogicalXor)

	BitAnd = numeric("bitwise and", arith.BitAnd)
	BitOr  = numeric("bitwise or", arith.BitOr)
	BitXor = numeric("bitwise xor", arith.BitXor)

	// MinLoc and MaxLoc keep the pair with the lower or higher value. NaN beats
	// every number. Equal values, two zeros and two NaN are ties, which the lower
	// index wins, and otherwise the pair in memory.
	MinLoc = locating("minloc", arith.Min, minLocIndex)
	MaxLoc = locating("maxloc", arith.Max, maxLocIndex)

	// Replace stores what comes in, and NoOp ignores it. Both suit every type.
	Replace = Op{&operation{name: "replace", kernel: replacing, index: replaceIndex}}
	NoOp    = Op{&operation{name: "no-op"}}
)

func numeric(name string, op arith.Op) Op {
	return Op{&operation{name: name, index: int(op), kernel: func(t *datatype.Type, _ operandForm) *arith.Kernel {
		if !suits(op, t.Group()) {
			return nil
		}
		return arith.Combine(op, formatOf(t))
	}}}
}

func locating(name string, op arith.Op, index int) Op {
	return Op{&operation{name: name, index: index, kernel: func(t *datatype.Type, from operandForm) *arith.Kernel {
		if t.Kind() != datatype.KindPair {
			return nil
		}
		return arith.Locate(op, pairOf(t, from))
	}}}
}

func replacing(t *datatype.Type, from operandForm) *arith.Kernel {
	if t.Kind() == datatype.KindPair && !t.IsContiguous() {
		return arith.CopyPairs(pairOf(t, from))
	}
	return arith.Copy(t.Size())
}

func formatOf(t *datatype.Type) element.Format {
	return element.Format{Kind: element.Kind(t.Kind()), Size: t.Size()}
}

func pairOf(t *datatype.Type, from operandForm) arith.Pair {
	members := t.Contents().Fields
	value, index := members[0].Type, members[1]
	p := arith.Pair{Value: formatOf(value), Index: formatOf(index.Type), DstIndex: index.Offset, SrcIndex: value.Size()}
	if from == fromMemory {
		p.SrcIndex = index.Offset
	}
	return p
}

// suits is the MPI standard's table of operations and groups.
func suits(v arith.Op, g datatype.Group) bool {
	switch g {
	case datatype.GroupCInteger:
		return true
	case datatype.GroupFortranInteger, datatype.GroupMultiLanguage:
		return v <= arith.Max || v >= arith.BitAnd
	case datatype.GroupFloat:
		return v <= arith.Max
	case datatype.GroupComplex:
		return v <= arith.Prod
	case datatype.GroupLogical:
		return arith.LogicalAnd <= v && v <= arith.LogicalXor
	case datatype.GroupByte:
		return v >= arith.BitAnd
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

// choices are what an operation of the user's has answered to one accumulator.
type choices struct {
	byElement map[*datatype.Type]func(acc, in []byte)
	byPlan    map[*elementPlan][]elementwise.Action
}

// actionsFor returns what op does to each element of e: an empty list for NoOp.
// The type keeps those of a predefined operation, and chosen any others.
func (op Op) actionsFor(e *elementPlan, from operandForm, chosen *choices) ([]elementwise.Action, error) {
	o := op.op
	switch {
	case o.kernel != nil:
		if known := e.actions[from][o.index].Load(); known != nil {
			return *known, nil
		}
	case o.choose == nil:
		return []elementwise.Action{}, nil
	case chosen.byPlan[e] != nil:
		return chosen.byPlan[e], nil
	case chosen.byPlan == nil:
		*chosen = choices{make(map[*datatype.Type]func(acc, in []byte)), make(map[*elementPlan][]elementwise.Action)}
	}

	actions := make([]elementwise.Action, len(e.Elements))
	for i := range actions {
		if a := &actions[i]; o.kernel != nil {
			a.Kernel = o.kernel(&e.types[i], from)
		} else {
			*a = chosen.action(o, e.tag(i), e.Elements[i].Stream)
		}
		if actions[i].Kernel == nil && actions[i].Func == nil {
			return nil, fmt.Errorf("%w: %v of %v", ErrUnsuitable, op, e.tag(i))
		}
	}
	if o.kernel != nil {
		e.actions[from][o.index].Store(&actions)
	} else {
		chosen.byPlan[e] = actions
	}
	return actions, nil
}

// action returns that of o on elements t of that size, or none if o refuses them.
func (c *choices) action(o *operation, t *datatype.Type, size int) elementwise.Action {
	combine := c.byElement[t]
	if combine == nil {
		if combine = o.choose(t); combine == nil {
			return elementwise.Action{}
		}
		c.byElement[t] = combine
	}
	return elementwise.Action{Foreign: true, ReadsDst: true, Func: func(acc, in []byte) (int, error) {
		combine(acc, in)
		return len(acc) / size, nil
	}}
}

// forgetBeyond bounds what an accumulator keeps that is reset to ever other types.
func (c *choices) forgetBeyond(parts int) {
	const spare = 64
	if len(c.byPlan) > 2*parts+spare {
		*c = choices{}
	}
}
