// This program only packs.
package main

import (
	"fmt"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

func main() {
	column := datatype.Must(datatype.Vector(4, 1, 4, datatype.Float64))
	fmt.Println(segment.Pack(make([]byte, 32), make([]float64, 16), 1, column))
}
