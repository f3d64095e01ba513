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
	shape, err := s.Shape()
	if err != nil {
		return nil, err
	}
	width := shape[1] + 2*s.Ghost[1]
	cells := make([]float64, (shape[0]+2*s.Ghost[0])*width)
	for i := range shape[0] {
		for j := range shape[1] {
			row, rowErr := s.Global(0, i)
			column, columnErr := s.Global(1, j)
			if err := errors.Join(rowErr, columnErr); err != nil {
				return nil, err
			}
			cells[(i+s.Ghost[0])*width+j+s.Ghost[1]] = float64(row*columns + column + 1)
		}
	}
	return cells, nil
}
