package segment

import (
	"sort"

	"github.com/ddt/ddt/internal/plan"
)

const packing, unpacking = plan.Pack, plan.Unpack

// move packs into p or unpacks from it, from stream position pos on. All of that
// range lies inside l.
func (l *layout) move(m plan.Mode, p []byte, pos int) {
	if l.joined == nil && len(p) > 0 {
		l.single[0].move(m, p, pos)
		return
	}
	for i := l.indexAt(pos); len(p) > 0; i++ {
		pt := &l.joined[i]
		n := min(len(p), pt.start+pt.size-pos)
		pt.move(m, p[:n], pos-pt.start)
		p, pos = p[n:], pos+n
	}
}

// move is that of a layout, for a range of the part's own stream that is not empty.
func (pt *part) move(m plan.Mode, p []byte, pos int) { pt.plan.Move(m, p, pt.first, pos) }

// partAt returns the part that holds stream position pos.
func (l *layout) partAt(pos int) *part {
	if l.joined == nil {
		return &l.single[0]
	}
	return &l.joined[l.indexAt(pos)]
}

func (l *layout) indexAt(pos int) int {
	return max(sort.Search(len(l.joined), func(i int) bool { return l.joined[i].start > pos })-1, 0)
}

// position returns byte pos of the segment's stream, which lies in pt.
func (pt *part) position(pos int) plan.Position {
	return plan.Position{Node: pt.plan, Mem: pt.first, Pos: pos - pt.start}
}
