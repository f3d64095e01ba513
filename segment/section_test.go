package segment_test

import (
	"errors"
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

func section(t testing.TB, s *segment.Segment, first, end int64) *segment.Segment {
	t.Helper()
	cut, err := s.Section(first, end)
	require.NoError(t, err)
	return cut
}

func TestEveryRangeOfEveryBindingIsASection(t *testing.T) {
	for _, b := range bindings("abcdef", 0) {
		s := new(segment.Segment)
		require.NoError(t, b.bind(s))
		for first := range s.Size() + 1 {
			for end := first; end <= s.Size(); end++ {
				want, cut := b.stream[first:end], section(t, section(t, s, first, s.Size()), 0, end-first)
				assert.Equal(t, want, streamOf(t, cut), b.name)
				assert.Equal(t, want+want, streamOf(t, joined(t, cut, cut.Clone())), b.name)
				assert.Equal(t, all(t, []uint8(want)).Signature(), cut.Signature(), b.name)
				assert.ErrorContains(t, errOf(segment.Zip(cut, cut)), "parts[0] is", b.name)
			}
		}
	}
}

func TestASectionHasWholeElements(t *testing.T) {
	s := segmentOver(t, make([]byte, 64), 2, parseType(t, "struct([1, 1], [0, 8], [int16, MPI_DOUBLE_INT])"))
	assert.ErrorIs(t, errOf(s.Section(1, 2)), segment.ErrSplitElement)
	assert.ErrorIs(t, errOf(s.Section(0, 10)), segment.ErrSplitElement, "inside a pair")
	for _, ends := range [][2]int64{{-2, 2}, {14, 2}, {0, 30}, {0, math.MaxInt64}} {
		err := errOf(s.Section(ends[0], ends[1]))
		assert.ErrorIs(t, err, segment.ErrArgument, ends)
		assert.Equal(t, ends[0] == 0, errors.Is(err, segment.ErrTruncated), ends)
	}
	assert.ErrorIs(t, segment.ResetSection(nil, s, 0, 0), segment.ErrArgument)
	assert.ErrorIs(t, segment.ResetSection(s, nil, 0, 0), segment.ErrArgument)

	middle := parseType(t, "struct([1, 1, 1], [0, 8, 12], [float64, int32, int16])")
	assert.Equal(t, middle.Signature(), section(t, s, 2, 16).Signature())
	assert.NoError(t, segment.Match(section(t, s, 2, 16), segmentOver(t, make([]byte, 16), 1, middle)))
	assert.ErrorIs(t, segment.Match(section(t, s, 2, 16), s), datatype.ErrMismatch)
}

func TestASectionOfAVastStreamCostsASeek(t *testing.T) {
	const copies = math.MaxInt / 16
	record := parseType(t, "resized(struct([1, 1], [0, 4], [int32, float64]), 0, 0)")
	s := segmentOver(t, make([]byte, 12), copies, record)
	assert.Equal(t, record.Signature(), section(t, s, s.Size()-12, s.Size()).Signature())
	assert.Equal(t, section(t, s, 0, s.Size()-12).Signature(), section(t, s, 12, s.Size()).Signature())
}

func TestASectionOutlivesTheBindingThatItWasCutFrom(t *testing.T) {
	for i, before := range bindings("abcdef", 0) {
		var s, kept, turns segment.Segment
		require.NoError(t, before.bind(&s))
		require.NoError(t, segment.ResetSection(&kept, &s, 1, 3))
		for _, after := range bindings("uvwxyz", 1) {
			require.NoError(t, after.bind(&s))
			require.NoError(t, segment.ResetSection(&turns, &s, 1, 3))
			require.NoError(t, segment.ResetSection(&s, &turns, 1, 2))
			assert.Equal(t, before.stream[1:3]+after.stream[1:3]+after.stream[2:3], streamOf(t, &kept)+streamOf(t, &turns)+streamOf(t, &s), i)
		}
	}
}

func TestASectionInEveryStepAllocatesNothing(t *testing.T) {
	for _, b := range bindings("abcdef", 0) {
		var s, cut segment.Segment
		var err error
		step := func() { err = errors.Join(err, b.bind(&s), segment.ResetSection(&cut, &s, 1, 3)) }
		step()
		assert.Zero(t, testing.AllocsPerRun(1, step), b.name)
		require.NoError(t, err)
	}
}

func TestGoroutinesCopyAndReduceSections(t *testing.T) {
	const n, workers = 96, 4
	from, to := counting(n*n), make([]float64, n*n)
	dst := segmentOver(t, to, 1, datatype.Must(datatype.Strided([]int{n, n}, []int{1, n}, datatype.Float64)))
	src, each := all(t, from), int64(8*n*n/workers)
	var wg sync.WaitGroup
	for w := range int64(workers) {
		wg.Add(1)
		go func() {
			defer wg.Done()
			a, errA := dst.Section(w*each, (w+1)*each)
			b, errB := src.Section(w*each, (w+1)*each)
			assert.NoError(t, errors.Join(errA, errB, errOf(segment.Copy(a, b)), segment.Reduce(a, b, segment.Sum)))
		}()
	}
	wg.Wait()
	for i, x := range to {
		require.Equal(t, 2*from[i%n*n+i/n], x, i)
	}
}

func TestChunksOfATypedStreamCountItsOwnBytes(t *testing.T) {
	const n = 1024
	s := segmentOver(t, make([]float32, n*n), 1, datatype.Must(datatype.Strided([]int{n, n}, []int{1, n}, datatype.Float32)))
	half, err := s.As(cast(t, datatype.Native, "float32", "bfloat16"))
	require.NoError(t, err)
	sum, err := s.Accumulator(segment.Sum)
	require.NoError(t, err)
	require.Greater(t, s.ChunkSize(), 64<<10)
	assert.Equal(t, []int{s.ChunkSize() / 2, s.ChunkSize()}, []int{half.ChunkSize(), sum.ChunkSize()})
	assert.Equal(t, []int{64 << 10, 64 << 10}, []int{new(segment.Converter).ChunkSize(), (*segment.Accumulator)(nil).ChunkSize()})
}
