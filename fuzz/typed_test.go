package fuzz

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/segment"
)

// FuzzTyped checks conversion, accumulation, Reduce and stretches on a message
// of one or two generated types, against a model that works element by element.
func FuzzTyped(f *testing.F) {
	for input := range inputs(15) {
		f.Add(input[:150], input[300:340], input[400:500])
	}
	f.Fuzz(checkTyped)
}

func TestTypedOperationsFollowTheModel(t *testing.T) {
	for input := range inputs(150) {
		checkTyped(t, input[:200], input[200:300], input[300:])
	}
}

func TestEveryOpOnEveryTypeFollowsTheModel(t *testing.T) {
	types := slices.Concat(slices.Collect(datatype.AllPredefined()), foreignBasics())
	for _, pair := range []string{"float16, MPI_INTEGER16", "bfloat16, float16", "MPI_INTEGER16, uint8", "MPI_REAL16, int64"} {
		types = append(types, datatype.Must(datatype.Parse("value_index("+pair+")")))
	}
	for i, typ := range types {
		if typ.Size() == 0 || !isModelled(typ) {
			continue
		}
		s := &scene{t: t, source: &source{noiseAt(i<<10, 1<<10)}}
		explained(t, typ.String, func() {
			s.add(datatype.Must(datatype.Vector(40, 2, 3, typ)), 1)
			for _, op := range everyOp {
				s.accumulate(op)
			}
			s.convert()
		})
	}
}

// Generated types are seldom large enough to outgrow a table of elements.
func TestLongDescriptionsFollowTheModel(t *testing.T) {
	must, random := datatype.Must, rand.New(rand.NewPCG(1, 1))
	parse := func(notation string) *datatype.Type { return must(datatype.Parse(notation)) }
	ranges := func(n, longest, room int, old *datatype.Type) *datatype.Type {
		lengths, starts := make([]int, n), make([]int, n)
		for i := range n {
			lengths[i], starts[i] = 1+random.IntN(longest), random.IntN(room)
		}
		return must(datatype.Indexed(lengths, starts, old))
	}
	record := parse("struct([1, 1, 1], [0, 2, 6], [int8, int16, int32])")
	wide := make([]datatype.Field, 2500)
	for i := range wide {
		wide[i] = datatype.Field{Count: 1 + random.IntN(2), Offset: 8 * i, Type: []*datatype.Type{datatype.Int8, datatype.Uint16, datatype.Int32}[random.IntN(3)]}
	}
	for i, typ := range []*datatype.Type{
		must(datatype.Struct(wide...)),
		ranges(900, 5, 2000, datatype.Int16),
		ranges(150, 60, 9000, datatype.Int8),
		ranges(400, 3, 900, record),
		ranges(400, 3, 3000, must(datatype.Resized(record, 0, 7))), // neighbours share bytes
		ranges(20, 90, 900, record),
		ranges(900, 5, 2000, parse("resized(int16, 0, 6)")),
		must(datatype.HVector(900, 1, 7, record)),
		must(datatype.HVector(900, 1, 0, record)),
		parse("hvector(700, 1, 4, struct([1, 1, 1], [0, 2000, 6000], [int32, float32, int32]))"), // planes, two of which run into each other
		must(datatype.Vector(3, 1, 2, ranges(900, 5, 2000, datatype.Int8))),
		parse("contiguous(70, resized(vector(90, 1, 70, int16), 0, 2))"), // packed in tiles
		// Shuffles can reverse the bytes of these as they pack.
		must(datatype.Contiguous(3000, record)),
		parse("vector(5000, 1, 2, float32)"),
		parse("vector(2500, 1, -1, complex64)"),
		parse("contiguous(2000, struct([1, 1, 1], [0, 4, 12], [bool, MPI_2INT, int16]))"),
	} {
		s := &scene{t: t, source: &source{noiseAt(i<<10, 1<<10)}}
		explained(t, typ.String, func() {
			s.add(typ, 1)
			for _, op := range []segment.Op{segment.Sum, segment.Replace, userOp} {
				s.accumulate(op)
			}
			for range 4 {
				s.convert()
			}
		})
	}
}

// foreignBasics returns basic types as other platforms have them.
func foreignBasics() (types []*datatype.Type) {
	for _, args := range []string{
		`"MPI_LONG", 8, 8, int`, `"MPI_UNSIGNED_LONG", 8, 8, uint`, `"MPI_AINT", 4, 4, int`, `"MPI_WCHAR", 4, 4, char`,
		`"MPI_LONG_DOUBLE", 12, 4, x87`, `"MPI_LONG_DOUBLE", 8, 8, float`, `"MPI_C_LONG_DOUBLE_COMPLEX", 24, 4, x87_complex`,
	} {
		types = append(types, datatype.Must(datatype.Parse("basic("+args+")")))
	}
	return types
}

// isModelled is false for PowerPC's long double, which has table tests only.
func isModelled(t *datatype.Type) bool {
	for basic := range t.BasicCounts() {
		if basic.Kind() == datatype.KindDoubleDouble || basic.Kind() == datatype.KindDoubleDoubleComplex {
			return false
		}
	}
	return true
}

func checkTyped(t *testing.T, first, second, script []byte) {
	s := &scene{t: t, source: &source{script}}
	tier := pick(s.source, machine.Runnable()...)
	defer machine.Force(tier)()
	explained(t, func() string { return fmt.Sprintf("%s\non tier %v", strings.Join(s.log, "\n"), tier) }, func() {
		s.zipped = s.oneIn(2)
		s.add(generateAny(first, s.source), s.between(1, 9))
		switch s.intn(6) {
		case 3: // other picks of the same memory, which may name the same bytes
			s.placeAgain()
		case 4:
			s.add(generateAny(second, s.source), s.intn(3))
		case 5:
			basics := foreignBasics()
			s.add(datatype.Must(datatype.Struct(
				datatype.Field{Count: s.between(1, 3), Type: pick(s.source, basics...)},
				datatype.Field{Count: 1, Offset: 73, Type: datatype.Float32},
				datatype.Field{Count: pick(s.source, 1, 2, 40), Offset: 80, Type: pick(s.source, basics...)},
			)), s.between(1, 9))
		}
		for range pick(s.source, 0, 0, 1, 1, 2) {
			s.cut()
		}
		s.stretches()
		s.convert()
		for i := 0; i < 8 && !s.accumulate(pick(s.source, everyOp...)); {
			i++
		}
	})
}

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

// operands returns memory in which numbers often are zero, or share their high
// bytes with those of other, so that ties and roundings occur.
func (s *scene) operands(random *rand.Rand, other []byte) []byte {
	memory := noiseAt(random.IntN(1<<16), len(other))
	for _, e := range s.basics {
		switch kind := random.IntN(6); kind {
		case 0:
			for _, at := range e.bytes {
				memory[at] = 0
			}
		case 1, 2, 3:
			for i, at := range e.bytes {
				if kind == 1 || i != len(e.bytes)/3 {
					memory[at] = other[at]
				}
			}
		}
	}
	return memory
}

// accumulate reports whether op suits the message.
func (s *scene) accumulate(op segment.Op) bool {
	s.log = append(s.log, "accumulate "+op.String())
	suits := map[*datatype.Type]bool{}
	for _, e := range s.governing(s.uncutWholes) {
		if !suits[e.typ] && !slices.Contains(suitedOps(e.typ), op) {
			_, err := s.over(s.memory).Accumulator(op)
			require.ErrorIs(s.t, err, segment.ErrUnsuitable)
			return false
		}
		suits[e.typ] = true
	}

	random := s.random()
	before := s.operands(random, s.memory)
	from := s.operands(random, before)
	var stream []byte
	for _, e := range s.wholes {
		stream = append(stream, e.in(from)...)
	}
	want := s.accumulated(op, before, stream)

	memory := slices.Clone(before)
	a, err := s.over(memory).Accumulator(op)
	require.NoError(s.t, err)
	cuts := s.cuts(len(stream))
	for i, end := range cuts[1:] {
		n, err := a.Write(stream[cuts[i]:end])
		require.NoError(s.t, err)
		require.Equal(s.t, end-cuts[i], n)
	}
	require.NoError(s.t, a.Close())
	want.require(s.t, 0, memory, "memory after Write")

	copy(memory, before)
	position := func(i int) int { return positionOf(s.wholes, i) }
	s.writePieces(a, stream, len(s.wholes), position, !s.repeats())
	want.require(s.t, 0, memory, "memory after WriteAt")

	copy(memory, before)
	require.NoError(s.t, segment.Reduce(s.over(memory), s.over(from), op))
	want.require(s.t, 0, memory, "memory after Reduce")

	copy(memory, before)
	_, err = a.Seek(0, io.SeekStart)
	require.NoError(s.t, err)
	s.fillTwice(a, stream)
	want.require(s.t, 0, memory, "memory after Fill")

	s.accumulateInPlace(op, before)
	return true
}

// accumulated returns memory after the elements of a stream have been combined into it in order.
func (s *scene) accumulated(op segment.Op, memory, stream []byte) image {
	want := imageOf(memory)
	for _, e := range s.wholes {
		value := combined(op, e.typ, e.in(want.bytes), stream[e.pos:][:len(e.bytes)])
		if slices.ContainsFunc(e.bytes, func(at int) bool { return want.vague[at] }) {
			value = nil
		}
		want.set(&e, value)
	}
	return want
}

// accumulateInPlace takes the source from the memory that is accumulated into:
// either the message itself, or consecutive bytes.
func (s *scene) accumulateInPlace(op segment.Op, before []byte) {
	memory, size := slices.Clone(before), positionOf(s.wholes, len(s.wholes))
	if size > len(memory) || s.oneIn(2) {
		var stream []byte
		for _, e := range s.wholes {
			stream = append(stream, e.in(before)...)
		}
		require.NoError(s.t, segment.Reduce(s.over(memory), s.over(memory), op))
		s.accumulated(op, before, stream).require(s.t, 0, memory, "memory after Reduce with itself")
		return
	}
	at := s.intn(len(memory) - size + 1)
	a, err := s.over(memory).Accumulator(op)
	require.NoError(s.t, err)
	_, err = a.Write(memory[at : at+size])
	require.NoError(s.t, err)
	s.accumulated(op, before, before[at:]).require(s.t, 0, memory, "memory after Write from itself")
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

// continues reports whether e is in the same stretch as the element before it.
func (e *element) continues(last *element) bool {
	return last.part == e.part && last.row == e.row && last.section == e.section && last.typ == e.typ && last.bytes[0]+len(e.bytes) == e.bytes[0]
}

func (s *scene) stretches() {
	i := s.intn(len(s.basics) + 1)
	j := pick(s.source, len(s.basics), s.between(i, len(s.basics)))
	var want []segment.Stretch
	var addresses []*byte
	seen := map[*datatype.Type]int{}
	for k, e := range s.basics[:j] {
		if k > i && e.continues(&s.basics[k-1]) {
			want[len(want)-1].Count++
		} else if k >= i {
			want = append(want, segment.Stretch{Type: e.typ, Offset: e.bytes[0] - e.origin, Count: 1, Ordinal: seen[e.typ]})
			addresses = append(addresses, &s.memory[e.bytes[0]])
		}
		seen[e.typ]++
	}

	first, last := positionOf(s.basics, i), positionOf(s.basics, j)
	s.log = append(s.log, fmt.Sprintf("stretches of [%d, %d)", first, last))
	all, err := s.over(s.memory).Stretches(int64(first), int64(last))
	require.NoError(s.t, err)
	var got []segment.Stretch
	for stretch, data := range all {
		if k := len(got); k >= len(want) || &data[0] != addresses[k] || len(data) != stretch.Count*stretch.Type.Size() {
			require.Fail(s.t, "wrong memory", "stretch %d, %+v", k, stretch)
		}
		got = append(got, stretch)
	}
	requireItems(s.t, want, got)
	if len(s.parts) == 1 && s.parts[0].isPlain() && len(s.sections) == 0 {
		all, err := segment.Stretches(s.parts[0].typ, len(s.parts[0].picks.copies), first, last)
		require.NoError(s.t, err)
		requireItems(s.t, want, slices.Collect(all))
	}
}
