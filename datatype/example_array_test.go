package datatype_test

import (
	"fmt"
	"log"

	"github.com/ddt/ddt/datatype"
)

// NumPy's a[10:50:2, ::-1, 3].transpose(1, 0), in Go and in the notation.
func ExampleArray() {
	a := datatype.Array([]int{60, 5, 4}, datatype.RowMajor, datatype.Float32)
	view := a.Slice(0, 10, 50, 2).Flip(1).Index(2, 3).Permute(1, 0)
	fmt.Println(view.Shape())
	fmt.Println(view.Type())
	fmt.Println(datatype.Parse("view([60, 5, 4], c, [10:50:2, ::-1, 3], [1, 0], float32)"))
	// Output:
	// [5 20]
	// resized(hindexed_block(1, [876], hvector(5, 1, -16, hvector(20, 1, 160, float32))), 0, 4800) <nil>
	// resized(hindexed_block(1, [876], hvector(5, 1, -16, hvector(20, 1, 160, float32))), 0, 4800) <nil>
}

// A chain of calls is checked once, at its end.
func ExampleView_Type() {
	_, err := datatype.Array([]int{6, 4}, datatype.RowMajor, datatype.Byte).Index(1, 4).Flip(0).Type()
	fmt.Println(err)
	// Output: invalid argument: Index: index 4 lies outside axis 1, of length 4
}

// The last of three processes gets the remainder of the rows.
func ExampleShare_Shape() {
	dims := []datatype.Dim{{Size: 10, Dist: datatype.Block, Procs: 3}, {Size: 6, Dist: datatype.None, Procs: 1}}
	fmt.Println(datatype.Share{Rank: 2, Dims: dims}.Shape())
	// Output: [2 6] <nil>
}

// Twelve cells go from two blocks to three processes that take two in turn.
// Process 1 has cells 6 to 11, and sends 6 and 7 to the new process 0.
func ExampleRedistribution() {
	from := datatype.Share{Rank: 1, Dims: []datatype.Dim{{Size: 12, Dist: datatype.Block, Procs: 2}}}
	to := datatype.Share{Rank: 0, Dims: []datatype.Dim{{Size: 12, Dist: datatype.Cyclic, BlockLen: 2, Procs: 3}}}
	send, recv, err := datatype.Redistribution(from, to, datatype.Byte)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(send.Size(), "cells from", send.TrueLB(), "of", send.Extent(), "to", recv.TrueLB(), "of", recv.Extent())
	// Output: 2 cells from 0 of 6 to 2 of 4
}
