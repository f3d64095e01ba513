package main

import (
	"io"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/segment"
)

func TestRun(t *testing.T) { assert.NoError(t, run()) }

func TestAnyLengthSurvivesTheNetwork(t *testing.T) {
	for _, size := range []int{0, 1, fragmentSize, 50*fragmentSize + 1} {
		sent, got := make([]byte, size), make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
		src, err := segment.Of(sent)
		require.NoError(t, err)
		dst, err := segment.Of(got)
		require.NoError(t, err)

		network, err := transfer(dst, src)
		require.NoError(t, err)
		assert.Equal(t, sent, got)
		if size > fragmentSize {
			assert.Positive(t, network.lost)
			assert.Positive(t, network.doubled)
		}
	}
}

// The network holds four datagrams back, so the last fragments of each message
// arrive while the next is being fetched.
func TestLateFragmentsStayOutOfLaterMessages(t *testing.T) {
	const n, count = 1000, 12
	total, want, messages := make([]int32, n), make([]int32, n), make([]io.ReaderAt, count)
	for m := range messages {
		values := make([]int32, n)
		for i := range values {
			values[i] = 1 << (2 * m)
			want[i] += values[i]
		}
		src, err := segment.Of(values)
		require.NoError(t, err)
		messages[m] = src
	}
	dst, err := segment.Of(total)
	require.NoError(t, err)
	sum, err := dst.Accumulator(segment.Sum)
	require.NoError(t, err)
	_, err = transfer(sum, messages...)
	require.NoError(t, err)
	assert.Equal(t, want, total)
}

func TestCheckNoticesValuesAndGaps(t *testing.T) {
	assert.EqualError(t, check([]float64{0, 1, -1}), "element 2 is -1, want 2")
	assert.EqualError(t, check([]float64{0, 1, 2, 3, 4, 5}), "element 5 is 5, want -1")
}

func FuzzTransfer(f *testing.F) {
	f.Add([]byte("any bytes make a message"))
	f.Fuzz(func(t *testing.T, data []byte) {
		require.NoError(t, fuzz.Check(data, func(dst, src *segment.Segment) error {
			_, err := transfer(dst, src)
			return err
		}))
	})
}
