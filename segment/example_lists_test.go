package segment_test

import (
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

func printStream(s *segment.Segment) {
	stream, err := io.ReadAll(s)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", stream)
}

func ExampleResetIndexed() {
	letters := []byte("abcdefgh")
	var s segment.Segment
	for _, picks := range [][]int32{{2, 0, 1}, {5, 4, 4, 3}, {7, 8}} {
		if err := segment.ResetIndexed(&s, letters, picks, datatype.Uint8); err != nil {
			fmt.Println(err)
			break
		}
		printStream(&s)
	}
	// Output:
	// cab
	// feed
	// data outside the buffer: indexes[1] = 8, but only indexes 0 to 7 lie inside the buffer
}

// The same column from each of several rows.
func ExampleResetRows() {
	rows := [][]byte{[]byte("cat"), []byte("fox"), []byte("owl")}
	second := datatype.Must(datatype.IndexedBlock(1, []int{1}, datatype.Uint8))
	var s segment.Segment
	if err := segment.ResetRows(&s, rows, 1, second); err != nil {
		log.Fatal(err)
	}
	printStream(&s)
	// Output: aow
}

// All of each row, whatever its length.
func ExampleResetRagged() {
	rows := [][]byte{[]byte("ant"), nil, []byte("elope")}
	var s segment.Segment
	if err := segment.ResetRagged(&s, rows, datatype.Uint8); err != nil {
		log.Fatal(err)
	}
	printStream(&s)
	// Output: antelope
}

func ExampleResetBlocks() {
	var s segment.Segment
	if err := segment.ResetBlocks(&s, []byte("houseboat"), []int{5, 0}, []int{4, 5}, datatype.Byte); err != nil {
		log.Fatal(err)
	}
	printStream(&s)
	// Output: boathouse
}

func ExampleSegment_Section() {
	whole, err1 := segment.Of([]byte("datatype"))
	section, err2 := whole.Section(4, 8)
	if err := errors.Join(err1, err2); err != nil {
		log.Fatal(err)
	}
	printStream(section)
	// Output: type
}

func ExampleZip() {
	files, err1 := segment.New([]byte("egf"), 3, datatype.Byte)
	ranks, err2 := segment.New([]byte("413"), 3, datatype.Byte)
	squares, err3 := segment.Zip(files, ranks)
	if err := errors.Join(err1, err2, err3); err != nil {
		log.Fatal(err)
	}
	printStream(squares)
	// Output: e4g1f3
}

// One list picks from all columns.
func ExampleResetZip() {
	files, ranks := []byte("egf"), []byte("413")
	var file, rank, squares segment.Segment
	for _, picks := range [][]int{{2, 0}, {1}} {
		if err := errors.Join(
			segment.ResetIndexed(&file, files, picks, datatype.Uint8),
			segment.ResetIndexed(&rank, ranks, picks, datatype.Uint8),
			segment.ResetZip(&squares, &file, &rank),
		); err != nil {
			log.Fatal(err)
		}
		printStream(&squares)
	}
	// Output:
	// f3e4
	// g1
}

// A message follows two arrays that change places.
func ExampleResetJoin() {
	now, next := []byte("tick"), []byte("tock")
	var first, second, message segment.Segment
	for range 2 {
		if err := errors.Join(
			segment.Reset(&first, now, 0, 4, datatype.Byte),
			segment.Reset(&second, next, 0, 4, datatype.Byte),
			segment.ResetJoin(&message, &first, &second),
		); err != nil {
			log.Fatal(err)
		}
		printStream(&message)
		now, next = next, now
	}
	// Output:
	// ticktock
	// tocktick
}

// The chunks of a transpose hold many columns each, so that they share cache lines.
func ExampleSegment_ChunkSize() {
	matrix := make([]float32, 1024*1024)
	array := datatype.Array([]int{1024, 1024}, datatype.RowMajor, datatype.Float32)
	s, err := segment.New(matrix, 1, datatype.Must(array.Permute(1, 0).Type()))
	if err != nil {
		log.Fatal(err)
	}
	chunk, sent := make([]byte, s.ChunkSize()), 0
	for n, _ := s.Read(chunk); n > 0; n, _ = s.Read(chunk) {
		sent += n // a transport would send chunk[:n]
	}
	fmt.Println(sent, "bytes; larger chunks than usual:", len(chunk) > 64<<10)
	// Output: 4194304 bytes; larger chunks than usual: true
}
