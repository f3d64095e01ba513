// Package golayout knows where a Go type keeps its pointers and its numbers, and
// proves that copies of a datatype in a slice of that Go type agree with both.
//
// No data may touch a pointer, since the garbage collector must be able to trust
// it. All of a string, slice or interface counts as pointer: a forged length or
// type word does as much harm as a forged address.
//
// Beyond that, each entry must lie exactly on a Go number of the same kind and
// size, with these exceptions:
//
//	Entry                     May also lie on
//	any                       Go bytes: the slice's own uint8s, or arrays of uint8
//	byte, packed, opaque      anything but a pointer, padding included
//	a 16-bit float            a uint16
//	a complex number          two floats of half its size
//	a float                   either half of a complex number
//	a character or logical    a signed or unsigned integer of its size
//
// Go types count by their kind, so a named type is as its underlying type, int,
// uint and uintptr are the integers of their size, and a blank field is as any
// other. A lone uint8 field is a number, not Go bytes. A mutex, or any other struct
// of package sync, counts as padding. A pair is its two entries.
// Formats that Go lacks, such as long double and int128, lie only on Go bytes,
// which is also how cgo declares an __int128.
//
// A position is a byte offset into an endless array of the Go type, taken modulo
// the type's size. Positions have 64 bits, so that the sum of two cannot overflow.
//
//	layout.go   the tree of a Go type
//	rules.go    the table above
//	series.go   loops, as the search sees them
//	search.go   the search for an entry that breaks a rule
//	sets.go     the search's exact fallback: sets of positions
//	check.go    the entry points
//	proofs.go   what a datatype remembers
//	errors.go   the words for what the search found
package golayout
