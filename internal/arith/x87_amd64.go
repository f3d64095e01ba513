//go:build !purego && !race

package arith

import (
	"unsafe"

	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/nest"
)

var x87Format = element.Format{Kind: element.X87, Size: 16}

func sumX87(dst, src unsafe.Pointer, size int, grid *nest.Grid)
func prodX87(dst, src unsafe.Pointer, size int, grid *nest.Grid)
func minX87(dst, src unsafe.Pointer, size int, grid *nest.Grid)
func maxX87(dst, src unsafe.Pointer, size int, grid *nest.Grid)
