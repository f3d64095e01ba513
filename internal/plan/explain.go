package plan

import "fmt"

// String names the kernel that moves whole steps of n, and its tier. It is
// empty where the steps are left to the children.
func (n *Node) String() string {
	name := n.method(Pack)
	if other := n.method(Unpack); other != name {
		name = fmt.Sprintf("%s; back by %s", name, other)
	}
	if name == "" {
		return ""
	}
	return name + ", " + n.Machine().Tier.String()
}

// method names what [Node.moveSteps] does with all steps of n.
func (n *Node) method(m Mode) string {
	switch {
	case n.kind == block:
		return "copy"
	case n.kind != repeat:
		return n.groupMethod()
	case n.shuffles != nil && n.pattern(m, n.count) != nil:
		return "shuffle"
	case n.order == inTiles:
		return "transpose"
	case n.order == inBands:
		return "transpose in bands"
	case n.child.kind == block && n.offsets == nil:
		return "strided"
	case n.child.kind == block:
		return "gather"
	case n.most == 1:
		return ""
	}
	switch inner := n.child.method(m); {
	case inner != "shuffle" && n.child.lists != nil && n.child.groups != nil && n.child.groups[0].table.Len() > 0:
		return "records"
	case inner == "strided" || inner == "gather" || inner == "shuffle" && n.offsets == nil:
		return inner + " in rows"
	}
	return ""
}

func (n *Node) groupMethod() string {
	switch {
	case n.groups != nil && n.groups[0].table.Len() > 0:
		return "table"
	case n.kind == runs:
		return "ragged"
	}
	return ""
}
