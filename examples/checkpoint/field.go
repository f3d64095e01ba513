package main

import (
	"errors"

	"github.com/ddt/ddt/datatype"
)

const rows, columns, writers, readers = 1000, 701, 6, 4

// writer returns a share of blocks of 16 × 8, dealt out over a grid of 2 × 3.
func writer(rank int) datatype.Share {
	return datatype.Share{Rank: rank, Ghost: []int{2, 2}, Dims: []datatype.Dim{
		{Size: rows, Dist: datatype.Cyclic, BlockLen: 16, Procs: 2},
		{Size: columns, Dist: datatype.Cyclic, BlockLen: 8, Procs: 3},
	}}
}

// reader returns a share of whole columns, in four parts of nearly equal width.
func reader(rank int) datatype.Share {
	return datatype.Share{Rank: rank, Ghost: []int{1, 1}, Splits: [][]int{nil, {176, 175, 175, 175}}, Dims: []datatype.Dim{
		{Size: rows, Dist: datatype.None, Procs: 1},
		{Size: columns, Dist: datatype.Block, Procs: readers},
	}}
}

// compute stands for a simulation. It returns the local array of s, where each
// cell holds its number in the whole matrix, from 1, and each ghost holds 0.
func compute(s datatype.Share) ([]float64, error) {
	ownRows, rowErr := indexes(s, 0)
	ownColumns, columnErr := indexes(s, 1)
	width := len(ownColumns) + 2*s.Ghost[1]
	cells := make([]float64, (len(ownRows)+2*s.Ghost[0])*width)
	for i, row := range ownRows {
		for j, column := range ownColumns {
			cells[(i+s.Ghost[0])*width+j+s.Ghost[1]] = float64(row*columns + column + 1)
		}
	}
	return cells, errors.Join(rowErr, columnErr)
}

// indexes returns the indexes of the whole matrix that s owns on one axis.
func indexes(s datatype.Share, axis int) ([]int, error) {
	shape, err := s.Shape()
	if err != nil {
		return nil, err
	}
	global := make([]int, shape[axis])
	for i := range global {
		if global[i], err = s.Global(axis, i); err != nil {
			return nil, err
		}
	}
	return global, nil
}
