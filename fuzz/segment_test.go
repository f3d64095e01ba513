package fuzz

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/plan"
	"github.com/ddt/ddt/internal/ptr"
	"github.com/ddt/ddt/segment"
)

// FuzzSegment generates two types, checks the first one's queries against its
// expansion, and runs a script of segment calls on both against a model.
func FuzzSegment(f *testing.F) {
	for input := range inputs(60) {
		f.Add(input[:150], input[300:340], input[400:460])
	}
	f.Fuzz(func(t *testing.T, first, second, script []byte) {
		choose := &source{script}
		checkSegment(t, pick(choose, machine.Variants()...), first, second, choose)
	})
}

func TestSegmentsFollowTheModel(t *testing.T) {
	tiers, i := machine.Variants(), 0
	for input := range inputs(1500) {
		checkSegment(t, tiers[i%len(tiers)], input[:300], input[300:500], &source{input[500:]})
		i++
	}
}

// A transfer larger than the caches takes kernels of its own, also for a small
// part of it.
func TestSegmentsFollowTheModelPastTheCaches(t *testing.T) {
	size := 1 << 20
	for plan.Pack.Sized(size) == plan.Pack {
		size += size / 8
	}
	if testing.Short() || size > 256<<20 {
		t.Skipf("takes two buffers of %d MiB", size>>20)
	}
	ballast, err := segment.New(make([]byte, size), size, datatype.Must(datatype.Dup(datatype.Byte)))
	require.NoError(t, err)
	var p []byte
	for _, tier := range machine.Runnable() {
		t.Run(tier.String(), func(t *testing.T) {
			defer machine.Force(tier)()
			w := &world{t: t, source: &source{noise()}}
			var samples []*sample
			for input := range inputs(300) {
				samples = append(samples, sampleOf(t, Generate(input)))
			}
			w.populate(samples...)
			var parts []*segment.Segment
			var offsets []int
			for _, s := range w.streams {
				if !s.refuses() {
					parts, offsets = append(parts, s.Segment), append(offsets, s.offsets...)
				}
			}
			all, err := segment.Join(append(parts, ballast)...)
			require.NoError(t, err)

			p = slices.Grow(p[:0], int(all.Size()))[:all.Size()]
			n, err := all.ReadAt(p, 0)
			w.requireResult(len(p), nil, n, err)
			requireBytes(t, w.packed(offsets), p[:len(offsets)], "the packed bytes")
			copy(p, w.noise(len(offsets)))
			n, err = all.WriteAt(p, 0)
			w.requireResult(len(p), nil, n, err)
			w.requireUnpacked(offsets, p)
		})
	}
}

func checkSegment(t *testing.T, tier *machine.Machine, first, second []byte, choose *source) {
	defer machine.Force(tier)()
	w := &world{t: t, source: choose}
	typ := generateAny(first, choose)
	explained(t, func() string { return fmt.Sprintf("%s\non tier %v\n%v", notationOf(typ), tier, w) }, func() {
		a := sampleOf(t, typ)
		a.checkQueries(t, choose)

		b := a
		switch choose.intn(7) {
		case 1:
			b = sampleOf(t, a.nearMiss(choose))
		case 2:
			b = sampleOf(t, datatype.Must(datatype.Compact(typ)))
		case 3:
			b = sampleOf(t, Generate(second))
		case 4:
			b = sampleOf(t, mirrored(typ))
		case 5:
			b = sampleOf(t, rearranged(typ, 1, choose.random()))
		case 6: // an unrelated layout, which Copy accepts all the same
			b = sampleOf(t, untyped(Generate(second)))
		}
		checkMatch(t, a, choose.intn(4), b, choose.intn(4))
		checkMatch(t, b, choose.intn(4), a, choose.intn(4))

		w.populate(a, b)
		w.run()
	})
}

// mirrored returns t with the stride reversed if it is a vector, and otherwise t.
func mirrored(t *datatype.Type) *datatype.Type {
	switch c := t.Contents(); c.Constructor {
	case datatype.ByVector:
		return datatype.Must(datatype.Vector(c.Count, c.BlockLen, -c.Stride, c.Old))
	case datatype.ByHVector:
		return datatype.Must(datatype.HVector(c.Count, c.BlockLen, -c.Stride, c.Old))
	default:
		return t
	}
}

// untyped returns a type that has bytes wherever t has data.
func untyped(t *datatype.Type) *datatype.Type {
	runs, err := segment.Runs(t, 1, 0, t.Size())
	if err != nil {
		panic(err) // the range is the whole stream
	}
	var lens, displs []int
	for run := range runs {
		lens, displs = append(lens, run.Len), append(displs, run.Offset)
	}
	return datatype.Must(datatype.Resized(datatype.Must(datatype.HIndexed(lens, displs, datatype.Byte)), 0, t.Extent()))
}

// A world is some segments over one array, and a model of both. The model of a
// segment is the index in that array of each byte of its stream.
type world struct {
	t *testing.T
	*source
	memory, want []byte
	messages     []*message
	streams      []*stream
	fresh        int // where the next noise comes from
	calls        []call
}

// A message is count copies of a type in a region of the world's memory.
type message struct {
	*sample
	count         int
	displacements []int // of each stream byte
	roles         []role
	start, end    int // of the buffer in the memory
	origin        int // in the buffer
}

// A stream is a segment and its model.
type stream struct {
	*segment.Segment
	parts   []*message
	offsets []int
	roles   []role
	ends    []int // positions that no run reaches across, ascending; the last is the size
	pos     int64
}

// A role is what the model knows of a stream byte besides its place in memory.
type role struct {
	begins  *datatype.Type // the basic element that begins here, or nil
	isIndex bool           // whether that element is the second half of a pair

	// These hold for a whole part, or a column of a zip, and so for any section that has some of it.
	refuses bool // whether it cannot be unpacked into
	isTyped bool // whether its type has elements other than bytes
}

// rolesOf returns the role of each stream byte of a type map.
func rolesOf(m *Map) (roles []role) {
	inside, inPair := role{refuses: m.Overlaps()}, false
	for e := range m.Entries() {
		inside.isTyped = inside.isTyped || e.Type.Kind() != datatype.KindByte && e.Type.Kind() != datatype.KindPacked
	}
	for e := range m.Entries() {
		roles = append(roles, role{e.Type, inPair, inside.refuses, inside.isTyped})
		for range e.Type.Size() - 1 {
			roles = append(roles, inside)
		}
		inPair = e.Pair != nil && !inPair
	}
	return roles
}

// A call is kept for the report of a failure.
type call struct {
	name string
	args []int64
}

func (w *world) note(name string, args ...int64) { w.calls = append(w.calls, call{name, args}) }

func (w *world) String() string {
	var b strings.Builder
	for i, m := range w.messages {
		fmt.Fprintf(&b, "message %d: count %d, origin %d, %s\n", i, m.count, m.origin, notationOf(m.typ))
	}
	for _, c := range w.calls {
		fmt.Fprintf(&b, "%s%v ", c.name, c.args)
	}
	return b.String()
}

// margin is the bytes around each buffer: more than a vector register.
const margin = 96

// populate lays out a message of each sample, and opens a stream on each.
func (w *world) populate(samples ...*sample) {
	end := 0
	for _, s := range samples {
		m := &message{sample: s, count: pick(w.source, 1, 1, 1, 2, 3, w.intn(6), w.intn(40), w.intn(400))}
		m.count = part{s.typ, len(s.one.entries) + s.one.Size() + 1}.fit(m.count, 16<<10)
		all, err := s.one.Repeat(m.count)
		require.NoError(w.t, err)
		m.displacements, m.roles = all.Offsets(), rolesOf(all)

		lo, hi, err := s.typ.TrueSpan(m.count)
		require.NoError(w.t, err)
		require.Equal(w.t, [2]int{all.TrueLB(), all.TrueExtent()}, [2]int{lo, hi - lo}, "TrueSpan(%d)", m.count)
		size, err := s.typ.PackSize(m.count)
		require.NoError(w.t, err)
		require.Equal(w.t, all.Size(), size, "PackSize(%d)", m.count)

		// Where that is cheap, displacement 0 lies in the memory, as Pack needs it.
		m.start, m.origin = max(end, min(lo, 1<<15))+margin+w.intn(64), -lo
		m.end = m.start + hi - lo
		w.messages, end = append(w.messages, m), m.end
		if isElement(s.typ) { // a ragged row includes the gap at the end of its last copy
			end += s.typ.Extent()
		}
	}
	w.memory, w.want = noiseAt(0, end+margin), noiseAt(0, end+margin)
	for _, m := range w.messages {
		seg, err := segment.NewAt(w.buffer(m), m.origin, m.count, m.typ)
		require.NoError(w.t, err)
		w.open(seg, m.model())
	}
}

func (w *world) buffer(m *message) []byte { return w.memory[m.start:m.end] }

func (w *world) open(seg *segment.Segment, model stream) *stream {
	s := &stream{Segment: seg}
	w.remodel(s, model)
	w.streams = append(w.streams, s)
	return s
}

// model returns that of the plain segment of m.
func (m *message) model() stream {
	s := stream{parts: []*message{m}, roles: m.roles, ends: []int{len(m.displacements)}}
	for _, d := range m.displacements {
		s.offsets = append(s.offsets, m.start+m.origin+d)
	}
	return s
}

// refuses reports whether unpacking into s is [segment.ErrOverlap].
func (s *stream) refuses() bool {
	return slices.ContainsFunc(s.roles, func(r role) bool { return r.refuses })
}

// basics returns the type of each basic element of s.
func (s *stream) basics() (types []*datatype.Type) {
	for _, r := range s.roles {
		if r.begins != nil {
			types = append(types, r.begins)
		}
	}
	return types
}

// remodel gives s another model.
func (w *world) remodel(s *stream, model stream) {
	model.Segment = s.Segment
	*s = model
	runs, start := 0, 0
	for _, end := range s.ends {
		runs, start = runs+countRuns(s.offsets[start:end]), end
	}
	require.Equal(w.t, int64(len(s.offsets)), s.Size(), "Size")
	require.Equal(w.t, runs, s.NumRuns(), "NumRuns")
	require.Equal(w.t, signatureOf(s.basics()), s.Signature(), "Signature")
	require.Equal(w.t, repeats(s.offsets), s.MayOverlap(), "MayOverlap")
}

// run follows the script. The kernels for whole nests need whole messages, so
// it always begins with one in each direction, and a copy.
func (w *world) run() {
	first := w.streams[0]
	w.pack(first)
	w.unpack(first)
	w.copy(first)
	steps := []func(*stream){
		w.read, w.write, w.seek, w.readAt, w.writeAt, w.read, w.write, w.seek, w.readAt, w.writeAt,
		w.readInChunks, w.writeShuffled, w.writeTo, w.fill, w.clone, w.reset, w.join, w.copy, w.rebind, w.rebind,
		w.section, w.section, w.section, w.join, w.match, w.readIntoMemory, w.writeFromMemory, w.pipe,
		w.pack, w.unpack, w.runs, w.runStart, w.runPairs, w.slices,
	}
	for i := 0; i < 16 && len(w.data) > 0; i++ {
		n := pick(w.source, 0, len(w.streams)-1, w.intn(len(w.streams)))
		w.note("\non stream", int64(n))
		s := w.streams[n]
		pick(w.source, steps...)(s)
		pos, err := s.Seek(0, io.SeekCurrent)
		require.NoError(w.t, err)
		require.Equal(w.t, s.pos, pos, "the cursor")
	}
	w.requireUnpacked(nil, nil)
}

// noise returns n bytes that differ from those of the calls before.
func (w *world) noise(n int) []byte {
	w.fresh += 4099
	for _, m := range w.messages { // again, since only the latest buffers stay watched
		ptr.Watch(w.buffer(m))
	}
	return noiseAt(w.fresh, n)
}

// packed returns the bytes at offsets.
func (w *world) packed(offsets []int) []byte {
	p := make([]byte, len(offsets))
	for i, at := range offsets {
		p[i] = w.want[at]
	}
	return p
}

// packInto calls pack with n bytes of room. It requires them to begin with the
// bytes at offsets, and all after and around those to be left alone.
func (w *world) packInto(n int, offsets []int, pack func(p []byte)) {
	start := margin + w.fresh%61
	got := w.noise(start + n + margin)
	want := noiseAt(w.fresh, len(got))
	copy(want[start:], w.packed(offsets))
	ptr.Watch(got[start : start+n])
	pack(got[start : start+n])
	requireBytes(w.t, want[start:], got[start:], "the packed bytes and those after them")
	requireBytes(w.t, want[:start], got[:start], "the bytes before the packed ones")
}

// requireUnpacked requires that p went to offsets, and that nothing else has
// changed. Where an offset is repeated, the last byte wins.
func (w *world) requireUnpacked(offsets []int, p []byte) {
	for i, at := range offsets {
		w.want[at] = p[i]
	}
	requireBytes(w.t, w.want, w.memory, "memory")
}

// requireStore checks a call that should unpack p to those offsets of s, and then
// report wantErr. If s refuses to be unpacked into, nothing may change.
func (w *world) requireStore(s *stream, offsets []int, p []byte, wantErr error, n int, err error) {
	if len(offsets) > 0 && s.refuses() {
		offsets, wantErr = nil, segment.ErrOverlap
	}
	w.requireResult(len(offsets), wantErr, n, err)
	w.requireUnpacked(offsets, p)
}

// within returns the offsets of up to n stream bytes from pos on.
func (s *stream) within(pos int64, n int) []int {
	rest := s.offsets[min(pos, int64(len(s.offsets))):]
	return rest[:min(n, len(rest))]
}

// cut returns a position from 0 to size, often one near either end.
func (w *world) cut(size int) int {
	switch w.intn(6) {
	case 0:
		return size
	case 1:
		return min(w.intn(70), size)
	case 2:
		return max(size-w.intn(70), 0)
	}
	return w.intn(size + 1)
}

// overshoot is like cut, but may lie a little beyond size.
func (w *world) overshoot(size int) int { return w.cut(size) + pick(w.source, 0, 0, 0, 0, 1, 70) }

// span returns a range of positions within size.
func (w *world) span(size int) (first, last int) {
	first = size - w.cut(size)
	return first, first + w.cut(size-first)
}
