package datatype

import (
	"fmt"
	"slices"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/limit"
)

// Contiguous returns count copies of old in a row, like a Go array. Copy i begins
// at i times the extent of old.
func Contiguous(count int, old *Type) (*Type, error) {
	return build(arguments{by: ByContiguous, nums: [3]int{count}, old: old.desc()})
}

// Vector returns count evenly spaced blocks, each of blockLen copies of old. The
// stride is the distance from the start of one block to the start of the next,
// counted in copies of old. For example, Vector(rows, 1, cols, Float64) is a column
// of a row-major matrix.
func Vector(count, blockLen, stride int, old *Type) (*Type, error) {
	return build(arguments{by: ByVector, nums: [3]int{count, blockLen, stride}, old: old.desc()})
}

// HVector is like [Vector], but its stride is counted in bytes.
func HVector(count, blockLen, strideBytes int, old *Type) (*Type, error) {
	return build(arguments{by: ByHVector, nums: [3]int{count, blockLen, strideBytes}, old: old.desc()})
}

// Indexed returns a list of blocks, in the order given. Block i has blockLens[i]
// copies of old and begins at displs[i], which is counted in copies of old.
func Indexed(blockLens, displs []int, old *Type) (*Type, error) {
	return buildIndexed(ByIndexed, blockLens, displs, old)
}

// HIndexed is like [Indexed], but its displacements are counted in bytes.
func HIndexed(blockLens, displs []int, old *Type) (*Type, error) {
	return buildIndexed(ByHIndexed, blockLens, displs, old)
}

func buildIndexed(by Constructor, blockLens, displs []int, old *Type) (*Type, error) {
	if len(blockLens) != len(displs) {
		return nil, badArgument(by.String(), "%d blockLens but %d displs", len(blockLens), len(displs))
	}
	return build(arguments{by: by, ints: limit.Concat(blockLens, displs), old: old.desc()})
}

// IndexedBlock is like [Indexed], but all blocks have the same length.
func IndexedBlock(blockLen int, displs []int, old *Type) (*Type, error) {
	return build(arguments{by: ByIndexedBlock, nums: [3]int{blockLen}, ints: limit.Clone(displs), old: old.desc()})
}

// HIndexedBlock is like [IndexedBlock], but its displacements are counted in bytes.
func HIndexedBlock(blockLen int, displs []int, old *Type) (*Type, error) {
	return build(arguments{by: ByHIndexedBlock, nums: [3]int{blockLen}, ints: limit.Clone(displs), old: old.desc()})
}

// A Field is one block of a [Struct]: Count copies of Type, which begin at byte
// Offset.
type Field struct {
	Count, Offset int
	Type          *Type
}

// Struct returns a list of blocks that may differ in type, in the order given. To
// describe a Go struct, use [Of], which finds the offsets for you.
func Struct(fields ...Field) (*Type, error) {
	n := len(fields)
	a := arguments{by: ByStruct, ints: make([]int, 2*n), members: make([]*desc, n)}
	for i, f := range fields {
		a.ints[i], a.ints[n+i], a.members[i] = f.Count, f.Offset, f.Type.desc()
	}
	return build(a)
}

// field returns the count and offset of member i of a struct or pair.
func (a *arguments) field(i int) (count, offset int) {
	return a.ints[i], a.ints[len(a.members)+i]
}

// Resized returns the entries of old with a new lower bound and extent, both in
// bytes. The data of one copy stays where it is; what changes is the distance from
// each copy to the next. Any markers of old are replaced by two new ones, at lb and
// at lb + extent.
func Resized(old *Type, lb, extent int) (*Type, error) {
	return build(arguments{by: ByResized, nums: [3]int{lb, extent}, old: old.desc()})
}

// Dup returns a new type with the same type map as old, as MPI_Type_dup does. It is
// meant for bindings.
//
// The new type has its own handle and references, and no name. It is committed if
// old is. It gets the attributes of old that their keys' copy callbacks pass on. If
// a callback fails, Dup deletes the attributes copied so far and returns the error.
func Dup(old *Type) (*Type, error) {
	t, err := build(arguments{by: ByDup, old: old.desc()})
	if err != nil {
		return nil, err
	}
	if old.IsCommitted() {
		t.d.compiled.Store(old.compiled())
	}
	if err := copyAttributes(t.d, old.d); err != nil {
		return nil, err
	}
	return t, nil
}

// Strided returns the cells of an array that is given by a shape and strides, as
// gonum, PyTorch and DLPack give it. Dimension i has shape[i] indexes, and
// strides[i] is the distance between them, counted in copies of old. NumPy counts
// strides in bytes, so divide those by the size of an element.
//
// In the stream, the last index varies fastest. With no dimensions, the result is
// one copy of old. If you know the shape of the whole array, [Array] works out the
// strides for you.
func Strided(shape, strides []int, old *Type) (*Type, error) {
	const op = "Strided"
	switch {
	case old.desc() == nil:
		return nil, noType(op, "old")
	case len(shape) != len(strides):
		return nil, badArgument(op, "shape has %d dimensions but strides has %d", len(shape), len(strides))
	case len(shape) == 0:
		return Contiguous(1, old)
	}
	t := old
	for i, n := range slices.Backward(shape) {
		if n < 0 {
			return nil, negative(op, indexed("shape", i), n)
		}
		var m checked.Math
		stride := m.Mul(strides[i], old.Extent())
		if m.Overflow {
			return nil, fmt.Errorf("%w: %s: strides[%d] is %d extents of %d bytes", ErrOverflow, op, i, strides[i], old.Extent())
		}
		var err error
		if t, err = HVector(n, 1, stride, t); err != nil {
			return nil, err
		}
	}
	return t, nil
}
