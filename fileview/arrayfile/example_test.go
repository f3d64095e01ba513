package arrayfile_test

import (
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fileview/arrayfile"
	"github.com/ddt/ddt/segment"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	f := must(os.CreateTemp("", "*.npy"))
	defer func() { check(errors.Join(f.Close(), os.Remove(f.Name()))) }()

	matrix := must(arrayfile.Create(f, []int{2, 3}, datatype.RowMajor, datatype.Float32))
	cells := must(segment.Of([]float32{1, 2, 3, 4, 5, 6}))
	check(matrix.Write(f, matrix.View(), cells))

	a := must(arrayfile.List(f, must(f.Stat()).Size()))[0]
	column := make([]float32, a.Shape[0])
	check(a.Read(must(segment.Of(column)), f, a.View().Subscript("[:, -1]")))
	fmt.Println(a.DType, a.Shape, column)
	// Output: float32 [2 3] [3 6]
}
