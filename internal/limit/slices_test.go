package limit

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPiecesAddUpToTheWholeSlice(t *testing.T) {
	most := perCall[int]()
	for _, n := range []int{0, 1, most - 1, most, most + 1, 2 * most, 3*most + 7} {
		var want, appended []int
		for i := range n {
			want, appended = append(want, i+1), Append(appended, i+1)
		}
		require.True(t, slices.Equal(want, appended), "Append, %d", n)
		require.True(t, slices.Equal(want, Clone(want)), "Clone, %d", n)
		require.True(t, slices.Equal(want, Concat(want[:n/3], want[n/3:])), "Concat, %d", n)

		grown := Grow(slices.Clip(want), most)
		require.True(t, slices.Equal(want, grown), "Grow, %d", n)
		require.GreaterOrEqual(t, cap(grown), n+most)

		long, short := make([]int, n+1), make([]int, n/2)
		require.Equal(t, n, Copy(long, want))
		require.True(t, slices.Equal(append(want, 0), long), "Copy into a longer slice, %d", n)
		require.Equal(t, n/2, Copy(short, want))
		require.True(t, slices.Equal(want[:n/2], short), "Copy into a shorter slice, %d", n)
	}
}
