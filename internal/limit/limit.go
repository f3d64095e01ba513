// Package limit keeps long operations from holding up the garbage collector.
//
// The runtime cannot preempt assembly, whether ours or its own memmove. A
// collection that has to stop the world waits for every such call to return,
// and all other goroutines wait with it. So long work is cut into calls of a
// bounded length, with a point between them at which the runtime can preempt.
package limit

// Bytes is the most data that one call of assembly may move.
const Bytes = 128 << 10

// Yield lets the runtime preempt the goroutine if it is waiting to. A loop that
// only calls assembly needs this in every turn. The runtime's signal nearly always
// arrives during the assembly and is ignored, so the request is seen only by the
// stack check at the start of a Go function.
//
//go:noinline
func Yield() { leaf() }

// leaf gives Yield its stack check, which the compiler leaves out of a function
// that calls no other.
//
//go:noinline
func leaf() {}
