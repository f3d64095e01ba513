package datatype

import (
	"fmt"
	"sync/atomic"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/compiled"
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/signature"
)

// A Type describes a layout in memory. The layout never changes, and a Type is
// safe for concurrent use. A copy of a Type value is the same type.
//
// A nil or zero Type is an error as an argument. Its queries answer as for a
// type with no entries.
type Type struct{ d *desc }

// desc is the description behind a Type. Descriptions refer to each other
// directly, so overwriting a Type value changes no type that was built on it.
type desc struct {
	self Type // what the constructor returned, allocated with the description

	arguments
	layout
	lb, extent int
	depth      int

	loop     atomic.Pointer[dataloop.Loop] // set once this type or a user of it is compiled
	compiled atomic.Pointer[compiled.Type] // set by Commit
	extra    atomic.Pointer[extras]
	stage    atomic.Uint32
}

// extras holds what most types never need, and is allocated on first use.
type extras struct {
	typedLoop atomic.Pointer[dataloop.Loop]
	element   atomic.Pointer[element.Type]   // of a basic type or pair
	hash      atomic.Pointer[signature.Hash] // of a unit
	lifetime
}

func (d *desc) extras() *extras {
	if e := d.extra.Load(); e != nil {
		return e
	}
	return publish(&d.extra, new(extras))
}

// publish stores v in p unless another goroutine came first, and returns
// whichever is there.
func publish[T any](p *atomic.Pointer[T], v *T) *T {
	if p.CompareAndSwap(nil, v) {
		return v
	}
	return p.Load()
}

// desc returns nil for a nil or zero Type.
func (t *Type) desc() *desc {
	if t == nil {
		return nil
	}
	return t.d
}

// nothing answers the queries of a nil or zero Type.
var nothing desc

// view is desc for queries, which cannot fail.
func (t *Type) view() *desc {
	if d := t.desc(); d != nil {
		return d
	}
	return &nothing
}

// typ returns the pointer that d's constructor returned, so that users can
// compare types with ==, unless they have overwritten what it points to.
func (d *desc) typ() *Type {
	switch {
	case d == nil:
		return nil
	case d.self.d != d:
		return &Type{d}
	}
	return &d.self
}

// Must returns t, and panics if err is not nil. It is for types whose
// arguments are constants.
func Must(t *Type, err error) *Type {
	if err != nil {
		panic(err)
	}
	return t
}

// Size returns the number of data bytes in one copy.
func (t *Type) Size() int { return t.view().size }

// LB returns the lower bound, as the MPI standard defines it. docs/bounds.md has
// the rules, with examples.
func (t *Type) LB() int { return t.view().lb }

// UB returns the upper bound, which includes any padding; see [Type.LB].
func (t *Type) UB() int { return t.LB() + t.Extent() }

// Extent returns UB − LB, the distance from one copy to the next. It may be
// zero or negative.
func (t *Type) Extent() int { return t.view().extent }

// TrueLB returns the displacement of the lowest data byte, or 0 with no data.
func (t *Type) TrueLB() int { return t.view().data.lo }

// TrueExtent returns the distance from the lowest data byte to the end of the
// highest. Markers and padding do not count.
func (t *Type) TrueExtent() int { return t.view().data.hi - t.TrueLB() }

// Align returns the largest alignment among the entries, or 1 with none.
func (t *Type) Align() int { return max(t.view().align, 1) }

// Elements returns the number of entries in one copy. A complex number is one
// entry, and a pair is two.
func (t *Type) Elements() int { return t.view().elements }

// NumRuns returns the number of runs in one copy.
func (t *Type) NumRuns() int { return t.view().runs }

// StickyLB reports whether the type has a lower bound marker.
func (t *Type) StickyLB() bool { return t.view().hasLower }

// StickyUB reports whether the type has an upper bound marker.
func (t *Type) StickyUB() bool { return t.view().hasUpper }

// IsContiguous reports whether one copy is at most one run.
func (t *Type) IsContiguous() bool { return t.NumRuns() <= 1 }

// IsDense reports whether any number of copies is at most one run.
func (t *Type) IsDense() bool {
	d := t.view()
	return d.size == 0 || d.runs == 1 && d.extent == d.size
}

// PackSize returns the length of the stream of count copies, as MPI_Pack_size
// does, but exactly.
func (t *Type) PackSize(count int) (int, error) {
	if err := t.checkCopies("PackSize", "t", "count", count); err != nil {
		return 0, err
	}
	var m checked.Math
	size := m.Mul(count, t.d.size)
	if m.Overflow {
		return 0, fmt.Errorf("%w: the size of %d copies of %v", ErrOverflow, count, t)
	}
	return size, nil
}

// TrueSpan returns the displacements [lo, hi) that the data of count copies
// lies in, or 0 and 0 if there is none. The difference hi − lo fits an int.
func (t *Type) TrueSpan(count int) (lo, hi int, err error) {
	if err := t.checkCopies("TrueSpan", "t", "count", count); err != nil || count == 0 || t.d.size == 0 {
		return 0, 0, err
	}
	var m checked.Math
	s := t.d.data.plus(&m, reach(m.Mul(count-1, t.d.extent)))
	if m.Sub(s.hi, s.lo); m.Overflow {
		return 0, 0, fmt.Errorf("%w: the span of %d copies of %v", ErrOverflow, count, t)
	}
	return s.lo, s.hi, nil
}

// checkCopies checks the arguments of op that name count copies of t.
func (t *Type) checkCopies(op, typeArg, countArg string, count int) error {
	switch {
	case t.desc() == nil:
		return noType(op, typeArg)
	case count < 0:
		return negative(op, countArg, count)
	}
	return nil
}
