package fragment_test

import (
	"fmt"
	"log"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fragment"
	"github.com/ddt/ddt/segment"
)

// Fragments cut numbers apart, overlap and come twice, and each number is added once.
func ExampleReassembler() {
	stream := make([]byte, 12)
	if _, err := segment.Pack(stream, []int32{1, 2, 3}, 3, datatype.Int32); err != nil {
		log.Fatal(err)
	}
	totals := []int32{10, 20, 30}
	s, err := segment.New(totals, 3, datatype.Int32)
	if err != nil {
		log.Fatal(err)
	}
	sum, err := s.Accumulator(segment.Sum)
	if err != nil {
		log.Fatal(err)
	}

	r := fragment.NewReassembler(sum)
	for _, f := range [][2]int64{{7, 12}, {7, 12}, {0, 5}, {3, 9}} {
		if _, err := r.WriteAt(stream[f[0]:f[1]], f[0]); err != nil {
			log.Fatal(err)
		}
		for first, end := range r.Missing() {
			fmt.Printf("missing [%d, %d) ", first, end)
		}
		fmt.Println(totals, r.Done())
	}
	// Output:
	// missing [0, 7) [10 20 33] false
	// missing [0, 7) [10 20 33] false
	// missing [5, 7) [11 20 33] false
	// [11 22 33] true
}
