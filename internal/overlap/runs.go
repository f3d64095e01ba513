package overlap

// This file answers for layouts that are mostly lists, by writing out their runs
// of consecutive bytes. For those, that is many times quicker than a search.

import "github.com/ddt/ddt/dataloop"

// Layouts are written out if they have at most runsPerEntry runs for each entry
// of their lists, and fewRuns more. The memory is then less than a search takes.
const runsPerEntry, fewRuns = 8, 256

// compareRuns answers as [Between] does, or as [Among] does if b is empty. It
// reports false if there are too many runs.
func compareRuns(a, b []Placed) (v Verdict, ok bool) {
	entries, runs := measure(a)
	moreEntries, moreRuns := measure(b)
	limit := runsPerEntry*(entries+moreEntries) + fewRuns
	if runs+moreRuns > limit {
		return None, false
	}
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	// The runs were only estimated, and those that touch are not merged here.
	list := runList{w.blocks[:0], 4 * limit}
	ok = list.addAll(a)
	split := len(list.blocks)
	ok = ok && list.addAll(b)
	w.blocks = list.blocks
	if ok && (len(b) == 0 && w.repeats(w.blocks) || w.share(w.blocks[:split], w.blocks[split:])) {
		return Found, true
	}
	return None, ok
}

// measure estimates how many entries the lists of all have, counting all as one
// of them, and how many runs there are.
func measure(all []Placed) (entries, runs float64) {
	var last Placed
	var each float64
	for i := range all {
		p := &all[i]
		if p.empty() {
			continue
		}
		if !p.sameRange(&last) {
			last, each = *p, float64(p.Loop.NumRuns())*float64(p.To-p.From)/float64(p.Loop.Size())
			for l := p.Loop; l.Count() > 0; _, _, l = l.Step(0) {
				if l.Kind() != dataloop.KindVector {
					entries += float64(l.Count())
				}
			}
		}
		entries, runs = entries+1, runs+each
	}
	return entries, runs
}

// A runList collects blocks. Its methods report false once there are more than limit.
type runList struct {
	blocks []block
	limit  float64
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
	return float64(len(r.blocks)) <= r.limit
}
