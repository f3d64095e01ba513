// Package limit keeps long operations from holding up the garbage collector.
//
// The runtime cannot preempt assembly, whether ours or its own memmove. A
// collection that has to stop the world waits for every such call to return,
// and all other goroutines wait with it. So long work is cut into calls of a
// bounded length, with a point between them at which the runtime can preempt.
package limit

// One call of assembly takes at most about Moves loads and stores, which take 40 µs
// if each misses every cache. It touches at most about Pages pages on each side,
// since any of them may be a fault.
const (
	Moves = 4096
	Pages = 256

	MoveBytes = 32      // what one move takes of a long block
	Page      = 4 << 10 // no processor of note has smaller pages

	// Bytes is the longest block that one call may move.
	Bytes = Moves * MoveBytes
)

// Steps returns how many steps of a loop one call may take, at least 1. Each step
// has the given moves and pages, both positive, and the steps lie stride bytes apart.
func Steps(moves, pages int, stride uint) int {
	if moves >= Moves || pages >= Pages {
		return 1
	}
	most := uint32(Moves) / uint32(moves)
	if room := uint32(Pages-pages) * Page; stride > uint(room) || uint64(stride)*uint64(most) > uint64(room) {
		// The steps do not all fit the pages, even if they share them.
		most = min(most, max(uint32(Pages)/uint32(pages), uint32(uint(room)/stride)))
	}
	return int(most)
}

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
