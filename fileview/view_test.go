package fileview

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

func bytesOf(buf []byte) *segment.Segment { return must(segment.New(buf, len(buf), datatype.Byte)) }

func elementsOf[E any](buf []E) *segment.Segment { return must(segment.Of(buf)) }

func noise(n int) []byte { return randomBytes(rand.New(rand.NewPCG(1, 2)), n) }

func TestBadViews(t *testing.T) {
	errorOf := func(_ *View, err error) error { return err }
	view := must(New(0, 4, datatype.Int32))
	for i, c := range []struct{ err, want error }{
		{errorOf(New(0, 1, nil)), datatype.ErrArgument},
		{errorOf(New(0, 0, new(datatype.Type))), datatype.ErrArgument},
		{errorOf(New(0, -1, datatype.Int32)), datatype.ErrArgument},
		{errorOf(New(-1, 1, datatype.Int32)), segment.ErrBounds},
		{errorOf(New(7, 3, parse("resized(int32, 0, -4)"))), segment.ErrBounds},
		{errorOf(New(math.MaxInt64-3, 1, datatype.Int32)), datatype.ErrOverflow},
		{errorOf(New(math.MinInt64, 2, parse("resized(int32, 0, -4)"))), datatype.ErrOverflow},
		{errorOf(view.Section(-1, 4)), datatype.ErrArgument},
		{errorOf(view.Section(8, 4)), datatype.ErrArgument},
		{errorOf(view.Section(0, 17)), datatype.ErrArgument},
		{errorOf((*View)(nil).Section(0, 0)), datatype.ErrArgument},
	} {
		assert.ErrorIs(t, c.err, c.want, "case %d", i)
	}
}

func TestMistakesChangeNothing(t *testing.T) {
	floats := func(change func(*View)) *View {
		v := must(New(0, 4, datatype.Float32))
		change(v)
		return v
	}
	plain, buf := floats(func(*View) {}), make([]byte, 32)
	of := func(count int, t *datatype.Type) *segment.Segment { return must(segment.New(buf, count, t)) }
	narrow := must(datatype.Native.Cast(datatype.Float32, datatype.BFloat16))
	for name, c := range map[string]struct {
		view   *View
		memory *segment.Segment
		want   error
	}{
		"nil view":            {nil, of(4, datatype.Float32), datatype.ErrArgument},
		"nil segment":         {plain, nil, datatype.ErrArgument},
		"zero view":           {new(View), of(4, datatype.Float32), datatype.ErrMismatch},
		"too few":             {plain, of(3, datatype.Float32), datatype.ErrMismatch},
		"too many":            {plain, of(5, datatype.Float32), datatype.ErrMismatch},
		"too many bytes":      {plain, of(17, datatype.Byte), datatype.ErrMismatch},
		"other elements":      {plain, of(4, datatype.Int32), datatype.ErrMismatch},
		"one other element":   {plain, must(segment.Join(of(3, datatype.Float32), elementsOf(make([]int32, 1)))), datatype.ErrMismatch},
		"split element":       {must(plain.Section(2, 6)), of(1, datatype.Float32), segment.ErrSplitElement},
		"other section":       {must(must(New(0, 2, parse("struct([1, 1], [0, 4], [int32, float32])"))).Section(4, 8)), of(1, datatype.Int32), datatype.ErrMismatch},
		"negative gap":        {floats(func(v *View) { v.MaxGap = -1 }), of(4, datatype.Float32), datatype.ErrArgument},
		"negative request":    {floats(func(v *View) { v.MaxRequest = -1 }), of(4, datatype.Float32), datatype.ErrArgument},
		"negative parallel":   {floats(func(v *View) { v.Parallel = -1 }), of(4, datatype.Float32), datatype.ErrArgument},
		"zero representation": {floats(func(v *View) { v.Representation = new(datatype.Representation) }), of(4, datatype.Float32), datatype.ErrArgument},
		"memory's type":       {floats(func(v *View) { v.Representation = narrow }), of(8, datatype.Float32), datatype.ErrArgument},
		"unconverted bytes":   {floats(func(v *View) { v.Representation = datatype.External32 }), of(16, datatype.Byte), datatype.ErrMismatch},
	} {
		f := &fakeFile{data: noise(64)}
		assert.ErrorIs(t, c.view.Read(c.memory, f), c.want, name)
		assert.ErrorIs(t, c.view.Write(f, c.memory), c.want, name)
		assert.Empty(t, f.requests, name)
	}
	memory := of(4, datatype.Float32)
	for _, err := range []error{
		plain.Read(memory, nil), plain.Read(memory, (*os.File)(nil)), plain.Read(memory, (*bytes.Reader)(nil)),
		plain.Write(nil, memory), plain.Write((*os.File)(nil), memory),
	} {
		assert.ErrorIs(t, err, datatype.ErrArgument)
	}
	for _, short := range []io.ReaderAt{bytes.NewReader(noise(15)), tempFile(t, noise(15))} {
		err := plain.Read(memory, short)
		assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
		assert.ErrorContains(t, err, "file offset 15:")
	}
	assert.Equal(t, make([]byte, 32), buf)
}

func TestEmptyViews(t *testing.T) {
	f := &fakeFile{}
	for _, v := range []*View{{}, {Representation: datatype.External32}, must(New(-5, 0, datatype.Int32)), must(must(New(0, 1, datatype.Int32)).Section(2, 2))} {
		assert.NoError(t, v.Read(new(segment.Segment), f))
		assert.NoError(t, v.Write(f, new(segment.Segment)))
	}
	assert.Empty(t, f.requests)
}

// A brokenFile answers every request with one count and no error.
type brokenFile int

func (n brokenFile) ReadAt([]byte, int64) (int, error)  { return int(n), nil }
func (n brokenFile) WriteAt([]byte, int64) (int, error) { return int(n), nil }

func TestBrokenContracts(t *testing.T) {
	view, memory := must(New(40, 4, datatype.Byte)), bytesOf(make([]byte, 4))
	for _, f := range []brokenFile{-1, 0, 5} {
		assert.ErrorContains(t, view.Read(memory, f), "file offset 40:")
		assert.ErrorContains(t, view.Write(f, memory), "file offset 40:")
	}
}

func TestCast(t *testing.T) {
	view := must(New(10, 1, parse("vector(3, 1, -2, int16)")))
	view.Representation = must(datatype.External32.Cast(datatype.Int32, datatype.Int16))
	f, got := &fakeFile{}, make([]int32, 3)
	require.NoError(t, view.Write(f, elementsOf([]int32{1, -2, 0x304})))
	assert.Equal(t, []byte{0, 0, 3, 4, 0, 0, 0xff, 0xfe, 0, 0, 0, 1}, f.data)
	require.NoError(t, view.Read(elementsOf(got), f))
	assert.Equal(t, []int32{1, -2, 0x304}, got)

	err := view.Write(f, elementsOf([]int32{1, 1 << 20, 3}))
	assert.ErrorIs(t, err, datatype.ErrRange)
	assert.ErrorContains(t, err, "file offset 6:")
}

func TestRepeatedIndexesAreStoredInStreamOrder(t *testing.T) {
	view := must(New(99, 100, parse("resized(uint8, 0, -1)")))
	view.Parallel, view.MaxRequest, view.limits.window = 4, 3, 16
	data, got, indexes := noise(100), make([]uint8, 2), slices.Repeat([]int{1, 0}, 50)
	var s segment.Segment
	require.NoError(t, segment.ResetIndexed(&s, got, indexes, datatype.Uint8))
	require.NoError(t, view.Read(&s, bytes.NewReader(data)))
	assert.Equal(t, data[:2], got)
}

func TestRequests(t *testing.T) {
	f := &fakeFile{data: noise(200)}
	view := must(New(0, 1, parse("hindexed([4, 2, 2, 50, 2], [20, 0, 5, 100, 11], byte)")))
	view.MaxGap, view.MaxRequest = 4, 32
	memory := bytesOf(make([]byte, 60))
	require.NoError(t, view.Read(memory, f))
	assert.Equal(t, []window{{0, 7}, {11, 13}, {20, 24}, {100, 132}, {132, 150}}, f.requests)

	f.requests = nil
	view = must(New(0, 1, parse("hindexed([30, 20, 10], [20, 0, 51], byte)")))
	require.NoError(t, view.Write(f, memory))
	assert.Equal(t, []window{{0, 50}, {51, 61}}, f.requests)
}

func TestTransposingTakesNoMoreRequests(t *testing.T) {
	data := noise(512 << 10)
	for _, columns := range []int{64, 256} {
		for _, maxGap := range []int{0, 16} {
			var requests [2][]window
			for i, typ := range []*datatype.Type{
				must(datatype.Strided([]int{512, columns}, []int{256, 1}, datatype.Float32)),
				must(datatype.Strided([]int{columns, 512}, []int{1, 256}, datatype.Float32)),
			} {
				f, view := &fakeFile{data: data}, must(New(0, 1, typ))
				view.MaxGap, view.MaxRequest = maxGap, 100_000
				require.NoError(t, view.Read(bytesOf(make([]byte, typ.Size())), f))
				requests[i] = f.requests
			}
			assert.Equal(t, requests[0], requests[1])
		}
	}
}

// A meetingReader answers only when enough requests are waiting.
type meetingReader struct{ waiting sync.WaitGroup }

func (r *meetingReader) ReadAt(p []byte, _ int64) (int, error) {
	r.waiting.Done()
	r.waiting.Wait()
	return len(p), nil
}

func TestParallelRequestsAreInFlightTogether(t *testing.T) {
	view, r := must(New(0, 40, datatype.Byte)), new(meetingReader)
	view.MaxRequest, view.Parallel = 10, 4
	r.waiting.Add(4)
	require.NoError(t, view.Read(bytesOf(make([]byte, 40)), r))
}

// offsetReader is an endless file whose every uint64 holds its own offset.
type offsetReader struct{}

func (offsetReader) ReadAt(p []byte, offset int64) (int, error) {
	for i := 0; i < len(p); i += 8 {
		binary.NativeEndian.PutUint64(p[i:], uint64(offset)+uint64(i))
	}
	return len(p), nil
}

func TestOffsetsBeyondAnInt32(t *testing.T) {
	const origin, copies = 1 << 50, 1 << 30
	view := must(New(origin, copies, parse("resized(uint64, 0, 1073741824)")))
	require.Equal(t, int64(8*copies), view.Size())
	got, last := make([]uint64, 2), must(view.Section(view.Size()-16, view.Size()))
	require.NoError(t, last.Read(elementsOf(got), offsetReader{}))
	assert.Equal(t, []uint64{origin + (copies-2)<<30, origin + (copies-1)<<30}, got)
}

func TestDeepLists(t *testing.T) {
	typ := datatype.Byte
	for range 4000 {
		typ = must(datatype.Struct(datatype.Field{Count: 1, Offset: 2, Type: typ}, datatype.Field{Count: 1, Type: datatype.Byte}))
	}
	data, want, got := noise(3*typ.Extent()), make([]byte, 3*typ.Size()), make([]byte, 3*typ.Size())
	must(segment.Pack(want, data, 3, typ))
	require.NoError(t, must(New(0, 3, typ)).Read(bytesOf(got), bytes.NewReader(data)))
	requireSame(t, want, got, "the stream")
}

func TestWaysToOpenAFile(t *testing.T) {
	typ, before := parse("vector(3000, 1, 2, byte)"), noise(6000)
	view, stream, want := must(New(0, 1, typ)), make([]byte, typ.Size()), slices.Clone(before)
	must(segment.Unpack(want, 1, typ, stream))
	for flag, works := range map[int]bool{os.O_RDWR: true, os.O_WRONLY: true, os.O_RDONLY: false, os.O_RDWR | os.O_APPEND: false} {
		f := must(os.OpenFile(tempFile(t, before).Name(), flag, 0))
		err := view.Write(f, bytesOf(stream))
		if works {
			require.NoError(t, err)
			requireSame(t, want, must(os.ReadFile(f.Name())), "the file")
		} else {
			require.ErrorContains(t, err, "file offset 0:")
			requireSame(t, before, must(os.ReadFile(f.Name())), "the file")
		}
		require.NoError(t, f.Close())
		assert.Error(t, view.Write(f, bytesOf(stream)))
		assert.ErrorIs(t, view.Read(bytesOf(stream), f), os.ErrClosed)
	}
}

func TestRace(t *testing.T) {
	// methods returns the method of each job, where requests take 20 and mappings as given.
	methods := func(mappings ...time.Duration) (used string) {
		var r race
		for _, mapping := range mappings {
			m := r.next()
			r.record(m, 1, [...]time.Duration{byRequests: 20, byMapping: mapping}[m])
			used += [...]string{byRequests: "r", byMapping: "m"}[m]
		}
		return used
	}
	assert.Equal(t, "mmrrr", methods(30, 30, 30, 30, 30))
	assert.Equal(t, "mmrmm", methods(90, 10, 10, 10, 10), "a slow start")
	assert.Equal(t, "mmrmmm", methods(10, 900, 10, 10, 900, 10), "interruptions")
	assert.Equal(t, "mmrmmrr", methods(15, 15, 15, 90, 90, 90, 90), "the file changes")
}

func TestTheSegmentsRulesHold(t *testing.T) {
	file, flags := bytes.NewReader([]byte{0, 7, 1, 9}), make([]bool, 4)
	require.NoError(t, must(New(0, 4, datatype.Bool)).Read(elementsOf(flags), file))
	assert.Equal(t, []byte{0, 1, 1, 1}, must(segment.Bytes(flags)))

	buf, view := make([]byte, 8), must(New(0, 4, datatype.Byte))
	view.limits.window = 1
	twice := must(segment.Join(bytesOf(buf[4:6]), must(segment.New(buf, 1, parse("vector(2, 1, 0, byte)")))))
	assert.ErrorIs(t, view.Read(twice, file), segment.ErrOverlap)
	assert.Equal(t, make([]byte, 8), buf)

	// The elements of a section are its own.
	records := make([]struct {
		A int16
		B [2]uint8
	}, 2)
	middle := must(elementsOf(records).Section(2, 6))
	assert.ErrorIs(t, must(New(0, 2, datatype.Int16)).Read(middle, file), datatype.ErrMismatch)
	require.NoError(t, must(New(0, 1, parse("struct([2, 1], [0, 2], [uint8, int16])"))).Read(middle, file))
	assert.Equal(t, []byte{0, 0, 0, 7, 1, 9, 0, 0}, must(segment.Bytes(records)))
}
