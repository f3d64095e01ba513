package segment_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/segment"
)

// allocated returns count copies of typ over a buffer of their own.
func allocated(t *testing.T, count int, typ *datatype.Type) *segment.Segment {
	buf, origin, err := segment.Alloc[byte](count, typ)
	require.NoError(t, err)
	s, err := segment.NewAt(buf, origin, count, typ)
	require.NoError(t, err)
	return s
}

// generatedJoin returns a segment of up to three generated parts, and its entries.
func generatedJoin(t *testing.T, rng *rand.Rand) (*segment.Segment, []fuzz.Entry) {
	var parts []*segment.Segment
	var entries []fuzz.Entry
	for range 1 + rng.IntN(3) {
		typ, count := fuzz.Generate(randomBytes(rng.IntN(256))), rng.IntN(3)
		m, err := fuzz.Expand(typ)
		require.NoError(t, err)
		for range count {
			for e := range m.Entries() {
				entries = append(entries, e)
			}
		}
		parts = append(parts, allocated(t, count, typ))
	}
	if len(parts) == 1 {
		return parts[0], entries
	}
	s, err := segment.Join(parts...)
	require.NoError(t, err)
	return s, entries
}

// spelledOut returns a struct with one field for each entry.
func spelledOut(entries []fuzz.Entry) *datatype.Type {
	fields := make([]datatype.Field, len(entries))
	for i, e := range entries {
		fields[i] = datatype.Field{Count: 1, Type: e.Type}
	}
	return datatype.Must(datatype.Struct(fields...))
}

func TestContentEqualsTheExpansion(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	odd := datatype.Must(datatype.NewBasic("odd", 1, 1))
	for range 100 {
		s, entries := generatedJoin(t, rng)
		same := spelledOut(entries)
		require.Equal(t, same.Signature(), s.Signature())
		require.NoError(t, segment.Match(s, allocated(t, 1, same)))
		require.NoError(t, segment.Match(allocated(t, 1, same), s))

		var below int64
		for i := 0; i < len(entries); i++ {
			size := entries[i].Type.Size()
			if pair := entries[i].Pair; pair != nil {
				size, i = pair.Size(), i+1
			}
			above := below + int64(size)
			for off := below; off < above; off += 1 + rng.Int64N(int64(size)) {
				want := [2]int64{below, above}
				if off == below {
					want[1] = below
				}
				if lo, hi := s.Boundaries(off); [2]int64{lo, hi} != want {
					require.Equal(t, want, [2]int64{lo, hi}, "offset %d", off)
				}
			}
			below = above
		}

		if basic, _ := same.Basic(); len(entries) < 2 || basic != nil && basic.Kind() == datatype.KindPacked {
			continue
		}
		i := rng.IntN(len(entries))
		assert.ErrorIs(t, segment.Match(s, allocated(t, 1, spelledOut(entries[:i]))), segment.ErrTruncated)
		entries[i].Type = odd
		var mismatch *datatype.MismatchError
		require.ErrorAs(t, segment.Match(s, allocated(t, 1, spelledOut(entries))), &mismatch)
		assert.Equal(t, i, mismatch.Element)
	}
}

func TestContentOfEmptyAndHugeSegments(t *testing.T) {
	var none *segment.Segment
	some := allocated(t, 3, datatype.Int32)
	assert.ErrorIs(t, segment.Match(none, some), segment.ErrArgument)
	assert.ErrorIs(t, segment.Match(some, none), segment.ErrArgument)
	assert.NoError(t, segment.Match(new(segment.Segment), some))
	assert.Zero(t, none.Signature())
	for off, want := range map[int64]int64{math.MinInt64: 0, 0: 0, 12: 12, math.MaxInt64: 12} {
		below, above := some.Boundaries(off)
		assert.Equal(t, [2]int64{want, want}, [2]int64{below, above})
		below, above = none.Boundaries(off)
		assert.Zero(t, below|above)
	}

	const n = math.MaxInt / 32
	pair := parseType(t, "resized(struct([1, 1], [0, 4], [int32, int8]), 0, 0)")
	joined, err := segment.Join(allocated(t, n, pair), allocated(t, n, pair))
	require.NoError(t, err)
	assert.NoError(t, segment.Match(joined, allocated(t, 2*n, pair)))
	assert.Equal(t, datatype.Must(datatype.Contiguous(2*n, pair)).Signature(), joined.Signature())
	assert.Zero(t, testing.AllocsPerRun(3, func() {
		below, above := joined.Boundaries(joined.Size() - 3)
		require.True(t, below == joined.Size()-5 && above == joined.Size()-1 && joined.Signature() != 0)
	}))
}
