package mpi

import (
	"fmt"
	"slices"

	"github.com/ddt/ddt/datatype"
)

// combiners lists the constructors in the order of the driver's enum combiner.
var combiners = []datatype.Constructor{
	datatype.ByName, datatype.ByDup, datatype.ByContiguous, datatype.ByVector, datatype.ByHVector,
	datatype.ByIndexed, datatype.ByHIndexed, datatype.ByIndexedBlock, datatype.ByHIndexedBlock,
	datatype.ByStruct, datatype.BySubarray, datatype.ByDarray, datatype.ByResized,
}

// constants holds one library's values of MPI_ORDER_* and MPI_DISTRIBUTE_*.
type constants struct {
	order           map[datatype.Order]int
	dist            map[datatype.Distribution]int
	defaultBlockLen int
}

func greetingConstants(w []int64) constants {
	return constants{
		order: map[datatype.Order]int{datatype.RowMajor: int(w[0]), datatype.ColumnMajor: int(w[1])},
		dist: map[datatype.Distribution]int{
			datatype.Block: int(w[2]), datatype.Cyclic: int(w[3]), datatype.None: int(w[4]),
		},
		defaultBlockLen: int(w[5]),
	}
}

// A recipe is the list of constructor calls that makes a type, children first.
type recipe struct {
	constants
	steps map[*datatype.Type]int // a shared child is made once
	words []int64
}

// add appends the steps that make t and returns the index of the last.
func (r *recipe) add(t *datatype.Type) (int, error) {
	if i, ok := r.steps[t]; ok {
		return i, nil
	}
	combiner := slices.Index(combiners, t.Constructor())
	if combiner < 0 {
		return 0, fmt.Errorf("%w: MPI cannot express %v", ErrRefused, t)
	}
	ints, aints, types := r.arguments(t)
	if err := checkInts(ints...); err != nil {
		return 0, err
	}
	olds := make([]int, len(types))
	for i, old := range types {
		var err error
		if olds[i], err = r.add(old); err != nil {
			return 0, err
		}
	}
	r.words = append(r.words, int64(combiner))
	for _, list := range [][]int{ints, aints, olds} {
		r.words = append(slices.Grow(r.words, 1+len(list)), int64(len(list)))
		for _, v := range list {
			r.words = append(r.words, int64(v))
		}
	}
	i := len(r.steps)
	r.steps[t] = i
	return i, nil
}

// arguments returns what MPI_Type_get_contents would.
func (r *recipe) arguments(t *datatype.Type) (ints, aints []int, types []*datatype.Type) {
	c := t.Contents()
	old := []*datatype.Type{c.Old}
	switch c.Constructor {
	case datatype.ByName:
		return []int{slices.Index(predefined, t)}, nil, nil
	case datatype.ByContiguous:
		return []int{c.Count}, nil, old
	case datatype.ByVector:
		return []int{c.Count, c.BlockLen, c.Stride}, nil, old
	case datatype.ByHVector:
		return []int{c.Count, c.BlockLen}, []int{c.Stride}, old
	case datatype.ByIndexed:
		return slices.Concat([]int{len(c.Displs)}, c.BlockLens, c.Displs), nil, old
	case datatype.ByHIndexed:
		return slices.Concat([]int{len(c.Displs)}, c.BlockLens), c.Displs, old
	case datatype.ByIndexedBlock:
		return slices.Concat([]int{len(c.Displs), c.BlockLen}, c.Displs), nil, old
	case datatype.ByHIndexedBlock:
		return []int{len(c.Displs), c.BlockLen}, c.Displs, old
	case datatype.ByStruct:
		ints = []int{len(c.Fields)}
		for _, f := range c.Fields {
			ints, aints, types = append(ints, f.Count), append(aints, f.Offset), append(types, f.Type)
		}
		return ints, aints, types
	case datatype.BySubarray:
		return slices.Concat([]int{len(c.Sizes)}, c.Sizes, c.Subsizes, c.Starts, []int{r.order[c.Order]}), nil, old
	case datatype.ByDarray:
		return r.darrayArguments(c), nil, old
	case datatype.ByResized:
		return nil, []int{c.LB, c.Extent}, old
	default:
		return nil, nil, old
	}
}

func (r *recipe) darrayArguments(c datatype.Contents) []int {
	var sizes, dists, blockLens, procs []int
	for _, d := range c.Dims {
		if d.BlockLen == 0 {
			d.BlockLen = r.defaultBlockLen
		}
		sizes, dists = append(sizes, d.Size), append(dists, r.dist[d.Dist])
		blockLens, procs = append(blockLens, d.BlockLen), append(procs, d.Procs)
	}
	return slices.Concat([]int{c.Size, c.Rank, len(c.Dims)}, sizes, dists, blockLens, procs, []int{r.order[c.Order]})
}

// checkInts refuses values that MPI's C interface would cut short.
func checkInts(values ...int) error {
	for _, v := range values {
		if int(int32(v)) != v {
			return fmt.Errorf("%w: %d does not fit a C int", ErrRefused, v)
		}
	}
	return nil
}
