package datatype

import (
	"fmt"
	"slices"

	"github.com/ddt/ddt/internal/checked"
)

// A Share is one process's part of a distributed array, as [Darray] defines it,
// and the local array that holds it: densely, in the share's order, and inside
// a border of ghost cells.
type Share struct {
	Rank  int // ranks fill the grid of the dimensions' Procs in row-major order
	Dims  []Dim
	Order Order // of the local array
	Ghost []int // spare cells on both sides of each dimension of the local array; nil for none
}

// Shape returns the number of cells that s owns in each dimension: the shape of
// its local array without the ghosts.
func (s Share) Shape() ([]int, error) {
	owned, err := s.owned("Shape", "s")
	if err != nil {
		return nil, err
	}
	shape := make([]int, len(owned))
	for i, o := range owned {
		shape[i] = o.below(s.Dims[i].Size)
	}
	return shape, nil
}

// Redistribution returns the cells, each of type old, that both from and to
// own: what from's process sends to to's when an array changes its
// distribution. The shares must agree in the Size of each dimension, and may
// differ in all else.
//
// The type send lies over from's local array and recv over to's. Both have
// markers at 0 and the extent of the local array with its ghosts. Where the
// shares have no cell in common, both have size 0.
//
// Both list the cells in from's order, except that if to has the other order, its
// fastest dimension is the second fastest in the stream. A short chunk then
// covers whole cache lines on both sides.
//
// The cost follows the period with which the two distributions repeat together,
// not the size of the array. A period of over 2^20 blocks is [ErrTooLarge].
func Redistribution(from, to Share, old *Type) (send, recv *Type, err error) {
	const op = "Redistribution"
	source, err := from.local(op, "from", old)
	if err != nil {
		return nil, nil, err
	}
	target, err := to.local(op, "to", old)
	if err != nil {
		return nil, nil, err
	}
	if len(from.Dims) != len(to.Dims) {
		return nil, nil, badArgument(op, "from has %d dimensions but to has %d", len(from.Dims), len(to.Dims))
	}
	var sent, received []selection
	for i, dim := range fastestFirst(from.Order, from.Dims) {
		if dim.Size != to.Dims[i].Size {
			return nil, nil, badArgument(op, "from.Dims[%d].Size is %d but to.Dims[%[1]d].Size is %[3]d", i, dim.Size, to.Dims[i].Size)
		}
		s, r, ok := intersect(source.owned[i], target.owned[i], dim.Size)
		if !ok {
			return nil, nil, fmt.Errorf("%w: %s: the distributions of dimension %d do not repeat within %d blocks", ErrTooLarge, op, i, maxPeriod)
		}
		s.dim, r.dim = i, i
		sent, received = append(sent, s), append(received, r)
	}
	if last := len(sent) - 1; from.Order != to.Order && last > 0 {
		sent, received = slices.Insert(sent[:last], 1, sent[last]), slices.Insert(received[:last], 1, received[last])
	}
	if send, err = source.cells(sent); err != nil {
		return nil, nil, err
	}
	if recv, err = target.cells(received); err != nil {
		return nil, nil, err
	}
	return send, recv, nil
}

// owned checks s, which is op's argument arg, and returns its indexes in each
// dimension.
func (s Share) owned(op, arg string) ([]cycle, error) {
	switch {
	case len(s.Dims) == 0:
		return nil, badArgument(op, "%s has no dimensions", arg)
	case len(s.Ghost) != 0 && len(s.Ghost) != len(s.Dims):
		return nil, badArgument(op, "%s has %d dimensions but %[1]s.Ghost has %[3]d", arg, len(s.Dims), len(s.Ghost))
	case s.Rank < 0:
		return nil, negative(op, arg+".Rank", s.Rank)
	}
	if err := s.Order.check(op, arg+".Order"); err != nil {
		return nil, err
	}
	owned, rank, procs := make([]cycle, len(s.Dims)), s.Rank, 1
	for i, dim := range slices.Backward(s.Dims) {
		if err := dim.check(op, arg+".Dims", i); err != nil {
			return nil, err
		}
		if s.ghost(i) < 0 {
			return nil, negative(op, indexed(arg+".Ghost", i), s.Ghost[i])
		}
		owned[i] = dim.cycle(rank % dim.Procs)
		rank, procs = rank/dim.Procs, procs*dim.Procs
	}
	if rank > 0 { // so procs is at most s.Rank, and has not overflowed
		return nil, badArgument(op, "%s.Rank is %d, but its grid has %d processes", arg, s.Rank, procs)
	}
	return owned, nil
}

func (s Share) ghost(dim int) int {
	if len(s.Ghost) == 0 {
		return 0
	}
	return s.Ghost[dim]
}

// A localArray is the view of a share's cells inside their ghosts, and the
// indexes that they have in the whole array.
type localArray struct {
	view  View
	owned []cycle
}

func (s Share) local(op, arg string, old *Type) (localArray, error) {
	owned, err := s.owned(op, arg)
	if err != nil {
		return localArray{}, err
	}
	var m checked.Math
	shape := make([]int, len(owned))
	for i, o := range owned {
		if shape[i] = m.Add(o.below(s.Dims[i].Size), m.Mul(2, s.ghost(i))); m.Overflow {
			return localArray{}, fmt.Errorf("%w: %s: dimension %d of %s with its ghosts", ErrOverflow, op, i, arg)
		}
	}
	v := newView(op, shape, s.Order, old)
	for i := range v.axes {
		v.narrow(i, s.ghost(i), shape[i]-s.ghost(i), 1)
	}
	return localArray{v, owned}, v.err
}

// cells returns the type of the cells that are selected in every dimension. The
// first selection varies fastest.
func (a localArray) cells(selections []selection) (*Type, error) {
	if slices.ContainsFunc(selections, selection.isEmpty) {
		return a.view.nothing()
	}
	var c chain
	t, offset := a.view.old.typ(), a.view.offset
	for _, s := range selections {
		stride := a.view.axes[s.dim].stride
		if run, ok := s.run(); ok {
			t = c.keep(HVector(run.blockLen, 1, stride, t))
			offset += run.start * stride
		} else {
			t = s.typeOf(&c, c.keep(Resized(t, 0, stride)))
		}
	}
	return a.view.finish(&c, t, offset)
}
