package segment_test

import (
	"bytes"
	"io"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/segment"
)

func TestStretchesResumeInsideAPair(t *testing.T) {
	typ, short, integer := parseType(t, "struct([1, 2], [0, 8], [MPI_SHORT_INT, MPI_INT])"), parseType(t, "MPI_SHORT"), parseType(t, "MPI_INT")
	all, err := segment.Stretches(typ, 3, 16, 34)
	require.NoError(t, err)
	assert.Equal(t, []segment.Stretch{
		{Type: integer, Offset: 20, Count: 3, Ordinal: 3},
		{Type: short, Offset: 32, Count: 1, Ordinal: 2},
		{Type: integer, Offset: 36, Count: 1, Ordinal: 6},
	}, slices.Collect(all))

	assert.ErrorIs(t, errOf(segment.Stretches(typ, 3, 1, 2)), segment.ErrSplitElement)
	assert.ErrorIs(t, errOf(segment.Stretches(typ, 3, 0, 3)), segment.ErrSplitElement)
	assert.ErrorIs(t, errOf(segment.Stretches(typ, 3, 0, 44)), segment.ErrArgument)
	assert.ErrorIs(t, errOf(segment.Stretches(nil, 3, 0, 0)), segment.ErrArgument)
}

// Each level is the one below, an int8 and the one below again, all in one place.
func TestTypedCostFollowsTheDescription(t *testing.T) {
	const levels = bits.UintSize - 14
	typ := parseType(t, long8)
	for range levels {
		typ = datatype.Must(datatype.Struct(
			datatype.Field{Count: 1, Type: typ}, datatype.Field{Count: 1, Offset: 8, Type: datatype.Int8}, datatype.Field{Count: 1, Type: typ}))
	}
	data := inMemory(t, int64(7), int8(2))
	c, tail := converterOver(t, data, 1, typ, datatype.External32), make([]byte, 7)
	assert.EqualValues(t, 5<<levels-1, c.Size())
	require.NoError(t, errOf(c.ReadAt(tail, c.Size()-7)))
	assert.Equal(t, fromHex(t, "0007 02 00000007"), tail)

	a := accumulatorOver(t, data, 1, typ, segment.Sum)
	require.NoError(t, errOf(a.WriteAt(inMemory(t, int8(1), int64(1)), a.Size()-9)))
	assert.Equal(t, inMemory(t, int64(8), int8(3)), data)

	all, err := segment.Stretches(typ, 1, typ.Size()-9, typ.Size())
	require.NoError(t, err)
	for s := range all {
		assert.Equal(t, segment.Stretch{Type: datatype.Int8, Offset: 8, Count: 1, Ordinal: 1<<levels - 2}, s)
		break
	}
}

func TestOneStretchOfPairsAndTheirMembersComesAtOnce(t *testing.T) {
	const copies = 1 << (bits.UintSize - 6)
	mixed, integer := parseType(t, "struct([1, 1], [0, 8], [MPI_2INT, MPI_INT])"), parseType(t, "MPI_INT")
	long := datatype.Must(datatype.Contiguous(copies, mixed))
	typ := datatype.Must(datatype.Struct(datatype.Field{Count: 1, Type: datatype.Int8}, datatype.Field{Count: 1, Offset: 4, Type: long}))
	for _, skipped := range []int{0, 1, 2, 3, 7} {
		all, err := segment.Stretches(typ, 1, 1+4*skipped, typ.Size()-8)
		require.NoError(t, err)
		assert.Equal(t, []segment.Stretch{{Type: integer, Offset: 4 + 4*skipped, Count: 3*copies - 2 - skipped, Ordinal: skipped}}, slices.Collect(all))
	}
}

func TestTypedOperationsOnTheDeepestType(t *testing.T) {
	typ, want := datatype.Uint16, []byte{1, 2}
	data := inMemory(t, uint16(0x0102))
	for i := range 4096 {
		next, value, encoded := datatype.Uint8, inMemory(t, uint8(3)), []byte{3}
		if i%2 == 1 {
			next, value, encoded = datatype.Uint32, inMemory(t, uint32(4)), []byte{0, 0, 0, 4}
		}
		typ = datatype.Must(datatype.Struct(datatype.Field{Count: 1, Type: typ}, datatype.Field{Count: 1, Offset: len(data), Type: next}))
		data, want = append(data, value...), append(want, encoded...)
	}
	got, err := io.ReadAll(converterOver(t, data, 1, typ, datatype.External32))
	require.NoError(t, err)
	assert.Equal(t, want, got)

	sums := make([]byte, len(data))
	require.NoError(t, segment.Reduce(segmentOver(t, sums, 1, typ), segmentOver(t, data, 1, typ), segment.Sum))
	assert.Equal(t, data, sums)

	all, err := segment.Stretches(typ, 1, len(data)-4, len(data))
	require.NoError(t, err)
	assert.Equal(t, []segment.Stretch{{Type: datatype.Uint32, Offset: len(data) - 4, Count: 1, Ordinal: 2047}}, slices.Collect(all))
}

func TestOverwritingAnElementTypeCannotUndoTheCheck(t *testing.T) {
	element := datatype.Must(datatype.NewBasic("small", 2, 1))
	data := make([]byte, 4)
	s := segmentOver(t, data[:2], 1, element)
	a, err := s.Accumulator(segment.Replace)
	require.NoError(t, err)
	all, err := s.Stretches(0, 2)
	require.NoError(t, err)

	*element = *datatype.Int32
	assert.ErrorIs(t, errOf(a.Write([]byte{1, 2, 3, 4})), segment.ErrTruncated)
	assert.Equal(t, []byte{1, 2, 0, 0}, data)
	var seen []byte
	for _, memory := range all {
		seen = append(seen, memory...)
	}
	assert.Equal(t, []byte{1, 2}, seen)
	assert.ErrorIs(t, errOf(s.Accumulator(segment.Sum)), segment.ErrUnsuitable, "the segment still holds the opaque type")
}

// typedLayouts has a type and count for each way to convert and to accumulate.
var typedLayouts = []struct {
	name     string
	count    int
	notation string
}{
	{"every_other", 1, "vector(16384, 1, 2, float32)"},
	{"rows", 1, "vector(128, 64, 66, float64)"},
	{"transpose", 256, "resized(vector(256, 1, 257, float32), 0, 4)"},
	{"list", 512, "indexed([1, 2, 1, 3, 1], [9, 0, 4, 12, 7], float64)"},
	{"struct", 2048, "struct([1, 1, 1, 3], [0, 8, 16, 20], [int8, float64, int16, float32])"},
	{"long", 8192, long8},
	{"bfloat16", 32768, "bfloat16"},
}

// typedCalls returns the calls on one of typedLayouts that move a whole stream.
func typedCalls(tb testing.TB, count int, notation string) (size int64, calls []typedCall) {
	typ := parseType(tb, notation)
	data := make([]byte, count*typ.Extent()+typ.TrueExtent())
	s := segmentOver(tb, data, count, typ)
	c, a := converterOver(tb, data, count, typ, datatype.External32), accumulatorOver(tb, data, count, typ, segment.Sum)
	own, err := segment.NewOp("first", func(*datatype.Type) func(acc, in []byte) { return func(_, _ []byte) {} })
	require.NoError(tb, err)
	p, byUser := make([]byte, s.Size()), accumulatorOver(tb, data, count, typ, own)
	return s.Size(), []typedCall{
		{"own", func() error { return errOf(byUser.WriteAt(p, 0)) }},
		{"pack", func() error { return errOf(s.ReadAt(p, 0)) }},
		{"encode", func() error { return errOf(c.ReadAt(p[:c.Size()], 0)) }},
		{"unpack", func() error { return errOf(s.WriteAt(p, 0)) }},
		{"decode", func() error { return errOf(c.WriteAt(p[:c.Size()], 0)) }},
		{"sum", func() error { return errOf(a.WriteAt(p, 0)) }},
	}
}

type typedCall struct {
	name string
	run  func() error
}

// checkExternal32 converts m, whose elements only need swapping, both ways.
func checkExternal32(t *testing.T, m *message) {
	var want []byte
	for e := range expansion(t, m).Entries() {
		value := slices.Clone(m.mem[m.origin+e.Offset:][:e.Type.Size()])
		if wide(1, 0)[0] == 0 {
			slices.Reverse(value)
		}
		want = append(want, value...)
	}
	var got bytes.Buffer
	require.NoError(t, errOf(converterOver(t, m.mem, m.count, m.typ, datatype.External32).WriteTo(&got)))
	require.True(t, bytes.Equal(want, got.Bytes()), m.typ)

	back := make([]byte, len(m.mem))
	require.NoError(t, errOf(converterOver(t, back, m.count, m.typ, datatype.External32).Fill(&got)))
	require.True(t, bytes.Equal(m.unpacked(len(m.stream)), back), m.typ)
}

func TestLargeMessagesConvertAcrossChunks(t *testing.T) {
	onEachTier(t, func(t *testing.T) {
		for _, l := range typedLayouts[:5] {
			checkExternal32(t, newMessage(t, l.count+1, l.notation))
		}
	})
}

// The blocks are prefixes of one vector, whose long runs are swapped several at a time.
func TestSwappingStopsAtTheEndOfAShortBlock(t *testing.T) {
	checkExternal32(t, newMessage(t, 1, "indexed([2, 4, 1, 3], [5, 0, 13, 9], resized(contiguous(64, float64), 0, 600))"))
}

func TestRecordsConvertBehindAPartThatShrinks(t *testing.T) {
	longs := segmentOver(t, []int64{1, 2}, 2, parseType(t, long8))
	type record struct {
		A, B int16
		C    int32
	}
	records, want := make([]record, 40), fromHex(t, "00000001 00000002")
	for i := range records {
		records[i] = record{int16(i), int16(100 + i), int32(200 + i)}
		want = append(want, 0, byte(i), 0, byte(100+i), 0, 0, 0, byte(200+i))
	}
	joined, err := segment.Join(longs, segmentOver(t, records, len(records), parseType(t, "struct([2, 1], [0, 4], [int16, int32])")))
	require.NoError(t, err)
	c, err := joined.As(datatype.External32)
	require.NoError(t, err)
	got := make([]byte, len(want))
	require.NoError(t, errOf(c.ReadAt(got, 0)))
	assert.Equal(t, want, got)
}

func expansion(t *testing.T, m *message) *fuzz.Map {
	all, err := fuzz.Expand(datatype.Must(datatype.Contiguous(m.count, m.typ)))
	require.NoError(t, err)
	return all
}

func BenchmarkTyped(b *testing.B) {
	for _, l := range typedLayouts {
		size, calls := typedCalls(b, l.count, l.notation)
		for _, call := range calls {
			b.Run("layout="+l.name+"/call="+call.name, func(b *testing.B) {
				b.SetBytes(size)
				for range b.N {
					if err := call.run(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
