// Package compiled is the one home of all that is derived from a datatype and
// remembered: its loops, its plans, the proofs that it fits Go types, the verdicts
// on its overlaps, and its conversions.
//
// Committing a datatype makes its [Type], with the loops and the plans that move
// bytes. All else is derived when it is first asked for. The only way from a
// datatype to its Type is datatype/export.go.
package compiled

import (
	"fmt"
	"math"
	"sync/atomic"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/access"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/golayout"
	"github.com/ddt/ddt/internal/plan"
	"github.com/ddt/ddt/internal/signature"
)

var loops = dataloop.Internal.Export(&access.Key)

// A Sequence is the basic types of any number of copies of a type, in stream order.
type Sequence interface {
	// Hash returns the hash of the elements in stream bytes [from, to).
	Hash(from, to int) signature.Hash
}

// A Description is the datatype that a [Type] was compiled from.
type Description interface {
	Sequence
	fmt.Stringer
	// TypedLoop returns the loop of one copy, with each element tagged.
	TypedLoop() *dataloop.Loop
	// Unit returns the size after which the sequence of basic types repeats. If
	// the type has only one basic type, Unit returns that too.
	Unit() (size int, only *element.Type)
}

// A Type is a committed datatype. It is safe for concurrent use.
type Type struct {
	Description

	one    Span // of one copy
	extent int
	most   int // the most copies whose size and span fit an int

	// Index 0 is for one copy, and index 1 for the most. Any other number of copies
	// is a prefix of the most, and needs no compiling. An empty type has no plans.
	loops [2]*dataloop.Loop
	plans [2]*plan.Node

	storable atomic.Int64 // this many copies are known to be fit for storing into
	derived  atomic.Pointer[derived]
	unitSum  atomic.Uint64 // the sum of Hashes().Unit, or 0 until that is known

	// Subject is the type as package golayout sees it, and Proofs what golayout has proved.
	Subject golayout.Subject
	Proofs  golayout.Proofs

	nodes [2]plan.Node // spares most types the allocation of their plans
}

// New compiles d, whose copies are the loop l and lie extent apart.
//
// Unless item is nil, d consists of copies of item at multiples of the item's extent,
// and extent is such a multiple too. d then shares the item's plan and proofs, which
// matters where a new list of the same item is made for every message.
func New(d Description, l *dataloop.Loop, extent int, item *Type) *Type {
	t := &Type{Description: d, extent: extent, most: math.MaxInt, loops: [2]*dataloop.Loop{l, l}}
	if t.Subject = (golayout.Subject{Bytes: l, Extent: extent}); l.Size() == 0 {
		return t
	}
	if _, t.Subject.Uniform = d.Unit(); t.Subject.Uniform == nil {
		t.Subject.Typed = d.TypedLoop
	}
	lo, hi := l.Span()
	t.one = Span{l.Size(), l.Offset(), l.Offset() + lo, l.Offset() + hi}
	t.most = t.one.mostCopies(extent)
	t.loops[1] = t.repeated(l)
	p := newPlanner(t.nodes[:])
	if item != nil {
		t.Subject.Item, t.Subject.ItemProofs = &item.Subject, &item.Proofs
		if item.plans[0].Machine() == p.machine {
			p.list = planned{item.loops[0], item.plans[0]}
		}
	}
	t.plans[0] = p.plan(l)
	t.plans[1] = p.plan(t.loops[1])
	return t
}

// repeated returns the most copies of l, which has the layout of one copy of t.
func (t *Type) repeated(l *dataloop.Loop) *dataloop.Loop {
	many, _ := dataloop.Vector(0, t.most, t.extent, l) // that many fit
	return many
}

// A Span says where some copies of a type lie. All is 0 if they have no bytes.
type Span struct {
	Size   int // of their stream
	Offset int // the displacement of the first stream byte
	Lo, Hi int // every byte has a displacement in [Lo, Hi)
}

// IsWithin reports whether s is not empty, and lies within displacements [0, length).
func (s Span) IsWithin(length int) bool { return s.Lo >= 0 && uint(s.Hi-1) < uint(length) }

// mostCopies returns how many copies of s, extent apart, an int can describe.
func (s Span) mostCopies(extent int) int {
	most := math.MaxInt / s.Size
	if extent == 0 {
		return most
	}
	// The span must fit, and so must its end in the direction of the copies.
	room := uint(math.MaxInt - (s.Hi - s.Lo))
	if extent > 0 {
		room = min(room, uint(math.MaxInt-s.Hi))
	} else {
		room = min(room, uint(s.Lo-math.MinInt))
	}
	return min(most, int(room/checked.Abs(extent))+1)
}

// Size returns the stream bytes of one copy.
func (t *Type) Size() int { return t.one.Size }

// Extent returns the distance from one copy to the next.
func (t *Type) Extent() int { return t.extent }

// Allows reports whether count is not negative, and count copies fit an int.
func (t *Type) Allows(count int) bool { return uint(count) <= uint(t.most) }

// CountError returns the error for a count that t does not allow.
func (t *Type) CountError(count int) error {
	if count < 0 {
		return fmt.Errorf("%w: count %d", dataloop.ErrArgument, count)
	}
	return fmt.Errorf("%w: count %d of size %d and extent %d", dataloop.ErrOverflow, count, t.one.Size, t.extent)
}

// Span returns where count copies lie, for a count that t allows.
func (t *Type) Span(count int) Span {
	if count == 0 || t.one.Size == 0 {
		return Span{}
	}
	reach := (count - 1) * t.extent
	return Span{count * t.one.Size, t.one.Offset, t.one.Lo + min(reach, 0), t.one.Hi + max(reach, 0)}
}

// Loop returns a loop whose stream begins with count copies.
func (t *Type) Loop(count int) *dataloop.Loop {
	if count == 1 {
		return t.loops[0]
	}
	return t.loops[1]
}

// Plan returns the plan of Loop(count).
func (t *Type) Plan(count int) *plan.Node {
	if count == 1 {
		return t.plans[0]
	}
	return t.plans[1]
}

// End returns the offset just past the last stream byte of count > 0 copies. It
// counts from their first stream byte.
func (t *Type) End(count int) int { return (count-1)*t.extent + loops.End(t.loops[0]) }

// NumRuns returns the number of runs in count copies, for a count that t allows.
func (t *Type) NumRuns(count int) int {
	if count == 0 || t.one.Size == 0 {
		return 0
	}
	runs := count * t.loops[0].NumRuns()
	if t.End(1) == t.extent { // each copy continues the last run of the one before
		runs -= count - 1
	}
	return runs
}
