package plan

import (
	"fmt"

	"github.com/ddt/ddt/internal/machine"
)

// A method is what [Node.moveSteps] does with all steps of a node, as listings
// name it.
type method uint8

const (
	byChildren method = iota
	byCopy
	byStride
	byStridedRows
	byGather
	byGatheredRows
	byRagged
	byTable
	byRecords
	byTranspose
	byBands
	byShuffle
	byShuffledRows
)

var methodNames = [...]string{
	byChildren: "children", byCopy: "copy", byStride: "strided", byStridedRows: "strided in rows",
	byGather: "gather", byGatheredRows: "gather in rows", byRagged: "ragged", byTable: "table", byRecords: "records",
	byTranspose: "transpose", byBands: "transpose in bands", byShuffle: "shuffle", byShuffledRows: "shuffle in rows",
}

// Methods returns the names of all kernels that plans for m can have.
func Methods(m *machine.Machine) []string {
	if m.Vector == 0 {
		return methodNames[byCopy:byShuffle]
	}
	return methodNames[byCopy:]
}

// String names the kernel that moves whole steps of n, and its tier. It is
// empty where the steps are left to the children.
func (n *Node) String() string {
	switch pack, unpack := n.method(Pack), n.method(Unpack); {
	case pack != unpack:
		return fmt.Sprintf("%s; back by %s, %v", methodNames[pack], methodNames[unpack], n.Machine().Tier)
	case pack != byChildren:
		return fmt.Sprintf("%s, %v", methodNames[pack], n.Machine().Tier)
	}
	return ""
}

func (n *Node) method(m Mode) method {
	switch {
	case n.kind == block:
		return byCopy
	case n.kind != repeat && n.hasTable():
		return byTable
	case n.kind == runs:
		return byRagged
	case n.kind == sequence:
		return byChildren
	case n.pattern(m, n.count) != nil:
		return byShuffle
	case n.order == inTiles:
		return byTranspose
	case n.order == inBands:
		return byBands
	case n.child.kind == block && n.offsets == nil:
		return byStride
	case n.child.kind == block:
		return byGather
	}
	switch inner := n.child.method(m); {
	case n.most == 1:
	case inner == byShuffle && n.offsets == nil:
		return byShuffledRows
	case n.child.hasTable() && !rowsBeatTable(n.child, n.count):
		return byRecords
	case inner == byStride:
		return byStridedRows
	case inner == byGather:
		return byGatheredRows
	}
	return byChildren
}

func (n *Node) hasTable() bool {
	return n.lists != nil && n.groups != nil && n.groups[0].table.Len() > 0
}
