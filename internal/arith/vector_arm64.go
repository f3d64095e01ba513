//go:build !purego && !race

package arith

import (
	"unsafe"

	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/nest"
)

var vectorKernels = map[vectorKey]vectorCode{
	keyOf(Sum, element.Uint, 1):      {narrow: sumUint8NEON},
	keyOf(Sum, element.Uint, 2):      {narrow: sumUint16NEON},
	keyOf(Sum, element.Uint, 4):      {narrow: sumUint32NEON},
	keyOf(Sum, element.Uint, 8):      {narrow: sumUint64NEON},
	keyOf(Sum, element.Float, 4):     {narrow: sumFloat32NEON},
	keyOf(Sum, element.Float, 8):     {narrow: sumFloat64NEON},
	keyOf(BitAnd, element.Uint, 1):   {narrow: bitAndNEON},
	keyOf(BitAnd, element.Uint, 2):   {narrow: bitAndNEON},
	keyOf(BitAnd, element.Uint, 4):   {narrow: bitAndNEON},
	keyOf(BitAnd, element.Uint, 8):   {narrow: bitAndNEON},
	keyOf(BitOr, element.Uint, 1):    {narrow: bitOrNEON},
	keyOf(BitOr, element.Uint, 2):    {narrow: bitOrNEON},
	keyOf(BitOr, element.Uint, 4):    {narrow: bitOrNEON},
	keyOf(BitOr, element.Uint, 8):    {narrow: bitOrNEON},
	keyOf(BitXor, element.Uint, 1):   {narrow: bitXorNEON},
	keyOf(BitXor, element.Uint, 2):   {narrow: bitXorNEON},
	keyOf(BitXor, element.Uint, 4):   {narrow: bitXorNEON},
	keyOf(BitXor, element.Uint, 8):   {narrow: bitXorNEON},
	keyOf(replace, element.Uint, 1):  {narrow: replaceNEON},
	keyOf(replace, element.Uint, 2):  {narrow: replaceNEON},
	keyOf(replace, element.Uint, 4):  {narrow: replaceNEON},
	keyOf(replace, element.Uint, 8):  {narrow: replaceNEON},
	keyOf(reverse, element.Uint, 2):  {narrow: reverseUint16NEON},
	keyOf(reverse, element.Uint, 4):  {narrow: reverseUint32NEON},
	keyOf(reverse, element.Uint, 8):  {narrow: reverseUint64NEON},
	keyOf(reverse, element.Uint, 16): {narrow: reverseUint128NEON},
}

func keyOf(op Op, kind element.Kind, size int) vectorKey {
	return vectorKey{op, element.Format{Kind: kind, Size: size}, element.Format{Kind: kind, Size: size}}
}

const vectorsTakeSingles = false

func sumUint8NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)
func sumUint16NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)
func sumUint32NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)
func sumUint64NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)
func sumFloat32NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)
func sumFloat64NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)
func bitAndNEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)
func bitOrNEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)
func bitXorNEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)
func replaceNEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)
func reverseUint16NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)
func reverseUint32NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)
func reverseUint64NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)
func reverseUint128NEON(dst, src unsafe.Pointer, size int, grid *nest.Grid)
