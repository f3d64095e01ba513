package fileview

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/segment"
)

var errInjected = errors.New("injected failure")

// A fakeFile is a file in memory that records its requests, and can cut them short
// or fail one.
type fakeFile struct {
	sync.Mutex
	data     []byte
	stores   []int // how often each byte was written
	requests []window
	short    *rand.Rand // nil for whole requests
	failAt   int        // the number of the request that fails, from 1
	failed   int64      // the offset where it did
}

// serve returns how much of a request is served.
func (f *fakeFile) serve(n int, offset int64) (int, error) {
	f.requests = append(f.requests, window{offset, offset + int64(n)})
	if len(f.requests) == f.failAt {
		f.failed = offset + int64(n/2)
		return n / 2, errInjected
	}
	if f.short != nil {
		n = 1 + f.short.IntN(n)
	}
	return n, nil
}

func (f *fakeFile) ReadAt(p []byte, offset int64) (int, error) {
	f.Lock()
	defer f.Unlock()
	n, err := f.serve(len(p), offset)
	n = copy(p[:n], f.data[min(offset, int64(len(f.data))):])
	if err == nil && offset+int64(n) >= int64(len(f.data)) {
		err = io.EOF
	}
	return n, err
}

func (f *fakeFile) WriteAt(p []byte, offset int64) (int, error) {
	f.Lock()
	defer f.Unlock()
	n, err := f.serve(len(p), offset)
	end := int(offset) + n
	f.data = append(f.data, make([]byte, max(end-len(f.data), 0))...)
	f.stores = append(f.stores, make([]int, max(end-len(f.stores), 0))...)
	for i := range copy(f.data[offset:], p[:n]) {
		f.stores[int(offset)+i]++
	}
	return n, err
}

func randomBytes(r *rand.Rand, n int) []byte {
	p := make([]byte, n+8)
	for i := 0; i < n; i += 8 {
		for k, x := 0, r.Uint64(); k < 8; k++ {
			p[i+k] = byte(x >> (8 * k))
		}
	}
	return p[:n:n]
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// must returns v, for calls that the test does not expect to fail.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func parse(notation string) *datatype.Type { return must(datatype.Parse(notation)) }

func tempFile(t testing.TB, data []byte) *os.File {
	f := must(os.Create(filepath.Join(t.TempDir(), "data")))
	t.Cleanup(func() { _ = f.Close() })
	must(f.Write(data))
	return f
}

// reversing returns a representation that reverses the bytes of each element of t.
func reversing(t *datatype.Type) *datatype.Representation {
	var codecs []datatype.Codec
	for basic := range t.BasicCounts() {
		size := basic.Size()
		reverse := func(dst, src []byte) (int, error) {
			copy(dst, src)
			for element := range slices.Chunk(dst, size) {
				slices.Reverse(element)
			}
			return len(dst) / size, nil
		}
		codecs = append(codecs, datatype.Codec{Type: basic, Size: size, Encode: reverse, Decode: reverse})
	}
	r, _ := datatype.NewRepresentation("reversed", nil, codecs...) // nil if two types share a name
	return r
}

// A trial is a view with random options, and what the expanded type map says of it.
type trial struct {
	*rand.Rand
	view     *View
	offsets  []int // in the file, of each byte of the stream in memory
	overlaps bool
	length   int // of a file that holds the data

	memory     func(buf []byte) *segment.Segment // binds memorySize bytes
	places     []int                             // in memory, of each byte of the stream
	memorySize int
}

func newTrial(t *testing.T, r *rand.Rand, typ *datatype.Type) *trial {
	count := pick(r, 1, 1, 2, 3, 20)
	count = max(min(count, 64<<10/max(typ.Size(), 1), 1<<20/max(typ.Extent(), -typ.Extent(), 1)), 1)
	expanded := must(must(fuzz.Expand(typ)).Repeat(count))
	origin := pick(r, 0, 1, 4093, 65530) - expanded.TrueLB()
	c := &trial{Rand: r, view: must(New(int64(origin), count, typ)), overlaps: expanded.Overlaps()}
	c.length = origin + expanded.TrueLB() + expanded.TrueExtent()
	require.EqualValues(t, expanded.Size(), c.view.Size())

	// The smallest limits would take too long on a large view.
	least := expanded.Size()/256 + 1
	c.view.MaxGap, c.view.Parallel = pick(r, 0, 1, 2, 9, 100), pick(r, 0, 0, 1, 3)
	c.view.MaxRequest = pick(r, 0, least, least+6, least+999)
	if r.IntN(4) > 0 {
		c.view.limits = limits{int64(least + pick(r, 16, 333, 5000, 1<<20)), pick(r, 4, 64, 1<<16), pick[int64](r, 64, 1000, 1<<18), -1 << 30}
	}
	raw := r.IntN(3) == 0
	if !raw && r.IntN(2) == 0 {
		c.view.Representation = reversing(typ)
	}

	entries := slices.Collect(expanded.Entries())
	first, end := 0, len(entries)
	if r.IntN(2) == 0 {
		first = r.IntN(end + 1)
		end = first + r.IntN(end-first+1)
	}
	from := 0
	for _, e := range entries[:first] {
		from += e.Type.Size()
	}
	var fields []datatype.Field
	gap := pick(r, 0, 0, 3)
	for _, e := range entries[first:end] {
		for i := range e.Type.Size() {
			c.places = append(c.places, c.memorySize+i)
			if c.view.Representation != nil {
				i = e.Type.Size() - 1 - i
			}
			c.offsets = append(c.offsets, origin+e.Offset+i)
		}
		if n := len(fields); n > 0 && fields[n-1].Type == e.Type && c.memorySize == fields[n-1].Offset+fields[n-1].Count*e.Type.Extent() {
			fields[n-1].Count++
		} else {
			fields = append(fields, datatype.Field{Count: 1, Offset: c.memorySize, Type: e.Type})
		}
		c.memorySize += e.Type.Size() + gap*(r.IntN(8)/7)
	}
	to := from + len(c.offsets)
	inMemory := must(datatype.Struct(fields...))
	if raw { // any byte range
		skip := r.IntN(min(len(c.offsets), 5) + 1)
		keep := len(c.offsets) - skip - r.IntN(min(len(c.offsets)-skip, 5)+1)
		c.offsets, c.places, from, to = c.offsets[skip:][:keep], c.places[skip:][:keep], from+skip, from+skip+keep
		inMemory = must(datatype.HIndexedBlock(1, c.places, datatype.Byte))
	}
	c.memory = func(buf []byte) *segment.Segment { return must(segment.New(buf, 1, inMemory)) }
	outer := r.IntN(from + 1)
	c.view = must(must(c.view.Section(int64(outer), c.view.Size())).Section(int64(from-outer), int64(to-outer)))
	return c
}

func (c *trial) fakeFile(data []byte) *fakeFile {
	f := &fakeFile{data: slices.Clone(data)}
	if c.IntN(3) == 0 {
		f.short = rand.New(rand.NewPCG(c.Uint64(), 0))
	}
	return f
}

func requireSame(t *testing.T, want, got []byte, what string) {
	t.Helper()
	require.Equal(t, len(want), len(got), "the length of %s", what)
	if !bytes.Equal(want, got) {
		for i := range want {
			require.Equal(t, want[i], got[i], "byte %d of %s", i, what)
		}
	}
}

// checkRequests checks the length of each request, and their order where it is known.
func (c *trial) checkRequests(t *testing.T, f *fakeFile) {
	ordered := c.view.Parallel <= 1 && f.short == nil && (!c.overlaps || c.view.Representation == nil)
	for i, r := range f.requests {
		if c.view.MaxRequest > 0 && r.hi-r.lo > int64(c.view.MaxRequest) || ordered && i > 0 && r.lo < f.requests[i-1].hi {
			t.Fatalf("request %d is too long or out of order: %v", i, f.requests[max(i-1, 0):i+1])
		}
	}
}

// checkFailure makes one of the first requests of transfer fail.
func (c *trial) checkFailure(t *testing.T, data []byte, requests int, transfer func(*fakeFile) error) {
	if requests > 0 {
		f := &fakeFile{data: slices.Clone(data), failAt: 1 + c.IntN(requests)}
		err := transfer(f)
		if len(f.requests) >= f.failAt {
			require.ErrorIs(t, err, errInjected)
			require.ErrorContains(t, err, fmt.Sprintf("file offset %d:", f.failed))
		}
	}
}

func (c *trial) checkRead(t *testing.T, onDisk *os.File) {
	data, before := randomBytes(c.Rand, c.length), randomBytes(c.Rand, c.memorySize)
	want := slices.Clone(before)
	for i, offset := range c.offsets {
		want[c.places[i]] = data[offset]
	}
	fake := c.fakeFile(data)
	require.NoError(t, onDisk.Truncate(int64(len(data))))
	must(onDisk.WriteAt(data, 0))
	for _, r := range []io.ReaderAt{fake, onDisk} {
		got := slices.Clone(before)
		require.NoError(t, c.view.Read(c.memory(got), r))
		requireSame(t, want, got, fmt.Sprintf("memory read from %T", r))
	}
	c.checkRequests(t, fake)
	c.checkFailure(t, data, len(fake.requests), func(f *fakeFile) error { return c.view.Read(c.memory(before), f) })
	if len(c.offsets) > 0 {
		cut := c.IntN(slices.Max(c.offsets) + 1)
		require.NoError(t, onDisk.Truncate(int64(cut)))
		require.ErrorIs(t, c.view.Read(c.memory(before), onDisk), io.ErrUnexpectedEOF)
		require.ErrorIs(t, c.view.Read(c.memory(before), c.fakeFile(data[:cut])), io.ErrUnexpectedEOF)
	}
}

func (c *trial) checkWrite(t *testing.T, onDisk *os.File) {
	before, buf := randomBytes(c.Rand, c.IntN(2*c.length+1)), randomBytes(c.Rand, c.memorySize)
	fake := c.fakeFile(before)
	if c.overlaps && len(c.offsets) > 0 {
		require.ErrorIs(t, c.view.Write(fake, c.memory(buf)), segment.ErrOverlap)
		require.Empty(t, fake.requests)
		return
	}
	want := slices.Clone(before)
	for i, offset := range c.offsets {
		want = append(want, make([]byte, max(offset+1-len(want), 0))...)
		want[offset] = buf[c.places[i]]
	}
	require.NoError(t, c.view.Write(fake, c.memory(buf)))
	requireSame(t, want, fake.data, "the fake file")
	for _, offset := range c.offsets {
		fake.stores[offset]--
	}
	require.Equal(t, -1, slices.IndexFunc(fake.stores, func(n int) bool { return n != 0 }), "a gap was written, or data twice")
	c.checkRequests(t, fake)
	c.checkFailure(t, before, len(fake.requests), func(f *fakeFile) error { return c.view.Write(f, c.memory(buf)) })

	// Goroutines write the view in sections, which interleave in the file.
	sections := []int{0, len(c.offsets)}
	if c.view.Representation == nil && c.IntN(2) == 0 {
		sections = append(sections, c.IntN(len(c.offsets)+1), c.IntN(len(c.offsets)+1))
		slices.Sort(sections)
	}
	require.NoError(t, onDisk.Truncate(int64(len(before))))
	must(onDisk.WriteAt(before, 0))
	done := make(chan error, len(sections))
	for i, end := range sections[1:] {
		view, src := c.view, c.memory(buf)
		if len(sections) > 2 {
			view = must(view.Section(int64(sections[i]), int64(end)))
			src = must(segment.New(buf, 1, must(datatype.HIndexedBlock(1, c.places[sections[i]:end], datatype.Byte))))
		}
		go func() { done <- view.Write(onDisk, src) }()
	}
	for range sections[1:] {
		require.NoError(t, <-done)
	}
	requireSame(t, want, must(os.ReadFile(onDisk.Name())), "the real file")
}

// checkView reads and writes a view of typ, and compares with its expanded map.
func checkView(t *testing.T, onDisk *os.File, typ *datatype.Type, seed uint64) {
	c := newTrial(t, rand.New(rand.NewPCG(seed, 1)), typ)
	defer func() {
		if t.Failed() {
			notation, _ := datatype.Format(typ)
			t.Logf("seed %d, view %+v of %.2000s", seed, *c.view, notation)
		}
	}()
	c.checkRead(t, onDisk)
	c.checkWrite(t, onDisk)
}

func FuzzView(f *testing.F) {
	f.Add([]byte("any bytes make a type"), uint64(0))
	onDisk := tempFile(f, nil)
	f.Fuzz(func(t *testing.T, description []byte, seed uint64) {
		checkView(t, onDisk, fuzz.Generate(description), seed)
	})
}

func TestGeneratedViews(t *testing.T) {
	trials := uint64(100)
	if os.Getenv("DDT_LONG") != "" {
		trials = 5000
	}
	onDisk := tempFile(t, nil)
	for seed := range trials {
		checkView(t, onDisk, fuzz.Generate(randomBytes(rand.New(rand.NewPCG(seed, 0)), 300)), seed)
	}
}

// These are the layouts whose order in the file is furthest from that of the stream.
func TestDisorderedViews(t *testing.T) {
	onDisk, shuffled := tempFile(t, nil), rand.New(rand.NewPCG(1, 2)).Perm(900)[:600]
	for _, typ := range []*datatype.Type{
		must(datatype.Strided([]int{30, 40}, []int{1, 37}, datatype.Float32)),
		must(datatype.Strided([]int{6, 9, 11}, []int{-1, 300, -7}, datatype.Int16)),
		must(datatype.Strided([]int{20, 20}, []int{1, 1}, datatype.Float64)),
		must(datatype.IndexedBlock(1, shuffled, datatype.Int32)),
		must(datatype.HVector(3, 1, -4000, must(datatype.IndexedBlock(1, shuffled, datatype.Int32)))),
		parse("indexed_block(1, [5, 0, 2, 1, 9], resized(vector(70, 1, -12, int32), 0, 4))"),
		parse("vector(3, 1, 2, struct([1, 1, 1], [4, 0, 9000], [hvector(70, 1, 12, int32), hvector(70, 1, 12, int32), int8]))"),
		parse("struct([1, 1], [4, 0], [hvector(70, 1, 12, float64), hvector(70, 1, 12, int32)])"),
		parse("hvector(200, 1, 8, struct([1, 1], [5000, 0], [float64, int16]))"),
	} {
		for seed := range uint64(12) {
			checkView(t, onDisk, typ, seed)
		}
	}
}
