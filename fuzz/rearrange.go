package fuzz

// This file gives a type's elements another layout. It follows the type's
// constructors, so that the result is about as short to write and has regular
// shapes for the kernels, but takes nothing from them except the counts.

import (
	"math/rand/v2"

	"github.com/ddt/ddt/datatype"
)

// rearranged returns a type with the elements of count copies of t, which names
// no byte twice and lies above all of the first copy.
func rearranged(t *datatype.Type, count int, rng *rand.Rand) *datatype.Type {
	r := rearranger{rng, map[*datatype.Type]*datatype.Type{}}
	start := t.TrueLB() + t.TrueExtent() + 1
	return datatype.Must(datatype.HIndexedBlock(1, []int{start}, r.copies(count, r.rearranged(t))))
}

// A rearranger's methods return types whose data lies in [0, extent), so that
// copies of them cannot overlap.
type rearranger struct {
	*rand.Rand
	made map[*datatype.Type]*datatype.Type
}

// rearranged returns a type with the elements and pairs of t.
func (r rearranger) rearranged(t *datatype.Type) *datatype.Type {
	if r.made[t] == nil {
		switch c := t.Contents(); {
		case t.Size() == 0:
			r.made[t] = datatype.Must(datatype.Struct())
		case c.Constructor == datatype.ByStruct:
			r.made[t] = r.record(c.Fields)
		case c.Old != nil:
			r.made[t] = r.copies(t.Size()/c.Old.Size(), r.rearranged(c.Old))
		default: // a basic type or a pair
			r.made[t] = t
		}
	}
	return r.made[t]
}

// gap returns a number of bytes to leave after t. It is 0 once t is mostly gaps,
// or each level would multiply the memory.
func (r rearranger) gap(t *datatype.Type) int {
	if t.Extent() > 4*t.Size() {
		return 0
	}
	return []int{0, 0, t.Align(), t.Extent(), r.IntN(8)}[r.IntN(5)]
}

// record lays out fields in a random order.
func (r rearranger) record(fields []datatype.Field) *datatype.Type {
	placed, end := make([]datatype.Field, len(fields)), 0
	for _, i := range r.Perm(len(fields)) {
		t := r.copies(fields[i].Count, r.rearranged(fields[i].Type))
		placed[i] = datatype.Field{Count: 1, Offset: end, Type: t}
		end += t.Extent() + r.gap(t)
	}
	return bounded(end)(datatype.Struct(placed...))
}

// copies lays out n copies of t as the rows of a matrix: in order, transposed,
// upside down or shuffled.
func (r rearranger) copies(n int, t *datatype.Type) *datatype.Type {
	if n == 1 {
		return t
	}
	if n == 0 || t.Size() == 0 {
		return datatype.Must(datatype.Struct())
	}
	rows := 1 + r.IntN(n)
	for n%rows != 0 {
		rows++
	}
	cols := n / rows
	row := bounded(cols * t.Extent())(datatype.Contiguous(cols, t))
	pitch := row.Extent() + r.gap(row)
	matrix := bounded(rows * pitch)

	switch r.IntN(4) {
	case 0:
		column := datatype.Must(datatype.HVector(cols, 1, rows*t.Extent(), t))
		return matrix(datatype.HVector(rows, 1, t.Extent(), column))
	case 1:
		return matrix(datatype.HIndexedBlock(1, []int{(rows - 1) * pitch}, datatype.Must(datatype.HVector(rows, cols, -pitch, t))))
	case 2:
		if rows <= 100 { // the notation should stay readable
			starts := r.Perm(rows)
			for i := range starts {
				starts[i] *= pitch
			}
			return matrix(datatype.HIndexedBlock(cols, starts, t))
		}
	}
	return matrix(datatype.HVector(rows, cols, pitch, t))
}

// bounded returns a function that gives a constructor's result the bounds [0, extent).
func bounded(extent int) func(*datatype.Type, error) *datatype.Type {
	return func(t *datatype.Type, err error) *datatype.Type {
		if t = datatype.Must(t, err); t.LB() == 0 && t.Extent() == extent {
			return t
		}
		return datatype.Must(datatype.Resized(t, 0, extent))
	}
}
