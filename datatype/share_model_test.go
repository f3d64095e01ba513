package datatype_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// A shareModel is a share worked out index by index.
type shareModel struct {
	datatype.Share
	owned [][]int // for each dimension, the indexes in the whole array
}

func randomShare(r *rand.Rand, sizes []int) shareModel {
	m := shareModel{Share: datatype.Share{Order: datatype.Order(r.IntN(2))}}
	for _, size := range sizes {
		dim := datatype.Dim{Size: size, Procs: 1 + r.IntN(4)}
		owners := make([]int, size)
		var split []int
		switch r.IntN(3) {
		case 0:
			dim.Dist, dim.BlockLen = datatype.Cyclic, 1+r.IntN(3)
			for i := range owners {
				owners[i] = i / dim.BlockLen % dim.Procs
			}
		case 1:
			for i := range owners {
				owners[i] = i / ((size + dim.Procs - 1) / dim.Procs)
			}
		default:
			split = make([]int, dim.Procs)
			for i := range owners {
				owners[i] = r.IntN(dim.Procs)
				split[owners[i]]++
			}
			slices.Sort(owners)
		}
		coord := r.IntN(dim.Procs)
		var owned []int
		for i, owner := range owners {
			if owner == coord {
				owned = append(owned, i)
			}
		}
		m.Rank = m.Rank*dim.Procs + coord
		m.Dims, m.Splits, m.Ghost = append(m.Dims, dim), append(m.Splits, split), append(m.Ghost, r.IntN(3))
		m.owned = append(m.owned, owned)
	}
	return m
}

// ghostCell is the value of a cell that the share does not own.
const ghostCell = -1

// arrays returns the local array and the whole one. An owned cell holds its
// row-major index in the whole array.
func (m shareModel) arrays() (local, whole []int32) {
	var localAxes, wholeAxes [][]int
	for i, owned := range m.owned {
		ghosts := slices.Repeat([]int{ghostCell}, m.Ghost[i])
		all := slices.Repeat([]int{ghostCell}, m.Dims[i].Size)
		for _, index := range owned {
			all[index] = index
		}
		localAxes, wholeAxes = append(localAxes, slices.Concat(ghosts, owned, ghosts)), append(wholeAxes, all)
	}
	return m.fill(localAxes), m.fill(wholeAxes)
}

// fill returns an array in m's order, given the global index at each position of each axis.
func (m shareModel) fill(axes [][]int) []int32 {
	cells := []int32{0}
	for i, axis := range axes {
		next := make([]int32, len(cells)*len(axis))
		for j, cell := range cells {
			for k, index := range axis {
				at := j*len(axis) + k
				if m.Order == datatype.ColumnMajor {
					at = k*len(cells) + j
				}
				if next[at] = cell*int32(m.Dims[i].Size) + int32(index); cell == ghostCell || index == ghostCell {
					next[at] = ghostCell
				}
			}
		}
		cells = next
	}
	return cells
}

// packCells returns the stream of typ, whose extent must be that of cells.
func packCells(t *testing.T, cells []int32, typ *datatype.Type) []int32 {
	require.Equal(t, [2]int{0, 4 * len(cells)}, [2]int{typ.LB(), typ.Extent()})
	packed := make([]int32, typ.Size()/4)
	src, err := segment.New(cells, 1, typ)
	require.NoError(t, err)
	dst, err := segment.New(packed, len(packed), datatype.Int32)
	require.NoError(t, err)
	_, err = segment.Copy(dst, src)
	require.NoError(t, err)
	return packed
}

func TestSharesAgainstAModel(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 1500 {
		sizes := make([]int, 1+r.IntN(3))
		for i := range sizes {
			sizes[i] = r.IntN([]int{60, 20, 9}[len(sizes)-1])
		}
		from, to := randomShare(r, sizes), randomShare(r, sizes)
		for axis, owned := range from.owned {
			for i, want := range owned {
				got, err := from.Global(axis, i)
				require.NoError(t, err)
				require.Equal(t, want, got)
			}
			for _, outside := range [][2]int{{axis, -1}, {axis, len(owned)}, {-1, 0}, {len(sizes), 0}} {
				_, err := from.Global(outside[0], outside[1])
				require.ErrorIs(t, err, datatype.ErrArgument)
			}
		}

		source, whole := from.arrays()
		want := slices.DeleteFunc(slices.Clone(source), func(cell int32) bool { return cell == ghostCell })
		local, global, err := from.Types(datatype.Int32)
		require.NoError(t, err)
		require.Equal(t, want, packCells(t, source, local), from)
		require.Equal(t, want, packCells(t, whole, global), from)

		target, _ := to.arrays()
		want = slices.DeleteFunc(want, func(cell int32) bool { return !slices.Contains(target, cell) })
		send, recv, err := datatype.Redistribution(from.Share, to.Share, datatype.Int32)
		require.NoError(t, err)
		sent := packCells(t, source, send)
		require.Equal(t, sent, packCells(t, target, recv), "%v to %v", from, to)
		if from.Order != to.Order { // package fuzz checks the order of the stream
			slices.Sort(want)
			slices.Sort(sent)
		}
		require.Equal(t, want, sent, "%v to %v", from, to)
	}
}

func TestShareTypesNeedsAnOldType(t *testing.T) {
	_, _, err := datatype.Share{Dims: []datatype.Dim{{Size: 4, Procs: 1}}}.Types(nil)
	assert.ErrorIs(t, err, datatype.ErrArgument)
}

// FFT codes split 10 indexes over 4 processes as 3, 3, 2, 2, where Darray gives 3, 3, 3, 1.
func ExampleShare_Global() {
	for rank := range 4 {
		s := datatype.Share{Rank: rank, Dims: []datatype.Dim{{Size: 10, Procs: 4}}, Splits: [][]int{{3, 3, 2, 2}}}
		first, err := s.Global(0, 0)
		fmt.Println(first, err)
	}
	// Output:
	// 0 <nil>
	// 3 <nil>
	// 6 <nil>
	// 8 <nil>
}
