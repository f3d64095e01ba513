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

// A Type describes where data lies in memory; see the package's Terms. Its layout
// never changes, and it is safe for concurrent use. A copy of a Type value is the
// same type.
//
// Passing a nil or zero Type to a function is [ErrArgument]. Its methods that
// cannot fail answer as they would for a type with no entries.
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
	asItem    atomic.Pointer[compiled.Type]        // compiled for a type that repeats this one, which does not commit it
	element   atomic.Pointer[element.Type]         // of a basic type or pair
	hash      atomic.Pointer[signature.Repeatable] // of a unit
	part      *arrayPart                           // set before the type is returned, and only for views and shares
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

// Must returns t, and panics if err is not nil. Wrap it around a constructor whose
// arguments are constants.
func Must(t *Type, err error) *Type {
	if err != nil {
		panic(err)
	}
	return t
}

// Size returns the number of data bytes in one copy, without any gaps.
func (t *Type) Size() int { return t.view().size }

// LB returns the lower bound. That is the displacement of the lowest entry, unless
// a marker sets it. docs/bounds.md has the rules, with examples.
func (t *Type) LB() int { return t.view().lb }

// UB returns the upper bound. That is the end of the highest entry plus any
// padding, unless a marker sets it.
func (t *Type) UB() int { return t.LB() + t.Extent() }

// Extent returns the distance in bytes from one copy to the next, which is UB − LB.
// It may be zero or negative.
func (t *Type) Extent() int { return t.view().extent }

// TrueLB returns the displacement of the lowest data byte, or 0 if there is no
// data. Unlike [Type.LB], it ignores markers.
func (t *Type) TrueLB() int { return t.view().data.lo }

// TrueExtent returns the number of bytes from the lowest data byte to the highest,
// including both. Unlike [Type.Extent], it ignores markers and padding.
func (t *Type) TrueExtent() int { return t.view().data.hi - t.TrueLB() }

// Align returns the largest alignment of any entry, or 1 if there are no entries.
func (t *Type) Align() int { return max(t.view().align, 1) }

// Elements returns the number of entries in one copy. A complex number is one
// entry, and a pair is two.
func (t *Type) Elements() int { return t.view().elements }

// NumRuns returns the number of runs in one copy: how many separate ranges of
// memory a plain loop would have to copy to pack it.
func (t *Type) NumRuns() int { return t.view().runs }

// StickyLB reports whether a marker sets the lower bound of t. Types that are built
// from t inherit the marker, which is why MPI calls it sticky.
func (t *Type) StickyLB() bool { return t.view().hasLower }

// StickyUB is like [Type.StickyLB], for the upper bound.
func (t *Type) StickyUB() bool { return t.view().hasUpper }

// IsContiguous reports whether the data of one copy is a single run, or is empty.
// There may still be a gap between copies; see [Type.IsDense].
func (t *Type) IsContiguous() bool { return t.NumRuns() <= 1 }

// IsDense reports whether t is contiguous and also has no gap between copies. Any
// number of copies of a dense type lie in memory just as they do in the stream.
func (t *Type) IsDense() bool {
	d := t.view()
	return d.size == 0 || d.runs == 1 && d.extent == d.size
}

// PackSize returns the number of bytes that packing count copies produces. Unlike
// MPI_Pack_size, it is exact and not an upper bound.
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

// TrueSpan returns the range of displacements [lo, hi) that holds the data of count
// copies. If there is no data, both are 0. The difference hi − lo always fits an
// int.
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
