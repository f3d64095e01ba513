package fuzz_test

import (
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/segment"
)

// In a fuzz target, the data comes from the fuzzer: see examples/transport.
func ExampleCheck() {
	data := []byte("any bytes make a message")
	whole := func(dst, src *segment.Segment) error {
		_, err := io.Copy(dst, src)
		return err
	}
	fmt.Println(fuzz.Check(data, whole))

	short := func(dst, src *segment.Segment) error {
		_, err := io.CopyN(dst, src, src.Size()-1)
		return err
	}
	fmt.Println(strings.HasSuffix(strings.Split(fuzz.Check(data, short).Error(), "\n")[0], "is missing"))
	// Output:
	// <nil>
	// true
}

func ExampleExpand() {
	m, err := fuzz.Expand(datatype.Must(datatype.Vector(2, 2, -3, datatype.Int16)))
	if err != nil {
		log.Fatal(err)
	}
	for e := range m.Entries() {
		fmt.Println(e.Type, "at", e.Offset)
	}
	fmt.Println("bounds", m.LB(), m.UB())
	fmt.Println("stream", m.Offsets())
	for offset, n := range m.Runs() {
		fmt.Println("run of", n, "at", offset)
	}
	// Output:
	// int16 at 0
	// int16 at 2
	// int16 at -6
	// int16 at -4
	// bounds -6 4
	// stream [0 1 2 3 -6 -5 -4 -3]
	// run of 4 at 0
	// run of 4 at -6
}
