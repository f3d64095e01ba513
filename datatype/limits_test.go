package datatype

import (
	"math"
	"math/bits"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// doublings is how often a small type can double without overflow: 50 on a
// 64-bit host.
const doublings = bits.UintSize - 14

func nest(levels int, t *Type, wrap func(*Type) *Type) *Type {
	for range levels {
		t = wrap(t)
	}
	return t
}

// doubled uses t twice, with a byte between that keeps the level from folding.
func doubled(t *Type) *Type {
	return Must(Struct(Field{1, 0, t}, Field{1, 3, Byte}, Field{1, 7, t}))
}

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// TestCostFollowsDescription would not end if any operation expanded a type.
func TestCostFollowsDescription(t *testing.T) {
	mixed := concat(Int16, Byte)
	for name, typ := range map[string]*Type{
		"huge vector":   Must(Vector(1<<doublings, 1, 2, mixed)),
		"shared":        nest(doublings, Int16, doubled),
		"shared, empty": nest(maxDepth, LB, func(t *Type) *Type { return concat(t, t) }),
		"shared, unused": nest(maxDepth, Int16, func(t *Type) *Type {
			return Must(Struct(Field{0, 0, t}, Field{1, 1, t}, Field{1, 0, Byte}))
		}),
		"deep and huge": nest(maxDepth-2, times(1<<doublings, mixed), func(t *Type) *Type { return concat(Int8, t) }),
		"deep darray": nest(maxDepth, Int16, func(t *Type) *Type {
			return Must(Darray(1, 0, []Dim{{1, Cyclic, 2, 1}}, RowMajor, t))
		}),
		"many dimensions": Must(Subarray(slices.Repeat([]int{1}, maxDepth), slices.Repeat([]int{1}, maxDepth), make([]int, maxDepth), RowMajor, Int16)),
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, typ.Size(), typ.Loop().Size())
			assert.Equal(t, typ.Size(), typ.d.TypedLoop().Size())
			assert.LessOrEqual(t, len(typ.String()), briefLen+3)

			data, err := Marshal(typ)
			require.NoError(t, err)
			back, err := Unmarshal(data)
			require.NoError(t, err)
			assert.Equal(t, factsOf(typ), factsOf(back))
			assert.Equal(t, typ.Signature(), back.Signature())
			compact := Must(Compact(back))
			assert.True(t, compact.IsDense())
			assert.NoError(t, Match(typ, 2, compact, 2))

			elements := 0
			for _, n := range typ.BasicCounts() {
				elements += n
			}
			assert.Equal(t, typ.Elements(), elements)
			count, err := typ.Count(max(typ.Size()-1, 0))
			require.NoError(t, err)
			assert.Equal(t, max(elements-1, 0), count.Elements)
		})
	}
}

func TestWideStruct(t *testing.T) {
	deep := nest(maxDepth-1, Int16, func(t *Type) *Type { return Must(Dup(t)) })
	var fields []Field
	for i := range trials(20000) {
		fields = append(fields, Field{1, 9 * i, Must(NewBasic(indexed("b", i), 1, 1))}, Field{2, 9*i + 2, deep})
	}
	typ := Must(Struct(fields...))
	data, err := Marshal(typ)
	require.NoError(t, err)
	assert.NoError(t, Match(typ, 1, Must(Unmarshal(data)), 1))
	assert.Equal(t, typ.Signature(), Must(Compact(typ)).Signature())
	assert.Equal(t, typ.Size(), typ.d.TypedLoop().Size())
	basics := 0
	for range typ.BasicCounts() {
		basics++
	}
	assert.Equal(t, len(fields)/2+1, basics)
}

func TestDepthLimit(t *testing.T) {
	nested := func(n int, leaf string) string { return strings.Repeat("dup(", n) + leaf + strings.Repeat(")", n) }
	deepest := parsed(t, nested(maxDepth, `value_index(basic("x", 4, 1, int), int8)`))
	text, err := Format(deepest)
	require.NoError(t, err)
	assert.Equal(t, factsOf(deepest), factsOf(parsed(t, text)))

	ones := slices.Repeat([]int{1}, maxDepth+1)
	for i, err := range []error{
		errOf(Dup(deepest)),
		errOf(Struct(Field{0, 0, deepest})),
		errOf(Subarray(ones, ones, make([]int, len(ones)), RowMajor, Byte)),
		errOf(Strided(ones, ones, Byte)),
		errOf(Parse(nested(maxDepth+1, "byte"))),
		errOf(Parse(strings.Repeat("dup(", 1<<20))),
		errOf(Parse(strings.Repeat("value_index(", 1<<20))),
	} {
		assert.ErrorIs(t, err, ErrTooDeep, i)
	}
}

func TestSizeLimit(t *testing.T) {
	huge := nest(100, LB, func(t *Type) *Type { return concat(t, t) })
	assert.Less(t, allocated(func() { assert.ErrorIs(t, errOf(Format(huge)), ErrTooLarge) }), uint64(1<<20))
	assert.True(t, strings.HasSuffix(huge.String(), "..."))
	if !testing.Short() {
		input := make([]byte, maxEncoded+1)
		assert.ErrorIs(t, errOf(Unmarshal(input)), ErrTooLarge)
		assert.ErrorIs(t, errOf(Parse(string(input))), ErrTooLarge)
	}
}

func BenchmarkMatch(b *testing.B) {
	record := func() *Type { return concat(Int32, times(3, Float64), Byte) }
	sent, recv := times(1000, record()), record()
	for range b.N {
		require.NoError(b, Match(sent, 1000, recv, 1e6))
	}
}

func TestSizeOfElementsAtTheLimit(t *testing.T) {
	pair := named("MPI_SHORT_INT")
	most := math.MaxInt / 6 * 2 // MaxInt is 1 more than a multiple of 6
	size, err := pair.SizeOfElements(most)
	require.NoError(t, err)
	assert.Equal(t, math.MaxInt-1, size)
	assert.ErrorIs(t, errOf(pair.SizeOfElements(most+1)), ErrOverflow)
	assert.ErrorIs(t, errOf(pair.SizeOfElements(-1)), ErrArgument)
	assert.ErrorIs(t, errOf(LB.SizeOfElements(1)), ErrArgument)
}
