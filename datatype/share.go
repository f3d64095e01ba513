package datatype

import (
	"fmt"
	"slices"

	"github.com/ddt/ddt/internal/checked"
)

// A Share is one process's part of a distributed array. [Darray] defines which
// cells the process owns. The process keeps them in a local array, one next to the
// other. That array may have a border of spare cells around them, called ghosts.
type Share struct {
	Rank  int // ranks fill the grid of the dimensions' Procs in row-major order
	Dims  []Dim
	Order Order // of the local array
	Ghost []int // spare cells on both sides of each dimension of the local array; nil for none

	// Splits replaces the equal blocks of a [Block] dimension with parts of any
	// lengths: Splits[i][p] is how many indexes of dimension i go to the process
	// at position p along that dimension of the grid. A row must add up to the
	// dimension's Size, and the dimension's BlockLen must be 0. Where Splits or one
	// of its rows is nil, the dimension is dealt out as in [Darray].
	Splits [][]int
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

// Global returns the index in the whole array of local index i on one axis.
// Local index 0 is the first cell that s owns: ghosts are not counted.
func (s Share) Global(axis, i int) (int, error) {
	const op = "Global"
	owned, err := s.owned(op, "s")
	if err != nil {
		return 0, err
	}
	if axis < 0 || axis >= len(owned) {
		return 0, badArgument(op, "there is no axis %d in a share with %d", axis, len(owned))
	}
	if length := owned[axis].below(s.Dims[axis].Size); i < 0 || i >= length {
		return 0, badArgument(op, "index %d lies outside axis %d, where the share has %d cells", i, axis, length)
	}
	return owned[axis].global(i), nil
}

// Types returns two types for the cells of s, each cell of type old. The type
// local finds them in the local array, between its ghosts, and global finds them
// in the whole array. Both arrays lie in s.Order, and both types list the cells
// in that order, so a copy from one type to the other saves or restores the
// share. Each type has markers at 0 and at the extent of its array.
func (s Share) Types(old *Type) (local, global *Type, err error) {
	a, err := s.local("Types", "s", old)
	if err != nil {
		return nil, nil, err
	}
	ghosts := make([]int, len(s.Dims))
	copy(ghosts, s.Ghost)
	var c chain
	local = c.keep(Subarray(a.sizes, a.view.Shape(), ghosts, s.Order, old))
	global = s.inWholeArray(&c, a.owned, old)
	if c.err != nil {
		return nil, nil, c.err
	}
	return local, global, nil
}

// inWholeArray returns the type of the owned cells in the whole array.
func (s Share) inWholeArray(c *chain, owned []cycle, old *Type) *Type {
	procs, coords, rank := 1, make([]int, len(s.Dims)), s.Rank
	for i, dim := range slices.Backward(s.Dims) {
		procs, coords[i], rank = procs*dim.Procs, rank%dim.Procs, rank/dim.Procs
	}
	if !slices.ContainsFunc(s.Splits, func(row []int) bool { return row != nil }) {
		return c.keep(Darray(procs, s.Rank, s.Dims, s.Order, old))
	}
	// Darray has no splits, so each dimension becomes an array of the faster ones.
	t := old
	for i, dim := range fastestFirst(s.Order, s.Dims) {
		if s.split(i) == nil {
			t = c.keep(Darray(dim.Procs, coords[i], []Dim{dim}, s.Order, t))
		} else {
			t = c.keep(Subarray([]int{dim.Size}, []int{owned[i].blockLen}, []int{owned[i].start}, s.Order, t))
		}
	}
	return distributed(s.Dims, s.Order, old).selecting(t)
}

// Redistribution returns the types of one message that is needed when an array
// changes its distribution. The message goes from the process that has the share
// from in the old distribution to the process that has the share to in the new one.
// It holds the cells, of type old, that both shares own, and is empty if there are
// none. The shares must agree in the Size of each dimension, and may differ in all
// else.
//
// The type send finds those cells in the local array of from, and recv finds them
// in the local array of to. Each type has the bounds of its local array, ghosts
// included.
//
// Both types list the cells in from.Order, with one exception. If to.Order differs,
// the dimension that varies fastest in to becomes the second fastest in the stream.
// A short chunk of the stream then covers whole cache lines on both sides.
//
// Time and memory do not depend on the size of the array. They depend on how many
// blocks pass before the two distributions repeat together. More than 2^20 blocks
// is [ErrTooLarge].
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
	case len(s.Splits) != 0 && len(s.Splits) != len(s.Dims):
		return nil, badArgument(op, "%s has %d dimensions but %[1]s.Splits has %[3]d", arg, len(s.Dims), len(s.Splits))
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
		if lengths := s.split(i); lengths == nil {
			owned[i] = dim.cycle(rank % dim.Procs)
		} else if err := dim.checkSplit(op, indexed(arg+".Splits", i), lengths); err != nil {
			return nil, err
		} else {
			owned[i] = dim.splitCycle(lengths, rank%dim.Procs)
		}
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

func (s Share) split(dim int) []int {
	if len(s.Splits) == 0 {
		return nil
	}
	return s.Splits[dim]
}

// checkSplit checks that lengths, which is op's argument arg, divides dim among
// its processes.
func (dim Dim) checkSplit(op, arg string, lengths []int) error {
	switch {
	case dim.Dist != Block || dim.BlockLen != 0:
		return badArgument(op, "%s is set, so its dimension must be Block with a BlockLen of 0", arg)
	case len(lengths) != dim.Procs:
		return badArgument(op, "%s has %d lengths for %d processes", arg, len(lengths), dim.Procs)
	}
	var m checked.Math
	total := 0
	for p, length := range lengths {
		if length < 0 {
			return negative(op, indexed(arg, p), length)
		}
		total = m.Add(total, length)
	}
	if m.Overflow || total != dim.Size {
		return badArgument(op, "%s does not add up to the dimension's Size, %d", arg, dim.Size)
	}
	return nil
}

// splitCycle returns the indexes of the process at coord, where dim is split
// into parts of the given lengths.
func (dim Dim) splitCycle(lengths []int, coord int) cycle {
	if lengths[coord] == 0 {
		return cycle{step: 1}
	}
	start := 0
	for _, length := range lengths[:coord] {
		start += length
	}
	return cycle{start, lengths[coord], dim.Size}
}

// A localArray is the view of a share's cells inside their ghosts, and the
// indexes that they have in the whole array.
type localArray struct {
	view  View
	sizes []int // with the ghosts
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
	return localArray{v, shape, owned}, v.err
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
