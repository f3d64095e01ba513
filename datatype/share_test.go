package datatype

import (
	"math"
	"math/bits"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Package fuzz compares small redistributions with Darray, cell by cell.

func TestRedistributionOfHugeDimensions(t *testing.T) {
	for _, size := range []int{math.MaxInt, math.MaxInt - 1, math.MaxInt / 3} {
		dims := []Dim{
			{size, None, 0, 1}, {size, Block, 0, 3}, {size, Block, math.MaxInt, 2}, {size, Cyclic, 0, 1}, {size, Cyclic, 0, 4},
			{size, Cyclic, 7, 3}, {size, Cyclic, 64, 2}, {size, Cyclic, size / 5, 2}, {size, Cyclic, size/2 + 1, 3},
		}
		for _, from := range dims {
			for _, to := range dims {
				total := 0
				for i := range from.Procs * to.Procs {
					send, recv, err := Redistribution(Share{Rank: i / to.Procs, Dims: []Dim{from}}, Share{Rank: i % to.Procs, Dims: []Dim{to}}, Byte)
					require.NoError(t, err, "%v to %v", from, to)
					require.Equal(t, send.Size(), recv.Size())
					for _, typ := range []*Type{send, recv} {
						encoded, err := Marshal(typ)
						require.NoError(t, err)
						require.Less(t, len(encoded), 1<<10, typ)
						require.True(t, typ.TrueLB() >= 0 && typ.TrueExtent() <= typ.Extent()-typ.TrueLB(), typ)
					}
					total += send.Size()
				}
				require.Equal(t, size, total, "%v to %v", from, to)
			}
		}
	}
}

func TestRedistributionErrors(t *testing.T) {
	dims := []Dim{{8, Block, 0, 2}, {6, Cyclic, 0, 3}}
	good := Share{Dims: dims}
	for want, bad := range map[string]Share{
		" has no dimensions":                       {},
		".Rank is 6, but its grid has 6 processes": {Rank: 6, Dims: dims},
		".Rank is -1":                              {Rank: -1, Dims: dims},
		".Order is 2":                              {Dims: dims, Order: 2},
		".Ghost has 1":                             {Dims: dims, Ghost: []int{1}},
		".Ghost[1] is -1":                          {Dims: dims, Ghost: []int{0, -1}},
		".Dims[1].Procs is 0":                      {Dims: []Dim{dims[0], {Size: 6}}},
		".Dims[0].BlockLen is 3, too short":        {Dims: []Dim{{8, Block, 3, 2}, dims[1]}},
		".Splits has 1":                            {Dims: dims, Splits: [][]int{{4, 4}}},
		".Splits[0] has 3 lengths for 2":           {Dims: dims, Splits: [][]int{{4, 4, 0}, nil}},
		".Splits[0] has 0 lengths for 2":           {Dims: dims, Splits: [][]int{{}, nil}},
		".Splits[0][1] is -1":                      {Dims: dims, Splits: [][]int{{9, -1}, nil}},
		".Splits[0] does not add up":               {Dims: dims, Splits: [][]int{{4, 3}, nil}},
		".Splits[1] is set, so":                    {Dims: dims, Splits: [][]int{nil, {2, 2, 2}}},
	} {
		_, _, typesErr := bad.Types(Byte)
		assert.ErrorContains(t, typesErr, "s"+want)
		_, globalErr := bad.Global(0, 0)
		assert.ErrorContains(t, globalErr, "s"+want)
		_, shapeErr := bad.Shape()
		_, _, fromErr := Redistribution(bad, good, Byte)
		_, _, toErr := Redistribution(good, bad, Byte)
		for arg, err := range map[string]error{"s": shapeErr, "from": fromErr, "to": toErr} {
			assert.ErrorIs(t, err, ErrArgument)
			assert.ErrorContains(t, err, arg+want)
		}
	}
	errorTo := func(to Share, old *Type) error {
		send, recv, err := Redistribution(good, to, old)
		assert.True(t, send == nil && recv == nil)
		return err
	}
	assert.ErrorContains(t, errorTo(good, nil), "old is a nil")
	assert.ErrorContains(t, errorTo(Share{Dims: dims[:1]}, Byte), "from has 2 dimensions but to has 1")
	assert.ErrorContains(t, errorTo(Share{Dims: []Dim{dims[0], dims[0]}}, Byte), "from.Dims[1].Size is 6 but to.Dims[1].Size is 8")
	assert.ErrorIs(t, errorTo(Share{Dims: dims, Ghost: []int{0, math.MaxInt / 2}}, Byte), ErrOverflow)
	assert.ErrorIs(t, errorTo(Share{Dims: dims, Ghost: []int{0, math.MaxInt / 4}}, Byte), ErrOverflow)

	if bits.UintSize == 64 {
		cyclic := func(blockLen int) Share { return Share{Dims: []Dim{{math.MaxInt, Cyclic, blockLen, 2}}} }
		_, _, err := Redistribution(cyclic(1<<29), cyclic(1<<29+1), Byte)
		assert.ErrorIs(t, err, ErrTooLarge)
	}
}

// BenchmarkRedistribution makes and commits the types for one pair of ranks, for
// a matrix of 10^6 × 10^6.
func BenchmarkRedistribution(b *testing.B) {
	if bits.UintSize < 64 {
		b.Skip("the local arrays do not fit")
	}
	const n = 1_000_000
	from := Share{Rank: 5, Dims: []Dim{{n, Cyclic, 64, 4}, {n, Cyclic, 64, 8}}}
	for name, dims := range map[string][]Dim{
		"related": {{n, Cyclic, 48, 8}, {n, Cyclic, 100, 4}},
		"coprime": {{n, Cyclic, 127, 7}, {n, Cyclic, 101, 5}},
		"fine":    {{n, Cyclic, 1, 7}, {n, Cyclic, 3, 5}},
	} {
		b.Run(name, func(b *testing.B) {
			for range b.N {
				send, recv, err := Redistribution(from, Share{Rank: 2, Dims: dims}, Float64)
				require.NoError(b, err)
				require.Positive(b, send.Size())
				send.Commit()
				recv.Commit()
			}
		})
	}
}
