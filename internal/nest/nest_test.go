package nest

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// bytesOf returns where each byte of n lies on both sides, in the order of n.
func bytesOf(n *Nest) (all [][2]int) {
	for o, more := (Odometer{}), true; more; more = o.Next(n.Axes()) {
		for i := range n.Size {
			all = append(all, [2]int{n.Dst + o.Dst + i, n.Src + o.Src + i})
		}
	}
	return all
}

// packing returns a nest that packs an array whose axes are in any order.
func packing(r *rand.Rand) *Nest {
	n := &Nest{Size: 1 + r.IntN(4), Src: r.IntN(9)}
	axes, stride := make([]Axis, r.IntN(4)), n.Size
	for i := range axes {
		axes[i] = Axis{Count: 1 + r.IntN(4), Src: stride * (1 - r.IntN(4)/3*2)}
		stride *= axes[i].Count + r.IntN(3)/2
	}
	for _, i := range r.Perm(len(axes)) {
		n.Wrap(Axis{axes[i].Count, n.Bytes(), axes[i].Src})
	}
	return n
}

func TestSortKeepsTheBytesAndWritesUpwards(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		n := packing(r)
		n.Mirror()
		want := bytesOf(n)
		n.Sort()
		got := bytesOf(n)
		require.ElementsMatch(t, want, got)
		for i := range got[1:] {
			require.Less(t, got[i][0], got[i+1][0])
		}
	}
}

func TestPairIsAPrefixOfTheCopy(t *testing.T) {
	r, whole := rand.New(rand.NewPCG(3, 4)), 0
	for range 2000 {
		dst, src := packing(r), packing(r)
		to, from := bytesOf(dst), bytesOf(src)
		var n Nest
		n.Pair(dst, src)
		for i, b := range bytesOf(&n) {
			require.Equal(t, [2]int{to[i][1], from[i][1]}, b)
		}
		if n.Bytes() == min(len(to), len(from)) {
			whole++
		}
	}
	assert.Greater(t, whole, 500)
}

func TestPairSplitsAxes(t *testing.T) {
	rows, pairs := Nest{Size: 24}, Nest{Size: 8}
	rows.Wrap(Axis{10, 24, 100})
	pairs.Wrap(Axis{31, 8, 16})
	var n Nest
	n.Pair(&rows, &pairs)
	assert.Equal(t, 8, n.Size)
	assert.Equal(t, []Axis{{3, 8, 16}, {10, 100, 48}}, n.Axes())
}

func TestWrapRefusesOneAxisTooMany(t *testing.T) {
	n := Nest{Size: 1}
	for i := range MaxAxes {
		require.True(t, n.Wrap(Axis{2, 1 << i, 3 + i}))
	}
	assert.False(t, n.Wrap(Axis{2, 1 << MaxAxes, 1}))
	assert.Equal(t, 1<<MaxAxes, n.Bytes())
}
