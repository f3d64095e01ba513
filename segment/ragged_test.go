package segment_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

func TestRaggedRowsAndBlocksAreTheAppendLoop(t *testing.T) {
	onEachTier(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for _, longest := range []int{1, 3, 40, 30_000} {
			var starts, lens []int32
			var rows [][]float64
			var want []float64
			data := counting(100_000)
			for at := 0; at+longest < len(data) && len(rows) < 700; {
				n := rng.IntN(longest + 1)
				starts, lens, rows = append(starts, int32(at)), append(lens, int32(n)), append(rows, data[at:at+n])
				want, at = append(want, data[at:at+n]...), at+n+rng.IntN(2)
			}
			var ragged, blocks segment.Segment
			require.NoError(t, segment.ResetRagged(&ragged, rows, datatype.Float64))
			require.NoError(t, segment.ResetBlocks(&blocks, data, starts, lens, datatype.Float64))
			for _, s := range []*segment.Segment{&ragged, &blocks} {
				require.Equal(t, string(asBytes(t, want)), streamOf(t, s))
				clear(data)
				require.NoError(t, errOf(segment.Copy(s, all(t, want))))
				require.True(t, slices.Equal(want, slices.Concat(rows...)))
			}
		}
	})
}

func TestRaggedRowsAndBlocksRefuse(t *testing.T) {
	s, buf := text(t, "kept"), make([]int32, 4)
	blocks := func(starts, lens []int, typ *datatype.Type) error {
		return segment.ResetBlocks(s, buf, starts, lens, typ)
	}
	still := parseType(t, "resized(int32, 0, 0)")
	for details, c := range map[string]struct{ err, cause error }{
		"1 lens for 2 starts":            {blocks([]int{0, 1}, []int{1}, datatype.Int32), segment.ErrArgument},
		"lens[1] is -1":                  {blocks([]int{0, 1}, []int{1, -1}, datatype.Int32), segment.ErrArgument},
		"starts[1] = 2 and lens[1] = 3":  {blocks([]int{0, 2}, []int{4, 3}, datatype.Int32), segment.ErrBounds},
		"starts[0] = -1 and lens[0] = 2": {blocks([]int{-1}, []int{2}, datatype.Int32), segment.ErrBounds},
		"size up to lens[1]":             {blocks([]int{0, 0}, []int{math.MaxInt / 4, 1}, still), segment.ErrOverflow},
		"nil or zero type":               {blocks(nil, nil, nil), segment.ErrArgument},
		"an extent of 8 bytes":           {segment.ResetRagged(s, [][]int32{buf}, parseType(t, "contiguous(2, int32)")), segment.ErrArgument},
		"displacements [4, 8)":           {segment.ResetRagged(s, [][]int32{buf}, parseType(t, "indexed([1], [1], int32)")), segment.ErrBounds},
		"string":                         {segment.ResetRagged(s, [][]string{{"a"}}, datatype.Byte), segment.ErrPointers},
		"nil segment":                    {segment.ResetRagged(nil, [][]int32{buf}, datatype.Int32), segment.ErrArgument},
	} {
		assert.ErrorIs(t, c.err, c.cause, details)
		assert.ErrorContains(t, c.err, details)
	}
	assert.Equal(t, "kept", streamOf(t, s))
	assert.NoError(t, blocks([]int{99, 3}, []int{0, 1}, datatype.Int32), "an empty block lies nowhere")
}
