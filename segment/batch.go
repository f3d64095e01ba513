package segment

import (
	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/checked"
)

// A typed loop is one whose leaves are tagged with their element. A leaf is a
// contig loop of whole elements, or a loop of one pair with a gap inside.

// A batch is a piece of a typed loop as a table of whole elements: its stream
// is rows that all have the same columns. An operation that goes down the
// columns meets one type at a time, at a constant stride. Only in the batch of
// an indexed loop, which has one column, do rows differ in length.
type batch struct {
	piece
	size, rows, rowSize int
	width               int // columns in use
	columns             [maxColumns]column
}

// A column is size stream bytes of one leaf in every row of a batch.
type column struct {
	leaf        *dataloop.Loop
	offset, pos int // from the row's first byte, in memory and in the stream
	size        int
}

// A row with more columns or levels than this is taken apart instead.
const maxColumns, maxRowDepth = 32, 4

// nextBatch is next for a loop of s. It takes at most limit bytes, but at
// least one element. The walk must stand between two elements.
func (w *walker) nextBatch(b *batch, s *elementStream, limit int) {
	f := w.unfinished()
	for !b.take(f, s, min(limit, f.end-w.pos)) {
		f = w.enter(f, w.pos)
	}
	f.step += b.count
	w.pos += b.size
}

// take makes b the next steps of f that fit room, or reports that f has to be
// entered.
func (b *batch) take(f *frame, s *elementStream, room int) bool {
	l := f.loop
	b.piece = piece{loop: l, base: f.base, first: f.step}
	b.rowSize, b.width = 0, 0
	switch {
	case l.Element() != nil:
		each := s.elementSize(l)
		b.rows, b.size = 1, max(room-room%each, each)
		if b.count = l.Count(); l.Kind() == dataloop.KindContig {
			b.count = b.size
		}
		return b.addColumns(l, 0, b.size, 0)
	case l.Kind() == dataloop.KindVector || l.Kind() == dataloop.KindBlockIndexed:
		b.count, b.size = l.Fit(f.step, room)
		b.rows = b.count
		_, size, child := l.Step(f.step)
		return b.rows > 1 && b.addColumns(child, 0, size, maxRowDepth)
	case l.Kind() == dataloop.KindIndexed:
		if _, _, child := l.Step(f.step); child.Kind() == dataloop.KindContig {
			b.count, b.size = l.Fit(f.step, room)
			b.rows = b.count
			return b.rows > 1 && b.addColumns(child, 0, child.Size(), 0)
		}
	}
	return false
}

// addColumns adds the leaves of the first size bytes of l, if there is room.
func (b *batch) addColumns(l *dataloop.Loop, offset, size, depth int) bool {
	if l.Element() != nil {
		if b.width == maxColumns {
			return false
		}
		b.columns[b.width] = column{l, offset, b.rowSize, size}
		b.width++
		b.rowSize += size
		return true
	}
	for i := 0; size > 0; i++ {
		at, n, child := l.Step(i)
		if depth == 0 || !b.addColumns(child, offset+at, min(n, size), depth-1) {
			return false
		}
		size -= n
	}
	return true
}

// row returns the memory offset of the first byte of row i, and its stream bytes.
func (b *batch) row(i int) (offset, size int) {
	if b.rows == 1 {
		return b.base + b.first, b.size // of a leaf, whose steps are bytes if it has begun
	}
	offset, size, _ = b.loop.Step(b.first + i)
	return b.base + offset, size
}

// hasApartRows reports whether the rows lie at a constant stride and share no
// byte, so that their order does not matter. It looks at contig leaves only.
func (b *batch) hasApartRows() bool {
	if b.rows == 1 || b.loop.Kind() != dataloop.KindVector {
		return false
	}
	lo, hi := 0, 0
	for _, c := range b.columns[:b.width] {
		if c.leaf.Kind() != dataloop.KindContig {
			return false
		}
		lo, hi = min(lo, c.offset), max(hi, c.offset+c.size)
	}
	return uint(hi-lo) <= checked.Abs(b.loop.Stride())
}

// postorder lists the loops of typed parts down to their leaves, each once and
// after all that it contains.
func postorder(parts ...part) []*dataloop.Loop {
	var order []*dataloop.Loop
	seen := make(map[*dataloop.Loop]bool)
	var visit func(l *dataloop.Loop)
	visit = func(l *dataloop.Loop) {
		if seen[l] {
			return
		}
		seen[l] = true
		for i := range numChildren(l) {
			_, _, child := l.Step(i)
			visit(child)
		}
		order = append(order, l)
	}
	for i := range parts {
		visit(parts[i].loop)
	}
	return order
}

// numChildren returns how many of the first steps of a typed loop it takes to
// meet every child. A leaf has none.
func numChildren(l *dataloop.Loop) int {
	switch {
	case l.Element() != nil:
		return 0
	case l.Kind() == dataloop.KindStruct:
		return l.Count()
	}
	return min(l.Count(), 1)
}
