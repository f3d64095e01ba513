package overlap

// This file answers by writing out all runs of consecutive bytes. For layouts that
// are mostly lists, that is many times quicker than a search.

import "github.com/ddt/ddt/dataloop"

// compareRuns is decide by the runs. It is Undecided if there are more than limit.
func compareRuns(a, b []Placed, limit int) (displ int, v Verdict) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	list := runList{w.blocks[:0], limit}
	ok := list.addAll(a)
	split := len(list.blocks)
	ok = ok && list.addAll(b)
	switch w.blocks = list.blocks; {
	case !ok:
		return 0, Undecided
	case len(b) > 0 && w.share(w.blocks[:split], w.blocks[split:]):
		return 0, Found
	case len(b) == 0 && w.repeats(w.blocks):
		w.sort(w.blocks, gridOf(w.blocks))
		return w.blocks[ascending(w.blocks)].lo, Found
	}
	return 0, None
}

// A runList collects blocks. Its methods report false once there are more than limit.
type runList struct {
	blocks []block
	limit  int
}

func (r *runList) addAll(all []Placed) bool {
	for i := range all {
		if p := &all[i]; !p.empty() && !r.add(p.Loop, p.From, p.To, p.At) {
			return false
		}
	}
	return true
}

// add adds stream bytes [from, to) of l, whose stream byte 0 lies at at.
func (r *runList) add(l *dataloop.Loop, from, to, at int) bool {
	switch _, _, child := l.Step(0); {
	case child == nil:
		r.blocks = append(r.blocks, block{at + from, at + to})
	case to-from == l.Size() && child.Kind() == dataloop.KindContig &&
		(l.Kind() == dataloop.KindBlockIndexed || l.Kind() == dataloop.KindIndexed):
		r.blocks = appendSteps(r.blocks, l, at)
	default:
		for i, start := l.Find(from); start < to; i++ {
			offset, size, child := l.Step(i)
			if !r.add(child, max(from-start, 0), min(to-start, size), at+offset) {
				return false
			}
			start += size
		}
	}
	return len(r.blocks) <= r.limit
}
