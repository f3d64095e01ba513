package fuzz

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/testrig/sweep"
	"github.com/ddt/ddt/segment"
)

const ghostCell = -1

// A holding is a share with its local array. Each cell holds its row-major
// index in the whole array, as the expansion of Darray gives it.
type holding struct {
	share datatype.Share
	cells []int32
}

func holdingOf(t *testing.T, s datatype.Share) holding {
	shape, err := s.Shape()
	require.NoError(t, err)
	procs, length := 1, 1
	sizes, padded, starts := make([]int, len(shape)), slices.Clone(shape), make([]int, len(shape))
	copy(starts, s.Ghost)
	for i, dim := range s.Dims {
		sizes[i], padded[i] = dim.Size, shape[i]+2*starts[i]
		procs, length = procs*dim.Procs, length*padded[i]
	}
	owned := offsetsOf(t, datatype.Must(datatype.Darray(procs, s.Rank, s.Dims, s.Order, datatype.Byte)))
	offsets := offsetsOf(t, datatype.Must(datatype.Subarray(padded, shape, starts, s.Order, datatype.Byte)))
	require.Len(t, offsets, len(owned), "the shape of %+v", s)
	h := holding{s, slices.Repeat([]int32{ghostCell}, length)}
	for i, index := range owned {
		if s.Order == datatype.ColumnMajor {
			rest := index
			index = 0
			for _, size := range sizes {
				index, rest = index*size+rest%size, rest/size
			}
		}
		h.cells[offsets[i]] = int32(index)
	}
	return h
}

func offsetsOf(t *testing.T, typ *datatype.Type) (offsets []int) {
	m, err := Expand(typ)
	require.NoError(t, err)
	for _, e := range m.entries {
		if !e.isMarker() {
			offsets = append(offsets, e.Offset)
		}
	}
	return offsets
}

// checkRedistribution requires that both types name the common cells, in the
// documented order.
func checkRedistribution(t *testing.T, from, to holding) {
	inTarget := make(map[int32]bool)
	for _, cell := range to.cells {
		inTarget[cell] = cell != ghostCell
	}
	want := slices.DeleteFunc(slices.Clone(from.cells), func(cell int32) bool { return !inTarget[cell] })
	if dims := from.share.Dims; from.share.Order != to.share.Order && len(dims) == 3 {
		middle := func(cell int32) int { return int(cell) / dims[2].Size % dims[1].Size }
		slices.SortStableFunc(want, func(a, b int32) int { return middle(a) - middle(b) }) // which so becomes the slowest
	}

	send, recv, err := datatype.Redistribution(from.share, to.share, datatype.Int32)
	require.NoError(t, err)
	for typ, cells := range map[*datatype.Type][]int32{send: from.cells, recv: to.cells} {
		s, err := segment.New(cells, 1, typ)
		require.NoError(t, err)
		got := make([]int32, typ.Size()/4)
		into, err := segment.New(got, len(got), datatype.Int32)
		require.NoError(t, err)
		_, err = segment.Copy(into, s)
		require.NoError(t, err)
		if !slices.Equal(want, got) || typ.LB() != 0 || typ.Extent() != 4*len(cells) {
			require.Fail(t, fmt.Sprintf("from %+v to %+v: %v holds %v, not %v, of %d cells", from.share, to.share, typ, got, want, len(cells)))
		}
	}
}

func TestEverySmallRedistribution(t *testing.T) {
	sizes := []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 25, 77}
	if !sweep.Long() {
		sizes = []int{0, 7, 77}
	}
	for _, size := range sizes {
		dims := []datatype.Dim{{Size: size, Dist: datatype.None, BlockLen: -1, Procs: 1}}
		for procs := 1; procs <= 3; procs++ {
			for _, blockLen := range []int{0, 2, 3, 4, 11} {
				dims = append(dims, datatype.Dim{Size: size, Dist: datatype.Cyclic, BlockLen: blockLen, Procs: procs})
				if blockLen == 0 || blockLen*procs >= size {
					dims = append(dims, datatype.Dim{Size: size, Dist: datatype.Block, BlockLen: blockLen, Procs: procs})
				}
			}
		}
		var all []holding
		for _, dim := range dims {
			for rank := range dim.Procs {
				all = append(all, holdingOf(t, datatype.Share{Rank: rank, Dims: []datatype.Dim{dim}, Ghost: []int{len(all) % 3}}))
			}
		}
		for _, from := range all {
			for _, to := range all {
				checkRedistribution(t, from, to)
			}
		}
	}
}

func TestRedistributionOfSeveralDimensions(t *testing.T) {
	r, trials := rand.New(rand.NewPCG(1, 2)), sweep.Cases(150, 3000)
	share := func(sizes []int) (s datatype.Share) {
		procs := 1
		for _, size := range sizes {
			dim := datatype.Dim{Size: size, Dist: datatype.Distribution(r.IntN(3)), Procs: 1}
			if dim.Dist != datatype.None {
				dim.Procs += r.IntN(4)
			}
			if dim.Dist == datatype.Cyclic {
				dim.BlockLen = r.IntN(2 + size/4)
			}
			s.Dims, s.Ghost, procs = append(s.Dims, dim), append(s.Ghost, r.IntN(3)), procs*dim.Procs
		}
		if s.Rank, s.Order = r.IntN(procs), datatype.Order(r.IntN(2)); r.IntN(3) == 0 {
			s.Ghost = nil
		}
		return s
	}
	for range trials {
		sizes := make([]int, 1+r.IntN(3))
		for i := range sizes {
			sizes[i] = r.IntN([]int{400, 40, 12}[len(sizes)-1])
		}
		checkRedistribution(t, holdingOf(t, share(sizes)), holdingOf(t, share(sizes)))
	}
}
