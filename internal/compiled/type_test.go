package compiled_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/access"
	"github.com/ddt/ddt/internal/compiled"
	"github.com/ddt/ddt/internal/overlap"
)

var types = datatype.Internal.Export(&access.Key)

// placed compiles old at a displacement, with the given extent.
func placed(old *datatype.Type, displ, extent int) *compiled.Type {
	moved := datatype.Must(datatype.HIndexedBlock(1, []int{displ}, old))
	return types.Compiled(datatype.Must(datatype.Resized(moved, 0, extent)))
}

func TestCopiesStopAtTheLimitOfInt(t *testing.T) {
	word := datatype.Must(datatype.Contiguous(8, datatype.Byte))
	for _, c := range []struct{ offset, extent, most int }{
		{0, 0, math.MaxInt / 8},
		{0, 8, math.MaxInt / 8},
		{0, math.MaxInt - 8, 2},
		{1, math.MaxInt - 8, 1},
		{0, 8 - math.MaxInt, 2},
		{0, 7 - math.MaxInt, 1},
		{math.MinInt + 32, -16, 3},
		{math.MinInt + 31, -16, 2},
		{0, math.MinInt, 1},
	} {
		typ, reach := placed(word, c.offset, c.extent), (c.most-1)*c.extent
		require.True(t, typ.Allows(c.most), "%+v", c)
		want := compiled.Span{Size: 8 * c.most, Offset: c.offset, Lo: c.offset + min(reach, 0), Hi: c.offset + 8 + max(reach, 0)}
		assert.Equal(t, want, typ.Span(c.most))
		assert.GreaterOrEqual(t, typ.Loop(c.most).Size(), want.Size)

		assert.False(t, typ.Allows(c.most+1), "%+v", c)
		assert.ErrorIs(t, typ.CountError(c.most+1), datatype.ErrOverflow)
		assert.False(t, typ.Allows(-1))
		assert.ErrorIs(t, typ.CountError(-1), datatype.ErrArgument)
	}
}

func TestCopiesCountFromTheLowestByte(t *testing.T) {
	typ := placed(datatype.Must(datatype.HVector(2, 8, -16, datatype.Byte)), math.MinInt+40, -16)
	require.True(t, typ.Allows(2))
	assert.Equal(t, math.MinInt+8, typ.Span(2).Lo)
	assert.False(t, typ.Allows(3))
}

func TestAVerdictCoversOnlyTheCopiesThatItWasAbout(t *testing.T) {
	columns := placed(datatype.Must(datatype.Vector(3, 1, 4, datatype.Int32)), 0, 4)
	for _, count := range []int{2, 5, 4, 5, 3} {
		_, ok := columns.Storable(count)
		assert.Equal(t, count <= 4, ok, count)
		assert.Equal(t, ok, columns.IsKnownStorable(count), count)
		_, verdict := columns.Overlap(count)
		assert.Equal(t, ok, verdict == overlap.None, count)
	}
}

func TestSharingIsRememberedForEachPlacement(t *testing.T) {
	list := types.Compiled(datatype.Must(datatype.IndexedBlock(1, []int{0, 100, 37}, datatype.Byte)))
	for range 2 { // more placements than are kept
		for distance := range 101 {
			p := &compiled.Placement{To: 3, OtherTo: 3, Distance: distance}
			want := distance == 0 || distance == 37 || distance == 63 || distance == 100
			assert.Equal(t, want, list.MayShare(list, p, false), distance)
			assert.Equal(t, want, list.MayShare(list, p, true), distance)
		}
	}
	hurried := 0
	for distance := 1; distance < 37; distance++ {
		if list.MayShare(list, &compiled.Placement{To: 3, OtherTo: 3, Distance: -distance}, true) {
			hurried++
		}
	}
	assert.Positive(t, hurried, "with no room for the verdict, a hurried caller gets no search")
}

func TestInternalsNeedTheKey(t *testing.T) {
	assert.Panics(t, func() { datatype.Internal.Export(nil) })
	assert.Panics(t, func() { datatype.Internal.Export(new(access.NotForPublicUse)) })
}
