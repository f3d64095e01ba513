//go:build !purego && !race

package arith

import (
	"unsafe"

	"github.com/ddt/ddt/internal/nest"
)

var x87Format = Format{X87, 16}

func sumX87(dst, src unsafe.Pointer, size int, grid *nest.Grid)
func prodX87(dst, src unsafe.Pointer, size int, grid *nest.Grid)
func minX87(dst, src unsafe.Pointer, size int, grid *nest.Grid)
func maxX87(dst, src unsafe.Pointer, size int, grid *nest.Grid)
