package ddt_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// A column of one matrix travels in chunks, and arrives as a row of another.
func Example() {
	matrix, row := []float64{1, 2, 3, 4, 5, 6, 7, 8, 9}, make([]float64, 3)
	column := datatype.Must(datatype.Vector(3, 1, 3, datatype.Float64))
	src, err1 := segment.New(matrix[1:], 1, column) // checks the bounds, once
	dst, err2 := segment.New(row, 3, datatype.Float64)
	if err := errors.Join(err1, err2); err != nil {
		log.Fatal(err)
	}
	chunk := make([]byte, 5) // any cut will do
	for n, _ := src.Read(chunk); n > 0; n, _ = src.Read(chunk) {
		if _, err := dst.Write(chunk[:n]); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(row)
	// Output: [2 5 8]
}
