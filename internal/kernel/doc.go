// Package kernel holds the innermost loops that copy bytes. They decide nothing
// and check nothing: the planner has picked the kernel and its tier, and has
// cut the work so that no call holds up the garbage collector.
//
//	Blocks    equal blocks, at strides or listed offsets
//	FewWords  a few of them, in Go on every tier
//	Stream    equal blocks, with stores that go past the caches
//	Ragged    listed blocks of any lengths
//	Moves     a table of short moves, plain or masked, applied to many records
//	Shuffle   whole vectors, each picked from a few windows of the source
//	Tiles     a transpose, in registers, along its rows or along its items
//	Offsets   an index list, checked and turned into offsets
//
// Each has a file here with its plain Go loop. That loop defines it, is the Go
// tier, and is the twin that the assembly is tested against. It adds an offset
// to a pointer only where data lies, so no pointer leaves its object.
//
// Blocks, FewWords and Ragged store their blocks in order, so where two overlap the
// later one wins. Moves does so only for records that coincide exactly.
//
// No kernel stores to a byte that it was not asked for. Only Shuffle loads any.
//
// The dispatch files choose a tier by a switch, never through a function value,
// which would move the caller's buffers to the heap.
package kernel
