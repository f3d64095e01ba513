package ddt_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// A column of a matrix goes through a connection, and arrives in a plain slice.
func Example() {
	conn := new(bytes.Buffer)

	matrix, received := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}, make([]float64, 3)
	view := datatype.Array([]int{3, 3}, datatype.RowMajor, datatype.Float64)
	column := datatype.Must(view.Index(1, -1).Type()) // axis 1, last index: the last column

	src, err1 := segment.New(matrix, 1, column) // a count of 1: one column
	dst, err2 := segment.Of(received)           // all len(received) elements
	_, err3 := src.WriteTo(conn)
	_, err4 := dst.Fill(conn)
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		log.Fatal(err)
	}
	fmt.Println(received)
	// Output: [3 6 9]
}
