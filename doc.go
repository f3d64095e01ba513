// Package ddt moves data that is scattered in memory, such as a column of a matrix
// or some fields of a slice of structs, to and from a packed stream of bytes. It is
// the derived-datatype engine of an MPI library, in pure Go.
//
// This package has no code. Most programs need two others:
//
//   - [github.com/ddt/ddt/datatype] describes where data lies.
//   - [github.com/ddt/ddt/segment] binds a description to memory, and packs,
//     unpacks, copies, converts and accumulates.
//
// Two more serve files:
//
//   - [github.com/ddt/ddt/fileview] reads and writes data that is scattered in
//     a file.
//   - [github.com/ddt/ddt/fileview/arrayfile] finds the arrays in NumPy and
//     safetensors files.
//
// The rest are for writing a transport or building on the engine:
//
//   - [github.com/ddt/ddt/fragment] puts a message together from fragments
//     that come in any order, or twice.
//   - [github.com/ddt/ddt/fuzz] tests a transport on generated types.
//   - [github.com/ddt/ddt/dataloop] is the compiled form of a type.
//   - [github.com/ddt/ddt/handle] is a table of integer handles.
package ddt
