package plan

import "math/bits"

// A permutation is fast only while it takes whole cache lines from memory, and
// one line holds bytes of many steps that lie far apart in the stream. So a
// message that is moved in chunks needs chunks that hold all those steps.

// planChunk sets the chunk of the reordered repeat n to a number of whole steps, which lie
// distance bytes apart. If they lie near, it takes enough of them to span a few lines.
func (n *Node) planChunk(distance uint) {
	reach, size := uint(chunkReach), n.child.size
	if isFar(n.machine, n.child.span()) {
		reach = farAxisBytes
	}
	steps, fit := (minPermutedChunk-1)/size+1, MaxChunk/size
	switch {
	case distance > 0 && distance < reach:
		steps = max(steps, int((reach+distance-1)/distance))
	case steps == 1:
		return // the child's will do
	}
	// Round down to a multiple of a power of two, up to 64, so that tiles and lines stay whole.
	if steps = min(steps, n.count, fit); steps < n.count && steps >= minRoundedSteps {
		steps &^= 1<<(min(bits.Len(uint(steps)), 7)-1) - 1
	}
	if steps > 0 {
		n.chunk = steps * size
	}
}

// ChunkSize returns the length, at most [MaxChunk], of the shortest ranges that
// move near full speed if they begin at its multiples.
func (n *Node) ChunkSize() int {
	if n.chunk == 0 {
		return MinChunk
	}
	return (MinChunk + n.chunk - 1) / n.chunk * n.chunk
}

// Reorders reports whether some of n is moved far faster than stream order allows.
func (n *Node) Reorders() bool { return n.chunk > 0 }
