// Package elementwise applies an operation to the elements of a region: it combines
// them with the elements of a stream, or converts them to or from a representation.
//
// A [Layout] says where the elements of a type lie. From it come a [Reduction] for
// each operation and a [Conversion] for each representation. Both can work in several
// ways, such as on the elements where they lie, or on a chunk that package plan has
// packed. choose.go picks one, once for each type.
//
// To work on elements where they lie, a loop whose leaves are tagged with their
// elements is compiled into a [Plan], which serves every operation. Its leaves are
// called sheets. A sheet sorts the blocks of a few thousand elements into columns, one for
// each kind of element and size of block. One call of a kernel takes a whole column,
// through all rows of the repetition around the sheet. So however a record mixes its
// fields, a batch of records costs one call for each kind of field.
//
//	struct{int32; float64; int32; float64} × 1000
//
//	repeat 1000, stride 32
//	  sheet: int32 at [0, 16], float64 at [8, 24]
//
// Going by columns changes the order of the elements, but never the order of two
// that share a byte. Rows that might share one are spelled out in a sheet of their
// own, where the compiler can see every block. Byte plans have no such rule, and may
// merge, overlap and reorder their moves. That is why the two engines are separate.
package elementwise

import (
	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/access"
)

var loops = dataloop.Internal.Export(&access.Key)
