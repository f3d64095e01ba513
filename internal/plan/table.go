package plan

import (
	"math"
	"slices"
	"unsafe"

	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// Whatever is irregular and short is flattened into a table of moves, however
// it was nested: a struct's members, a list's blocks, a nest of few items. One
// kernel then moves it without a branch, once or for many records.

// A group is groupSteps steps of an irregular node, or all of a short nest.
type group struct {
	table kernel.Table // its offsets count from the group's first step; empty if it has none
	rest  []int        // the steps of a sequence that the table leaves out
}

// appendRuns appends the runs of size bytes of n from position pos on. Their Dst
// counts up from stream, and their Src is an offset of n plus mem.
func (n *Node) appendRuns(all []kernel.Run, stream, mem, pos, size int) []kernel.Run {
	if n.kind != block {
		for i, into := n.find(pos); size > 0; i, into = i+1, 0 {
			offset, length, child := n.step(i)
			length = min(length-into, size)
			all = child.appendRuns(all, stream, mem+offset, into, length)
			stream, size = stream+length, size-length
		}
		return all
	}
	mem += pos
	if last := len(all) - 1; last >= 0 && all[last].Src+all[last].Size == mem && all[last].Dst+all[last].Size == stream {
		all[last].Size += size
		return all
	}
	return append(all, kernel.Run{Dst: stream, Src: mem, Size: size})
}

// newTable is [kernel.NewTable], of the kind that is faster on m.
func newTable(m *machine.Machine, runs []kernel.Run, space []kernel.Move) kernel.Table {
	if masksBeatMoves(m, runs) {
		return kernel.NewMaskedTable(runs, space)
	}
	return kernel.NewTable(runs, space)
}

// planTable gives the repeat n a table if its loops are too short for kernels
// of their own.
func (n *Node) planTable() {
	child := n.child
	if tablePays(n.machine, n) && n.moves <= maxTabledMoves && !child.isLong() && fitsTable(n.lo, n.hi) {
		var space [32]kernel.Run
		n.lists = &lists{groups: []group{{table: newTable(n.machine, n.appendRuns(space[:0], 0, 0, 0, n.size), nil)}}}
		n.passes = false
		n.chooseForRepeat()
	}
}

// isLong reports whether n is mostly blocks so long that a table has nothing to offer.
func (n *Node) isLong() bool { return n.longest > 32*maxMovesPerRun && n.size/longMoveBytes >= n.moves }

func fitsTable(lo, hi int) bool { return lo >= math.MinInt32 && hi <= math.MaxInt32 }

// planGroups completes runs or a sequence, with tables where they pay.
func (n *Node) planGroups() {
	n.passes = true
	if n.count <= maxTabledSteps && (n.kind != runs || !masksBeatTables(n.machine, n.count, n.longest)) {
		n.buildGroups()
	}
	n.chooseForList()
}

func (n *Node) buildGroups() {
	n.groups = make([]group, (n.count+groupSteps-1)/groupSteps)
	var few [16]kernel.Run
	space := few[:0]
	if n.count > len(few) {
		space = make([]kernel.Run, 0, groupSteps)
	}
	for i := range n.groups {
		first := i * groupSteps
		n.groups[i] = n.newGroup(first, min(first+groupSteps, n.count), space)
	}
	if !slices.ContainsFunc(n.groups, func(g group) bool { return g.table.Len() > 0 }) {
		n.groups = nil
	}
	n.passes = len(n.groups) != 1 || n.groups[0].rest != nil
}

// newGroup returns the group of steps [first, end). It collects their runs in all,
// which is empty.
func (n *Node) newGroup(first, end int, all []kernel.Run) (g group) {
	if n.kind == runs {
		return n.newRunGroup(first, end, all)
	}
	moves, pages := 0, 0
	for i := first; i < end; i++ {
		offset, size, child := n.step(i)
		offset -= n.offsets[first]
		stream, own := n.start(i)-n.start(first), child.moves
		if size < child.size {
			own = size / child.child.size * child.child.moves
		}
		if own > maxTabledMoves || child.isLong() || moves+own > limit.Moves ||
			n.pages > limit.Pages && pages+min(own, child.pages) > limit.Pages ||
			!fitsTable(offset+child.lo, offset+child.hi) || stream > math.MaxInt32-size {
			g.rest = append(g.rest, i)
			continue
		}
		all, moves, pages = child.appendRuns(all, stream, offset, 0, size), moves+own, pages+min(own, child.pages)
	}
	g.table = newTable(n.machine, all, nil)
	return g
}

// newRunGroup is newGroup for runs. Its table has all of the steps, or none.
func (n *Node) newRunGroup(first, end int, all []kernel.Run) group {
	starts := n.starts.At[first : end+1]
	if (starts[end-first]-starts[0])/32 >= maxMovesPerRun*(end-first) {
		return group{}
	}
	for i, offset := range n.offsets[first:end] {
		r := kernel.Run{Dst: starts[i] - starts[0], Src: offset - n.offsets[first], Size: starts[i+1] - starts[i]}
		if all = append(all, r); !fitsTable(r.Src, r.Src+r.Size) {
			return group{}
		}
	}
	return group{table: newTable(n.machine, all, nil)}
}

// moveGroups is [Node.moveSteps] for runs or a sequence, at each step of s. A group that
// the range cuts cannot use its table.
func (n *Node) moveGroups(p pass, stream, mem unsafe.Pointer, first, count int, s steps) {
	origin := n.starts.At[first]
	for i, end := first, first+count; i < end; {
		g, next := i/groupSteps, min(i/groupSteps*groupSteps+groupSteps, n.count)
		at := ptr.Add(stream, n.starts.At[i]-origin)
		switch {
		case i == g*groupSteps && next <= end && n.groups != nil && n.groups[g].table.Len() > 0:
			p.moveTable(at, ptr.Add(mem, n.offsets[i]), &n.groups[g].table, s)
			for _, j := range n.groups[g].rest {
				n.moveStep(p, ptr.Add(stream, n.starts.At[j]-origin), mem, j, s)
			}
		case n.kind == runs && count >= min(s.count, minInnerLoop): // blocks without a table are long, and best taken in order
			next = n.moveRuns(p, at, mem, i, end, s)
		default:
			n.moveStep(p, at, mem, i, s)
			next = i + 1
		}
		i = next
	}
}

// moveStep moves step i of an irregular node at each step of s.
func (n *Node) moveStep(p pass, stream, mem unsafe.Pointer, i int, s steps) {
	offset, size, child := n.step(i)
	switch mem = ptr.Add(mem, offset); {
	case n.kind == runs:
		p.moveBlocks(stream, mem, size, s, once)
	case size == child.size:
		child.across(p, stream, mem, s)
	default:
		for j := range s.count {
			child.move(p, ptr.Add(stream, j*s.stream), ptr.Add(mem, s.at(j)), 0, size)
		}
	}
}

// moveRuns moves blocks from first on with the ragged kernel, and returns where
// it stopped: at end, where a table takes over, or where one call is full.
func (n *Node) moveRuns(p pass, stream, mem unsafe.Pointer, first, end int, s steps) int {
	if n.groups == nil && n.pages <= limit.Pages && s.count == 1 {
		end = min(end, first+limit.Moves/2)
	} else if boundary := first/groupSteps*groupSteps + groupSteps; end >= boundary+groupSteps/2 {
		end = boundary
	}
	end = n.callEnd(first, end)
	starts, offset := n.starts.At, n.offsets[first]
	r := kernel.Runs{Count: end - first, Longest: n.longest, Starts: &starts[first], Dst: &starts[first], Src: &n.offsets[first]}
	if p.unpacks() {
		r.Dst, r.Src = r.Src, r.Dst
	}
	for j := range s.count {
		dst, src := p.orient(ptr.Add(stream, j*s.stream), ptr.Add(mem, offset+s.at(j)))
		p.copyRuns(dst, src, &r, starts[end]-starts[first])
	}
	return end
}

// callEnd returns the end of the longest prefix of runs [first, end) that one call of a
// kernel may take.
func (n *Node) callEnd(first, end int) int {
	if start := n.starts.At[first]; n.starts.At[end]-start > limit.Bytes {
		return max(n.starts.Find(start+limit.Bytes), first+1)
	}
	return end
}

// copyRuns copies r, which has size bytes. Only a single block exceeds one call.
func (p pass) copyRuns(dst, src unsafe.Pointer, r *kernel.Runs, size int) {
	if r.Count == 1 {
		p.copyBlock(dst, src, size)
		return
	}
	kernel.Ragged(raggedTier(p.Machine, r.Longest), dst, src, r)
}

// moveTable applies a table at each step of s.
func (p pass) moveTable(stream, mem unsafe.Pointer, t *kernel.Table, s steps) {
	var d nest.Dim
	p.set(&d, s)
	dst, src := p.orient(stream, mem)
	kernel.Moves(p.Tier, dst, src, t, p.unpacks(), &d)
}
