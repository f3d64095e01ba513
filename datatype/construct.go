package datatype

import (
	"fmt"
	"slices"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/limit"
)

// Contiguous returns count copies of old, each one extent after the last.
func Contiguous(count int, old *Type) (*Type, error) {
	return build(arguments{by: ByContiguous, nums: [3]int{count}, old: old.desc()})
}

// Vector returns count blocks of blockLen copies of old. Each block begins
// stride extents of old after the one before.
func Vector(count, blockLen, stride int, old *Type) (*Type, error) {
	return build(arguments{by: ByVector, nums: [3]int{count, blockLen, stride}, old: old.desc()})
}

// HVector is [Vector] with the stride in bytes.
func HVector(count, blockLen, strideBytes int, old *Type) (*Type, error) {
	return build(arguments{by: ByHVector, nums: [3]int{count, blockLen, strideBytes}, old: old.desc()})
}

// Indexed returns blocks of copies of old, in the order given. Block i has
// blockLens[i] copies and begins at displs[i] extents of old.
func Indexed(blockLens, displs []int, old *Type) (*Type, error) {
	return buildIndexed(ByIndexed, blockLens, displs, old)
}

// HIndexed is [Indexed] with the displacements in bytes.
func HIndexed(blockLens, displs []int, old *Type) (*Type, error) {
	return buildIndexed(ByHIndexed, blockLens, displs, old)
}

func buildIndexed(by Constructor, blockLens, displs []int, old *Type) (*Type, error) {
	if len(blockLens) != len(displs) {
		return nil, badArgument(by.String(), "%d blockLens but %d displs", len(blockLens), len(displs))
	}
	return build(arguments{by: by, ints: limit.Concat(blockLens, displs), old: old.desc()})
}

// IndexedBlock is [Indexed] with one length for all blocks.
func IndexedBlock(blockLen int, displs []int, old *Type) (*Type, error) {
	return build(arguments{by: ByIndexedBlock, nums: [3]int{blockLen}, ints: limit.Clone(displs), old: old.desc()})
}

// HIndexedBlock is [IndexedBlock] with the displacements in bytes.
func HIndexedBlock(blockLen int, displs []int, old *Type) (*Type, error) {
	return build(arguments{by: ByHIndexedBlock, nums: [3]int{blockLen}, ints: limit.Clone(displs), old: old.desc()})
}

// A Field is one block of a struct: Count copies of Type, from byte Offset on.
type Field struct {
	Count, Offset int
	Type          *Type
}

// Struct returns blocks of different types, in the order given.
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

// Resized returns old with its markers replaced by a lower one at lb and an
// upper one at lb + extent. The data stays where it is.
func Resized(old *Type, lb, extent int) (*Type, error) {
	return build(arguments{by: ByResized, nums: [3]int{lb, extent}, old: old.desc()})
}

// Dup returns a new type with the type map of old, committed if old is. It has
// a handle and references of its own, no name, and those attributes that their
// keys' copy callbacks pass on. If a callback fails, so does Dup, after it has
// deleted the copies made so far.
func Dup(old *Type) (*Type, error) {
	t, err := build(arguments{by: ByDup, old: old.desc()})
	if err != nil {
		return nil, err
	}
	if old.IsCommitted() {
		t.d.program.Store(old.Program())
	}
	if err := copyAttributes(t.d, old.d); err != nil {
		return nil, err
	}
	return t, nil
}

// Strided returns a view of an array as PyTorch and DLPack describe it:
// shape[i] indexes in dimension i, strides[i] extents of old apart, with the
// last index varying fastest in the stream. NumPy's strides are in bytes, so
// divide them by the item size. The result is a nest of hvectors. With no
// dimensions it is one copy of old. [Array] works the strides out for you.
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
