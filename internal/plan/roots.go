package plan

// Roots is the plans of a type: for one copy, and for as many as can be described.
// It has no exported field or method, so that dataloop.Program can embed it.
type Roots struct {
	one, many *Node
	space     [2]Node
}

func (r *Roots) roots() *Roots { return r }

// Space returns the nodes that r has room for. Most types need no others.
func Space(r *Roots) []Node { return r.space[:] }

// SetRoots completes r.
func SetRoots(r *Roots, one, many *Node) { r.one, r.many = one, many }

// Of returns the plan of a program whose first bytes are count > 0 copies.
func Of(program interface{ roots() *Roots }, count int) *Node {
	r := program.roots()
	if count == 1 {
		return r.one
	}
	return r.many
}
