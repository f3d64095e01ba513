// Package datatype describes where data lies in memory, as MPI's derived
// datatypes do.
//
// A [Type] stands for a type map: a sequence of entries, each a basic type at
// a byte displacement, plus any lower and upper bound markers. Types are built
// from predefined ones such as [Float64] by constructors such as [Vector],
// [Struct] and [Subarray], from a Go type by [Of], from subscripts by [Array],
// or from text by [Parse]. Package segment moves the bytes that they describe.
//
// Every query answers as the MPI standard's formulas do on the expanded map,
// but nothing is ever expanded: time and memory follow the description, not
// the data. The stream of a type is its entries' bytes in map order. A run is
// a longest stretch of the stream that is also consecutive and ascending in
// memory.
//
// Constructors copy their slices and return a new type. Strides,
// displacements and extents may be negative or zero, and entries may overlap.
// Any constructor may fail with [ErrArgument], [ErrOverflow] or [ErrTooDeep].
package datatype
