package segment_test

import (
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

func ExamplePack() {
	everyOther := datatype.Must(datatype.Vector(4, 1, 2, datatype.Byte))
	packed := make([]byte, everyOther.Size())
	if _, err := segment.Pack(packed, []byte("a.b.c.d"), 1, everyOther); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", packed)
	// Output: abcd
}

// over returns the segment of one copy of a type over some text.
func over(text []byte, notation string) *segment.Segment {
	s, err := segment.New(text, 1, datatype.Must(datatype.Parse(notation)))
	if err != nil {
		log.Fatal(err)
	}
	return s
}

func ExampleSegment_WriteTo() {
	s := over([]byte("ab..cd..ef"), "vector(3, 2, 4, byte)")
	if _, err := s.WriteTo(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output: abcdef
}

func ExampleSegment_Fill() {
	text := []byte("..........")
	s := over(text, "vector(3, 2, 4, byte)")
	n, err := s.Fill(strings.NewReader("abc"))
	fmt.Printf("%s %d %v\n", text, n, err)
	n, err = s.Fill(strings.NewReader("def, and the next message"))
	fmt.Printf("%s %d %v\n", text, n, err)
	// Output:
	// ab..c..... 3 unexpected EOF
	// ab..cd..ef 3 <nil>
}

func ExampleSegment_Slices() {
	slices, err := over([]byte("ab..cd..ef"), "vector(3, 2, 4, byte)").Slices(1, 6)
	if err != nil {
		log.Fatal(err)
	}
	for run := range slices {
		fmt.Printf("%s\n", run)
	}
	// Output:
	// b
	// cd
	// ef
}

func ExampleRuns() {
	column := datatype.Must(datatype.Vector(3, 1, 10, datatype.Float64))
	runs, err := segment.Runs(column, 1, 4, 24)
	if err != nil {
		log.Fatal(err)
	}
	for run := range runs {
		fmt.Printf("%+v\n", run)
	}
	// Output:
	// {Offset:4 Len:4}
	// {Offset:80 Len:8}
	// {Offset:160 Len:8}
}

func ExampleRunStart() {
	column := datatype.Must(datatype.Vector(1_000_000, 1, 10, datatype.Float64))
	first, err := segment.RunStart(column, 1, 999_998)
	if err != nil {
		log.Fatal(err)
	}
	runs, err := segment.Runs(column, 1, first, column.Size())
	if err != nil {
		log.Fatal(err)
	}
	for run := range runs {
		fmt.Printf("%+v\n", run)
	}
	// Output:
	// {Offset:79999840 Len:8}
	// {Offset:79999920 Len:8}
}

func ExampleRunPairs() {
	threes := datatype.Must(datatype.Vector(2, 3, 10, datatype.Byte))
	twos := datatype.Must(datatype.Vector(3, 2, 100, datatype.Byte))
	puts, err := segment.RunPairs(threes, 1, twos, 1, 0, 6)
	if err != nil {
		log.Fatal(err)
	}
	for put := range puts {
		fmt.Printf("%+v\n", put)
	}
	// Output:
	// {Dst:0 Src:0 Len:2}
	// {Dst:2 Src:100 Len:1}
	// {Dst:10 Src:101 Len:1}
	// {Dst:11 Src:200 Len:2}
}

func ExampleJoin() {
	message, err := segment.Join(over([]byte("head:"), "contiguous(5, byte)"), over([]byte("b.o.d.y"), "vector(4, 1, 2, byte)"))
	if err != nil {
		log.Fatal(err)
	}
	packed, err := io.ReadAll(message)
	fmt.Printf("%s %v\n", packed, err)
	// Output: head:body <nil>
}

func ExampleCopy() {
	grid := []byte("abc" + "..." + "...")
	row, lastColumn := over(grid, "contiguous(2, byte)"), over(grid, "indexed_block(1, [5, 8], byte)")
	n, err := segment.Copy(lastColumn, row)
	fmt.Printf("%s %d %v\n", grid, n, err)
	// Output: abc..a..b 2 <nil>
}

func ExampleAlloc() {
	backwards := datatype.Must(datatype.Vector(4, 1, -1, datatype.Byte))
	buf, origin, err := segment.Alloc[byte](1, backwards)
	if err != nil {
		log.Fatal(err)
	}
	s, err := segment.NewAt(buf, origin, 1, backwards)
	if err != nil {
		log.Fatal(err)
	}
	n, err := s.Write([]byte("stop"))
	fmt.Printf("%s %d %d %v\n", buf, origin, n, err)
	// Output: pots 3 4 <nil>
}
