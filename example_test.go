package ddt_test

import (
	"fmt"
	"log"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// A column of one matrix travels in chunks, and arrives as a row of another.
func Example() {
	matrix, row := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}, make([]float64, 3)
	column := datatype.Must(datatype.Vector(3, 1, 3, datatype.Float64))
	src, err := segment.New(matrix[1:], 1, column) // checks the bounds, once
	if err != nil {
		log.Fatal(err)
	}
	dst, _ := segment.New(row, 3, datatype.Float64)
	chunk := make([]byte, 5) // any cut will do
	for n, _ := src.Read(chunk); n > 0; n, _ = src.Read(chunk) {
		_, err = dst.Write(chunk[:n])
	}
	fmt.Println(row, err)
	// Output: [2 5 8] <nil>
}
