//go:build !purego && !race

package arith

import (
	"unsafe"

	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/nest"
)

// assemblyTakesSingles is false because the twins are faster on single elements.
const assemblyTakesSingles = false

var routines = [...]routine{
	{op: Sum, dst: element.Format{Kind: element.Uint, Size: 1}, src: element.Format{Kind: element.Uint, Size: 1}, narrow: 1},
	{op: Sum, dst: element.Format{Kind: element.Uint, Size: 2}, src: element.Format{Kind: element.Uint, Size: 2}, narrow: 2},
	{op: Sum, dst: element.Format{Kind: element.Uint, Size: 4}, src: element.Format{Kind: element.Uint, Size: 4}, narrow: 3},
	{op: Sum, dst: element.Format{Kind: element.Uint, Size: 8}, src: element.Format{Kind: element.Uint, Size: 8}, narrow: 4},
	{op: Sum, dst: element.Format{Kind: element.Float, Size: 4}, src: element.Format{Kind: element.Float, Size: 4}, narrow: 5},
	{op: Sum, dst: element.Format{Kind: element.Float, Size: 8}, src: element.Format{Kind: element.Float, Size: 8}, narrow: 6},
	{op: BitAnd, dst: element.Format{Kind: element.Uint, Size: 1}, src: element.Format{Kind: element.Uint, Size: 1}, narrow: 7},
	{op: BitOr, dst: element.Format{Kind: element.Uint, Size: 1}, src: element.Format{Kind: element.Uint, Size: 1}, narrow: 8},
	{op: BitXor, dst: element.Format{Kind: element.Uint, Size: 1}, src: element.Format{Kind: element.Uint, Size: 1}, narrow: 9},
	{op: reverse, dst: element.Format{Kind: element.Uint, Size: 2}, src: element.Format{Kind: element.Uint, Size: 2}, narrow: 10},
	{op: reverse, dst: element.Format{Kind: element.Uint, Size: 4}, src: element.Format{Kind: element.Uint, Size: 4}, narrow: 11},
	{op: reverse, dst: element.Format{Kind: element.Uint, Size: 8}, src: element.Format{Kind: element.Uint, Size: 8}, narrow: 12},
	{op: reverse, dst: element.Format{Kind: element.Uint, Size: 16}, src: element.Format{Kind: element.Uint, Size: 16}, narrow: 13},
}

func callAssembly(f function, dst, src unsafe.Pointer, size int, g *nest.Grid) {
	switch f {
	case 1:
		sumUint8NEON(dst, src, size, g)
	case 2:
		sumUint16NEON(dst, src, size, g)
	case 3:
		sumUint32NEON(dst, src, size, g)
	case 4:
		sumUint64NEON(dst, src, size, g)
	case 5:
		sumFloat32NEON(dst, src, size, g)
	case 6:
		sumFloat64NEON(dst, src, size, g)
	case 7:
		bitAndNEON(dst, src, size, g)
	case 8:
		bitOrNEON(dst, src, size, g)
	case 9:
		bitXorNEON(dst, src, size, g)
	case 10:
		reverseUint16NEON(dst, src, size, g)
	case 11:
		reverseUint32NEON(dst, src, size, g)
	case 12:
		reverseUint64NEON(dst, src, size, g)
	case 13:
		reverseUint128NEON(dst, src, size, g)
	}
}

//go:noescape
func sumUint8NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)

//go:noescape
func sumUint16NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)

//go:noescape
func sumUint32NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)

//go:noescape
func sumUint64NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)

//go:noescape
func sumFloat32NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)

//go:noescape
func sumFloat64NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)

//go:noescape
func bitAndNEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)

//go:noescape
func bitOrNEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)

//go:noescape
func bitXorNEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)

//go:noescape
func reverseUint16NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)

//go:noescape
func reverseUint32NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)

//go:noescape
func reverseUint64NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)

//go:noescape
func reverseUint128NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)
