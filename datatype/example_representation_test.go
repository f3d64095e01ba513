package datatype_test

import (
	"fmt"
	"log"

	"github.com/ddt/ddt/datatype"
)

func ExampleRepresentation_PackSize() {
	long, _ := datatype.Predefined("MPI_LONG")
	fmt.Println(datatype.External32.PackSize(long, 10))
	// Output: 40 <nil>
}

func ExampleRepresentation_Cast() {
	short, err := datatype.External32.Cast(datatype.Float64, datatype.Float16)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(short)
	fmt.Println(short.PackSize(datatype.Float64, 1000))
	// Output:
	// external32 with float64 as float16
	// 2000 <nil>
}

func ExampleRepresentation_Match() {
	long, _ := datatype.Predefined("MPI_LONG")
	fmt.Println(datatype.External32.Match(long, 1, datatype.Int32, 1))
	fmt.Println(datatype.External32.Match(long, 1, datatype.Int64, 1))
	// Output:
	// <nil>
	// type signatures differ: element 0 is sent as MPI_LONG but received as int64
}
