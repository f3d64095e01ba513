package plan

import (
	"sync"
	"unsafe"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// Where short items lie close together, moving each on its own wastes most of every
// load and store. But records at a stride make a periodic pattern. A group of records
// fills a few whole vectors of the destination. Each vector is picked from a few windows
// of the source, and the same picks serve every group.
//
// With vectors of 8 bytes, this packs 3 bytes out of every 4:
//
//	source    a b c . d e f . g h i . j k l . m n o . p q r . s t u . v w x . y ...
//	windows   [-------------] [-------------]
//	picks     0 1 2   4 5 6   0 1
//	vector    a b c d e f g h
//
// A group here is 8 records, which fill 3 vectors. For a pattern, these hold:
//
//   - Every byte of a group is stored by some vector, and no vector stores to a gap.
//     A vector that has gaps needs masked stores.
//   - Two vectors may overlap, and so may the last two groups of a row. Both then
//     store the same values.
//   - A window may load gaps. It lies between data bytes of the group, or of the slack
//     records after it, and touches no page without data; see windows.go.

// A pattern is the windows for groups of records.
type pattern struct {
	windows []kernel.Window // none where shuffling does not pay
	group   int             // records in a group
	slack   int             // records that must follow a group, because its windows reach into them
	cost    int             // of a group
	most    int             // records in one call
}

// A shuffle is the pattern for one direction of a repeat. Its windows are allocated
// with the plan, so that moving never allocates. They are filled in on first use,
// because filling them takes longer than all the rest of a commit. Only then is it
// known whether the pattern pays.
type shuffle struct {
	filled sync.Once
	least  int // the fewest records that it can take; 0 if there will be no pattern
	pattern
}

// planShuffles reserves a shuffle for each direction of the repeat n in which one
// may pay.
func (n *Node) planShuffles() {
	m, child, stride := n.machine, n.child, checked.Abs(n.stride)
	if m.Vector == 0 || child.size > maxShuffleBytes || child.moves > maxShuffleRuns || stride > page || stride == 0 {
		return
	}
	// spread is the bytes of memory that windows must cover for each record. The costs
	// are for as many records as a vector has bytes.
	spread := max(int(min(stride, child.span()+uint(m.Lane), uint(child.moves*m.Lane))), child.size)
	costs := [2]int{Pack: spread*m.ShuffleCost + child.size*storeCost, Unpack: spread * (m.ShuffleCost + maskedStoreCost)}
	if spread == child.size {
		costs[Unpack] = costs[Pack]
	}
	plain := child.moves * m.Vector
	if child.kind == block {
		plain = blockCost(m, child.size) * m.Vector / moveCost
	}
	packs, unpacks := shufflePays(costs[Pack], plain), shufflePays(costs[Unpack], plain)
	if unpacks = unpacks && (m.MaskedStores || spread == child.size); !packs && !unpacks {
		return
	}
	for i, pays := range [...]bool{Pack: packs, Unpack: unpacks} {
		group := n.groupSize(Mode(i))
		if !pays || group >= n.count || group*child.size > maxShuffleBytes || child.shufflesRows(Mode(i)) {
			continue
		}
		// Vectors and windows do not line up, and planes each need their own.
		room := ceilDiv(group*spread, m.Vector) + ceilDiv(group*child.size, m.Vector)
		if int(stride) < child.size {
			room *= min(child.moves, maxChannels)
		} else if child.kind != block { // its runs may not ascend
			room += 2
		}
		if n.shuffles == nil {
			n.shuffles = new([2]shuffle)
		}
		s := &n.shuffles[i]
		s.least, s.group, s.windows = group+1, group, make([]kernel.Window, 0, room)
	}
}

// shufflesRows reports whether n repeats a pattern of its own often enough to be the
// inner loop of a shuffle. A loop around n then needs no pattern, which would be longer.
func (n *Node) shufflesRows(m Mode) bool {
	return n.shuffles != nil && n.shuffles[m].least > 0 && n.count >= minRowGroups*n.shuffles[m].group
}

// groupSize returns how many records of the repeat n to shuffle at once. They
// should fill the vectors of the destination, and at least one window of the source.
func (n *Node) groupSize(mode Mode) int {
	m, size, step := n.machine, n.child.size, int(checked.Abs(n.stride))
	if span := int(min(n.child.span(), page)); m.MaskedStores && size < step && span <= step {
		if mode.unpacks() {
			unit := m.Vector / gcd(step, m.Vector)
			if unit*step > maxExactVectors*m.Vector {
				unit = max(m.Vector-span, 0)/step + 1
			}
			return ceilDiv(m.Vector, unit*size) * unit
		}
		// One vector with room to spare cuts no record, whose window would be loaded twice.
		few := m.Vector / size
		if size/gcd(size, m.Vector) > maxExactVectors && 3*few*size >= 2*m.Vector && (few-1)*step+span >= m.Vector {
			return few
		}
	}
	return groupOf(m, size, step)
}

// groupOf returns how many records of size bytes to shuffle at once, where the
// smaller of their strides on the two sides is step.
func groupOf(m *machine.Machine, size, step int) int {
	if step < size { // their runs lie in planes, and each plane must fill vectors
		return m.Vector / gcd(step, m.Vector)
	}
	exact := m.Vector / gcd(size, m.Vector)
	if exact*size <= maxExactVectors*m.Vector {
		return exact
	}
	group := ceilDiv(m.Vector, size)
	for 8*group*size < 7*ceilDiv(group*size, m.Vector)*m.Vector {
		group++
	}
	return group
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// pattern returns the pattern for count steps of the repeat n in the direction of m,
// or nil if there is none or the steps are too few.
func (n *Node) pattern(m Mode, count int) *pattern {
	if n.shuffles == nil {
		return nil
	}
	s := &n.shuffles[m&Unpack]
	if s.least == 0 || count < s.least {
		return nil
	}
	s.filled.Do(func() { n.fill(&s.pattern, m) })
	if len(s.windows) == 0 {
		return nil
	}
	return &s.pattern
}

func (n *Node) fill(pat *pattern, m Mode) {
	var space [maxShuffleRuns]kernel.Run
	record := n.child.appendRuns(space[:0], 0, 0, 0, n.child.size)
	step := nest.Axis{Dst: n.child.size, Src: n.stride}
	if m.unpacks() {
		step.Dst, step.Src = step.Src, step.Dst
		for i, r := range record {
			record[i].Dst, record[i].Src = r.Src, r.Dst
		}
	}
	if pat.build(n.machine, record, step); !pat.rowPays(n.count, n.child.moves) {
		pat.windows = nil
	}
}

// shuffle is [Node.moveSteps] by the pattern of n, at each step of the strided loop rows.
func (n *Node) shuffle(p pass, stream, mem unsafe.Pointer, first, count int, rows steps) {
	var g nest.Grid
	pat := &n.shuffles[p.Mode&Unpack].pattern
	own, mem := n.steps(mem, first, count-pat.slack)
	p.set(&g.Items, own)
	p.set(&g.Rows, rows)
	dst, src := p.orient(stream, mem)
	pat.move(p.Machine, dst, src, &g)
	if pat.slack > 0 {
		n.child.across(p, ptr.Add(stream, own.count*own.stream), ptr.Add(mem, own.at(own.count)), rows)
	}
}

// move moves the records that are the items of g, and overwrites g. Each row has at least
// a group. If there are several rows, one call of a kernel may take them all.
func (pat *pattern) move(m *machine.Machine, dst, src unsafe.Pointer, g *nest.Grid) {
	count, dstStep, srcStep := g.Items.Count, g.Items.Dst, g.Items.Src
	if dstStep < 0 { // stores that straddle lines are much faster upwards
		dst, src = ptr.Add(dst, (count-pat.group)*dstStep), ptr.Add(src, (count-pat.group)*srcStep)
		dstStep, srcStep = -dstStep, -srcStep
	}
	g.Items.Dst, g.Items.Src = pat.group*dstStep, pat.group*srcStep
	first, end := 0, count
	if g.Rows.Count == 1 && count*len(pat.windows) > minAlignedWindows*pat.group {
		// One group goes ahead of the first that is aligned.
		if end = pat.firstAligned(m, dst, src, dstStep, srcStep); end == 0 {
			end = min(pat.most, count)
		}
	}
	for {
		// The last group steps back to end with the records.
		from := max(min(first, end-pat.group), 0)
		groups, rest := divide(max(end-from, pat.group), pat.group)
		back := (pat.group - rest) * min(rest, 1)
		g.Items.Count = groups
		kernel.Shuffle(m, ptr.Add(dst, from*dstStep), ptr.Add(src, from*srcStep), pat.windows, g, back*dstStep, back*srcStep)
		if end == count {
			return
		}
		first, end = end, end+min(pat.most, count-end)
	}
}

// firstAligned returns the first record from which the groups straddle no cache line,
// or 0 if there is none. It prefers the side on which straddling costs more.
// The pattern is the same
// from any record on, so this serves every alignment of the buffers.
func (pat *pattern) firstAligned(m *machine.Machine, dst, src unsafe.Pointer, dstStep, srcStep int) int {
	w, last := &pat.windows[0], &pat.windows[len(pat.windows)-1]
	sides := [...]struct{ at, step int }{{int(uintptr(dst)) + last.Dst, dstStep}, {int(uintptr(src)) + w.Src[0], srcStep}}
	if m.AlignedLoads && !w.Last {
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
