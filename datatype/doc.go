// Package datatype describes where data lies in memory: a column of a matrix, the
// face of a grid, some fields of a slice of structs. Package segment takes such a
// description, a [Type], and moves the bytes. The types are those that MPI calls
// derived datatypes, but you need not know MPI to use them.
//
// # The names that most programs need
//
//   - [Float64], [Int32], [Byte] and their like are the basic types.
//   - [Of] describes a Go struct, and [FieldsOf] some of its fields.
//   - [Array] starts a [View] of an array, which can be sliced, flipped and
//     transposed.
//   - [Contiguous] describes copies of a type in a row, and [Vector] evenly spaced
//     blocks.
//   - [Indexed] describes blocks at listed positions, and [Struct] blocks of
//     different types.
//   - [Must] unwraps a constructor's result where the arguments are constants.
//   - [Tile] reorders a large transpose so that it moves fast through a small
//     buffer.
//   - [Marshal] and [Unmarshal] send a type to another program.
//   - [Type.Signature] and [Match] check that a sender and a receiver agree.
//
// # Array, Subarray or Strided
//
// All three describe part of an array. Pick [Array] unless one of these holds:
//
//   - You are porting a call of MPI_Type_create_subarray, or want the cells of a
//     column-major array in the order in which they lie. Then pick [Subarray].
//   - Another library gives you a shape and strides, as gonum, PyTorch and DLPack
//     do. Then pick [Strided].
//
// # Only for bindings
//
// Types are garbage-collected, and a Go program never has to free one. Handles
// ([Type.Handle], [Lookup]), references ([Type.Retain], [Type.Free]), attributes
// ([Key]) and the f90 types ([F90Real]) are there for those who implement MPI's C
// or Fortran interface on top of this package.
//
// # Terms
//
// A type stands for a list of entries, which MPI calls its type map. Each entry, or
// element, is a basic type at a displacement: an offset in bytes from the start of
// the buffer.
//
// The stream of a type is the bytes of its entries in the order of that list, with
// no gaps. It is what packing produces. The size is the length of the stream. A run
// is a part of the stream that is one unbroken, ascending range of memory, and is
// as long as it can be.
//
// The extent is the distance in bytes from one copy of a type to the next, like the
// size of a Go struct with its padding. It reaches from the lower bound to the
// upper bound. The bounds normally enclose the data, but [Resized] can put them
// anywhere by adding markers to the type map. docs/bounds.md has the rules.
//
// # Rules for all constructors
//
// A constructor builds a new type from copies of an existing one, which is called
// old. It keeps none of the slices that it is given. Strides, displacements and
// extents may be negative or zero. Entries may overlap, but such a type cannot be
// unpacked into. Any constructor may fail with [ErrArgument], [ErrOverflow] or
// [ErrTooDeep].
//
// No function lists the entries of a type. Time and memory depend on the
// constructors' arguments, and not on the amount of data that they describe.
package datatype
