package segment

import (
	"fmt"
	"io"
	"unsafe"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/kernel"
)

// An Accumulator combines a native stream into a segment's memory where
// unpacking would overwrite it, as MPI_Accumulate does. It has a cursor of its
// own. Its elements are basic elements and whole pairs, at any alignment.
//
// An entry that the type names twice is combined twice, in stream order. Gaps
// are never stored to. Nothing is atomic: the rules for goroutines are those of
// a [Segment]. The zero Accumulator is empty.
type Accumulator struct {
	_ noCopy
	inlet
	rules map[*datatype.Type]rule
}

// A rule is the operation on one kind of element.
type rule struct {
	combine combiner
	size    int
}

var errNilAccumulator = fmt.Errorf("segment: nil accumulator: %w", ErrArgument)

// Accumulator returns the accumulator of s for op, with its cursor at 0. It
// shares the memory of s and nothing else. If op does not suit some element of s,
// the error is [ErrUnsuitable].
func (s *Segment) Accumulator(op Op) (*Accumulator, error) {
	if s == nil || op.op == nil {
		return nil, fmt.Errorf("segment: accumulator: nil segment or zero op: %w", ErrArgument)
	}
	a := &Accumulator{rules: make(map[*datatype.Type]rule)}
	a.elementStream = s.typed()
	for _, l := range postorder(a.parts...) {
		t, isLeaf := l.Element().(*datatype.Type)
		if !isLeaf {
			continue
		}
		if _, known := a.rules[t]; !known {
			a.rules[t] = rule{op.op.combiner(t), t.Size()}
		}
		switch r := a.rules[t]; {
		case r.combine == nil:
			return nil, fmt.Errorf("segment: %v of %v: %w", op, t, ErrUnsuitable)
		case r.size == 0 || l.Size()%r.size != 0 || elementSize(l) != r.size:
			return nil, fmt.Errorf("segment: a basic type was overwritten with %v: %w", t, ErrArgument)
		}
	}
	return a, nil
}

// typed returns the stream of l with the loops that know its elements.
func (l *layout) typed() elementStream {
	s := elementStream{size: l.size}
	if l.size > 0 {
		for _, pt := range l.parts() {
			pt.loop, _, _ = pt.typ.TypedProgram().Repeat(pt.count) // the same bytes as were checked
			s.parts = append(s.parts, pt)
		}
	}
	return s
}

// Size returns the length of the whole stream, wherever the cursor stands.
func (a *Accumulator) Size() int64 {
	if a == nil {
		return 0
	}
	return int64(a.size)
}

// Boundaries returns the nearest offsets at or below off and at or above it
// that lie between elements. For an off outside the stream, both are its
// nearer end.
func (a *Accumulator) Boundaries(off int64) (below, above int64) {
	if a == nil {
		return 0, 0
	}
	lo, hi := a.boundaries(off)
	return int64(lo), int64(hi)
}

// Write combines p from the cursor on. It carries a split element until the rest
// of it comes. If p reaches past the end, it combines what fits and reports
// [ErrTruncated].
func (a *Accumulator) Write(p []byte) (int, error) {
	if a == nil {
		return 0, errNilAccumulator
	}
	return a.write(a, p)
}

// WriteAt combines p as the stream from off on, without the cursor. A range that
// begins or ends inside an element is [ErrSplitElement], and changes nothing. If
// p reaches past the end, it combines what fits and reports [ErrTruncated].
func (a *Accumulator) WriteAt(p []byte, off int64) (int, error) {
	if a == nil {
		return 0, errNilAccumulator
	}
	return a.writeAt(a, p, off)
}

// Fill combines from r exactly the bytes from the cursor to the end, and reads no
// further. If r ends early, the error is [io.ErrUnexpectedEOF]. When r fails, all
// bytes read are combined or carried, and Fill can be called again.
func (a *Accumulator) Fill(r io.Reader) (int64, error) {
	if a == nil {
		return 0, errNilAccumulator
	}
	return a.fill(a, r)
}

// Close reports [ErrSplitElement] if Write is carrying part of an element. It
// drops that part and moves the cursor back to the element's start. An
// accumulator holds nothing that needs closing, and stays usable.
func (a *Accumulator) Close() error {
	if a == nil {
		return errNilAccumulator
	}
	return a.close()
}

func (a *Accumulator) store(at *place, p []byte, pos int) (int, error) {
	var b batch
	for done := 0; done < len(p); done += b.size {
		pt := at.typed.at(a.parts, pos+done)
		at.typed.nextBatch(&b, min(len(p)-done, rowsInCache))
		a.combine(&b, pt.first, p[done:][:b.size])
	}
	return len(p), nil
}

// rowsInCache is the stream bytes of a batch. Its memory, gaps included, should
// stay in the cache from one column to the next.
const rowsInCache = chunkSize / 4

// combine combines stream into a batch of the loop whose first byte is mem.
func (a *Accumulator) combine(b *batch, mem unsafe.Pointer, stream []byte) {
	var rules [maxColumns]rule
	columns, elements := b.columns[:b.width], 0
	for i, c := range columns {
		rules[i] = a.rules[c.leaf.Element().(*datatype.Type)]
		elements += c.size / rules[i].size
	}

	if elements < b.rows*b.width && b.hasApartRows() { // down the columns, if that takes fewer calls
		rows := strip{unsafe.Add(mem, b.rowOffset(0)), unsafe.Pointer(&stream[0]), b.loop.Stride(), b.rowSize, b.rows}
		for i, c := range columns {
			for k := 0; k < c.size; k += rules[i].size {
				s := rows
				s.dst, s.src = unsafe.Add(s.dst, c.offset+k), unsafe.Add(s.src, c.pos+k)
				rules[i].combine(s)
			}
		}
		return
	}
	for row := range b.rows {
		first, in := unsafe.Add(mem, b.rowOffset(row)), stream[row*b.rowSize:]
		for i := range columns {
			c, r := &columns[i], &rules[i]
			s := strip{unsafe.Add(first, c.offset), unsafe.Pointer(&in[c.pos]), r.size, r.size, 1}
			if c.leaf.Kind() != dataloop.KindContig {
				r.combineApart(s, c.leaf)
				continue
			}
			if c.size > r.size {
				s.n = c.size / r.size
			}
			r.combine(s)
		}
	}
}

// combineApart combines one pair whose members have a gap between them.
func (r *rule) combineApart(s strip, pair *dataloop.Loop) {
	tmp := scratches.Get().(*scratch)
	mem, packed := s.dst, tmp.native.sized(r.size)
	moveRange(kernel.Pack, pair, mem, packed, 0)
	s.dst = unsafe.Pointer(&packed[0])
	r.combine(s)
	moveRange(kernel.Unpack, pair, mem, packed, 0)
	scratches.Put(tmp)
}
