package elementwise

import "github.com/ddt/ddt/internal/arith"

// These estimate the time of an element plan, for choose.go. The unit is the time in
// which a kernel does one single element. Check them by the benchmark's section elements.
const (
	callCost        = 30 // of one call of a kernel
	rowCost         = 8  // of starting a row of blocks inside a call
	blockCost       = 3  // of a long block, beside the cost of its vectors
	shortBlockCost  = 1  // the same, for a length that has a loop of its own
	halvedBlockCost = 7  // the same, for any other length below one vector
	vector          = 32 // the bytes that a kernel does in one unit of time
)

// blocksCost returns the time that the blocks of t take in their kernels.
func (p *Plan) blocksCost(t *sheet) (cost float32) {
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

// earnsColumn reports whether the given number of blocks, each of count elements, take
// clearly less time in a column of their own than cut into single elements.
func earnsColumn(count, blocks int) bool {
	each := halvedBlockCost
	if count <= arith.ShortBlock && arith.HasShortLoops() {
		each = shortBlockCost + 1
	}
	return blocks*(count-each) > callCost
}

// estimate sets the cost of n, given the costs of its children.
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
		n.cost = callCost*float32(max(passes, 1))*float32(n.size/batchSize+1) + float32(n.steps.Count)*(p.blocksCost(&n.child.sheet)+float32(rowCost*rows))
	case n.child != nil:
		n.cost = float32(n.steps.Count) * n.child.cost
	default:
		n.cost = calls + p.blocksCost(&n.sheet)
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

// cost returns the time that kernels take for the first size bytes of the stream. It
// leaves out the first call, which every method has to make.
func (p *Plan) cost(size int) float32 {
	n := p.root
	for n.child != nil && size <= n.child.size {
		n = n.child
	}
	return max(n.cost-callCost, 0) * float32(size) / float32(n.size)
}
