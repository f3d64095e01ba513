package segment

import (
	"fmt"
	"iter"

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
// bytes in the segment's memory. It ignores the cursor. In a joined segment,
// ordinals count through all parts, an offset is a displacement in the stretch's
// own part, and no stretch reaches from one part into the next.
func (s *Segment) Stretches(first, last int64) (iter.Seq2[Stretch, []byte], error) {
	if s == nil {
		return nil, errNilSegment
	}
	if err := checkRange(first, last, s.Size()); err != nil {
		return nil, err
	}
	all, err := s.stretches(int(first), int(last))
	if err != nil {
		return nil, err
	}
	return func(yield func(Stretch, []byte) bool) {
		for s, in := range all {
			if !yield(s, in.part.bytes(in.offset, in.size)) {
				return
			}
		}
	}, nil
}

// An area is size bytes that lie offset from the first byte of a part.
type area struct {
	part         *part
	offset, size int
}

// A stretchedPart is a part with the loop whose leaves are its elements.
type stretchedPart struct {
	part
	typed *dataloop.Loop
	types map[dataloop.Element]*datatype.Type
}

func (l *layout) stretches(first, last int) (iter.Seq2[Stretch, area], error) {
	var parts []stretchedPart
	types := make(map[*dataloop.Loop]map[dataloop.Element]*datatype.Type)
	for _, pt := range l.parts() {
		if pt.size == 0 {
			continue
		}
		for _, pos := range [...]int{first, last} {
			if into := pos - pt.start; into > 0 && into < pt.size {
				if c, _ := pt.typ.Count(into); c.ElementRest > 0 { // a part has a type with data
					return nil, fmt.Errorf("%w: offset %d lies %d bytes into an element", ErrSplitElement, pos, c.ElementRest)
				}
			}
		}
		typed, _, err := pt.typ.TypedProgram().Repeat(pt.count)
		if err == nil && types[typed] == nil {
			types[typed], err = elementTypes(typed)
		}
		if err != nil {
			return nil, err
		}
		parts = append(parts, stretchedPart{pt, typed, types[typed]})
	}
	return func(yield func(Stretch, area) bool) {
		if first < last {
			w := stretcher{elementCounter: newElementCounter(parts), first: first, last: last, yield: yield}
			w.walk(parts)
		}
	}, nil
}

// A stretcher merges the elements of a typed walk into stretches.
type stretcher struct {
	elementCounter
	first, last int // the stream range
	yield       func(Stretch, area) bool

	open Stretch // the one that may still grow, if Count is not 0
	area area    // of open
}

func (w *stretcher) walk(parts []stretchedPart) {
	for i := range parts {
		pt := &parts[i]
		from := min(max(w.first-pt.start, 0), pt.size)
		if from < pt.size {
			from = startOfElement(pt, from)
		}
		w.count(pt.typed, from)
		if to := min(w.last-pt.start, pt.size); from < to && !w.visit(pt.typed, area{part: &pt.part}, pt.start, from, to) {
			return
		}
	}
	w.yield(w.open, w.area)
}

// startOfElement returns pos, or the start of the pair that it lies in the middle of.
func startOfElement(pt *stretchedPart, pos int) int {
	l, into := pt.typed, pos
	for l.Element() == nil {
		step, start := l.Find(into)
		_, _, l = l.Step(step)
		into -= start
	}
	return pos - into%pt.types[l.Element()].Size()
}

// visit adds bytes [from, to) of l, whose first byte lies at the offset of in and
// at stream position pos. Like add, it reports false when the caller wants no more.
func (w *stretcher) visit(l *dataloop.Loop, in area, pos, from, to int) bool {
	if members := w.members[l]; members != nil { // a single run, or one pair from its start
		return w.leaf(members, area{in.part, in.offset + from, to - from}, pos+from)
	}
	step, start := l.Find(from)
	for ; start < to; step++ {
		offset, size, child := l.Step(step)
		if !w.visit(child, area{part: in.part, offset: in.offset + offset}, pos+start, max(from-start, 0), min(to-start, size)) {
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
			if !w.add(m, area{in.part, pair + m.offset, m.size}, pos+done) {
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
	if w.open.Type == m.typ && w.area.part == in.part && w.area.offset+w.area.size == in.offset {
		w.open.Count, w.area.size = w.open.Count+n, w.area.size+in.size
	} else {
		if w.open.Count > 0 && !w.yield(w.open, w.area) {
			return false
		}
		w.open, w.area = Stretch{m.typ, in.part.typ.Loop().Offset() + in.offset, n, *m.seen}, in
	}
	*m.seen += n
	return true
}
