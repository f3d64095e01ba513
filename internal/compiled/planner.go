package compiled

import (
	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/plan"
	"github.com/ddt/ddt/internal/position"
)

func init() {
	loops.NameKernelsBy(func(l *dataloop.Loop) string {
		p := newPlanner(nil)
		return p.plan(l).String()
	})
}

// A planner hands loops to package plan, which makes every choice. What the loops
// share, their plans share, so planning costs no more than the description.
type planner struct {
	machine *machine.Machine
	space   []plan.Node // to use before allocating

	// The vector and the list that were planned last. The loop of many copies is
	// built from one of them. At first, list is the type's item, if it has one.
	vector, list planned
	// Every list that has been planned inside a struct, by its steps. Only a struct
	// can hold a loop twice.
	lists map[*position.Starts]*plan.Node
}

type planned struct {
	loop *dataloop.Loop
	node *plan.Node
}

func newPlanner(space []plan.Node) planner { return planner{machine: machine.Current(), space: space} }

// plan returns the plan of l, which is not empty.
func (p *planner) plan(l *dataloop.Loop) *plan.Node {
	switch {
	case l.Kind() == dataloop.KindContig:
		return plan.BlockIn(l.Size(), p.newNode)
	case l == p.vector.loop:
		return p.vector.node
	case l == p.list.loop:
		return p.list.node
	case l.Kind() == dataloop.KindVector:
		child := p.planChild(l)
		p.vector = planned{l, p.newNode().Repeat(p.machine, l.Count(), l.Stride(), child)}
		return p.vector.node
	}
	_, key, _ := loops.List(l)
	n, isInStruct := p.lists[key], p.lists != nil
	if n == nil {
		if n = p.planList(l); isInStruct {
			p.lists[key] = n
		}
	}
	p.list = planned{l, n}
	return n
}

// planChild returns the plan of the one child of l.
func (p *planner) planChild(l *dataloop.Loop) *plan.Node {
	_, _, child := l.Step(0)
	return p.plan(child)
}

func (p *planner) newNode() (n *plan.Node) {
	if len(p.space) == 0 {
		return new(plan.Node)
	}
	n, p.space = &p.space[0], p.space[1:]
	return n
}

func (p *planner) planList(l *dataloop.Loop) *plan.Node {
	offsets, starts, members := loops.List(l)
	lo, hi := l.Span()
	switch l.Kind() {
	case dataloop.KindBlockIndexed:
		return plan.List(p.machine, offsets, lo, hi, p.planChild(l))
	case dataloop.KindIndexed:
		return plan.Ragged(p.machine, offsets, starts, lo, hi, p.planChild(l))
	}
	if p.lists == nil {
		p.lists = make(map[*position.Starts]*plan.Node)
	}
	children := make([]*plan.Node, len(members))
	for i, member := range members {
		children[i] = p.plan(member)
	}
	return plan.Sequence(p.machine, offsets, starts, lo, hi, children)
}
