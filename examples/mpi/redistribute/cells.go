package main

import (
	"fmt"
	"slices"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/examples/mpi/internal/mpi"
)

// This file works out who owns what by plain index loops, without ddt. That
// gives the values to check, and the parts for MPI_Alltoallw.

// owned returns the global indexes that s has in each dimension.
func owned(s datatype.Share) [][]int {
	all, rank := make([][]int, len(s.Dims)), s.Rank
	for d, dim := range slices.Backward(s.Dims) {
		blockLen := dim.BlockLen
		if dim.Dist != datatype.Cyclic {
			blockLen = (dim.Size + dim.Procs - 1) / dim.Procs
		}
		for i := range dim.Size {
			if i/blockLen%dim.Procs == rank%dim.Procs {
				all[d] = append(all[d], i)
			}
		}
		rank /= dim.Procs
	}
	return all
}

// fastestFirst returns the dimensions of s in the order of its local array.
func fastestFirst(s datatype.Share) []int {
	dims := make([]int, len(s.Dims))
	for d := range dims {
		dims[d] = d
	}
	if s.Order == datatype.RowMajor {
		slices.Reverse(dims)
	}
	return dims
}

// numbered returns the local array of s, with each cell's row-major index in
// the whole array as its value.
func numbered(s datatype.Share) []float64 {
	cells, indexes := []float64{0}, owned(s)
	for _, d := range fastestFirst(s) {
		weight := 1
		for _, dim := range s.Dims[d+1:] {
			weight *= dim.Size
		}
		outer := make([]float64, 0, len(cells)*len(indexes[d]))
		for _, i := range indexes[d] {
			for _, cell := range cells {
				outer = append(outer, cell+float64(i*weight))
			}
		}
		cells = outer
	}
	return cells
}

func check(got, want []float64) error {
	for i := range want {
		if got[i] != want[i] {
			return fmt.Errorf("cell %d is %v, not %v", i, got[i], want[i])
		}
	}
	return nil
}

// partsOf returns the cells of own's local array that each rank has under the
// distribution of other. They come with the dimensions in the given order.
func partsOf(own, other datatype.Share, size int, order []int) *mpi.Parts {
	mine, strides, stride := owned(own), make([]int, len(own.Dims)), 1
	for _, d := range fastestFirst(own) {
		strides[d], stride = stride, stride*len(mine[d])
	}
	var parts mpi.Parts
	for other.Rank = 0; other.Rank < size; other.Rank++ {
		axes, theirs := make([]mpi.Axis, len(order)), owned(other)
		for i, d := range order {
			axes[i].Stride = strides[d]
			for local, global := range mine[d] {
				if _, ok := slices.BinarySearch(theirs[d], global); ok {
					axes[i].Indexes = append(axes[i].Indexes, local)
				}
			}
		}
		parts.Add(axes)
	}
	return &parts
}
