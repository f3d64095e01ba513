package elementwise

import "github.com/ddt/ddt/internal/arith"

// A cost is a time, in which a kernel does one single element.
const (
	callCost        = 30
	rowCost         = 8
	blockCost       = 3 // beside its vectors
	shortBlockCost  = 1 // for the lengths that have loops of their own
	halvedBlockCost = 7 // for the other lengths below a vector
	vector          = 32
)

// blocksCost returns the time that the blocks of t take in their kernels.
func (p *Plan) blocksCost(t *table) (cost float32) {
	for _, c := range t.columns {
		each := float32(c.stream) / vector
		switch element := p.Elements[c.element].Stream; {
		case c.stream == element:
		case c.stream <= arith.ShortBlock*element || vector <= c.stream && c.stream <= 2*vector:
			each += shortBlockCost
		case c.stream < vector:
			each += halvedBlockCost
		default:
			each += blockCost
		}
		cost += float32(c.items.Count) * max(each, 1)
	}
	return cost
}

// earnsColumn reports whether so many blocks of count elements take clearly less
// time in a column of their own than among the single elements.
func earnsColumn(count, blocks int) bool {
	each := halvedBlockCost
	if count <= arith.ShortBlock && arith.HasShortLoops() {
		each = shortBlockCost + 1
	}
	return blocks*(count-each) > callCost
}

// estimate sets the cost of n, given those of its children.
func (p *Plan) estimate(n *node) *node {
	switch calls := float32(callCost * len(n.columns)); {
	case n.child != nil && n.child.columns != nil:
		rows, passes := 0, 0
		for _, c := range n.child.columns {
			if c.items.Count >= shortRow || n.reorderable < shortRow {
				rows++
			} else {
				passes += c.items.Count
			}
		}
		n.cost = callCost*float32(max(passes, 1))*float32(n.size/batchSize+1) + float32(n.steps.Count)*(p.blocksCost(&n.child.table)+float32(rowCost*rows))
	case n.child != nil:
		n.cost = float32(n.steps.Count) * n.child.cost
	default:
		n.cost = calls + p.blocksCost(&n.table)
		for i, m := range n.members {
			end := n.size
			if i+1 < len(n.members) {
				end = n.members[i+1].start
			}
			n.cost += m.cost * float32(end-m.start) / float32(m.size)
		}
	}
	return n
}

// cost returns the time that kernels take for the first size bytes of the stream,
// in that of a single element. The first call does not count.
func (p *Plan) cost(size int) float32 {
	n := p.root
	for n.child != nil && size <= n.child.size {
		n = n.child
	}
	return max(n.cost-callCost, 0) * float32(size) / float32(n.size)
}
