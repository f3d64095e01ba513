// This program reduces.
package main

import (
	"fmt"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

func main() {
	dst, _ := segment.New(make([]float64, 4), 4, datatype.Float64)
	src, _ := segment.New(make([]float64, 4), 4, datatype.Float64)
	fmt.Println(segment.Reduce(dst, src, segment.Sum))
}
