//go:build !purego && !race

package arith

import (
	"unsafe"

	"github.com/ddt/ddt/internal/nest"
)

var vectorKernels = map[vectorKey]vectorCode{
	keyOf(Sum, unsigned, 1):      {narrow: sumUint8NEON},
	keyOf(Sum, unsigned, 2):      {narrow: sumUint16NEON},
	keyOf(Sum, unsigned, 4):      {narrow: sumUint32NEON},
	keyOf(Sum, unsigned, 8):      {narrow: sumUint64NEON},
	keyOf(Sum, Float, 4):         {narrow: sumFloat32NEON},
	keyOf(Sum, Float, 8):         {narrow: sumFloat64NEON},
	keyOf(BitAnd, unsigned, 1):   {narrow: bitAndNEON},
	keyOf(BitAnd, unsigned, 2):   {narrow: bitAndNEON},
	keyOf(BitAnd, unsigned, 4):   {narrow: bitAndNEON},
	keyOf(BitAnd, unsigned, 8):   {narrow: bitAndNEON},
	keyOf(BitOr, unsigned, 1):    {narrow: bitOrNEON},
	keyOf(BitOr, unsigned, 2):    {narrow: bitOrNEON},
	keyOf(BitOr, unsigned, 4):    {narrow: bitOrNEON},
	keyOf(BitOr, unsigned, 8):    {narrow: bitOrNEON},
	keyOf(BitXor, unsigned, 1):   {narrow: bitXorNEON},
	keyOf(BitXor, unsigned, 2):   {narrow: bitXorNEON},
	keyOf(BitXor, unsigned, 4):   {narrow: bitXorNEON},
	keyOf(BitXor, unsigned, 8):   {narrow: bitXorNEON},
	keyOf(replace, unsigned, 1):  {narrow: replaceNEON},
	keyOf(replace, unsigned, 2):  {narrow: replaceNEON},
	keyOf(replace, unsigned, 4):  {narrow: replaceNEON},
	keyOf(replace, unsigned, 8):  {narrow: replaceNEON},
	keyOf(reverse, unsigned, 2):  {narrow: reverseUint16NEON},
	keyOf(reverse, unsigned, 4):  {narrow: reverseUint32NEON},
	keyOf(reverse, unsigned, 8):  {narrow: reverseUint64NEON},
	keyOf(reverse, unsigned, 16): {narrow: reverseUint128NEON},
}

func keyOf(op Op, kind Kind, size int) vectorKey {
	return vectorKey{op, Format{kind, size}, Format{kind, size}}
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
