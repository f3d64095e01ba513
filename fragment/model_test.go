package fragment_test

import (
	"bytes"
	"errors"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fragment"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/segment"
)

func noise(seed, n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(b) // never fails
	return b
}

// addBytes is an operation for any element that shows a repeat or a loss, and
// does not depend on the order.
var addBytes, _ = segment.NewOp("add bytes", func(*datatype.Type) func(acc, in []byte) {
	return func(acc, in []byte) {
		for i := range acc {
			acc[i] += in[i]
		}
	}
})

// kinds makes each kind of target of a segment: two that store, and two that add.
var kinds = []func(*segment.Segment) (fragment.Target, error){
	func(s *segment.Segment) (fragment.Target, error) { return s, nil },
	func(s *segment.Segment) (fragment.Target, error) { return s.As(datatype.External32) },
	func(s *segment.Segment) (fragment.Target, error) { return s.Accumulator(addBytes) },
	func(s *segment.Segment) (fragment.Target, error) {
		c, err := s.As(datatype.External32)
		if err != nil {
			return nil, err
		}
		return c.Accumulator(addBytes)
	},
}

var errRefused = errors.New("refused")

// A recorder counts the bytes that reach its target, and can refuse some.
type recorder struct {
	fragment.Target
	stored   []int // how often, for each byte
	refuseAt int64 // a byte whose element is refused, or -1
}

func (r *recorder) WriteAt(p []byte, off int64) (int, error) {
	var refusal error
	if off <= r.refuseAt && r.refuseAt < off+int64(len(p)) {
		below, _ := r.Boundaries(r.refuseAt)
		p, refusal = p[:below-off], errRefused
	}
	n, err := r.Target.WriteAt(p, off)
	for i := range n {
		r.stored[int(off)+i]++
	}
	return n, errors.Join(err, refusal)
}

// A model is a reassembler that keeps a flag for each byte.
type model struct {
	came   []bool
	starts []int // of the elements, and the size
}

func newModel(t fragment.Target) *model {
	m := &model{came: make([]bool, t.Size())}
	for off := range t.Size() + 1 {
		if below, _ := t.Boundaries(off); below == off {
			m.starts = append(m.starts, int(off))
		}
	}
	return m
}

// elements yields each element's range, and whether all of it has come.
func (m *model) elements(yield func(element [2]int, whole bool) bool) {
	for i, end := range m.starts[1:] {
		if first := m.starts[i]; !yield([2]int{first, end}, !slices.Contains(m.came[first:end], false)) {
			return
		}
	}
}

// write marks bytes [first, end). It stops at the end of the hole that makes a
// refused element whole, and unmarks the elements that this hole made whole from
// that one on. It reports whether that happened.
func (m *model) write(first, end, refuseAt int) (refused bool) {
	for first < end && !refused {
		stop := first
		for ; stop < end && !m.came[stop]; stop++ {
			m.came[stop] = true
		}
		if stop == first {
			first++
			continue
		}
		for e, whole := range m.elements {
			if !whole || e[1] <= first || e[0] >= stop {
				continue
			}
			if refused = refused || e[0] <= refuseAt && refuseAt < e[1]; refused {
				clear(m.came[e[0]:e[1]])
			}
		}
		first = stop
	}
	return refused
}

func (m *model) missing() (ranges [][2]int64) {
	for i, came := range m.came {
		switch {
		case came:
		case i > 0 && !m.came[i-1]:
			ranges[len(ranges)-1][1]++
		default:
			ranges = append(ranges, [2]int64{int64(i), int64(i + 1)})
		}
	}
	return ranges
}

// stored returns how often each byte should have reached the target.
func (m *model) stored() []int {
	stored := make([]int, len(m.came))
	for e, whole := range m.elements {
		for i := e[0]; whole && i < e[1]; i++ {
			stored[i] = 1
		}
	}
	return stored
}

func missing(r *fragment.Reassembler) (ranges [][2]int64) {
	for first, end := range r.Missing() {
		ranges = append(ranges, [2]int64{first, end})
	}
	return ranges
}

// A message is a valid stream for a target over memory, and what one write of all
// of it leaves there.
type message struct {
	target               fragment.Target
	stream, memory, want []byte
}

// newMessage returns nil where that kind of target does not suit the type.
func newMessage(t *testing.T, typ *datatype.Type, count, kind int) *message {
	if _, overlaps, err := typ.Overlap(count); err != nil || overlaps && kind < 2 {
		return nil // then the order of the fragments decides
	}
	blank, origin, err := segment.Alloc[byte](count, typ)
	require.NoError(t, err)
	m := &message{memory: noise(1, len(blank)), want: noise(1, len(blank))}
	over := func(memory []byte) (fragment.Target, error) {
		s, err := segment.NewAt(memory, origin, count, typ)
		require.NoError(t, err)
		return kinds[kind](s)
	}
	if m.target, err = over(m.memory); errors.Is(err, datatype.ErrNotCovered) {
		return nil
	}
	require.NoError(t, err)
	whole, err := over(m.want)
	require.NoError(t, err)
	m.stream = noise(2, int(whole.Size()))
	if _, err := whole.WriteAt(m.stream, 0); err != nil {
		require.ErrorAs(t, err, new(*segment.ConversionError))
		return nil
	}
	return m
}

// anyRange returns a range of the stream, more often short than long.
func (m *message) anyRange(rng *rand.Rand) (first, end int) {
	first = rng.IntN(len(m.stream) + 1)
	return first, min(len(m.stream), first+rng.IntN(2+len(m.stream)>>rng.IntN(12)))
}

func (m *message) checkAgainstModel(t *testing.T, r *fragment.Reassembler, rng *rand.Rand) {
	target, want := &recorder{Target: m.target, stored: make([]int, len(m.stream))}, newModel(m.target)
	r.Reset(target)
	write := func(first, end, refuseAt int) {
		target.refuseAt = int64(refuseAt)
		p := bytes.Clone(m.stream[first:end])
		n, err := r.WriteAt(p, int64(first))
		clear(p) // it must not be kept
		if want.write(first, end, refuseAt) {
			require.ErrorIs(t, err, errRefused)
			below, _ := m.target.Boundaries(int64(refuseAt))
			require.Equal(t, max(int(below)-first, 0), n)
		} else {
			require.NoError(t, err)
			require.Equal(t, end-first, n)
		}
		require.Equal(t, want.missing(), missing(r), "after [%d, %d)", first, end)
		require.True(t, slices.Equal(want.stored(), target.stored), "bytes stored after [%d, %d)", first, end)
		require.Equal(t, want.missing() == nil, r.Done())
	}
	for range rng.IntN(60) {
		first, end := m.anyRange(rng)
		refuseAt := -1
		if rng.IntN(5) == 0 {
			refuseAt = first + rng.IntN(end-first+1)
		}
		write(first, end, refuseAt)
	}
	for first, end := range r.Missing() {
		write(int(first), int(end), -1)
	}
	require.True(t, r.Done())
	require.True(t, bytes.Equal(m.want, m.memory), "memory")
}

func FuzzReassembler(f *testing.F) {
	for seed := range 150 {
		f.Add(noise(seed, 200))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		h := fnv.New64a()
		_, _ = h.Write(data) // never fails
		rng, typ := rand.New(rand.NewPCG(h.Sum64(), 0)), fuzz.Generate(data)
		if typ.Size() > 4<<10 {
			return // the model is slow, and more bytes are no more cases
		}
		var r fragment.Reassembler
		for kind := range kinds {
			m := newMessage(t, typ, 1+rng.IntN(3), kind)
			if m == nil {
				continue
			}
			// An abandoned message leaves holes and elements behind.
			r.Reset(discard{m.target})
			for range rng.IntN(10) {
				first, end := m.anyRange(rng)
				_, err := r.WriteAt(m.stream[first:end], int64(first))
				require.NoError(t, err)
			}
			m.checkAgainstModel(t, &r, rng)
		}
	})
}

// A discard has the elements of its target, and stores nothing.
type discard struct{ fragment.Target }

func (discard) WriteAt(p []byte, _ int64) (int, error) { return io.Discard.Write(p) }

// Every goroutine sends all of the stream, in cuts and an order of its own.
func TestFragmentsFromManyGoroutines(t *testing.T) {
	for _, notation := range []string{
		"struct([1, 3, 1], [0, 8, 40], [int16, float64, complex128])",
		"hvector(5, 3, 2, int64)", // names bytes twice
	} {
		for kind := range kinds {
			m := newMessage(t, datatype.Must(datatype.Parse(notation)), 200, kind)
			if m == nil {
				continue
			}
			r := fragment.NewReassembler(m.target)
			var wg sync.WaitGroup
			for g := range 6 {
				wg.Add(1)
				go func() {
					defer wg.Done()
					size := 3 + 20*g
					for _, i := range rand.New(rand.NewPCG(uint64(g), 0)).Perm(len(m.stream)/size + 1) {
						_, err := r.WriteAt(m.stream[i*size:min(len(m.stream), (i+1)*size)], int64(i*size))
						assert.NoError(t, err)
						if r.Done() { // from then on, reading the memory is no race
							assert.True(t, bytes.Equal(m.want, m.memory))
							return
						}
					}
				}()
			}
			wg.Wait()
			require.True(t, r.Done())
			require.Equal(t, m.want, m.memory, "%s, kind %d", notation, kind)
		}
	}
}
