package plan

import (
	"fmt"

	"github.com/ddt/ddt/internal/machine"
)

// Methods returns the names of all kernels that listings for m can show.
func Methods(m *machine.Machine) []string {
	names := []string{
		"copy", "strided", "strided in rows", "gather", "gather in rows", "ragged", "table", "records",
		"transpose", "transpose in bands",
	}
	if m.Vector > 0 {
		names = append(names, "shuffle", "shuffle in rows")
	}
	return names
}

// leftToChildren is the name for a node that has no kernel of its own.
const leftToChildren = "children"

// String names the kernel that moves all of n, and its tier. It is empty where the
// steps are left to the children.
func (n *Node) String() string {
	switch pack, unpack := n.kernelName(Pack), n.kernelName(Unpack); {
	case pack != unpack:
		return fmt.Sprintf("%s; back by %s, %v", pack, unpack, n.Machine().Tier)
	case pack != leftToChildren:
		return fmt.Sprintf("%s, %v", pack, n.Machine().Tier)
	}
	return ""
}

// kernelName names the recorded method for all of n.
func (n *Node) kernelName(m Mode) string {
	switch how := n.methodFor(m, n.count); {
	case how == byChild && n.most > 1:
		return n.child.kernelNameInLoop(m, n.offsets != nil)
	case how == byPacedBlocks:
		return "strided"
	case how == byCopy:
		return "copy"
	case how == byTable, how == byGroups && n.groups != nil:
		return "table"
	case how == byRagged:
		return "ragged"
	case how == byShuffle:
		return "shuffle"
	case how == byTranspose:
		return "transpose"
	case how == byBands:
		return "transpose in bands"
	}
	return leftToChildren
}

// kernelNameInLoop names the recorded method for n inside a loop.
func (n *Node) kernelNameInLoop(m Mode, listed bool) string {
	switch how := n.methodInLoop(m, listed); {
	case how == byCopy:
		return blocksName(listed)
	case how == byBlocks, how == byLongerLoop && n.flat:
		return blocksName(n.offsets != nil) + " in rows"
	case how == byShuffle:
		return "shuffle in rows"
	case how == byTable, how == byGroups && n.groups != nil:
		return "records"
	}
	return leftToChildren
}

func blocksName(listed bool) string {
	if listed {
		return "gather"
	}
	return "strided"
}
