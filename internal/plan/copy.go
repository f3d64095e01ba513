package plan

import (
	"slices"
	"unsafe"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// A copy between two layouts needs no stream where their nodes can be paired. A
// block serves as the other side's stream. Two nests make one with memory on both
// sides. Short records make a table for their common period. Long steps are taken
// apart, and their children paired. What is left, the caller has to stage.

// A Position is byte Pos of the stream of a node, whose offsets count from Mem.
type Position struct {
	Node *Node
	Mem  unsafe.Pointer
	Pos  int
}

// A portion is size bytes of whole steps of a node, from step first on. In a
// block, it is size bytes at mem.
type portion struct {
	*Node
	mem         unsafe.Pointer
	first, size int
}

// portion returns the outermost portion that begins at p and has at most size bytes.
func (p Position) portion(size int) portion {
	n, mem, pos := p.Node, p.Mem, p.Pos
	for n.kind != block {
		if size == n.size {
			return portion{n, mem, 0, size}
		}
		first, into := n.find(pos)
		offset, length, child := n.step(first)
		if into == 0 && length <= size {
			_, size = n.fit(first, size)
			return portion{n, mem, first, size}
		}
		n, mem, pos, size = child, ptr.Add(mem, offset), into, min(size, length-into)
	}
	return portion{n, ptr.Add(mem, pos), 0, size}
}

// enter returns the portion that begins the first step of x.
func (x portion) enter() portion {
	offset, size, child := x.step(x.first)
	return Position{child, ptr.Add(x.mem, offset), 0}.portion(size)
}

// stepSize returns the length of the steps of x, on average.
func (x portion) stepSize() int {
	if x.kind == repeat {
		return x.child.size
	}
	return x.Node.size / x.count
}

// Copy copies up to size bytes of the stream of src into that of dst, for as long as
// it can pair their nodes. It returns how many bytes it has copied, and how many more
// the caller should stage before calling again. The direction of m is ignored.
func Copy(m Mode, dst, src Position, size int) (copied, stage int) {
	p := pass{src.Node.Machine(), m &^ Unpack}
	d, s := dst.Node, src.Node
	switch {
	case d.flat && s.flat && d.child.size == s.child.size && size == s.size && dst.Pos == 0 && s.count <= min(d.most, s.most) && size <= minDirect:
		// A short column or list takes no longer to copy than to pair.
		g := nest.Grid{Items: nest.Dim{Count: s.count, Dst: d.stride, Src: s.stride}, Rows: nest.Dim{Count: 1}}
		g.Items.DstList, g.Items.SrcList = unsafe.SliceData(d.offsets), unsafe.SliceData(s.offsets)
		kernel.Blocks(blockTier(p.Machine, s.child.size), dst.Mem, src.Mem, s.child.size, &g)
		return size, 0
	case s.kind == block:
		d.Move(m|Unpack, unsafe.Slice((*byte)(ptr.Add(src.Mem, src.Pos)), size), dst.Mem, dst.Pos)
		return size, 0
	case d.kind == block:
		s.Move(p.Mode, unsafe.Slice((*byte)(ptr.Add(dst.Mem, dst.Pos)), size), src.Mem, src.Pos)
		return size, 0
	case size < minDirect:
		return 0, size
	}
	copied, stage = p.copyPortions(dst, src, size)
	p.finish()
	return copied, stage
}

// copyPortions is [Copy], portion by portion.
func (p pass) copyPortions(dst, src Position, size int) (copied, stage int) {
	for short := 0; copied < size; {
		d, s := dst.portion(size-copied), src.portion(size-copied)
		n := p.copyPortion(d, s)
		if n == 0 {
			return copied, min(max(min(d.size, s.size), MinChunk), size-copied)
		}
		copied, dst.Pos, src.Pos = copied+n, dst.Pos+n, src.Pos+n
		if short++; n >= minDirect {
			short = 0
		} else if short == maxShortPortions {
			return copied, min(retryBytes, size-copied)
		}
	}
	return copied, 0
}

// copyPortion copies the start of s onto the start of d, and returns the bytes copied.
func (p pass) copyPortion(d, s portion) int {
	for {
		size := min(d.size, s.size)
		switch {
		case s.kind == block && (size == d.size || size >= d.chunk):
			d.moveFrom(pass{d.Machine(), p.Mode | Unpack}, s.mem, size)
			return size
		case d.kind == block && (size == s.size || size >= s.chunk):
			s.moveFrom(p, d.mem, size)
			return size
		case s.kind == block || d.kind == block:
			return 0 // it would cut the other side's tiles
		case d.kind == repeat && s.kind == repeat:
			if n := p.copyRepeats(d, s, size); n > 0 {
				return n
			}
		case d.kind == runs && s.kind == runs:
			if n := p.copyAlikeRuns(d, s, size); n > 0 {
				return n
			}
		}
		coarse, other := &d, &s
		if s.stepSize() > d.stepSize() {
			coarse, other = &s, &d
		}
		if coarse.stepSize() < max(minDirect, other.chunk) || coarse.order != inStream {
			return 0
		}
		*coarse = coarse.enter()
	}
}

// moveFrom moves the first size bytes of x.
func (x portion) moveFrom(p pass, stream unsafe.Pointer, size int) {
	pos := 0
	if x.kind != block {
		pos = x.start(x.first)
	}
	x.move(p, stream, x.mem, pos, size)
}

// copyRepeats is copyPortion for two repeats, of which it may take size bytes.
func (p pass) copyRepeats(d, s portion, size int) int {
	if d.child.kind == block && s.child.kind == block && d.child.size == s.child.size {
		count, _ := divide(size, d.child.size)
		if !beatsStaging(d, s, count*blockCost(p.Machine, d.child.size)/moveCost, size) {
			return 0
		}
		p.copyRecords(records{d, 1}, records{s, 1}, count, nil, d.child.size)
		return size
	}
	if d.axes > 0 && s.axes > 0 && max(d.longest, s.longest)%min(d.longest, s.longest) == 0 {
		if n := p.copyNests(d, s, size); n > 0 {
			return n
		}
	}
	if size < minPairedBytes || max(d.child.moves, s.child.moves) > maxPairedRuns || d.order != inStream || s.order != inStream {
		return 0
	}
	common := gcd(d.child.size, s.child.size)
	to, from := records{d, s.child.size / common}, records{s, d.child.size / common}
	period := to.steps * d.child.size
	fewest := max(to.steps*d.child.moves, from.steps*s.child.moves) // a lower bound, known without building the table
	if !to.tabled() || !from.tabled() || size/minPairedPeriods < period || !beatsStaging(d, s, fewest, period) ||
		!p.copyPeriods(to, from, period, size/period) {
		return 0
	}
	return size - size%period
}

// copyNests is copyRepeats for two nests, if their axes have common factors.
func (p pass) copyNests(d, s portion, size int) int {
	var to, from, x nest.Nest
	d.setNest(&to, d.first, d.size/d.child.size)
	s.setNest(&from, s.first, s.size/s.child.size)
	x.Pair(&to, &from)
	paired := x.Bytes()
	if paired < min(size, max(d.child.size, s.child.size, minDirect)) {
		return 0
	}
	if d.order == inStream && s.order == inStream {
		if x.Size < min(d.longest, s.longest, minTile) || !beatsStaging(d, s, movesInOrder(p.Machine, &x), paired) {
			return 0
		}
	} else if cutsTiles(x.Size, max(d.longest, s.longest)) {
		return 0
	}
	p.copyNest(d.mem, s.mem, &x)
	return paired
}

// movesInOrder returns the time that x takes with its axes as they are, in plain
// moves. Each call of a kernel takes two axes.
func movesInOrder(m *machine.Machine, x *nest.Nest) int {
	items, calls := x.Bytes()/x.Size, 1
	for _, a := range x.Axes()[min(2, len(x.Axes())):] {
		calls *= a.Count
	}
	return items*blockCost(m, x.Size)/moveCost + (calls-1)*callMoves
}

// beatsStaging reports whether the given number of moves takes less time than packing
// size bytes of s and unpacking them into d, which shuffles may do much faster.
func beatsStaging(d, s portion, moves, size int) bool {
	return float32(moves)*moveCost <= float32(size)*(s.byteCost(Pack)+d.byteCost(Unpack))
}

// byteCost returns the time that one byte of n takes.
func (n *Node) byteCost(m Mode) float32 {
	for x := n; x.kind == repeat; x = x.child {
		if pat := x.pattern(m, x.count); pat != nil {
			return float32(pat.cost)/float32(pat.group*x.child.size) + shuffleRowCost/float32(x.size)
		}
	}
	if n.flat {
		return float32(blockCost(n.machine, n.child.size)) / float32(n.child.size)
	}
	return moveCost * float32(n.moves) / float32(n.size)
}

// records is a portion of a repeat, taken some steps at a time.
type records struct {
	portion
	steps int
}

// tabled reports whether one table can serve all of r.
func (r records) tabled() bool {
	return r.steps <= maxPairedRuns/r.child.moves && (r.steps == 1 || r.offsets == nil) &&
		checked.Abs(r.stride)/2+r.child.span()/2 < 1<<30/uint(r.steps)
}

// side returns the stride or list of r from record i on, and the pointer they count from.
func (r records) side(i int) (stride int, list *int, mem unsafe.Pointer) {
	s, mem := r.Node.steps(r.mem, r.first+i*r.steps, 1)
	return r.steps * s.mem, s.list, mem
}

// runs appends to all the runs of bytes [from, from+size) of a record.
func (r records) runs(all []kernel.Run, from, size int) []kernel.Run {
	origin, _, _ := r.step(r.first)
	return r.appendRuns(all, 0, -origin, r.start(r.first)+from, size)
}

// pairRuns appends to both the runs that copy from one memory to another. The lists to
// and from are the runs that pack the same range of each, from stream position 0.
func pairRuns(both, to, from []kernel.Run) []kernel.Run {
	for pos := 0; len(to) > 0; {
		a, b := to[0], from[0]
		end := min(a.Dst+a.Size, b.Dst+b.Size)
		both = append(both, kernel.Run{Dst: a.Src + pos - a.Dst, Src: b.Src + pos - b.Dst, Size: end - pos})
		if pos = end; end == a.Dst+a.Size {
			to = to[1:]
		}
		if end == b.Dst+b.Size {
			from = from[1:]
		}
	}
	return both
}

// copyPeriods copies count records of size bytes by a table, unless staging is
// faster. It reports whether it did.
func (p pass) copyPeriods(d, s records, size, count int) bool {
	var (
		space [4 * maxPairedRuns]kernel.Run
		moves [4 * maxPairedRuns]kernel.Move
	)
	both := pairRuns(space[2*maxPairedRuns:][:0], d.runs(space[:0], 0, size), s.runs(space[maxPairedRuns:][:0], 0, size))
	table := newTable(p.Machine, both, moves[:])
	if !beatsStaging(d.portion, s.portion, table.Len(), size) {
		return false
	}
	if r := both[0]; len(both) == 1 {
		d.mem, s.mem = ptr.Add(d.mem, r.Dst), ptr.Add(s.mem, r.Src)
		p.copyRecords(d, s, count, nil, size)
	} else {
		p.copyRecords(d, s, count, &table, size)
	}
	return true
}

// copyRecords applies a table to count records, or without one copies a block of
// size bytes for each.
func (p pass) copyRecords(d, s records, count int, table *kernel.Table, size int) {
	most := min(d.most, s.most)
	if d.steps*s.steps > 1 {
		most = max(min(d.most/d.steps, s.most/s.steps), 1)
	}
	g := nest.Grid{Rows: nest.Dim{Count: 1}}
	for done, dim := 0, &g.Items; done < count; done += dim.Count {
		var dst, src unsafe.Pointer
		dim.Count = min(most, count-done)
		dim.Dst, dim.DstList, dst = d.side(done)
		dim.Src, dim.SrcList, src = s.side(done)
		switch {
		case table != nil:
			kernel.Moves(p.Tier, dst, src, table, false, dim)
		case dim.Count > 1:
			p.copyBlocks(dst, src, size, &g)
		default:
			to, from := dim.At(0)
			p.copyBlock(ptr.Add(dst, to), ptr.Add(src, from), size)
		}
	}
}

// copyAlikeRuns is copyPortion for two nodes of runs. It copies up to size bytes, for as
// long as their blocks have the same lengths.
func (p pass) copyAlikeRuns(d, s portion, size int) (copied int) {
	if d.first != s.first || d.groups != nil && s.groups != nil && d.stepSize() < cacheLine {
		return 0 // a pass of each side's table takes less than one of the ragged kernel
	}
	count, _ := s.fit(s.first, size)
	starts := s.starts.At
	for first, last := s.first, s.first+count; first < last; {
		end := s.callEnd(first, min(first+groupSteps, last))
		if end > d.count || d.starts != s.starts && !slices.Equal(d.starts.At[first:end+1], starts[first:end+1]) {
			break
		}
		r := kernel.Runs{Count: end - first, Longest: s.longest, Starts: &starts[first], Dst: &d.offsets[first], Src: &s.offsets[first]}
		p.copyRuns(ptr.Add(d.mem, *r.Dst), ptr.Add(s.mem, *r.Src), &r, starts[end]-starts[first])
		copied, first = copied+starts[end]-starts[first], end
	}
	return copied
}
