package datatype_test

import (
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// A matrix arrives transposed, through a buffer of 64 KiB.
func ExampleTile() {
	const rows, cols, chunk = 1000, 600, 64 << 10
	matrix, transposed := make([]float32, rows*cols), make([]float32, cols*rows)
	matrix[7*cols+500] = 42

	send := datatype.Must(datatype.Array([]int{rows, cols}, datatype.RowMajor, datatype.Float32).Permute().Type())
	recv := datatype.Must(datatype.Contiguous(rows*cols, datatype.Float32))
	send, recv, err := datatype.Tile(send, recv, chunk)
	if err != nil {
		log.Fatal(err)
	}

	src, err1 := segment.New(matrix, 1, send)
	dst, err2 := segment.New(transposed, 1, recv)
	if err := errors.Join(err1, err2); err != nil {
		log.Fatal(err)
	}
	for buf := make([]byte, chunk); ; {
		n, err := src.Read(buf)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		if _, err := dst.Write(buf[:n]); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(transposed[500*rows+7])
	// Output: 42
}
