// Package ddt is the datatype engine of an MPI library, in pure Go. A program
// describes where its data lies in memory, and ddt moves any byte range of that
// data to or from a packed stream.
//
// This package has no code. Most programs need two others:
//
//   - [github.com/ddt/ddt/datatype] builds, queries, prints and
//     encodes types.
//   - [github.com/ddt/ddt/segment] binds a type to memory, and packs,
//     unpacks, converts and accumulates.
//
// The rest serve those who write a transport or build on the engine:
//
//   - [github.com/ddt/ddt/fragment] puts a message together from
//     fragments that come in any order, or twice.
//   - [github.com/ddt/ddt/fuzz] checks a transport on generated types,
//     which it expands the slow and obvious way.
//   - [github.com/ddt/ddt/dataloop] is the compiled form of a type.
//   - [github.com/ddt/ddt/handle] is a table of integer handles.
package ddt
