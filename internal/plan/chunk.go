package plan

import "math/bits"

// A permutation is fast only while it takes whole cache lines from memory, and
// one line holds bytes of many steps that lie far apart in the stream. So a
// message that is moved in chunks needs chunks that hold all those steps.

// planChunk makes a chunk of the reordered repeat n as many whole steps as reach
// along a few lines. They lie distance apart.
func (n *Node) planChunk(distance int) {
	steps := (chunkReach + distance - 1) / distance
	if fit := MaxChunk / n.child.size; fit == 0 {
		return // no chunk holds two steps, so the child's will do
	} else if fit < min(steps, n.count) {
		steps = 1 << (bits.Len(uint(fit)) - 1) // whole tiles and lines
	}
	n.chunk = min(steps, n.count) * n.child.size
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
