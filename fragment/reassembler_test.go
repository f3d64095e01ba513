package fragment_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fragment"
	"github.com/ddt/ddt/segment"
)

func numbers(tb testing.TB, n int) *segment.Segment {
	s, err := segment.New(make([]float64, n), n, datatype.Float64)
	require.NoError(tb, err)
	return s
}

func errOf(_ int, err error) error { return err }

func TestAFragmentOutsideChangesNothing(t *testing.T) {
	r := fragment.NewReassembler(numbers(t, 2))
	for off, want := range map[int64]error{
		-1: segment.ErrArgument, math.MinInt64: segment.ErrArgument,
		9: segment.ErrTruncated, 17: segment.ErrTruncated, math.MaxInt64: segment.ErrTruncated,
	} {
		n, err := r.WriteAt(make([]byte, 8), off)
		assert.Zero(t, n)
		assert.ErrorIs(t, err, want)
		assert.ErrorContains(t, err, fmt.Sprintf("8 bytes at offset %d reach outside a stream of 16", off))
	}
	assert.NoError(t, errOf(r.WriteAt(nil, 16)))
	assert.Equal(t, [][2]int64{{0, 16}}, missing(r))
}

func TestNilAndZeroAreEmpty(t *testing.T) {
	var none *fragment.Reassembler
	none.Reset(numbers(t, 1))
	for _, r := range []*fragment.Reassembler{none, {}, fragment.NewReassembler(nil), fragment.NewReassembler((*segment.Segment)(nil))} {
		assert.True(t, r.Done())
		assert.Empty(t, missing(r))
		assert.Error(t, errOf(r.WriteAt([]byte{1}, 0)))
	}
}

// A stub is a target of single bytes that calls a function.
type stub struct {
	size     int64
	write    func(p []byte) (int, error)
	overlaps bool
}

func (s stub) Size() int64                            { return s.size }
func (s stub) Boundaries(off int64) (_, _ int64)      { return off, off }
func (s stub) WriteAt(p []byte, _ int64) (int, error) { return s.write(p) }
func (s stub) MayOverlap() bool                       { return s.overlaps }

func TestTheLimitOfHoles(t *testing.T) {
	const limit = 1 << 20
	r, one := fragment.NewReassembler(stub{size: 1 << 40, write: io.Discard.Write}), []byte{0}
	for i := range int64(limit - 1) {
		if _, err := r.WriteAt(one, 4*i+3); err != nil {
			require.NoError(t, err)
		}
	}
	n, err := r.WriteAt(one, 1)
	assert.Zero(t, n)
	assert.ErrorIs(t, err, fragment.ErrTooManyHoles)
	for first, end := range r.Missing() {
		assert.Equal(t, [2]int64{0, 3}, [2]int64{first, end})
		break
	}
	assert.NoError(t, errOf(r.WriteAt(one, 0)), "at the end of a hole")
	assert.NoError(t, errOf(r.WriteAt(make([]byte, 3), 4)), "a whole hole")
	assert.NoError(t, errOf(r.WriteAt(one, 9)), "in the room that this made")
}

func TestWhatTheTargetDoesNotTakeIsMissing(t *testing.T) {
	r := fragment.NewReassembler(stub{size: 9, write: func([]byte) (int, error) { return 2, nil }})
	n, err := r.WriteAt(make([]byte, 5), 1)
	assert.Equal(t, 2, n)
	assert.ErrorIs(t, err, io.ErrShortWrite)
	assert.Equal(t, [][2]int64{{0, 1}, {3, 9}}, missing(r))

	r.Reset(stub{size: 9, write: func([]byte) (int, error) { panic("in an operation") }})
	assert.Panics(t, func() { _, _ = r.WriteAt(make([]byte, 9), 0) })
	assert.Equal(t, [][2]int64{{0, 9}}, missing(r))
}

func TestFragmentsAreStoredInParallelUnlessTheTargetOverlaps(t *testing.T) {
	for _, overlaps := range []bool{false, true} {
		entered, leave, results := make(chan bool, 2), make(chan bool), make(chan error)
		r := fragment.NewReassembler(stub{2, func(p []byte) (int, error) {
			entered <- true
			<-leave
			return len(p), nil
		}, overlaps})
		for off := range int64(2) {
			go func() { results <- errOf(r.WriteAt([]byte{0}, off)) }()
		}
		<-entered
		if overlaps {
			for range 1000 {
				runtime.Gosched()
			}
			assert.Empty(t, entered)
			leave <- true
		}
		<-entered
		assert.Empty(t, missing(r))
		assert.False(t, r.Done(), "all has come, but is not yet stored")
		close(leave)
		assert.NoError(t, <-results)
		assert.NoError(t, <-results)
		assert.True(t, r.Done())
	}
}

func TestAReusedReassemblerDoesNotAllocate(t *testing.T) {
	const size = 101
	s, p := numbers(t, 50*size), make([]byte, size)
	order := rand.New(rand.NewPCG(1, 2)).Perm(50 * 8)
	var r fragment.Reassembler
	assert.Zero(t, testing.AllocsPerRun(5, func() {
		r.Reset(s)
		for _, i := range order[len(order)/2:] { // abandoned half way
			_, _ = r.WriteAt(p, int64(i*size))
		}
		r.Reset(s)
		for _, i := range order[1:] {
			_, _ = r.WriteAt(p, int64(i*size))
		}
		for first, end := range r.Missing() {
			_, _ = r.WriteAt(p[:end-first], first)
		}
		require.True(t, r.Done())
	}))
}

// BenchmarkWriteAt gives the time of a fragment with a reassembler and without.
func BenchmarkWriteAt(b *testing.B) {
	const fragments = 64
	for _, size := range []int{1024, 1021} {
		s, p := numbers(b, fragments*size/8), make([]byte, size)
		r := fragment.NewReassembler(s)
		inOrder := make([]int, fragments)
		for i := range inOrder {
			inOrder[i] = i
		}
		for _, c := range []struct {
			name  string
			to    io.WriterAt
			order []int
		}{
			{"direct", s, inOrder},
			{"ordered", r, inOrder},
			{"shuffled", r, rand.New(rand.NewPCG(1, 2)).Perm(fragments)},
		} {
			b.Run(fmt.Sprint(size, "/", c.name), func(b *testing.B) {
				b.ReportAllocs()
				for i := range b.N {
					if i%fragments == 0 {
						r.Reset(s)
					}
					if _, err := c.to.WriteAt(p, int64(c.order[i%fragments]*size)); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func TestATargetThatIsBoundAnewIsRefused(t *testing.T) {
	first, second := []int32{1, 1}, []int32{2, 2}
	s := new(segment.Segment)
	bind := func(buf []int32) { require.NoError(t, segment.Reset(s, buf, 0, 2, datatype.Int32)) }
	bind(first)
	converter, err := s.As(datatype.External32)
	require.NoError(t, err)
	sum, err := s.Accumulator(segment.Sum)
	require.NoError(t, err)
	for target, follow := range map[fragment.Target]func(*segment.Segment) error{
		s: func(*segment.Segment) error { return nil }, converter: converter.Reset, sum: sum.Reset,
	} {
		bind(first)
		require.NoError(t, follow(s))
		r := fragment.NewReassembler(target)
		require.NoError(t, errOf(r.WriteAt(make([]byte, 4), 0)))
		bind(second)
		require.NoError(t, follow(s))
		require.NoError(t, errOf(r.WriteAt(make([]byte, 4), 0)), "a repeat does not reach the target")
		require.ErrorIs(t, errOf(r.WriteAt([]byte{7, 7, 7, 7}, 4)), segment.ErrArgument)
		require.Equal(t, []int32{2, 2}, second)
		require.False(t, r.Done())
	}
}

// A target of the user's own may move its boundaries under the reassembler.
func TestShiftingBoundariesLoseNoByte(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		stored := 0
		r := fragment.NewReassembler(shifting{stub{size: 100, write: func(p []byte) (int, error) {
			stored += len(p)
			return len(p), nil
		}}, rng})
		for !r.Done() {
			off := rng.IntN(100)
			require.NoError(t, errOf(r.WriteAt(make([]byte, min(rng.IntN(9), 100-off)), int64(off))))
		}
		require.Equal(t, 100, stored)
	}
}

type shifting struct {
	stub
	rng *rand.Rand
}

func (s shifting) Boundaries(off int64) (_, _ int64) {
	return off - s.rng.Int64N(9), off + s.rng.Int64N(9)
}

// blobs is a target of large elements that stores nothing.
type blobs struct{ count, size int64 }

func (b blobs) Size() int64                            { return b.count * b.size }
func (b blobs) WriteAt(p []byte, _ int64) (int, error) { return len(p), nil }
func (b blobs) Boundaries(off int64) (_, _ int64) {
	return off / b.size * b.size, (off + b.size - 1) / b.size * b.size
}

func TestASplitElementHoldsOnlyWhatHasCome(t *testing.T) {
	target := blobs{4096, 64 << 10}
	r, one := fragment.NewReassembler(target), []byte{1}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for i := range target.count {
		require.NoError(t, errOf(r.WriteAt(one, i*target.size+1000)))
	}
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(512*target.count))
}

func TestLargeElementsFromShuffledFragments(t *testing.T) {
	const count, size = 7, 3000
	sent, got := noise(1, count*size), make([]byte, count*size)
	s, err := segment.New(got, count, datatype.Must(datatype.NewBasic("blob", size, 1)))
	require.NoError(t, err)
	var r fragment.Reassembler
	for _, length := range []int{1, 37, 1021, 4000} {
		clear(got)
		r.Reset(s)
		for _, i := range rand.New(rand.NewPCG(1, 2)).Perm((len(sent) + length - 1) / length) {
			require.NoError(t, errOf(r.WriteAt(sent[i*length:min((i+1)*length, len(sent))], int64(i*length))))
		}
		assert.True(t, r.Done() && bytes.Equal(sent, got), length)
	}
}

func TestTheLimitOfHeldBytes(t *testing.T) {
	const taken = 129 // elements of 1 MiB, of which 128 are the limit
	target := blobs{200, 1 << 20}
	r, half := fragment.NewReassembler(target), make([]byte, target.size/2)
	secondHalf := func(i int64) error { return errOf(r.WriteAt(half, i*target.size+target.size/2)) }
	for i := range int64(taken) {
		require.NoError(t, secondHalf(i))
	}
	before := missing(r)
	assert.ErrorIs(t, secondHalf(taken), fragment.ErrTooMuchHeld)
	assert.Equal(t, before, missing(r))
	assert.NoError(t, secondHalf(5), "a repeat")
	assert.NoError(t, errOf(r.WriteAt(half, 0)), "the first missing byte")
	assert.NoError(t, secondHalf(taken), "in the room that this made")
}
