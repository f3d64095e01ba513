package plan

import "github.com/ddt/ddt/internal/kernel"

// A method is a way to move whole steps of a node. The planner records the methods
// of each node in this file, once. The walk and the listing both read that record
// through [Node.methodFor] and [Node.methodInLoop].
type method uint8

const (
	byCopy        method = iota // consecutive bytes
	byChild                     // the steps of a repeat become a loop around its child, which has the method
	byBlocks                    // the equal blocks of a repeat are the inner loop of kernel.Blocks
	byPacedBlocks               // they are its outer loop, which spaces out their cache misses
	byTable                     // one table of moves holds the whole node
	byGroups                    // the steps of a list go in groups, most of which have a table
	byRagged                    // listed blocks without tables go to kernel.Ragged
	byShuffle                   // a periodic pattern goes to kernel.Shuffle
	byTranspose                 // the axes of a nest are reordered; see permute.go
	byBands                     // a few steps of the child go through many steps of the node
	byLongerLoop                // inside a loop: the longer of that loop and the node's own goes inside
	byTurns                     // inside a loop: the whole node is moved once for each step of the loop
)

// methods is the planner's record for one node.
type methods struct {
	// method moves least steps or more, and fallback moves fewer.
	method, fallback method
	// inLoop moves the whole node at every step of a loop around it.
	inLoop method
	least  int
	// longestRow is the longest range that [Node.moveRow] takes, or 0 if the node is
	// no row of short blocks or records.
	longestRow int
	// fewWords is the size of the node if [kernel.FewWords] can move all of it, and otherwise 0.
	// A shuffle takes precedence, as it does over the other methods.
	fewWords int
}

// methodFor returns the method for count whole steps of n in the direction of m.
// A shuffle has its own record, which is completed on first use; see [shuffle].
func (n *Node) methodFor(m Mode, count int) method {
	switch {
	case n.shuffles != nil && n.pattern(m, count) != nil:
		return byShuffle
	case count < n.least:
		return n.fallback
	}
	return n.method
}

// methodInLoop returns the method for all of n inside a loop, which has a list of
// offsets or else a stride.
func (n *Node) methodInLoop(m Mode, listed bool) method {
	switch {
	case n.shuffles == nil || n.pattern(m, n.count) == nil:
		return n.inLoop
	case !listed:
		return byShuffle
	case n.inLoop == byTable: // kernel.Shuffle takes no lists
		return byTable
	}
	return byTurns
}

// chooseForRepeat records the methods of the repeat n, whose order and table are final.
func (n *Node) chooseForRepeat() {
	child := n.child
	isRow := n.flat || n.order == inStream && child.inLoop == byTable && child.shuffles == nil
	n.methods = methods{method: byChild, fallback: byChild, inLoop: byTurns}
	switch {
	case n.isTable() && !n.flat && (!isRow || n.count < minRowRecords):
		n.method, n.least, isRow = byTable, n.count, false
	case n.flat && needsPacing(n):
		n.method, n.least = byPacedBlocks, n.most+1
	case n.order == inTiles:
		n.method, n.least = byTranspose, max(ceilDiv(minPermutedMoves, min(child.moves, minPermutedMoves)), 2)
	case n.order == inBands:
		n.method, n.least = byBands, 2
	}
	if isRow {
		n.longestRow = n.most * child.size
	}
	if n.flat && n.offsets == nil && n.count <= maxFewWords && kernel.IsWord(child.size) {
		n.fewWords = n.size
	}
	switch {
	case n.isTable() && !blocksBeatTable(n):
		n.inLoop = byTable
	case child.kind == block && n.count >= minInnerLoop:
		n.inLoop = byBlocks
	case n.order == inStream:
		n.inLoop = byLongerLoop
	}
}

// chooseForList records the methods of runs or of a sequence, whose groups are final.
func (n *Node) chooseForList() {
	n.methods = methods{method: byGroups, fallback: byGroups, inLoop: byGroups}
	switch {
	case n.isTable():
		n.method, n.least, n.inLoop = byTable, n.count, byTable
	case n.kind == runs && n.groups == nil:
		n.method = byRagged
	}
}
