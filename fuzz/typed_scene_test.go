package fuzz

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// A scene is a message in memory, beside a list of its elements.
type scene struct {
	t *testing.T
	*source
	log      []string
	parts    []placed
	zipped   bool
	sections [][]span // each step cuts these sections from the message so far, and joins them
	memory   []byte
	basics   []element
	wholes   []element // the same, with pairs as one

	uncutBasics, uncutWholes []element // as they were before any section was cut
}

type placed struct {
	typ           *datatype.Type
	count, origin int
	picks         picks // of those copies
	overlaps      bool  // whether the part cannot be unpacked into
}

type element struct {
	typ             *datatype.Type
	part, row, copy int   // copy counts the picks
	section         int   // tells apart the sections of a join, across which no stretch reaches
	origin          int   // of its part or row
	pos             int   // in the native stream
	bytes           []int // where each lies in memory
}

// add appends up to count copies of typ to the message.
func (s *scene) add(typ *datatype.Type, count int) {
	if !isModelled(typ) {
		return
	}
	count = min(count, 1+(24<<10)/max(typ.Size(), 1), 1+(1<<18)/max(typ.Extent(), -typ.Extent(), 1))
	s.log = append(s.log, fmt.Sprintf("%d of %s", count, notationOf(typ)))
	one, err := Expand(typ)
	require.NoError(s.t, err)
	all, err := one.Repeat(count)
	require.NoError(s.t, err)

	gap := s.between(8, 15)
	origin := len(s.memory) + gap - all.TrueLB()
	s.memory = append(s.memory, noiseAt(s.intn(1<<16), all.TrueExtent()+2*gap)...)
	if isElement(typ) { // a ragged row includes the gap at the end of its last copy
		s.memory = append(s.memory, noiseAt(0, typ.Extent())...)
	}
	s.pickFrom(one, placed{typ: typ, count: count, origin: origin})
}

// placeAgain appends picks from the memory of the first part.
func (s *scene) placeAgain() {
	if len(s.parts) > 0 {
		one, err := Expand(s.parts[0].typ)
		require.NoError(s.t, err)
		s.pickFrom(one, s.parts[0])
	}
}

// pickFrom appends some of the copies of p, whose type map is one.
func (s *scene) pickFrom(one *Map, p placed) {
	typ, count, origin := p.typ, p.count, p.origin
	p.picks = firstCopies(count)
	if s.zipped && len(s.parts) > 0 && count > 0 {
		p.picks = pickCopies(s.source, typ, count, len(s.parts[0].picks.copies))
	} else if s.oneIn(3) {
		p.picks = pickCopies(s.source, typ, count, min(count*s.between(1, 5), 1+(24<<10)/max(typ.Size(), 1)))
	}
	p.overlaps = p.picks.overlaps(one)
	s.zipped = s.zipped && (len(s.parts) == 0 || len(p.picks.copies) == len(s.parts[0].picks.copies))
	s.log = append(s.log, fmt.Sprintf("picks %v, zipped %t", p.picks, s.zipped))
	for i, c := range p.picks.copies {
		offsets, half := one.Offsets(), false
		for k := range offsets {
			offsets[k] += origin + c*typ.Extent()
		}
		at := element{part: len(s.parts), copy: i, origin: origin}
		if !p.isPlain() {
			at.row, at.origin = p.picks.row(i)
			if at.origin *= typ.Extent(); p.picks.by == byRagged {
				at.origin += origin
			}
		}
		for e := range one.Entries() {
			at.typ, at.bytes = e.Type, offsets[:e.Type.Size()]
			s.basics = append(s.basics, at)
			if half = e.Pair != nil && !half; half {
				at.typ, at.bytes = e.Pair, offsets[:e.Pair.Size()]
			}
			if e.Pair == nil || half {
				s.wholes = append(s.wholes, at)
			}
			offsets = offsets[e.Type.Size():]
		}
	}
	s.parts = append(s.parts, p)
	for _, elements := range [][]element{s.basics, s.wholes} {
		if s.zipped {
			slices.SortStableFunc(elements, func(a, b element) int { return a.copy - b.copy })
		}
		for i := range elements {
			elements[i].pos = positionOf(elements, i)
		}
	}
	s.uncutBasics, s.uncutWholes = s.basics, s.wholes
}

func (p placed) isPlain() bool { return p.picks.by == byReset }

// positionOf returns where element i begins, or would begin after the last.
func positionOf(elements []element, i int) int {
	if i == 0 {
		return 0
	}
	return elements[i-1].pos + len(elements[i-1].bytes)
}

// over returns the message in some copy of the scene's memory.
func (s *scene) over(memory []byte) *segment.Segment {
	parts := make([]*segment.Segment, len(s.parts))
	var err error
	for i, p := range s.parts {
		switch parts[i] = new(segment.Segment); p.picks.by {
		case byReset:
			err = segment.Reset(parts[i], memory, p.origin, len(p.picks.copies), p.typ)
		case byRagged:
			err = p.picks.bind(parts[i], memory[p.origin:], p.typ)
		default:
			err = p.picks.bind(parts[i], memory, movedBy(p.typ, p.origin))
		}
		require.NoError(s.t, err)
	}
	all := s.together(parts, s.zipped)
	for _, spans := range s.sections {
		sections := make([]*segment.Segment, len(spans))
		for i, r := range spans {
			sections[i], err = all.Section(int64(r.first), int64(r.end))
			require.NoError(s.t, err)
		}
		all = s.together(sections, false)
	}
	return all
}

func (s *scene) together(parts []*segment.Segment, zipped bool) *segment.Segment {
	if len(parts) == 1 {
		return parts[0]
	}
	combine := segment.Join
	if zipped {
		combine = segment.Zip
	}
	all, err := combine(parts...)
	require.NoError(s.t, err)
	return all
}

// A span is a range of stream bytes.
type span struct{ first, end int }

// cut makes the message a section of itself, or a join of two sections, which may overlap.
func (s *scene) cut() {
	spans := make([]span, pick(s.source, 1, 1, 2))
	for k := range spans {
		i := pick(s.source, s.intn(len(s.wholes)+1), min(s.intn(4), len(s.wholes)))
		j := pick(s.source, len(s.wholes), s.between(i, len(s.wholes)))
		spans[k] = span{positionOf(s.wholes, i), positionOf(s.wholes, j)}
	}
	s.log = append(s.log, fmt.Sprint("sections ", spans))
	s.sections = append(s.sections, spans)
	for _, elements := range []*[]element{&s.basics, &s.wholes} {
		var kept []element
		for k, r := range spans {
			for _, e := range *elements {
				if r.first <= e.pos && e.pos < r.end {
					e.pos, e.section = positionOf(kept, len(kept)), 2*e.section+k
					kept = append(kept, e)
				}
			}
		}
		*elements = kept
	}
}

// refuses reports whether unpacking into the message is [segment.ErrOverlap].
func (s *scene) refuses() bool {
	return slices.ContainsFunc(s.basics, func(e element) bool { return s.parts[e.part].overlaps })
}

// governing returns the elements that an operation must suit, and that a
// representation must cover. For a section, they are all elements of the parts
// and zips that it has some of.
func (s *scene) governing(uncut []element) []element {
	present := make([]bool, len(s.parts))
	for _, e := range s.basics {
		present[e.part] = true
	}
	return slices.DeleteFunc(slices.Clone(uncut), func(e element) bool { return !present[e.part] && (!s.zipped || len(s.basics) == 0) })
}

// repeats reports whether the message names a byte twice, so that the order of stores matters.
func (s *scene) repeats() bool {
	var all []int
	for _, e := range s.basics {
		all = append(all, e.bytes...)
	}
	return repeats(all)
}

func (e *element) in(memory []byte) []byte {
	b := make([]byte, len(e.bytes))
	for i, at := range e.bytes {
		b[i] = memory[at]
	}
	return b
}

// An image is expected bytes, some of which may be anything.
type image struct {
	bytes []byte
	vague []bool
}

func imageOf(b []byte) image { return image{slices.Clone(b), make([]bool, len(b))} }

// set stores an element, where nil is any bytes.
func (m image) set(e *element, value []byte) {
	for i, at := range e.bytes {
		if m.vague[at] = value == nil; value != nil {
			m.bytes[at] = value[i]
		}
	}
}

// require compares got with the bytes from off on.
func (m image) require(t *testing.T, off int, got []byte, what string) {
	t.Helper()
	want := slices.Clone(m.bytes[off:][:len(got)])
	for i := range want {
		if m.vague[off+i] {
			want[i] = got[i]
		}
	}
	requireBytes(t, want, got, what)
}

// cuts returns ascending positions from 0 to n.
func (s *scene) cuts(n int) []int {
	random, cuts := s.random(), []int{0, n}
	for range pick(s.source, 0, 1, 3, 20) {
		at := random.IntN(n + 1)
		cuts = append(cuts, at, min(at+random.IntN(4), n))
	}
	slices.Sort(cuts)
	return cuts
}

var everyOp = []segment.Op{
	segment.Sum, segment.Prod, segment.Min, segment.Max, segment.LogicalAnd, segment.LogicalOr, segment.LogicalXor,
	segment.BitAnd, segment.BitOr, segment.BitXor, segment.MinLoc, segment.MaxLoc, segment.Replace, segment.NoOp, userOp,
}

// fillTwice fills a whole stream. A second Fill must be refused, and read nothing.
func (s *scene) fillTwice(f interface {
	Fill(io.Reader) (int64, error)
}, stream []byte) {
	n, err := f.Fill(bytes.NewReader(stream))
	require.NoError(s.t, err)
	require.EqualValues(s.t, len(stream), n)
	next := bytes.NewReader(noiseAt(0, len(stream)))
	n, err = f.Fill(next)
	requireOutcome(s.t, errorIf(len(stream) > 0, segment.ErrFinished), err)
	require.Equal(s.t, [2]int{0, len(stream)}, [2]int{int(n), next.Len()}, "the bytes moved, and those left unread")
}

type elementWriter interface {
	WriteAt(p []byte, off int64) (int, error)
	Boundaries(off int64) (below, above int64)
}

// writePieces writes the first n elements of a stream in pieces.
func (s *scene) writePieces(w elementWriter, stream []byte, n int, position func(i int) int, shuffle bool) {
	cuts := s.cuts(n)
	order := s.random().Perm(len(cuts) - 1)
	if !shuffle {
		slices.Sort(order)
	}
	for _, i := range order {
		start, end := position(cuts[i]), position(cuts[i+1])
		if start < end && position(cuts[i]+1)-start > 1 {
			inside := s.between(start+1, position(cuts[i]+1)-1)
			below, above := w.Boundaries(int64(inside))
			require.Equal(s.t, [2]int{start, position(cuts[i] + 1)}, [2]int{int(below), int(above)})
			_, err := w.WriteAt(stream[start:inside], int64(start))
			require.ErrorIs(s.t, err, segment.ErrSplitElement)
		}
		got, err := w.WriteAt(stream[start:end], int64(start))
		require.NoError(s.t, err)
		require.Equal(s.t, end-start, got)
	}
}
