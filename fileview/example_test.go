package fileview_test

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fileview"
	"github.com/ddt/ddt/segment"
)

// writeColumns stores a block of 3 rows and 2 columns in a matrix of 3 × 4.
func writeColumns(f *os.File, first int, block []float32) error {
	columns, err := datatype.Subarray([]int{3, 4}, []int{3, 2}, []int{0, first}, datatype.RowMajor, datatype.Float32)
	if err != nil {
		return err
	}
	view, err := fileview.New(0, 1, columns)
	if err != nil {
		return err
	}
	src, err := segment.New(block, len(block), datatype.Float32)
	if err != nil {
		return err
	}
	return view.Write(f, src)
}

// readTransposed loads the matrix of 3 × 4 column by column.
func readTransposed(r io.ReaderAt, matrix []float32) error {
	byColumns, err := datatype.Strided([]int{4, 3}, []int{1, 4}, datatype.Float32)
	if err != nil {
		return err
	}
	view, err := fileview.New(0, 1, byColumns)
	if err != nil {
		return err
	}
	dst, err := segment.New(matrix, len(matrix), datatype.Float32)
	if err != nil {
		return err
	}
	return view.Read(dst, r)
}

// Two writers fill the halves of a matrix, as two processes could, with no lock.
func Example() {
	f, err := os.CreateTemp("", "matrix")
	check(err)
	defer func() { check(f.Close()); check(os.Remove(f.Name())) }()

	done := make(chan error)
	go func() { done <- writeColumns(f, 0, []float32{0, 1, 10, 11, 20, 21}) }()
	check(writeColumns(f, 2, []float32{2, 3, 12, 13, 22, 23}))
	check(<-done)

	matrix := make([]float32, 12)
	check(readTransposed(f, matrix))
	fmt.Println(matrix)
	// Output: [0 10 20 1 11 21 2 12 22 3 13 23]
}

// The file holds a header of 4 bytes, and then two channels of big-endian int16.
func ExampleView_representation() {
	file := bytes.NewReader([]byte{'P', 'C', 'M', '!', 0, 1, 9, 9, 1, 0, 9, 9, 0xff, 0xfe, 9, 9})
	samples := make([]int32, 3)
	dst, err := segment.New(samples, len(samples), datatype.Int32)
	check(err)

	left := datatype.Must(datatype.Vector(3, 1, 2, datatype.Int16))
	view, err := fileview.New(4, 1, left)
	check(err)
	view.Representation, err = datatype.External32.Cast(datatype.Int32, datatype.Int16)
	check(err)
	check(view.Read(dst, file))

	fmt.Println(samples)
	// Output: [1 256 -2]
}

// A view that is larger than memory is read a section at a time.
func ExampleView_Section() {
	file := bytes.NewReader([]byte("a.b.c.d.e.f.g"))
	view, err := fileview.New(0, 1, datatype.Must(datatype.Vector(7, 1, 2, datatype.Byte)))
	check(err)

	buf := make([]byte, 3)
	for pos := int64(0); pos < view.Size(); pos += int64(len(buf)) {
		chunk := buf[:min(int64(len(buf)), view.Size()-pos)]
		section, err := view.Section(pos, pos+int64(len(chunk)))
		check(err)
		dst, err := segment.New(chunk, len(chunk), datatype.Byte)
		check(err)
		check(section.Read(dst, file))
		fmt.Printf("%s\n", chunk)
	}
	// Output:
	// abc
	// def
	// g
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
