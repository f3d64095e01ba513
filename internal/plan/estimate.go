package plan

// Moves estimates the time that size bytes of n take, as a number of moves.
// It lets an operation on elements choose between a pass of its own and staging.
func (n *Node) Moves(m Mode, size int) float32 {
	for n.kind == repeat && size <= n.child.size {
		n = n.child
	}
	return n.byteCost(m) * float32(size) / moveCost
}
