package segment

import (
	"fmt"
	"iter"
	"unsafe"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
)

// A Stretch is elements of one basic type that follow each other both in the
// stream and in memory.
type Stretch struct {
	Type    *datatype.Type // a basic type; a pair is its two members
	Offset  int            // the displacement of the first element
	Count   int
	Ordinal int // how many elements of Type come before it in the whole stream
}

// Stretches returns the longest stretches that make up stream bytes
// [first, last) of count copies of t, in stream order. Both ends must lie
// between basic elements, or the error is [ErrSplitElement]. Starting anywhere
// costs no more than a look at the description of t, and the sequence can be
// used more than once.
func Stretches(t *datatype.Type, count, first, last int) (iter.Seq[Stretch], error) {
	if _, err := describeRange(t, count, first, last); err != nil {
		return nil, err
	}
	size := count * t.Size()
	l := layout{single: [1]part{{size: size, typ: *t, count: count}}, size: size}
	all, err := l.stretches(first, last)
	if err != nil {
		return nil, err
	}
	return func(yield func(Stretch) bool) {
		for s := range all {
			if !yield(s) {
				return
			}
		}
	}, nil
}

// Stretches is like the function [Stretches], and yields each stretch with its
// bytes in the segment's memory. It ignores the cursor. Ordinals count through
// the whole stream. An offset is a displacement in the stretch's own part or row,
// and no stretch reaches from one of those into the next.
func (s *Segment) Stretches(first, last int64) (iter.Seq2[Stretch, []byte], error) {
	if s == nil {
		return nil, errNilSegment
	}
	if err := checkRange(first, last, s.Size()); err != nil {
		return nil, err
	}
	all, err := s.Clone().stretches(int(first), int(last))
	if err != nil {
		return nil, err
	}
	return func(yield func(Stretch, []byte) bool) {
		for s, in := range all {
			if !yield(s, bytesAt(in.base, in.offset, in.size)) {
				return
			}
		}
	}, nil
}

// An area is size bytes that lie offset from the base of a piece.
type area struct {
	source
	offset, size int
}

// A source is what a stretch cannot reach out of: a part or column, and its row.
type source struct {
	part *part
	row  int
	base unsafe.Pointer
}

// A typedLoop has the elements of the pieces of a part or column as its leaves.
type typedLoop struct {
	loop  *dataloop.Loop
	types map[dataloop.Element]*datatype.Type
}

// stretches takes l over.
func (l *layout) stretches(first, last int) (iter.Seq2[Stretch, area], error) {
	loops := make(map[*part]typedLoop)
	types := make(map[*dataloop.Loop]map[dataloop.Element]*datatype.Type)
	for i := 0; l.size > 0 && i < len(l.parts()); i++ {
		pt := &l.parts()[i]
		for p := range pt.pieces(0, pt.period()) {
			typed := p.loop(p.of.typ.TypedProgram())
			if types[typed] == nil {
				var err error
				if types[typed], err = elementTypes(typed); err != nil {
					return nil, err
				}
			}
			loops[p.of] = typedLoop{typed, types[typed]}
		}
	}
	for _, pos := range [...]int{first, last} {
		if pos == l.size {
			continue
		}
		pt := l.partAt(pos)
		for p := range pt.pieces(pos-pt.start, pos-pt.start+1) {
			if c, _ := p.of.typ.Count(p.from); c.ElementRest > 0 { // a part has a type with data
				return nil, fmt.Errorf("%w: offset %d lies %d bytes into an element", ErrSplitElement, pos, c.ElementRest)
			}
		}
	}
	return func(yield func(Stretch, area) bool) {
		if first < last {
			w := stretcher{elementCounter: newElementCounter(loops), loops: loops, first: first, last: last, yield: yield}
			w.walk(l.parts())
		}
	}, nil
}

// A stretcher merges the elements of a typed walk into stretches.
type stretcher struct {
	elementCounter
	loops       map[*part]typedLoop
	first, last int // the stream range
	yield       func(Stretch, area) bool

	open Stretch // the one that may still grow, if Count is not 0
	area area    // of open
}

func (w *stretcher) walk(parts []part) {
	for i := range parts {
		pt := &parts[i]
		from, to := min(max(w.first-pt.start, 0), pt.size), min(w.last-pt.start, pt.size)
		if to <= 0 {
			break
		}
		// Count all before from: whole periods, and then the rest piece by piece.
		periods := from / pt.period()
		for p := range pt.pieces(0, pt.period()) {
			w.count(w.loops[p.of].loop, p.to, periods)
		}
		for p := range pt.pieces(periods*pt.period(), to) {
			typed, start := w.loops[p.of], min(max(from-p.start, 0), p.to)
			if start < p.to {
				start = typed.startOfElement(start)
			}
			w.count(typed.loop, start, 1)
			if start < p.to && !w.visit(typed.loop, area{source{p.of, p.row, p.base}, p.offset, 0}, pt.start+p.start, start, p.to) {
				return
			}
		}
	}
	w.yield(w.open, w.area)
}

// startOfElement returns pos, or the start of the pair that it lies in the middle of.
func (t *typedLoop) startOfElement(pos int) int {
	l, into := t.loop, pos
	for l.Element() == nil {
		step, start := l.Find(into)
		_, _, l = l.Step(step)
		into -= start
	}
	return pos - into%t.types[l.Element()].Size()
}

// visit adds bytes [from, to) of l, whose first byte lies at the offset of in and
// at stream position pos. Like add, it reports false when the caller wants no more.
func (w *stretcher) visit(l *dataloop.Loop, in area, pos, from, to int) bool {
	if members := w.members[l]; members != nil { // a single run, or one pair from its start
		return w.leaf(members, area{in.source, in.offset + from, to - from}, pos+from)
	}
	step, start := l.Find(from)
	for ; start < to; step++ {
		offset, size, child := l.Step(step)
		if !w.visit(child, area{source: in.source, offset: in.offset + offset}, pos+start, max(from-start, 0), min(to-start, size)) {
			return false
		}
		start += size
	}
	return true
}

// leaf adds the elements that make up in.size bytes of a loop with those members,
// at stream position pos.
func (w *stretcher) leaf(members []member, in area, pos int) bool {
	if len(members) == 1 {
		return w.add(&members[0], in, pos)
	}
	for done := 0; done < in.size; { // only a contig leaf has more than one pair
		pair := in.offset + done
		for i := range members {
			m := &members[i]
			if !w.add(m, area{in.source, pair + m.offset, m.size}, pos+done) {
				return false
			}
			done += m.size
		}
	}
	return true
}

// add adds consecutive elements of one basic type, as far as they are in range.
func (w *stretcher) add(m *member, in area, pos int) bool {
	skip := min(max(w.first-pos, 0), in.size)
	in.offset, in.size = in.offset+skip, min(in.size, w.last-pos)-skip
	*m.seen += skip / m.size
	if in.size <= 0 {
		return true
	}
	n := in.size / m.size
	if w.open.Type == m.typ && w.area.source == in.source && w.area.offset+w.area.size == in.offset {
		w.open.Count, w.area.size = w.open.Count+n, w.area.size+in.size
	} else {
		if w.open.Count > 0 && !w.yield(w.open, w.area) {
			return false
		}
		w.open, w.area = Stretch{m.typ, in.part.displacement(in.offset), n, *m.seen}, in
	}
	*m.seen += n
	return true
}
