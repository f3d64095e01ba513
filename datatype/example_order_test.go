package datatype_test

import (
	"fmt"
	"log"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// The same cells of a column-major matrix, as a Subarray and as a view. Each cell
// holds its row and its column as two digits.
func ExampleOrder() {
	matrix := []uint8{11, 21, 12, 22, 13, 23} // 2 rows and 3 columns, column by column
	shape := []int{2, 3}
	box := datatype.Must(datatype.Subarray(shape, []int{2, 2}, []int{0, 1}, datatype.ColumnMajor, datatype.Uint8))
	view := datatype.Array(shape, datatype.ColumnMajor, datatype.Uint8).Slice(1, 1, 3, 1)

	for _, t := range []*datatype.Type{box, datatype.Must(view.Type()), datatype.Must(view.Permute().Type())} {
		stream := make([]byte, t.Size())
		if _, err := segment.Pack(stream, matrix, 1, t); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%d\n", stream)
	}
	// Output:
	// [12 22 13 23]
	// [12 13 22 23]
	// [12 22 13 23]
}
