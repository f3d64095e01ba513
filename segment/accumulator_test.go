package segment_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/segment"
)

func accumulatorOver[E any](t testing.TB, buf []E, count int, typ *datatype.Type, op segment.Op) *segment.Accumulator {
	a, err := segmentOver(t, buf, count, typ).Accumulator(op)
	require.NoError(t, err)
	return a
}

// combine returns one element after op, which runs at an odd address and gets
// its input a byte at a time.
func combine(t *testing.T, notation string, op segment.Op, old, in any) []byte {
	memory := append([]byte{0}, inMemory(t, old)...)[1:]
	a := accumulatorOver(t, memory, 1, parseType(t, notation), op)
	for b := range slices.Chunk(inMemory(t, in), 1) {
		require.NoError(t, errOf(a.Write(b)))
	}
	require.NoError(t, a.Close())
	return memory
}

type doubleInt struct {
	Value float64
	Index int32
}

func TestPredefinedOps(t *testing.T) {
	minusZero, nan := math.Copysign(0, -1), math.NaN()
	for _, tc := range []struct {
		typ           string
		op            segment.Op
		old, in, want any
	}{
		{"int8", segment.Sum, int8(127), int8(1), int8(-128)},
		{"uint16", segment.Prod, uint16(257), uint16(256), uint16(256)},
		{"int32", segment.Min, int32(1), int32(-1), int32(-1)},
		{"uint32", segment.Min, uint32(1), uint32(math.MaxUint32), uint32(1)},
		{"int64", segment.LogicalAnd, int64(1 << 40), int64(2), int64(1)},
		{"MPI_LOGICAL", segment.LogicalXor, int32(-1), int32(1), int32(0)},
		{"bool", segment.LogicalOr, false, true, true},
		{"byte", segment.BitAnd, byte(0b1100), byte(0b1010), byte(0b1000)},
		{"MPI_COUNT", segment.BitOr, int64(0b1100), int64(0b1010), int64(0b1110)},
		{"MPI_INTEGER", segment.BitXor, int32(0b1100), int32(0b1010), int32(0b0110)},
		{"MPI_INTEGER16", segment.Sum, wide(0, math.MaxUint64), wide(0, 1), wide(1, 0)},
		{"MPI_INTEGER16", segment.Max, wide(1<<63, 9), wide(0, 1), wide(0, 1)},
		{"float64", segment.Min, 0.0, minusZero, minusZero},
		{"float64", segment.Max, minusZero, 0.0, 0.0},
		{"float16", segment.Sum, uint16(0x6800), uint16(0x3c00), uint16(0x6800)},  // 2048 + 1 ties to even
		{"float16", segment.Prod, uint16(0x5c00), uint16(0x5c00), uint16(0x7c00)}, // 256² overflows
		{"bfloat16", segment.Sum, uint16(0x4381), uint16(0x3f80), uint16(0x4382)}, // 258 + 1
		{"bfloat16", segment.Min, uint16(0x0000), uint16(0x8000), uint16(0x8000)},
		{"complex64", segment.Prod, complex64(1 + 2i), complex64(3 + 4i), complex64(-5 + 10i)},
		{"complex128", segment.Sum, 1 + 2i, 3 + 4i, 4 + 6i},
		{"MPI_REAL16", segment.Sum, wide(0x3fff<<48, 0), wide(0x3f8f<<48, 0), wide(0x3fff<<48, 1)},
		{longX87, segment.Sum, x87(0x3fff, 1<<63), x87(0x3fc0, 1<<63), x87(0x3fff, 1<<63|1)},
		{longX87, segment.Min, x87(0, 0), x87(0x8000, 0), x87(0x8000, 0)},
		{longPair, segment.Sum, [2]float64{1, 0}, [2]float64{0x1p-200, 0}, [2]float64{1, 0x1p-200}},
		{longPair, segment.Prod, [2]float64{1 + 0x1p-52, 0}, [2]float64{1 + 0x1p-52, 0}, [2]float64{1 + 0x1p-51, 0x1p-104}},
		{longPair, segment.Max, [2]float64{1, -0x1p-90}, [2]float64{1, 0}, [2]float64{1, 0}},
		{`basic("z", 32, 16, double_double_complex)`, segment.Prod, [4]float64{1, 0, 2, 0}, [4]float64{3, 0, 4, 0}, [4]float64{-5, 0, 10, 0}},
		{"MPI_DOUBLE_INT", segment.MinLoc, doubleInt{2, 1}, doubleInt{1, 9}, doubleInt{1, 9}},
		{"MPI_DOUBLE_INT", segment.MaxLoc, doubleInt{2, 5}, doubleInt{2, -3}, doubleInt{2, -3}},
		{"MPI_DOUBLE_INT", segment.MinLoc, doubleInt{0, 1}, doubleInt{minusZero, 2}, doubleInt{0, 1}},
		{"MPI_DOUBLE_INT", segment.MaxLoc, doubleInt{9, 1}, doubleInt{nan, 2}, doubleInt{nan, 2}},
		{"MPI_DOUBLE_INT", segment.MinLoc, doubleInt{nan, 2}, doubleInt{-9, 1}, doubleInt{nan, 2}},
		{"MPI_DOUBLE_INT", segment.MinLoc, doubleInt{nan, 2}, doubleInt{nan, 1}, doubleInt{nan, 1}},
		{"MPI_CHAR", segment.Replace, byte('a'), byte('b'), byte('b')},
		{"MPI_CHAR", segment.NoOp, byte('a'), byte('b'), byte('a')},
	} {
		assert.Equal(t, inMemory(t, tc.want), combine(t, tc.typ, tc.op, tc.old, tc.in), "%v of %s", tc.op, tc.typ)
	}
}

func TestNaNSpreads(t *testing.T) {
	for notation, v := range map[string]struct {
		one, nan any
		isNaN    func(b []byte) bool
	}{
		"float64":  {1.0, math.NaN(), func(b []byte) bool { return math.IsNaN(math.Float64frombits(binary.NativeEndian.Uint64(b))) }},
		"float16":  {uint16(0x3c00), uint16(0x7c01), func(b []byte) bool { return binary.NativeEndian.Uint16(b)&0x7fff > 0x7c00 }},
		"bfloat16": {uint16(0x3f80), uint16(0x7f81), func(b []byte) bool { return binary.NativeEndian.Uint16(b)&0x7fff > 0x7f80 }},
		longX87:    {x87(0x3fff, 1<<63), x87(0x7fff, 3<<62), func(b []byte) bool { return [16]byte(b) == x87(0x7fff, 3<<62) }},
	} {
		for _, op := range []segment.Op{segment.Sum, segment.Prod, segment.Min, segment.Max} {
			assert.True(t, v.isNaN(combine(t, notation, op, v.one, v.nan)), "%v of %s", op, notation)
			assert.True(t, v.isNaN(combine(t, notation, op, v.nan, v.one)), "%v of %s", op, notation)
		}
	}
}

func TestUnsuitableOpsAreRefused(t *testing.T) {
	picky, err := segment.NewOp("picky", func(*datatype.Type) func(acc, in []byte) { return nil })
	require.NoError(t, err)
	for notation, op := range map[string]segment.Op{
		"byte": segment.Sum, "MPI_CHARACTER": segment.Max, "bool": segment.BitOr, "float32": segment.LogicalAnd,
		"complex64": segment.Min, "MPI_INTEGER": segment.LogicalOr, "MPI_2INT": segment.Sum, "int32": segment.MinLoc, "int8": picky,
	} {
		_, err := segmentOver(t, make([]byte, 8), 1, parseType(t, notation)).Accumulator(op)
		assert.ErrorIs(t, err, segment.ErrUnsuitable)
		assert.ErrorContains(t, err, fmt.Sprintf("%v of %s", op, notation))
	}
}

func TestAnEntryNamedTwiceGetsBothTurns(t *testing.T) {
	digits, err := segment.NewOp("digits", func(*datatype.Type) func(acc, in []byte) {
		return func(acc, in []byte) {
			for i := range acc {
				acc[i] = 10*acc[i] + in[i]
			}
		}
	})
	require.NoError(t, err)
	for op, want := range map[segment.Op][]uint8{segment.Sum: {1, 5, 9, 6}, segment.Replace: {1, 3, 5, 6}, digits: {1, 23, 45, 6}} {
		data := make([]uint8, 4)
		require.NoError(t, errOf(accumulatorOver(t, data, 1, parseType(t, "vector(3, 2, 1, uint8)"), op).Write([]byte{1, 2, 3, 4, 5, 6})))
		assert.Equal(t, want, data, "%v", op)
	}
}

func TestSumsFollowTheTypeMap(t *testing.T) {
	squares := make([]int, 1500)
	for i := range squares {
		squares[i] = i * i % 1009
	}
	for name, typ := range map[string]*datatype.Type{
		"rows that share one entry":   parseType(t, "hvector(2, 1, 8, vector(3, 1, 2, uint16))"),
		"planes that share one entry": parseType(t, "hvector(2, 1, 28, hvector(2, 1, 20, vector(3, 1, 2, uint16)))"),
		"a long list of short blocks": datatype.Must(datatype.IndexedBlock(1, squares, datatype.Uint16)),
	} {
		entries, err := fuzz.Expand(typ)
		require.NoError(t, err)
		got, want := make([]uint16, typ.Extent()/2), make([]uint16, typ.Extent()/2)
		var in []uint16
		for e := range entries.Entries() {
			in = append(in, uint16(len(in)+1))
			want[e.Offset/2] += uint16(len(in))
		}
		require.NoError(t, errOf(accumulatorOver(t, got, 1, typ, segment.Sum).Write(inMemory(t, in))))
		assert.Equal(t, want, got, name)
	}
}

func TestAccumulatorKeepsPairsWhole(t *testing.T) {
	data := []int16{5, -1, 7, 7} // a short, a gap and an int
	a := accumulatorOver(t, asBytes(t, data), 1, parseType(t, "MPI_SHORT_INT"), segment.MaxLoc)
	stream := inMemory(t, int16(6), int32(0))
	assert.ErrorIs(t, errOf(a.WriteAt(stream[:2], 0)), segment.ErrSplitElement)
	assert.ErrorIs(t, errOf(a.Fill(bytes.NewReader(stream[:2]))), io.ErrUnexpectedEOF)
	assert.ErrorContains(t, a.Close(), "only 2 bytes of the element at [0, 6)")
	assert.Equal(t, []int16{5, -1, 7, 7}, data)

	n, err := a.WriteAt(append(stream, 1), 0)
	assert.ErrorIs(t, err, segment.ErrTruncated)
	assert.EqualValues(t, a.Size(), n)
	assert.Equal(t, []int16{6, -1, 0, 0}, data)
}

// Under -race, a store to a gap is a race with the other writer.
func TestAccumulatorsShareAnArray(t *testing.T) {
	for _, notation := range []string{"vector(64, 1, 2, int16)", "vector(8, 1, 1, resized(vector(8, 1, 16, int16), 0, 4))"} {
		data, done := make([]int16, 128), make(chan error)
		for i := range 2 {
			a := accumulatorOver(t, data[i:], 1, parseType(t, notation), segment.Sum)
			ones := inMemory(t, slices.Repeat([]int16{1}, 64))
			for _, off := range []int{0, 64} {
				go func() { done <- errOf(a.WriteAt(ones[off:][:64], int64(off))) }()
			}
		}
		for range 4 {
			require.NoError(t, <-done)
		}
		assert.Equal(t, slices.Repeat([]int16{1}, 128), data)
	}
}

func TestReduceChecksBeforeItChangesAnything(t *testing.T) {
	data, ones := []int32{1, 2, 3, 4}, []int32{1, 1, 1, 1, 1}
	dst, err := segment.Join(segmentOver(t, data, 2, datatype.Int32), segmentOver(t, asBytes(t, data[2:]), 2, datatype.Uint32))
	require.NoError(t, err)

	var mismatch *datatype.MismatchError
	require.ErrorAs(t, segment.Reduce(dst, segmentOver(t, ones, 4, datatype.Int32), segment.Sum), &mismatch)
	assert.Equal(t, 2, mismatch.Element)
	assert.ErrorIs(t, segment.Reduce(dst, segmentOver(t, ones, 5, datatype.Int32), segment.Sum), segment.ErrTruncated)
	assert.ErrorIs(t, segment.Reduce(dst, segmentOver(t, ones, 2, datatype.Int32), segment.MinLoc), segment.ErrUnsuitable)
	pairs := segmentOver(t, data, 2, parseType(t, "MPI_2INT"))
	assert.ErrorIs(t, segment.Reduce(pairs, segmentOver(t, ones, 3, datatype.Int32), segment.MinLoc), segment.ErrSplitElement)
	assert.Equal(t, []int32{1, 2, 3, 4}, data)

	require.NoError(t, segment.Reduce(dst, segmentOver(t, ones, 2, parseType(t, "MPI_INT")), segment.Sum))
	assert.Equal(t, []int32{2, 3, 3, 4}, data)
}

func TestReduceJoinsPartsThatNoOneTypeCouldHold(t *testing.T) {
	deepest := datatype.Int32
	for range 4096 {
		deepest = datatype.Must(datatype.Dup(deepest))
	}
	types := []*datatype.Type{
		datatype.Must(datatype.Resized(datatype.Int32, math.MinInt, 4)),
		datatype.Must(datatype.Resized(datatype.Int32, math.MaxInt-4, 4)),
		deepest,
	}
	join := func(data []int32) *segment.Segment {
		var parts []*segment.Segment
		for i, typ := range types {
			parts = append(parts, segmentOver(t, data[i:], 1, typ))
		}
		s, err := segment.Join(parts...)
		require.NoError(t, err)
		return s
	}
	data := []int32{1, 2, 3}
	require.NoError(t, segment.Reduce(join(data), join([]int32{10, 20, 30}), segment.Sum))
	assert.Equal(t, []int32{11, 22, 33}, data)
}

func TestBadArgumentsOfAccumulators(t *testing.T) {
	var a *segment.Accumulator
	s := new(segment.Segment)
	for _, err := range []error{
		errOf(a.Write(nil)), errOf(a.WriteAt(nil, 0)), errOf(a.Fill(new(bytes.Buffer))), a.Close(),
		errOf(s.Accumulator(segment.Op{})), errOf(segment.NewOp("none", nil)),
		segment.Reduce(nil, s, segment.Sum), segment.Reduce(s, nil, segment.Sum),
	} {
		assert.ErrorIs(t, err, segment.ErrArgument)
	}
	assert.ErrorIs(t, errOf(new(segment.Accumulator).Write([]byte{1})), segment.ErrTruncated)
	assert.NoError(t, segment.Reduce(s, s, segment.Sum))
}
