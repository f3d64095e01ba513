package segment_test

import (
	"fmt"
	"log"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// Elements may hold pointers where the type has gaps.
func ExampleNew_pointers() {
	type star struct {
		Name string
		Mass float64
	}
	stars := []star{{"Sirius", 2.06}, {"Vega", 2.14}}
	mass := datatype.Must(datatype.FieldsOf[star]("Mass"))
	s, err := segment.New(stars, len(stars), mass)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.Size())

	_, err = segment.New(stars, 1, datatype.Float64)
	fmt.Println(err)
	// Output:
	// 16
	// element type holds pointers: in a buffer of segment_test.star, the data touches field Name (string)
}
