// Package plan decides how the bytes of a loop are moved, and moves them.
//
// A plan is a tree of four kinds of [Node], which mirrors the dataloop that it
// was made from. A block is consecutive bytes. A repeat is one child at a stride
// or at listed offsets. Runs are listed blocks of any lengths, and a sequence is
// listed children.
//
// The planner, in node.go, looks at each node with all that lies below it, and
// picks its kernel for one [machine.Machine]. Every threshold and cost that it
// uses is in costs.go, with its reason.
//
// The walk, in walk.go, turns any range of the stream into whole steps of nodes.
// It keeps no state: a position is found by a division or a search on each level,
// so any range can be moved at any time, from any goroutine. A second engine, in
// short.go, takes the ranges that need only one call of a kernel.
//
// Whole steps rest on one operation, in across.go: move a node once for each
// step of a dimension around it. The ways to do better than that have a file
// each: tables of moves for irregular nodes, shuffles for periodic patterns, and
// tiles for permutations, or records where those are thin. A copy between two plans pairs their nodes.
//
// Nothing here checks a bound. Package segment has done that.
package plan
