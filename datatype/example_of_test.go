package datatype_test

import (
	"fmt"

	"github.com/ddt/ddt/datatype"
)

func ExampleFieldsOf() {
	type Body struct {
		Mass  float32
		Box   struct{ Min, Max [2]float32 }
		Trail []float32
	}
	fields := datatype.Must(datatype.FieldsOf[Body]("Box.Min", "Mass"))
	fmt.Println(fields.Contents().Old)
	// Output: struct([2, 1], [4, 0], [float32, float32])
}
