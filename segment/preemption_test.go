//go:build !race && !wasm

package segment_test

import (
	"io"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/segment"
)

// These tests check, without a clock, that the runtime can stop the world in the
// middle of one long call. One goroutine repeats the call, and another watches it.
// A slow or busy machine can only make the watcher miss a call and try again. They
// read memory that is being written, which the race detector would report.

const (
	longFloats  = 2 << 20 // in the memory of a long call
	rowFloats   = 64      // from one row to the next, of which the last 4 are a gap
	stopsToTry  = 200
	tracesToTry = 1000 // most of a call that copies a list is spent on allocating it
	callsToWait = 50_000
)

// repeatCall runs prepare and call in turn on another goroutine, until the test ends.
// The counter that it returns is odd during a call, and differs from call to call.
func repeatCall(t *testing.T, prepare func(), call func() error) *atomic.Int64 {
	var turn atomic.Int64
	var ended atomic.Bool
	procs, result := runtime.GOMAXPROCS(2), make(chan error)
	go func() {
		var err error
		for !ended.Load() {
			prepare()
			turn.Add(1)
			if failure := call(); failure != nil {
				err = failure
			}
			turn.Add(1)
		}
		result <- err
	}()
	t.Cleanup(func() {
		ended.Store(true)
		err := <-result
		runtime.GOMAXPROCS(procs)
		require.NoError(t, err)
	})
	return &turn
}

// requireStopBetweenStores requires the world to stop after call has stored to one
// word of out, and before it stores to another. Both words lie in the first half of
// out, so that a pause between two parts of a segment does not count.
func requireStopBetweenStores(t *testing.T, out []float32, call func() error) {
	clear(out)
	require.NoError(t, call())
	storedFrom := func(i int) *uint32 {
		n := slices.IndexFunc(out[i:], func(x float32) bool { return x != 0 })
		require.GreaterOrEqual(t, n, 0, "the call stores nothing from word %d on", i)
		return (*uint32)(unsafe.Pointer(&out[i+n]))
	}
	a, b := storedFrom(len(out)/16), storedFrom(len(out)*7/16)
	between := func() bool { return (atomic.LoadUint32(a) == 0) != (atomic.LoadUint32(b) == 0) }
	turn := repeatCall(t, func() { *a, *b = 0, 0 }, call)

	// A signal can hit the few instructions between two calls of assembly by luck,
	// but not several times in a row.
	for stops, inARow, last := 0, 0, int64(0); inARow < 3; {
		current := turn.Load()
		if stops == stopsToTry || current > 2*callsToWait {
			t.Fatalf("the world does not stop between the two stores: %d tries in %d calls", stops, current/2)
		}
		if current%2 == 0 || current == last || !between() {
			continue
		}
		// This stops the world, and starts it again with no processor for the call.
		runtime.GOMAXPROCS(1)
		if inARow++; !between() || turn.Load() != current {
			inARow = 0
		}
		runtime.GOMAXPROCS(2)
		stops, last = stops+1, current
	}
}

// requireStopIn is for a call whose stores cannot be watched. It requires the runtime
// to preempt the call while its innermost function matches loop.
//
// There is only one processor, so the watcher runs just when the runtime has preempted
// the call. That works alike however busy the machine is.
func requireStopIn(t *testing.T, loop string, call func() error) {
	// Each goroutine's trace begins with its state and its innermost function.
	stoppedInLoop, traces := regexp.MustCompile(`\]:\n\S*/ddt/\S*(`+loop+`)`), make([]byte, 1<<20)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection would stop the call where it allocates
	for range tracesToTry {
		var ended atomic.Bool
		result := make(chan error)
		go func() {
			var err error
			for err == nil && !ended.Load() {
				err = call()
			}
			result <- err
		}()
		runtime.Gosched()
		found := stoppedInLoop.Match(traces[:runtime.Stack(traces, true)])
		ended.Store(true)
		require.NoError(t, <-result)
		if runtime.GC(); found {
			return
		}
	}
	t.Errorf("the call was never preempted in %s", loop)
}

// pieces is a reader and writer whose own copies can be preempted.
type pieces struct{ rest []byte }

func (s *pieces) Read(p []byte) (int, error) {
	if len(s.rest) == 0 {
		return 0, io.EOF
	}
	n := copy(p[:min(len(p), limit.Bytes)], s.rest)
	s.rest = s.rest[n:]
	return n, nil
}

func (s *pieces) Write(p []byte) (int, error) {
	s.rest = s.rest[limit.Copy(s.rest, p):]
	return len(p), nil
}

func errorOf[T any](_ T, err error) error { return err }

func floatBytes(floats []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&floats[0])), 4*len(floats))
}

// longSegment returns a segment of the given kind that covers most of buf, in order.
func longSegment(t *testing.T, kind string, buf []float32) *segment.Segment {
	const used = rowFloats - 4
	row := datatype.Must(datatype.Resized(datatype.Must(datatype.Contiguous(used, datatype.Float32)), 0, 4*rowFloats))
	indexes, rows := make([]int, len(buf)/rowFloats), make([][]float32, len(buf)/rowFloats)
	for i := range rows {
		indexes[i], rows[i] = i, buf[i*rowFloats:][:used]
	}
	half := func(i int) *segment.Segment { return longSegment(t, "strided", buf[i*len(buf)/2:][:len(buf)/2]) }
	s := new(segment.Segment)
	var err error
	switch kind {
	case "dense":
		err = segment.Reset(s, buf, 0, len(buf), datatype.Float32)
	case "strided":
		err = segment.Reset(s, buf, 0, len(rows), row)
	case "indexed":
		err = segment.ResetIndexed(s, buf, indexes, row)
	case "rows":
		err = segment.ResetRows(s, rows, used, datatype.Float32)
	case "ragged":
		for i := range rows {
			rows[i] = rows[i][:used-i%4]
		}
		err = segment.ResetRagged(s, rows, datatype.Float32)
	case "blocks":
		starts, lens := make([]int, len(rows)), make([]int, len(rows))
		for i := range rows {
			starts[i], lens[i] = i*rowFloats, used-i%4
		}
		err = segment.ResetBlocks(s, buf, starts, lens, datatype.Float32)
	case "section":
		whole := longSegment(t, "strided", buf)
		err = segment.ResetSection(s, whole, 12, whole.Size()-12)
	case "joined":
		err = segment.ResetJoin(s, half(0), half(1))
	case "zipped":
		err = segment.ResetZip(s, half(0), half(1))
	}
	require.NoError(t, err)
	require.Greater(t, s.Size(), int64(len(buf)))
	return s
}

func TestLongOperationsCanBePreempted(t *testing.T) {
	in, out := slices.Repeat([]float32{0.7}, longFloats), make([]float32, longFloats)
	halves, err := datatype.Native.Cast(datatype.Float32, datatype.Float16)
	require.NoError(t, err)
	for _, kind := range []string{"dense", "strided", "indexed", "rows", "ragged", "blocks", "section", "joined", "zipped"} {
		src, dst := longSegment(t, kind, in), longSegment(t, kind, out)
		size := src.Size()
		check := func(name string, out []float32, call func() error) {
			t.Run(kind+"/"+name, func(t *testing.T) { requireStopBetweenStores(t, out, call) })
		}
		reading := func(name string, r io.ReaderAt, size int64) {
			check(name, out[:size/4], func() error { return errorOf(r.ReadAt(floatBytes(out)[:size], 0)) })
		}
		writing := func(name string, w io.WriterAt, size int64) {
			check(name, out, func() error { return errorOf(w.WriteAt(floatBytes(in)[:size], 0)) })
		}

		reading("ReadAt", src, size)
		writing("WriteAt", dst, size)
		check("Copy", out, func() error { return errorOf(segment.Copy(dst, src)) })
		check("Reduce", out, func() error { return segment.Reduce(dst, src, segment.Max) })
		check("WriteTo", out[:size/4], func() error {
			if _, err := src.Seek(0, io.SeekStart); err != nil {
				return err
			}
			return errorOf(src.WriteTo(&pieces{floatBytes(out)}))
		})
		check("Fill", out, func() error {
			if _, err := dst.Seek(0, io.SeekStart); err != nil {
				return err
			}
			return errorOf(dst.Fill(&pieces{floatBytes(in)[:size]}))
		})
		sum, err := dst.Accumulator(segment.Sum)
		require.NoError(t, err)
		writing("accumulate", sum, size)
		for name, r := range map[string]*datatype.Representation{"cast": halves, "external32": datatype.External32} {
			encoder, err := src.As(r)
			require.NoError(t, err)
			reading("encode "+name, encoder, encoder.Size())
			decoder, err := dst.As(r)
			require.NoError(t, err)
			writing("decode "+name, decoder, decoder.Size())
		}
	}
	t.Run("Pack", func(t *testing.T) {
		requireStopBetweenStores(t, out, func() error { return errorOf(segment.Pack(floatBytes(out), in, len(in), datatype.Float32)) })
	})
	t.Run("Unpack", func(t *testing.T) {
		requireStopBetweenStores(t, out, func() error { return errorOf(segment.Unpack(out, len(out), datatype.Float32, floatBytes(in))) })
	})
}

func TestLongListsCanBePreempted(t *testing.T) {
	const n, copying = 1 << 17, `limit\.(Yield|Copy)`
	buf, indexes, rows := make([]byte, n), make([]int, n), make([][]byte, n)
	for i := range indexes {
		indexes[i] = i * i & (n - 1)
		rows[i] = buf[indexes[i]:][:1]
	}
	ones := slices.Repeat([]int{1}, n)
	var indexed, ofRows, ragged, blocks segment.Segment
	bindIndexes := func() error { return segment.ResetIndexed(&indexed, buf, indexes, datatype.Byte) }
	bindRows := func() error { return segment.ResetRows(&ofRows, rows, 1, datatype.Byte) }
	require.NoError(t, bindIndexes())
	require.NoError(t, bindRows())
	list := datatype.Must(datatype.IndexedBlock(1, indexes, datatype.Byte))
	for _, tc := range []struct {
		name, loop string
		call       func() error
	}{
		{"ResetIndexed", `Offsets`, bindIndexes},
		{"ResetRows", `[rR]ows`, bindRows},
		{"ResetRagged", `[rR]agged|[rR]ows`, func() error { return segment.ResetRagged(&ragged, rows, datatype.Byte) }},
		{"ResetBlocks", `[bB]locks`, func() error { return segment.ResetBlocks(&blocks, buf, indexes, ones, datatype.Byte) }},
		{"Clone of indexes", copying, func() error { indexed.Clone(); return nil }},
		{"Clone of rows", copying, func() error { ofRows.Clone(); return nil }},
		{"Join", copying, func() error { return errorOf(segment.Join(&indexed, &indexed)) }},
		{"IndexedBlock", copying, func() error { return errorOf(datatype.IndexedBlock(1, indexes, datatype.Byte)) }},
		{"Indexed", copying, func() error { return errorOf(datatype.Indexed(ones, indexes, datatype.Byte)) }},
		{"Contents", copying, func() error { list.Contents(); return nil }},
	} {
		t.Run(tc.name, func(t *testing.T) { requireStopIn(t, tc.loop, tc.call) })
	}
}
