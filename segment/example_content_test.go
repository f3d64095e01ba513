package segment_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// countAndValues returns a message of an int32 and two float64s, from two arrays.
func countAndValues() *segment.Segment {
	count, err1 := segment.New([]int32{2}, 1, datatype.Int32)
	values, err2 := segment.New([]float64{0.5, 1.5}, 2, datatype.Float64)
	message, err3 := segment.Join(count, values)
	if err := errors.Join(err1, err2, err3); err != nil {
		log.Fatal(err)
	}
	return message
}

func ExampleMatch() {
	integers, err := segment.New(make([]int32, 5), 5, datatype.Int32)
	if err != nil {
		log.Fatal(err)
	}
	var mismatch *datatype.MismatchError
	if errors.As(segment.Match(countAndValues(), integers), &mismatch) {
		fmt.Println("element", mismatch.Element, "is", mismatch.Sent, "and not", mismatch.Recv)
	}
	// Output: element 1 is float64 and not int32
}

func ExampleSegment_Signature() {
	type record struct {
		Count  int32
		Values [2]float64
	}
	fmt.Println(countAndValues().Signature() == datatype.Must(datatype.Of[record]()).Signature())
	// Output: true
}

func ExampleSegment_Boundaries() {
	fmt.Println(countAndValues().Boundaries(10))
	// Output: 4 12
}
