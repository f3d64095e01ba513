package picture

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/checked"
)

// Counting and sampling each stop after this many visits to loops and cells,
// which takes a few tenths of a second.
const maxVisits = 1 << 22

// maxSamples puts about thirty samples in each cell of the finest grid.
const maxSamples = 1 << 17

// A tally is what lies in one cell.
type tally struct {
	bytes int    // a byte counts as often as it is named
	first int    // the lowest stream position
	hues  hueSet // the basic types
}

// A histogram is the tally of each cell of a grid.
type histogram struct {
	grid
	cells   []tally
	room    []tally // the bytes of each cell that lie within the data and bounds
	samples int     // if not 0, cells count only so many random stream bytes

	palette *palette
	visits  int
}

// A position is where a loop lies in the grid and in the stream.
type position struct {
	offset uint64 // of its first byte, in the grid
	pos    int    // of that byte, in the stream
	copies int    // that fall in the same cells
	hues   hueSet // of an enclosing element, or none
}

// A level is one vector of a nest.
type level struct{ count, stride, size int }

// newHistogram counts exactly if that is quick, and otherwise takes samples.
func newHistogram(t *datatype.Type, g grid, p *palette) *histogram {
	h := &histogram{grid: g, palette: p}
	h.cells = make([]tally, g.cols*g.lines)
	h.run(g.hi-g.lo, position{offset: g.lo, copies: 1})
	h.room, h.cells = h.cells, make([]tally, len(h.cells))

	if l := typedLoop(t); l.Size() > 0 {
		h.loop(l, l.Size(), position{offset: g.offset(l.Offset()), copies: 1})
		if h.visits > maxVisits {
			h.sample(l)
		}
	}
	return h
}

// isOverfull reports whether a cell has more data bytes than fit, so that some are
// named twice.
func (h *histogram) isOverfull(cell int) bool {
	return h.samples == 0 && h.cells[cell].bytes > h.room[cell].bytes
}

func (h *histogram) add(cell, bytes int, at position) {
	h.visits++
	t := &h.cells[cell]
	if t.bytes == 0 || at.pos < t.first {
		t.first = at.pos
	}
	t.bytes += bytes * at.copies
	t.hues |= at.hues
}

// run counts n consecutive bytes.
func (h *histogram) run(n uint64, at position) {
	for n > 0 {
		done := min(n, h.rowBytes-at.offset%h.rowBytes)
		rows := uint64(1)
		if done == h.rowBytes {
			rows = min(n, h.bandBytes()-at.offset%h.bandBytes()) / h.rowBytes
		}
		for x := uint64(0); x < done; {
			cell, room := h.cell(at.offset + x)
			room = min(room, done-x)
			h.add(cell, int(room*rows), position{pos: at.pos + int(x), copies: at.copies, hues: at.hues})
			x += room
		}
		done *= rows
		n, at.offset, at.pos = n-done, at.offset+done, at.pos+int(done)
	}
}

// loop counts the first size bytes of l.
func (h *histogram) loop(l *dataloop.Loop, size int, at position) {
	if h.visits++; h.visits > maxVisits {
		return
	}
	if at.hues == 0 && elementOf(l) != nil {
		at.hues = h.palette.huesOf(l)
	}
	lo, hi := l.Span()
	cell, room := h.cell(at.offset + uint64(lo))
	switch {
	case l.Kind() == dataloop.KindContig:
		h.run(uint64(size), at)
	case uint64(hi-lo) <= room:
		at.hues = cmp.Or(at.hues, h.palette.huesOf(l))
		h.add(cell, size, at)
	case l.Kind() == dataloop.KindVector:
		h.vector(l, size, at)
	default:
		for i := 0; size > 0 && h.visits <= maxVisits; i++ {
			offset, n, child := l.Step(i)
			h.loop(child, min(n, size), at.moved(offset, 0))
			size, at.pos = size-n, at.pos+n
		}
	}
}

func (p position) moved(offset, pos int) position {
	p.offset += uint64(offset)
	p.pos += pos
	return p
}

// vector counts the first size bytes of a vector. The order of a nest's levels
// does not change which bytes it names, so it takes the longest stride first and
// all strides upward: a transposed matrix then costs no more than a plain one.
func (h *histogram) vector(l *dataloop.Loop, size int, at position) {
	steps, whole := l.Find(size)
	if offset, _, child := l.Step(steps); whole < size {
		h.loop(child, size-whole, at.moved(offset, whole))
	}
	if steps == 0 {
		return
	}
	var levels []level
	for ; l.Kind() == dataloop.KindVector && (levels == nil || elementOf(l) == nil); steps = l.Count() {
		_, each, child := l.Step(0)
		v := level{steps, l.Stride(), each}
		if v.stride < 0 {
			at = at.moved((steps-1)*v.stride, (steps-1)*each)
			v.stride, v.size = int(checked.Abs(v.stride)), -each
		}
		levels, l = append(levels, v), child
	}
	h.visits += len(levels)
	slices.SortStableFunc(levels, func(a, b level) int { return cmp.Compare(b.stride, a.stride) })
	h.nest(levels, l, at)
}

// nest counts copies of l under levels, each group of like steps at once.
func (h *histogram) nest(levels []level, l *dataloop.Loop, at position) {
	if len(levels) == 0 {
		h.loop(l, l.Size(), at)
		return
	}
	v, inner := levels[0], levels[1:]
	lo, hi := l.Span()
	for _, w := range inner {
		hi += (w.count - 1) * w.stride
	}
	h.visits += len(levels)

	for i := 0; i < v.count && h.visits <= maxVisits; {
		step := at.moved(i*v.stride, i*v.size)
		low := step.offset + uint64(lo)
		_, room := h.cell(low)
		if uint64(v.stride)%h.rowBytes == 0 { // steps keep their columns
			room = h.bandBytes() - low%h.bandBytes()
		}
		alike := v.count - i
		switch span := uint64(hi - lo); {
		case v.stride == 0:
		case span > room:
			alike = 1
		default:
			alike = int(min(uint64(alike), (room-span)/uint64(v.stride)+1))
		}
		step.copies *= alike
		step.pos += min(0, (alike-1)*v.size)
		h.nest(inner, l, step)
		i += alike
	}
}

// sample starts again with random stream bytes, always the same ones.
func (h *histogram) sample(l *dataloop.Loop) {
	clear(h.cells)
	random := rand.New(rand.NewPCG(1, 2))
	for h.visits = 0; h.visits < maxVisits && h.samples < maxSamples; h.samples++ {
		pos := int(random.Uint64N(uint64(l.Size())))
		displacement, element, depth := locate(l, pos)
		cell, _ := h.cell(h.offset(displacement))
		h.add(cell, 1, position{pos: pos, copies: 1, hues: h.palette.huesOf(element)})
		h.visits += depth
	}
}

// locate returns the displacement of a stream byte of a typed loop, the
// outermost tagged loop that holds it, and the number of levels passed.
func locate(l *dataloop.Loop, pos int) (displacement int, element *dataloop.Loop, depth int) {
	for displacement = l.Offset(); ; depth++ {
		if element == nil && elementOf(l) != nil {
			element = l
		}
		if l.Kind() == dataloop.KindContig {
			return displacement + pos, element, depth
		}
		step, start := l.Find(pos)
		offset, _, child := l.Step(step)
		l, displacement, pos = child, displacement+offset, pos-start
	}
}
