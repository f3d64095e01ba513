package datatype_test

import (
	"fmt"

	"github.com/ddt/ddt/datatype"
)

func ExampleRepresentation_PackSize() {
	long, _ := datatype.Predefined("MPI_LONG")
	fmt.Println(datatype.External32.PackSize(long, 10))
	// Output: 40 <nil>
}
