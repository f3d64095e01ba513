package segment_test

import (
	"fmt"
	"log"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/segment"
)

// How many whole runs fit a packet of 100 bytes, and how long are they?
func ExampleRunIndex() {
	t := datatype.Must(datatype.Vector(1000, 3, 10, datatype.Float64))
	runs, err := segment.RunIndex(t, 1, 100)
	if err != nil {
		log.Fatal(err)
	}
	length, err := segment.RunStart(t, 1, runs)
	fmt.Println(runs, length, err)
	// Output: 4 96 <nil>
}

func TestRunIndexEqualsTheExpansion(t *testing.T) {
	for n := range 200 {
		typ, count := fuzz.Generate(randomBytes(n)), n%4
		one, err := fuzz.Expand(typ)
		require.NoError(t, err)
		all, err := one.Repeat(count)
		require.NoError(t, err)
		index, pos := 0, 0
		check := func(pos int) {
			if got, err := segment.RunIndex(typ, count, pos); err != nil || got != index {
				require.Failf(t, "wrong run", "position %d in %d of %v: got %d, %v; want %d", pos, count, typ, got, err, index)
			}
		}
		for _, length := range all.Runs() {
			check(pos)
			check(pos + length - 1)
			index, pos = index+1, pos+length
		}
		check(pos)
		assert.ErrorIs(t, errOf(segment.RunIndex(typ, count, pos+1)), segment.ErrArgument)
		assert.ErrorIs(t, errOf(segment.RunIndex(typ, count, -1)), segment.ErrArgument)
	}
}

func TestRunIndexInAHugeStream(t *testing.T) {
	const count = math.MaxInt / 16
	index, err := segment.RunIndex(parseType(t, "resized(vector(2, 3, 4, byte), 0, 8)"), count, 6*count-4)
	require.NoError(t, err)
	assert.Equal(t, 2*count-2, index)
	assert.ErrorIs(t, errOf(segment.RunIndex(nil, 1, 0)), segment.ErrArgument)
}
