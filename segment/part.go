package segment

import (
	"unsafe"

	"github.com/ddt/ddt/internal/compiled"
	"github.com/ddt/ddt/internal/plan"
	"github.com/ddt/ddt/internal/ptr"
)

// A part is copies of a type, checked against the memory they lie in. They lie one
// extent apart, or in the entries of a list. A zipped part has no type but columns,
// which are parts themselves.
type part struct {
	plan.Region
	typ     *compiled.Type
	columns []part
	count   int // of copies, or of records

	// The part is size bytes of the region's stream, from position first on. Only
	// in a section is that less than all.
	first, size int
	start       int // its position among joined parts

	span     addresses // all data lies within them
	hasBools bool      // a logical lies on a Go bool

	// A list in one buffer picks from slots copies that lie one extent apart. The first
	// of them lies at the list's Base, and has its displacement 0 at origin.
	slots, origin int
}

// entryCopies returns the most copies that lie one extent apart, in a part that is
// not zipped.
func (pt *part) entryCopies() int {
	switch {
	case pt.Entries == nil:
		return pt.count
	case pt.Node != nil:
		return 1
	}
	return pt.Entries.Longest / pt.typ.Size()
}

// A partRange is bytes [from, to) of the stream of a part's region. It is not empty.
//
// It holds a copy of the part. A pointer to a segment's single part would escape through
// the visitors below, and move every Segment on a stack to the heap.
type partRange struct {
	part
	from, to int
}

func (r *partRange) len() int { return r.to - r.from }

// all returns the whole range of a part that is not empty.
func (pt *part) all() partRange { return partRange{*pt, pt.first, pt.first + pt.size} }

// rangeAt returns as much of stream bytes [pos, end) as lies in one part.
func (b *binding) rangeAt(pos, end int) partRange {
	if b.joined == nil {
		pt := &b.single[0]
		return partRange{*pt, pt.first + pos, pt.first + end}
	}
	return b.joinedRange(b.indexAt(pos), pos, end)
}

// joinedRange is rangeAt, where pos lies in joined part i.
func (b *binding) joinedRange(i, pos, end int) partRange {
	pt := &b.joined[i]
	return partRange{*pt, pt.first + (b.skip + pos - pt.start), pt.first + min(b.skip+end-pt.start, pt.size)}
}

// indexAt returns the index of the joined part that holds stream position pos.
func (b *binding) indexAt(pos int) (i int) {
	for n := len(b.joined); n > 1; n -= n / 2 {
		if b.joined[i+n/2].start <= b.skip+pos {
			i += n / 2
		}
	}
	return i
}

// The functions named each... call visit until it returns false. They report whether
// it never did.

// eachPart visits the parts of stream bytes [pos, end), in order.
func (b *binding) eachPart(pos, end int, visit func(partRange) bool) bool {
	if b.joined == nil {
		return pos == end || visit(b.rangeAt(pos, end))
	}
	for i := b.indexAt(pos); pos < end; i++ {
		r := b.joinedRange(i, pos, end)
		if !visit(r) {
			return false
		}
		pos += r.len()
	}
	return true
}

// eachLeaf is eachPart, but visits the columns of a zipped part in its place. So
// every leaf has a type.
func (b *binding) eachLeaf(pos, end int, visit func(partRange) bool) bool {
	return b.eachPart(pos, end, func(r partRange) bool { return r.eachLeaf(visit) })
}

// eachLeaf visits r, or if it is zipped, what each column has of it.
func (r *partRange) eachLeaf(visit func(partRange) bool) bool {
	z := r.Zip
	if z == nil {
		return visit(*r)
	}
	first, firstInto := r.from/z.Record, r.from%z.Record
	last, lastInto := r.to/z.Record, r.to%z.Record
	for i := range r.columns {
		c := &z.Columns[i]
		from := first*c.Field + min(max(firstInto-c.Start, 0), c.Field)
		to := last*c.Field + min(max(lastInto-c.Start, 0), c.Field)
		if from < to && !visit(partRange{r.columns[i], from, to}) {
			return false
		}
	}
	return true
}

// A piece is some copies of a type that lie one extent apart. The operations that
// look at runs or elements one by one see every kind of part as pieces.
type piece struct {
	source
	typ      *compiled.Type
	offset   int // of its first stream byte, from base
	copies   int
	from, to int // the bytes of its stream that were asked for
}

// A source is the memory that no run can reach out of: a leaf, or one row of it.
type source struct {
	start, column, row int // of the part among joined ones, of the leaf in a zip, and in the leaf
	base               unsafe.Pointer
	origin             int // what to add to an offset from base to make it a displacement
}

// eachPiece visits the pieces of r in stream order.
func (r *partRange) eachPiece(visit func(piece) bool) bool {
	for pos := r.from; pos < r.to; {
		var p piece
		if z := r.Zip; z == nil {
			p = r.pieceAt(pos, r.to)
		} else {
			record, into := pos/z.Record, pos%z.Record
			i := z.ColumnAt(into)
			c := &z.Columns[i]
			from := record*c.Field + into - c.Start
			p = r.columns[i].pieceAt(from, from+min(c.Start+c.Field-into, r.to-pos))
			p.start, p.column = r.start, i
		}
		if !visit(p) {
			return false
		}
		pos += p.to - p.from
	}
	return true
}

// pieceAt returns as much of bytes [pos, end) of a leaf's region as lies in one piece.
func (pt *part) pieceAt(pos, end int) piece {
	p := piece{typ: pt.typ, copies: pt.count, from: pos, to: end}
	p.start, p.base, p.origin = pt.start, pt.First, pt.origin+pt.typ.Span(1).Offset
	l := pt.Entries
	if l == nil {
		return p
	}
	i, into := l.Find(pos)
	size := l.Start(i+1) - l.Start(i)
	p.base, p.copies, p.from, p.to = l.Base, size/pt.typ.Size(), into, min(size, end-(pos-into))
	if len(l.Rows) > 0 {
		p.row, p.base = i, l.Rows[i]
	} else {
		p.offset = l.Offsets[i]
	}
	return p
}

// bytes returns the n bytes that lie at an offset from the base of s.
func (s source) bytes(offset, n int) []byte { return unsafe.Slice((*byte)(ptr.Add(s.base, offset)), n) }

// boundaries returns the nearest positions between elements that are at most and at
// least pos, which lies inside the region's stream.
func (pt *part) boundaries(pos int) (below, above int) {
	leaf, into := pt, pos
	if z := pt.Zip; z != nil {
		i := z.ColumnAt(pos % z.Record)
		leaf, into = &pt.columns[i], pos%z.Record-z.Columns[i].Start
	}
	below, above = leaf.typ.Layout().Boundaries(into)
	return pos - into + below, pos - into + above
}
