package main

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/segment"
)

func TestRun(t *testing.T) { assert.NoError(t, run()) }

func TestAnyLengthSurvivesTheNetwork(t *testing.T) {
	for _, size := range []int{0, 1, fragmentSize, 50*fragmentSize + 1} {
		sent, got := make([]byte, size), make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
		src, err := segment.New(sent, size, datatype.Byte)
		require.NoError(t, err)
		dst, err := segment.New(got, size, datatype.Byte)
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
