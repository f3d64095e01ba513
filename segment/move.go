package segment

import "github.com/ddt/ddt/internal/plan"

const packing, unpacking = plan.Pack, plan.Unpack

// move packs into p or unpacks from it, from stream position pos on. All of that
// range lies inside l.
func (l *layout) move(m plan.Mode, p []byte, pos int) {
	if len(p) == 0 {
		return
	}
	if l.joined == nil {
		l.single[0].Move(m, p, pos)
		return
	}
	for i := l.indexAt(pos); len(p) > 0; i++ {
		pt := &l.joined[i]
		n := min(len(p), pt.start+pt.size-pos)
		pt.Move(m, p[:n], pos-pt.start)
		p, pos = p[n:], pos+n
	}
}

// partAt returns the part that holds stream position pos.
func (l *layout) partAt(pos int) *part {
	if l.joined == nil {
		return &l.single[0]
	}
	return &l.joined[l.indexAt(pos)]
}

func (l *layout) indexAt(pos int) (i int) {
	for n := len(l.joined); n > 1; n -= n / 2 {
		if l.joined[i+n/2].start <= pos {
			i += n / 2
		}
	}
	return i
}
