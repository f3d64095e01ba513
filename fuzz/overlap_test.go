package fuzz

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
)

// FuzzOverlap compares Overlap with the expanded type map.
func FuzzOverlap(f *testing.F) {
	for input := range inputs(20) {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		checkOverlap(t, Generate(data), 1+len(data)%3)
		checkOverlap(t, interleaved(&source{data}, 3), 1+len(data)%3)
	})
}

func TestOverlapFollowsTheModel(t *testing.T) {
	var generated, sparse [2]int
	tally := func(verdicts *[2]int, found bool) {
		if verdicts[0]++; found {
			verdicts[1]++
		}
	}
	for input := range inputs(1000) {
		tally(&generated, checkOverlap(t, Generate(input), 1+int(input[599])%3))
	}
	for input := range inputs(20000) {
		tally(&sparse, checkOverlap(t, interleaved(&source{input}, 1+int(input[598])%3), 1+int(input[599])%3))
	}
	for _, verdicts := range [][2]int{generated, sparse} {
		require.InDelta(t, 0.5, float64(verdicts[1])/float64(verdicts[0]), 0.4, "both answers must be common")
	}
}

// interleaved returns a sparse type whose parts share their spans, so that only
// arithmetic tells whether they meet. Its numbers are multiples of a few pitches.
func interleaved(choose *source, depth int) *datatype.Type {
	if depth == 0 {
		return pick(choose, datatype.Byte, datatype.Byte, datatype.Int16, datatype.Int32)
	}
	distance := func() int { return (choose.intn(25) - 8) * pick(choose, 1, 4, 7, 60, 60, 61, 1200) }
	old := interleaved(choose, depth-1)
	n := 2 + choose.intn(5)
	switch choose.intn(5) {
	case 0:
		fields := []datatype.Field{{Count: 1, Type: old}}
		for range n - 1 {
			fields = append(fields, datatype.Field{Count: 1, Offset: distance(), Type: pick(choose, old, interleaved(choose, depth-1))})
		}
		old = datatype.Must(datatype.Struct(fields...))
	case 1:
		blockLens, displs, pitch := make([]int, n), make([]int, n), distance()
		for i := range n {
			blockLens[i], displs[i] = 1+choose.intn(4)/2, (3*i+choose.intn(3))*pitch
		}
		old = datatype.Must(datatype.HIndexed(blockLens, displs, old))
	default:
		old = datatype.Must(datatype.HVector(n*pick(choose, 1, 1, 3), 1, distance(), old))
	}
	return datatype.Must(datatype.Resized(old, 0, distance()))
}

// checkOverlap returns whether count copies of typ overlap.
func checkOverlap(t *testing.T, typ *datatype.Type, count int) (found bool) {
	explained(t, func() string { return notationOf(typ) }, func() {
		one, err := Expand(typ)
		require.NoError(t, err)
		all, err := one.Repeat(count)
		require.NoError(t, err)
		var displ int
		displ, found, err = typ.Overlap(count)
		require.NoError(t, err)
		require.Equal(t, all.Overlaps(), found, "%d copies", count)

		named := 0
		for offset, n := range all.Runs() {
			if offset <= displ && displ < offset+n {
				named++
			}
		}
		require.True(t, named >= 2 || !found && displ == 0, "%d copies name byte %d %d times", count, displ, named)
	})
	return found
}
