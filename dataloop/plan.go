package dataloop

import (
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/plan"
)

// A planner hands loops to package plan, which makes every choice.
type planner struct {
	machine *machine.Machine
	space   []plan.Node // to use before allocating
	// The loop planned last. The next is often built from it, or is the same.
	last *Loop
	node *plan.Node
}

// plan returns the plan of l, which is not empty. A list keeps its plan, so that
// what loops share, their plans share.
func (p *planner) plan(l *Loop) *plan.Node {
	switch {
	case l.kind == KindContig:
		return plan.BlockIn(l.size, p.newNode)
	case l == p.last:
	case l.kind == KindVector:
		child := p.plan(l.child)
		p.node = p.newNode().Repeat(p.machine, l.count, l.stride, child)
	default:
		if p.node = l.list.plan.Load(); p.node == nil || p.node.Machine() != p.machine {
			// The list may outlive the program, so none of its nodes lies in that.
			p.node = (&planner{machine: p.machine}).planList(l)
			l.list.plan.Store(p.node)
		}
	}
	p.last = l
	return p.node
}

func (p *planner) newNode() (n *plan.Node) {
	if len(p.space) == 0 {
		return new(plan.Node)
	}
	n, p.space = &p.space[0], p.space[1:]
	return n
}

func (p *planner) planList(l *Loop) *plan.Node {
	s := l.list
	switch l.kind {
	case KindBlockIndexed:
		return plan.List(p.machine, s.offsets, l.lo, l.hi, p.plan(l.child))
	case KindIndexed:
		return plan.Ragged(p.machine, s.offsets, &s.starts, l.lo, l.hi, p.plan(l.child))
	}
	children := make([]*plan.Node, l.count)
	for i, child := range s.children {
		children[i] = p.plan(child)
	}
	return plan.Sequence(p.machine, s.offsets, &s.starts, l.lo, l.hi, children)
}

// planRoots plans the two loops of p. A program whose leaves are tagged describes
// elements, and no bytes are ever moved by it.
func (p *Program) planRoots() {
	for l := p.one; l != nil; _, _, l = l.Step(0) {
		if l.elem != nil {
			return
		}
	}
	all := planner{machine: machine.Current(), space: plan.Space(&p.plans)}
	plan.SetRoots(&p.plans, all.plan(p.one), all.plan(p.many))
}
