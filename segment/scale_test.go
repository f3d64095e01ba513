package segment_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/testrig/guard"
	"github.com/ddt/ddt/internal/testrig/sweep"
	"github.com/ddt/ddt/segment"
)

func TestNoAllocation(t *testing.T) {
	if !poolsKeep {
		t.Skip("pools drop their buffers")
	}
	type record struct {
		Name *string
		ID   int32
		Pos  [3]float32
	}
	fields := datatype.Must(datatype.FieldsOf[record]("ID", "Pos"))
	onEachTier(t, func(t *testing.T) {
		for _, c := range shapes {
			m := newMessage(t, c.count, c.notation)
			one := m.over(t, m.mem)
			joined, err := segment.Join(one, one)
			require.NoError(t, err)
			var failed bool
			check := func(err error) { failed = failed || err != nil }
			assert.Zero(t, testing.AllocsPerRun(3, func() {
				var p [61]byte // these must stay on the stack
				var buf [16000]byte
				var records [9]record
				var stream [11000]byte
				check(errOf(segment.Pack(stream[:], buf[:], m.count, m.typ)))
				check(errOf(segment.Unpack(buf[:], m.count, m.typ, stream[:])))
				check(errOf(segment.Pack(stream[:], records[:], len(records), fields)))
				check(errOf(segment.Unpack(records[:], len(records), fields, stream[:])))
				var local segment.Segment
				check(segment.Reset(&local, m.mem, m.origin, m.count, m.typ))
				check(segment.ResetSection(&local, &local, 0, local.Size()))
				check(errOf(segment.Copy(joined, &local)))
				check(segment.Reset(one, m.mem, m.origin, m.count, m.typ))
				for _, s := range [...]*segment.Segment{one, joined, &local} {
					check(errOf(s.Seek(3, io.SeekStart)))
					check(errOf(s.Read(p[:])))
					check(errOf(s.Write(p[:9])))
					check(errOf(s.ReadAt(p[:], 5)))
					check(errOf(s.WriteAt(p[:], 5)))
				}
			}), c.notation)
			assert.False(t, failed, c.notation)
		}
	})
}

func TestCostFollowsTheDescription(t *testing.T) {
	if math.MaxInt == math.MaxInt32 {
		t.Skip("needs 64-bit counts")
	}
	const blocks int64 = 1 << 40
	typ := parseType(t, fmt.Sprintf("hvector(%d, 1, 0, vector(2, 1, 2, byte))", blocks))
	s, err := segment.New([]byte{1, 2, 3}, 1, typ)
	require.NoError(t, err)
	p := make([]byte, 5)
	require.NoError(t, errOf(s.ReadAt(p, 2*blocks-5)))
	assert.Equal(t, []byte{3, 1, 3, 1, 3}, p)
	start, err := segment.RunStart(typ, 1, s.NumRuns()-1)
	require.NoError(t, err)
	assert.EqualValues(t, 2*blocks-1, start)

	// Each level is the one below, a marker byte, and the one below again: the ruler sequence.
	mem := make([]byte, 51)
	typ = datatype.Byte
	for level := 1; level <= 50; level++ {
		mem[level] = byte(level)
		typ = datatype.Must(datatype.Struct(
			datatype.Field{Count: 1, Type: typ}, datatype.Field{Count: 1, Offset: level, Type: datatype.Byte}, datatype.Field{Count: 1, Type: typ}))
	}
	s, err = segment.New(mem, 1, typ)
	require.NoError(t, err)
	require.NoError(t, errOf(s.Seek(1<<50-3, io.SeekStart)))
	require.NoError(t, errOf(s.Read(p)))
	assert.Equal(t, []byte{1, 0, 50, 0, 1}, p)
}

// A collection has to stop the world, and so does ReadMemStats. That can happen
// during one call only if the call yields between those of its kernels.
func TestTheWorldCanStopDuringAGigabytePack(t *testing.T) {
	if !sweep.Long() || math.MaxInt == math.MaxInt32 {
		t.Skip("needs a gigabyte, and DDT_LONG=1")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	const size = 1 << 30
	mem, stream := make([]byte, size), make([]byte, size)
	for _, notation := range []string{
		"contiguous(134217728, float64)",
		"hvector(44739242, 3, 0, float64)",
		"contiguous(16384, resized(vector(8192, 1, 16384, float64), 0, 8))",
	} {
		typ := parseType(t, notation)
		var done atomic.Bool
		started := make(chan struct{})
		go func() {
			close(started)
			assert.NoError(t, errOf(segment.Pack(stream, mem, 1, typ)))
			done.Store(true)
		}()
		stops := 0
		for <-started; !done.Load(); stops++ {
			runtime.ReadMemStats(new(runtime.MemStats))
		}
		assert.GreaterOrEqual(t, stops, 3, notation)
	}
}

func TestAMessageBeyond4GiBTakesFlatMemory(t *testing.T) {
	if os.Getenv("DDT_LARGE") == "" {
		t.Skip("needs 11 GiB of memory; set DDT_LARGE=1 to run it")
	}
	rows := 1<<20 + 1<<18
	typ := parseType(t, fmt.Sprintf("vector(%d, 1023, 1024, uint32)", rows))
	src, dst := make([]uint32, rows*1024), make([]uint32, rows*1024)
	for i := range src {
		src[i] = uint32(i) | 1<<31
	}
	from, err := segment.New(src, 1, typ)
	require.NoError(t, err)
	to, err := segment.New(dst, 1, typ)
	require.NoError(t, err)
	require.Greater(t, from.Size(), int64(4<<30))

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	n, err := io.CopyBuffer(writerFunc(to.Write), readerFunc(from.Read), make([]byte, 65537))
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	assert.Equal(t, from.Size(), n)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
	for at := 0; at < len(src); at += 1024 {
		if !slices.Equal(src[at:at+1023], dst[at:at+1023]) || dst[at+1023] != 0 {
			t.Fatalf("row %d differs", at/1024)
		}
	}

	// The same through an index list, whose offsets are too far apart for 32 bits.
	far := parseType(t, fmt.Sprintf("indexed_block(1, [%d, 0, 7], uint32)", len(src)-2))
	got, want := make([]byte, 12), make([]byte, 12)
	require.NoError(t, errOf(segment.Pack(got, src, 1, far)))
	require.NoError(t, errOf(segment.Pack(want, []uint32{src[len(src)-2], src[0], src[7]}, 3, datatype.Uint32)))
	assert.True(t, bytes.Equal(want, got))
}

// The kernels for index lists keep offsets in 32 bits where they can. Only the
// pages that hold data are touched.
func TestListsWhoseOffsetsExceed32Bits(t *testing.T) {
	if testing.Short() || math.MaxInt == math.MaxInt32 {
		t.Skip("needs 2 GiB of address space")
	}
	edge := math.MaxInt32
	edge++ // as a constant, it would not compile on 32-bit hosts
	mem := guard.New(t, edge+1000)
	onEachTier(t, func(t *testing.T) {
		for _, c := range []struct {
			counts []int
			item   string
		}{
			{[]int{1, 1, 1, 1}, "int32"},
			{[]int{1, 9, 2, 5}, "int32"},
			{[]int{1, 1, 1, 1}, "struct([1, 1], [0, 8], [int16, float64])"},
		} {
			for _, far := range []int{edge - 1, edge, edge + 1, edge + 500} {
				for _, displs := range [][]int{{0, far, 300, 100}, {far, 0, 700, 900}} { // offsets count from the first
					var offsets []int
					for i, displ := range displs {
						for _, at := range newMessage(t, c.counts[i], c.item).offsets {
							offsets = append(offsets, displ+at)
						}
					}
					typ := datatype.Must(datatype.HIndexed(c.counts, displs, parseType(t, c.item)))
					want, stored, packed := randomBytes(typ.Size()), make([]byte, typ.Size()), make([]byte, typ.Size())
					require.NoError(t, errOf(segment.Unpack(mem, 1, typ, want)))
					require.NoError(t, errOf(segment.Pack(packed, mem, 1, typ)))
					for i, at := range offsets {
						stored[i], mem[at] = mem[at], 0
					}
					require.Equal(t, want, stored, typ)
					require.Equal(t, want, packed, typ)
				}
			}
		}
	})
}

func TestTheFirstReadOfADeepTypeDoesNotAllocate(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	onEachTier(t, func(t *testing.T) {
		least := ^uint64(0) // of several tries, since the runtime allocates too
		for range 3 {
			typ := datatype.Byte
			for level := range 14 {
				typ = datatype.Must(datatype.HVector(2, 1, typ.Extent()+level+1, typ))
			}
			s, stream := allocated(t, 1, typ), make([]byte, typ.Size()-1)
			runtime.GC()
			runtime.GC() // empties every pool
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			n, err := s.Read(stream)
			runtime.ReadMemStats(&after)
			require.NoError(t, err)
			require.Len(t, stream, n)
			least = min(least, after.Mallocs-before.Mallocs)
		}
		assert.Zero(t, least)
	})
}
