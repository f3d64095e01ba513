package datatype

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func ExampleType_Overlap() {
	// Eleven columns, but only ten from one copy to the next.
	columns := Must(Subarray([]int{1000, 1000}, []int{1000, 11}, []int{0, 0}, RowMajor, Float64))
	panel := Must(Resized(columns, 0, 10*8))
	fmt.Println(panel.Overlap(1))
	fmt.Println(panel.Overlap(2))
	// Output:
	// 0 false <nil>
	// 80 true <nil>
}

func requireOverlap(t *testing.T, want bool, typ *Type, count int) (displ int) {
	t.Helper()
	displ, found, err := typ.Overlap(count)
	require.NoError(t, err)
	require.Equal(t, want, found, "%d of %v", count, typ)
	return displ
}

// TestOverlapOfHugeTypes has pairs that differ by one step, on either side of
// overlapping. None could be expanded within the limit.
func TestOverlapOfHugeTypes(t *testing.T) {
	const n = 1 << (bits.UintSize/2 - 4)
	f := func(format string, args ...any) *Type { return parsed(t, fmt.Sprintf(format, args...)) }
	column := f("resized(vector(%d, 1, %[1]d, int32), 0, 4)", n)
	requireOverlap(t, false, column, n)
	assert.Zero(t, requireOverlap(t, true, column, n+1)%(4*n))

	both := func(a *Type, offset int, b *Type) *Type { return Must(Struct(Field{1, 0, a}, Field{1, offset, b})) }
	twoColumns := Must(Resized(both(column, 2*n, f("vector(%d, 1, %d, uint32)", n-1, n)), 0, 4))
	requireOverlap(t, false, twoColumns, n/2)
	requireOverlap(t, true, twoColumns, n/2+1)

	sixes, fours := f("hvector(%d, 1, 6, byte)", n*n), f("hvector(%d, 1, 4, byte)", n*n)
	requireOverlap(t, false, both(sixes, 1, fours), 1)
	assert.Equal(t, 6, requireOverlap(t, true, both(sixes, 2, fours), 1)%12)

	// Strides that differ by one meet only at their product.
	slow := f("hvector(%d, 1, %d, byte)", n+1, n)
	requireOverlap(t, false, both(slow, n+1, f("hvector(%d, 1, %d, byte)", n-1, n+1)), 1)
	slow = f("hvector(%d, 1, %d, byte)", n+2, n)
	assert.Equal(t, n*(n+1), requireOverlap(t, true, both(slow, n+1, f("hvector(%d, 1, %d, byte)", n, n+1)), 1))

	share := func(rank int) Field {
		return Field{1, 0, f("darray(6, %d, [%d, %[2]d], [cyclic, cyclic], [7, 5], [2, 3], c, int16)", rank, n)}
	}
	requireOverlap(t, false, Must(Struct(share(0), share(1), share(2), share(3), share(4), share(5))), 2)
	requireOverlap(t, true, Must(Struct(share(0), share(4), share(2), share(4))), 1)

	requireOverlap(t, false, f("hvector(2, 1, %d, byte)", math.MinInt+2), 1)
	requireOverlap(t, false, f("resized(hvector(2, 1, %d, byte), 0, 1)", math.MaxInt/2), math.MaxInt/2)
	requireOverlap(t, true, f("resized(hvector(2, 1, %d, byte), 0, -1)", math.MaxInt/2-1), math.MaxInt/2)
}

// TestOverlapOfSlices compares two slices of a huge array with those of each axis.
func TestOverlapOfSlices(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range trials(4000) {
		rank := 1 + r.IntN(5)
		shape := draw(rank, func() int { return 2 + r.IntN(1<<((bits.UintSize-10)/rank)) })
		a, b, meet := Array(shape, RowMajor, Float32), Array(shape, RowMajor, Float32), true
		for axis, n := range shape {
			starts, steps := draw(2, func() int { return r.IntN(n / 2) }), draw(2, func() int { return 1 + r.IntN(12) })
			stop := n - r.IntN(n/2)
			a, b = a.Slice(axis, starts[0], stop, steps[0]), b.Slice(axis, starts[1], n, steps[1]).Flip(axis)

			i := slices.Max(starts)
			stop = min(stop, i+steps[0]*steps[1])
			for i < stop && ((i-starts[0])%steps[0] != 0 || (i-starts[1])%steps[1] != 0) {
				i++
			}
			meet = meet && i < stop
		}
		requireOverlap(t, meet, concat(Must(a.Type()), Must(b.Permute(r.Perm(rank)...).Type())), 1)
	}
}

func TestOverlapOfLongLists(t *testing.T) {
	const n = 10_000
	r := rand.New(rand.NewPCG(1, 2))
	picks := r.Perm(2 * n)[:n]
	cell, blockLens, starts := Must(Resized(Int16, 0, 4*n)), draw(n, func() int { return 1 + r.IntN(3) }), r.Perm(n)
	for i := range starts {
		starts[i] *= 3
	}
	for _, column := range []*Type{
		Int16,
		Must(Vector(n, 1, 2*n, Int16)),
		Must(IndexedBlock(1, picks, cell)),
		Must(Indexed(blockLens, starts, cell)),
	} {
		column = Must(Resized(column, 0, 2))
		requireOverlap(t, false, Must(IndexedBlock(1, picks, column)), 1)
		displ := requireOverlap(t, true, Must(IndexedBlock(1, append(picks[:n:n], picks[77]), column)), 1)
		assert.Equal(t, picks[77], displ%(4*n)/2)
	}

	// Tiles of unequal sizes that fill a matrix.
	var tiles []Field
	for _, i := range r.Perm(n) {
		row, col := i/100, i%100
		tiles = append(tiles, Field{1, 0, Must(Subarray([]int{n, n}, []int{2*row + 1, 2*col + 1}, []int{row * row, col * col}, RowMajor, Byte))})
	}
	requireOverlap(t, false, Must(Struct(tiles...)), 1)
	assert.Equal(t, 12345678, requireOverlap(t, true, Must(Struct(append(tiles, Field{1, 12345678, Byte})...)), 1))
}

func TestOverlapOfSharedLevels(t *testing.T) {
	twice := func(t *Type) *Type {
		return Must(Struct(Field{1, 0, t}, Field{1, t.Extent() + 1, Byte}, Field{1, t.Extent() + 3, t}))
	}
	requireOverlap(t, false, nest(doublings, Byte, twice), 1)
	requireOverlap(t, true, nest(doublings, concat(Byte, Int8), twice), 1)
}

func TestOverlapGivesUpOnSubsetSum(t *testing.T) {
	if bits.UintSize < 64 {
		t.Skip("the sums need 64 bits")
	}
	r := rand.New(rand.NewPCG(1, 2))
	sums := nest(30, Byte, func(t *Type) *Type { return Must(HVector(2, 1, math.MaxInt>>6+r.IntN(math.MaxInt>>6), t)) })
	_, found, err := sums.Overlap(1)
	assert.ErrorIs(t, err, ErrUndecided)
	assert.False(t, found)
}

func TestOverlapArguments(t *testing.T) {
	requireOverlap(t, false, times(2, Byte), 0)
	requireOverlap(t, false, LB, 2)
	_, _, err := Byte.Overlap(-1)
	assert.ErrorIs(t, err, ErrArgument)
	_, _, err = new(Type).Overlap(1)
	assert.ErrorIs(t, err, ErrArgument)
	_, _, err = Must(Resized(Byte, 0, 4)).Overlap(math.MaxInt / 2)
	assert.ErrorIs(t, err, ErrOverflow)

	column := parsed(t, "resized(vector(3, 1, 4, int32), 0, 4)")
	assert.Zero(t, testing.AllocsPerRun(10, func() { _, _, err = column.Overlap(4) }))
	assert.NoError(t, err)
}
