package picture

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/ddt/ddt/cmd/ddt/internal/reach"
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

// A census is the tally of each cell of a grid.
type census struct {
	grid
	cells   []tally
	room    []tally // the bytes of each cell that lie within the data and bounds
	samples int     // if not 0, cells count only so many random stream bytes

	palette *palette
	reach   reach.Cache
	visits  int
}

// A place is where a loop lies, and what it stands for.
type place struct {
	offset uint64 // of its first byte, in the grid
	pos    int    // of that byte, in the stream
	copies int    // that fall in the same cells
	hues   hueSet // of an enclosing element, or none
}

// A level is one vector of a nest.
type level struct{ count, stride, size int }

// takeCensus counts exactly if that is quick, and otherwise takes samples.
func takeCensus(t *datatype.Type, g grid, p *palette) *census {
	c := &census{grid: g, palette: p, reach: reach.Cache{}}
	c.cells = make([]tally, g.cols*g.lines)
	c.run(g.hi-g.lo, place{offset: g.lo, copies: 1})
	c.room, c.cells = c.cells, make([]tally, len(c.cells))

	if l := t.TypedProgram().Loop(); l.Size() > 0 {
		c.loop(l, l.Size(), place{offset: g.offset(l.Offset()), copies: 1})
		if c.visits > maxVisits {
			c.sample(l)
		}
	}
	return c
}

func (c *census) add(cell, bytes int, at place) {
	c.visits++
	t := &c.cells[cell]
	if t.bytes == 0 || at.pos < t.first {
		t.first = at.pos
	}
	t.bytes += bytes * at.copies
	t.hues |= at.hues
}

// run counts n consecutive bytes.
func (c *census) run(n uint64, at place) {
	for n > 0 {
		done := min(n, c.rowBytes-at.offset%c.rowBytes)
		rows := uint64(1)
		if done == c.rowBytes {
			rows = min(n, c.bandBytes()-at.offset%c.bandBytes()) / c.rowBytes
		}
		for x := uint64(0); x < done; {
			cell, room := c.cell(at.offset + x)
			room = min(room, done-x)
			c.add(cell, int(room*rows), place{pos: at.pos + int(x), copies: at.copies, hues: at.hues})
			x += room
		}
		done *= rows
		n, at.offset, at.pos = n-done, at.offset+done, at.pos+int(done)
	}
}

// loop counts the first size bytes of l.
func (c *census) loop(l *dataloop.Loop, size int, at place) {
	if c.visits++; c.visits > maxVisits {
		return
	}
	if at.hues == 0 && l.Element() != nil {
		at.hues = c.palette.huesOf(l)
	}
	lo, hi := c.reach.Of(l)
	cell, room := c.cell(at.offset + uint64(lo))
	switch {
	case l.Kind() == dataloop.KindContig:
		c.run(uint64(size), at)
	case uint64(hi-lo) <= room:
		at.hues = cmp.Or(at.hues, c.palette.huesOf(l))
		c.add(cell, size, at)
	case l.Kind() == dataloop.KindVector:
		c.vector(l, size, at)
	default:
		for i := 0; size > 0 && c.visits <= maxVisits; i++ {
			offset, n, child := l.Step(i)
			c.loop(child, min(n, size), at.moved(offset, 0))
			size, at.pos = size-n, at.pos+n
		}
	}
}

func (p place) moved(offset, pos int) place {
	p.offset += uint64(offset)
	p.pos += pos
	return p
}

// vector counts the first size bytes of a vector. The order of a nest's levels
// does not change which bytes it names, so it takes the longest stride first and
// all strides upward: a transposed matrix then costs no more than a plain one.
func (c *census) vector(l *dataloop.Loop, size int, at place) {
	steps, whole := l.Find(size)
	if offset, _, child := l.Step(steps); whole < size {
		c.loop(child, size-whole, at.moved(offset, whole))
	}
	if steps == 0 {
		return
	}
	var levels []level
	for ; l.Kind() == dataloop.KindVector && (levels == nil || l.Element() == nil); steps = l.Count() {
		_, each, child := l.Step(0)
		v := level{steps, l.Stride(), each}
		if v.stride < 0 {
			at = at.moved((steps-1)*v.stride, (steps-1)*each)
			v.stride, v.size = int(checked.Abs(v.stride)), -each
		}
		levels, l = append(levels, v), child
	}
	c.visits += len(levels)
	slices.SortStableFunc(levels, func(a, b level) int { return cmp.Compare(b.stride, a.stride) })
	c.nest(levels, l, at)
}

// nest counts copies of l under levels, each group of like steps at once.
func (c *census) nest(levels []level, l *dataloop.Loop, at place) {
	if len(levels) == 0 {
		c.loop(l, l.Size(), at)
		return
	}
	v, inner := levels[0], levels[1:]
	lo, hi := c.reach.Of(l)
	for _, w := range inner {
		hi += (w.count - 1) * w.stride
	}
	c.visits += len(levels)

	for i := 0; i < v.count && c.visits <= maxVisits; {
		step := at.moved(i*v.stride, i*v.size)
		low := step.offset + uint64(lo)
		_, room := c.cell(low)
		if uint64(v.stride)%c.rowBytes == 0 { // steps keep their columns
			room = c.bandBytes() - low%c.bandBytes()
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
		c.nest(inner, l, step)
		i += alike
	}
}

// sample starts again with random stream bytes, always the same ones.
func (c *census) sample(l *dataloop.Loop) {
	clear(c.cells)
	random := rand.New(rand.NewPCG(1, 2))
	for c.visits = 0; c.visits < maxVisits && c.samples < maxSamples; c.samples++ {
		pos := int(random.Uint64N(uint64(l.Size())))
		displacement, element, depth := locate(l, pos)
		cell, _ := c.cell(c.offset(displacement))
		c.add(cell, 1, place{pos: pos, copies: 1, hues: c.palette.huesOf(element)})
		c.visits += depth
	}
}

// locate returns the displacement of a stream byte of a typed loop, the
// outermost tagged loop that holds it, and the number of levels passed.
func locate(l *dataloop.Loop, pos int) (displacement int, element *dataloop.Loop, depth int) {
	for displacement = l.Offset(); ; depth++ {
		if element == nil && l.Element() != nil {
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
