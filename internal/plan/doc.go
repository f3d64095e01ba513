// Package plan decides how the bytes of a loop are moved, and moves them.
//
// A plan is a tree of [Node] values that mirrors the dataloop it was made from. A node
// has steps, and is of one of four kinds:
//
//	block     consecutive bytes
//	repeat    one child at every step, at a stride or at listed offsets
//	runs      listed blocks of any lengths
//	sequence  listed children
//
// The planner (node.go) looks at each node together with everything below it, for one
// [machine.Machine]. It records how the node is moved (method.go), by the thresholds
// in costs.go. The listing (listing.go) prints that record.
//
// The walk (walk.go) cuts any range of the stream into whole steps of nodes, and moves
// those by the recorded method. It keeps no state: a position is found by a division or
// a search on each level, so any goroutine can move any range at any time. A range
// that needs only one call of a kernel takes a shorter way (short.go).
//
// Most methods rest on one operation (across.go): move a node once for each step of a
// loop around it. The others have files of their own: tables of moves for irregular
// nodes (table.go), shuffles for periodic patterns (shuffle.go), and transposes for
// permutations (permute.go). A range in main memory is prefetched first (prefetch.go).
// A copy between two plans pairs their nodes (copy.go).
//
// A [Region] is a plan together with its memory. It may also be a list of entries
// (list.go) or zipped columns (zip.go).
//
// Some words have one fixed meaning here:
//
//	move    one load and one store of up to 32 bytes
//	table   a kernel.Table, which lists the moves of one record
//	record  a short node that a loop repeats
//	nest    a repeat with only strided repeats and one block below it
//	span    the distance from the lowest byte of some memory to just past its highest
//
// Nothing here checks a bound. Package segment has done that.
package plan
