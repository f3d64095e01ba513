package plan

import (
	"sync"
	"unsafe"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
)

// Where short items lie close together, moving each on its own wastes most of
// every load and store. But records at a stride make a periodic pattern: a group
// of them fills a few whole vectors of the destination, and each of those, a
// column, can be picked from a few windows of the source with one table.

// A pattern is the columns for groups of records.
type pattern struct {
	columns []kernel.Column // none where shuffling does not pay
	group   int             // records in a group
	slack   int             // records that must follow a group, because its windows reach into them
	cost    int             // of a group
}

// A shuffle is the pattern for one direction of a repeat. Its columns are
// allocated with the plan, so that moving never allocates. They are filled in on
// first use, because that takes longer than all the rest of a commit.
type shuffle struct {
	filled sync.Once
	room   int // columns to fill in, at most; 0 if there will be no shuffle
	pattern
}

// planShuffles reserves a shuffle for each direction of the repeat n in which one
// may pay.
func (n *Node) planShuffles() {
	m, child, stride := n.machine, n.child, checked.Abs(n.stride)
	if m.Vector == 0 || child.size > maxShuffleBytes || child.moves > maxShuffleRuns || stride > page || stride == 0 {
		return
	}
	group := groupOf(m, child.size, int(stride))
	bytes, moves := group*child.size, group*child.moves
	if group >= n.count || bytes > maxShuffleBytes {
		return
	}
	// The memory that a group is spread over, without gaps that no window need cover.
	spread := group * int(min(stride, child.span()+uint(m.Lane), uint(child.moves*m.Lane)))
	vectors, spreadVectors := ceilDiv(bytes, m.Vector), ceilDiv(max(spread, bytes), m.Vector)
	var room [2]int
	if spreadVectors <= kernel.MaxWindows*vectors && shufflePays(spreadVectors*m.ShuffleCost+vectors*storeCost, moves) {
		room[Pack] = vectors
	}
	switch {
	case spread <= bytes && shufflePays(vectors*(m.ShuffleCost+storeCost), moves):
		room[Unpack] = vectors + 1
	case m.MaskedStores && shufflePays(spreadVectors*(m.ShuffleCost+maskedStoreCost), moves):
		room[Unpack] = spreadVectors + 1
	}
	if room != [2]int{} {
		columns := make([]kernel.Column, room[Pack]+room[Unpack])
		n.shuffles = &[2]shuffle{
			{room: room[Pack], pattern: pattern{columns: columns[:0:room[Pack]], group: group}},
			{room: room[Unpack], pattern: pattern{columns: columns[room[Pack]:][:0], group: group}},
		}
	}
}

// groupOf returns how many records of size bytes to shuffle at once, where the
// smaller of their strides on the two sides is step.
func groupOf(m *machine.Machine, size, step int) int {
	if step < size { // their runs lie in planes, and each plane must fill vectors
		return m.Vector / gcd(step, m.Vector)
	}
	exact := m.Vector / gcd(size, m.Vector)
	if exact*size <= maxExactColumns*m.Vector {
		return exact
	}
	group := ceilDiv(m.Vector, size)
	for 8*group*size < 7*ceilDiv(group*size, m.Vector)*m.Vector {
		group++
	}
	return group
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// pattern returns the pattern for count steps of the repeat n in the direction
// of m, or nil.
func (n *Node) pattern(m Mode, count int) *pattern {
	s := &n.shuffles[m&Unpack]
	if s.room == 0 || count <= s.group {
		return nil
	}
	s.filled.Do(func() { n.fill(&s.pattern, m) })
	if len(s.columns) == 0 {
		return nil
	}
	return &s.pattern
}

func (n *Node) shuffled(p pass, count int) bool {
	return n.shuffles != nil && n.pattern(p.Mode, count) != nil
}

func (n *Node) fill(pat *pattern, m Mode) {
	var space [maxShuffleRuns]kernel.Run
	var bytes [maxShuffleBytes]byteMove
	record := n.child.appendRuns(space[:0], 0, 0, 0, n.child.size)
	step := nest.Axis{Dst: n.child.size, Src: n.stride}
	if m.unpacks() {
		step.Dst, step.Src = step.Src, step.Dst
		for i, r := range record {
			record[i].Dst, record[i].Src = r.Src, r.Dst
		}
	}
	pat.build(n.machine, record, step, bytes[:0])
}

// shuffle is [Node.moveSteps] by the pattern of n, at each of the rows, which
// have no list. It reports whether there is such a pattern.
func (n *Node) shuffle(p pass, stream, mem unsafe.Pointer, first, count int, rows steps) bool {
	pat := n.pattern(p.Mode, count)
	if pat == nil {
		return false
	}
	var g nest.Grid
	own, base := n.steps(mem, first, count-pat.slack)
	p.set(&g.Items, own)
	p.set(&g.Rows, rows)
	dst, src := p.orient(stream, base)
	pat.move(p.Machine, dst, src, &g, n.child.pages)
	if pat.slack > 0 {
		n.child.across(p, unsafe.Add(stream, own.count*own.stream), unsafe.Add(base, own.at(own.count)), rows)
	}
	return true
}

// move moves the records that are the items of g, at least a group in each row.
// Each has that many pages. If there are several rows, one call may take all.
func (pat *pattern) move(m *machine.Machine, dst, src unsafe.Pointer, g *nest.Grid, pages int) {
	records, rows := g.Items, g.Rows
	dstStep, srcStep := checked.Abs(records.Dst), checked.Abs(records.Src)
	footprint := uint(pat.group)*max(dstStep, srcStep) + uint(len(pat.columns)*m.Vector)
	if uint(records.Count)*max(dstStep, srcStep) < minAlignedBytes && rows.Count == 1 {
		pat.call(m, dst, src, g, records, 0, records.Count)
		return
	}
	most := perCall(len(pat.columns), pages, footprint) // groups
	if len(pat.columns) > 1 {
		most = min(most, perBatch(m, footprint))
	}
	if groups := ceilDiv(records.Count, pat.group); groups <= most && rows.Count > 1 {
		for r, batch := 0, most/groups; r < rows.Count; r += batch {
			g.Rows.Count = min(batch, rows.Count-r)
			pat.call(m, unsafe.Add(dst, r*rows.Dst), unsafe.Add(src, r*rows.Src), g, records, 0, records.Count)
		}
		return
	}
	g.Rows.Count = 1
	for r := range rows.Count {
		dst, src := unsafe.Add(dst, r*rows.Dst), unsafe.Add(src, r*rows.Src)
		first := pat.firstAligned(m, dst, src, records)
		if first > 0 {
			pat.call(m, dst, src, g, records, 0, pat.group)
		}
		for ; first < records.Count; first += most * pat.group {
			end := min(first+most*pat.group, records.Count)
			pat.call(m, dst, src, g, records, min(first, end-pat.group), end)
		}
	}
}

// call shuffles records [first, end) of each row of g. The last group steps back
// to end with them.
func (pat *pattern) call(m *machine.Machine, dst, src unsafe.Pointer, g *nest.Grid, records nest.Dim, first, end int) {
	groups, rest := divide(end-first+pat.group-1, pat.group)
	back := pat.group - 1 - rest
	g.Items = nest.Dim{Count: groups, Dst: pat.group * records.Dst, Src: pat.group * records.Src}
	kernel.Shuffle(m, unsafe.Add(dst, first*records.Dst), unsafe.Add(src, first*records.Src), pat.columns, g, back*records.Dst, back*records.Src)
}

// firstAligned returns the first record from which the groups straddle no cache
// line, on the side where that costs more, or else 0. The pattern is the same
// from any record on, so this serves every alignment of the buffers.
func (pat *pattern) firstAligned(m *machine.Machine, dst, src unsafe.Pointer, records nest.Dim) int {
	c := &pat.columns[0]
	sides := [...]struct{ at, step int }{
		{int(uintptr(dst)) + c.Dst, records.Dst},
		{int(uintptr(src)) + c.Src[0][0], records.Src},
	}
	if m.AlignedLoads && c.Windows > 1 {
		sides[0], sides[1] = sides[1], sides[0]
	}
	for _, side := range sides {
		if pat.group*side.step&(m.Vector-1) != 0 {
			continue
		}
		for first := range pat.group {
			if (side.at+first*side.step)&(m.Vector-1) == 0 {
				return first
			}
		}
	}
	return 0
}
