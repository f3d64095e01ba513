package fragment_test

import (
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
	for first, last := range r.Missing() {
		assert.Equal(t, [2]int64{0, 3}, [2]int64{first, last})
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
		for first, last := range r.Missing() {
			_, _ = r.WriteAt(p[:last-first], first)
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

// Rebinding a target without a Reset moves its boundaries under the reassembler.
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
