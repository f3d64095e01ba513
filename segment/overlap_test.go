package segment_test

import (
	"fmt"
	"log"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/segment"
)

// Two columns of a matrix share no byte, but a column and a row do.
func ExampleSegment_MayOverlap() {
	matrix := make([]int32, 9)
	bind := func(first, stride int) *segment.Segment {
		s, err := segment.New(matrix[first:], 1, datatype.Must(datatype.Vector(3, 1, stride, datatype.Int32)))
		if err != nil {
			log.Fatal(err)
		}
		return s
	}
	for _, other := range []*segment.Segment{bind(2, 3), bind(6, 1)} {
		both, err := segment.Join(bind(0, 3), other)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(both.MayOverlap())
	}
	// Output:
	// false
	// true
}

func TestMayOverlapEqualsTheExpansion(t *testing.T) {
	rng, memory := rand.New(rand.NewPCG(1, 2)), make([]byte, 1<<16)
	types := []*datatype.Type{
		datatype.Int16, parseType(t, "vector(5, 1, -7, int32)"), parseType(t, "hindexed([1, 2], [90, 40], int8)"),
		parseType(t, "resized(vector(2, 1, 2, int16), 0, 2)"), // a third copy meets the first
	}
	verdicts := map[bool]int{}
	for range 400 {
		var parts []*segment.Segment
		named, want, room := map[int]bool{}, false, 8<<rng.IntN(13)
		for range rng.IntN(1 << rng.IntN(7)) {
			typ, count, origin := types[rng.IntN(len(types))], rng.IntN(3)+rng.IntN(20)/19, 1000+rng.IntN(room)
			s, err := segment.NewAt(memory, origin, count, typ)
			require.NoError(t, err)
			m, err := fuzz.Expand(datatype.Must(datatype.Contiguous(count, typ)))
			require.NoError(t, err)
			for _, offset := range m.Offsets() {
				want, named[origin+offset] = want || named[origin+offset], true
			}
			parts = append(parts, s)
		}
		s, err := segment.Join(parts...)
		require.NoError(t, err)
		c, err := s.As(datatype.External32)
		require.NoError(t, err)
		a, err := s.Accumulator(segment.Sum)
		require.NoError(t, err)
		require.Equal(t, []bool{want, want, want}, []bool{s.MayOverlap(), c.MayOverlap(), a.MayOverlap()})
		verdicts[want]++
	}
	assert.Greater(t, min(verdicts[true], verdicts[false]), 50)
	assert.False(t, (*segment.Segment)(nil).MayOverlap() || (*segment.Converter)(nil).MayOverlap() || (*segment.Accumulator)(nil).MayOverlap())
}
