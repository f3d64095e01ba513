package segment_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/number"
	"github.com/ddt/ddt/segment"
)

func cast(t testing.TB, r *datatype.Representation, from, to string) *datatype.Representation {
	r, err := r.Cast(parseType(t, from), parseType(t, to))
	require.NoError(t, err)
	return r
}

func TestCastBytes(t *testing.T) {
	for _, tc := range []struct {
		from, to     string
		memory, back any
		want         string
	}{
		{"float32", "bfloat16", float32(1 + 0x1p-8), float32(1), "3f80"}, // a tie
		{"float32", "float16", float32(65520), float32(math.Inf(1)), "7c00"},
		{"float64", "float16", 1 + 0x1p-11 + 0x1p-52, 1 + 0x1p-10, "3c01"}, // a tie in float32
		{"float64", "bfloat16", 0x1p-134 + 0x1p-180, 0x1p-133, "0001"},
		{"float64", "MPI_FLOAT", -1e300, math.Inf(-1), "ff800000"},
		{"bfloat16", "float64", uint16(0xc020), uint16(0xc020), "c004000000000000"},
		{"float16", "bfloat16", uint16(0x3c0c), uint16(0x3c10), "3f82"},
		{"int64", "int8", int64(-128), int64(-128), "80"},
		{"uint8", "MPI_LONG", uint8(255), uint8(255), "000000ff"},
		{"MPI_INTEGER16", "uint64", wide(0, 1<<63), wide(0, 1<<63), "8000000000000000"},
		{"int16", "MPI_INTEGER16", int16(-2), int16(-2), "ffffffffffffffff fffffffffffffffe"},
	} {
		r, typ := cast(t, datatype.External32, tc.from, tc.to), parseType(t, tc.from)
		memory, want := inMemory(t, tc.memory), fromHex(t, tc.want)
		c := converterOver(t, memory, 1, typ, r)
		require.NoError(t, iotest.TestReader(c, want), r)
		require.NoError(t, errOf(c.WriteAt(want, 0)), r)
		assert.Equal(t, inMemory(t, tc.back), memory, r)
	}
}

func TestCastOfIntegersChecksTheirRange(t *testing.T) {
	for _, tc := range []struct {
		from, to string
		memory   any
		want     string
	}{
		{"int32", "uint32", int32(-1), "-1 does not fit 4 bytes without a sign"},
		{"uint64", "int64", uint64(1 << 63), "9223372036854775808 does not fit 8 bytes"},
		{"int16", "int8", int16(128), "128 does not fit 1 bytes"},
		{"int64", long8, int64(1 << 31), "2147483648 does not fit 4 bytes"},
		{"MPI_INTEGER16", "uint64", wide(1, 0), "18446744073709551616 does not fit 8 bytes"},
	} {
		_, err := io.ReadAll(converterOver(t, inMemory(t, tc.memory), 1, parseType(t, tc.from), cast(t, datatype.External32, tc.from, tc.to)))
		assert.ErrorIs(t, err, datatype.ErrRange)
		assert.ErrorContains(t, err, tc.want)
	}
}

func TestExternal32DecodesEveryTrueBoolAsOne(t *testing.T) {
	flags := make([]bool, 3)
	require.NoError(t, errOf(converterOver(t, flags, 3, datatype.Bool, datatype.External32).Write([]byte{2, 0, 0xff})))
	assert.Equal(t, []bool{true, false, true}, flags)

	record := make([]byte, 8)
	c := converterOver(t, record, 1, parseType(t, "struct([1, 1, 1], [0, 1, 4], [int8, MPI_C_BOOL, MPI_LOGICAL])"), datatype.External32)
	require.NoError(t, errOf(c.Write(fromHex(t, "02 02 ff000000"))))
	assert.Equal(t, inMemory(t, int8(2), true, int16(0), int32(1)), record)

	for _, size := range []int{2, 4, 8, 16} {
		logical := parseType(t, fmt.Sprint("MPI_LOGICAL", size))
		got, one := make([]byte, 3*size), make([]byte, size)
		stream := slices.Concat(bytes.Repeat([]byte{0xff}, size), one, []byte{0x80}, one[1:])
		require.NoError(t, errOf(converterOver(t, got, 3, logical, datatype.External32).Write(stream)))
		if one[0] = 1; number.BigEndian {
			slices.Reverse(one)
		}
		assert.Equal(t, slices.Concat(one, make([]byte, size), one), got, logical)
	}
}

func TestDecodingAccumulatorKeepsPairsWhole(t *testing.T) {
	data := inMemory(t, 2.0, int32(7), int32(0), 2.0, int32(7))
	narrow := cast(t, cast(t, datatype.External32, "MPI_DOUBLE", "float16"), "MPI_INT", "int64")
	a, err := converterOver(t, data, 2, parseType(t, "MPI_DOUBLE_INT"), narrow).Accumulator(segment.MinLoc)
	require.NoError(t, err)
	for off, want := range map[int64][2]int64{1: {0, 10}, 2: {0, 10}, 3: {0, 10}, 10: {10, 10}, 12: {10, 20}} {
		below, above := a.Boundaries(off)
		assert.Equal(t, want, [2]int64{below, above}, "offset %d", off)
	}

	n, err := a.Write(fromHex(t, "3c00 0000000000000003 3c00 0000000100000000"))
	var failed *segment.ConversionError
	require.ErrorAs(t, err, &failed)
	assert.Equal(t, []int{10, 12, 3}, []int{n, int(failed.Offset), failed.Element})
	assert.Equal(t, inMemory(t, 1.0, int32(3), int32(0), 2.0, int32(7)), data)
}

func TestAccumulatorSeeksAndResets(t *testing.T) {
	first, second, ones := []int32{0, 0}, []int32{10, 20, 30}, inMemory(t, []int32{1, 1, 1})
	a := accumulatorOver(t, first, 2, datatype.Int32, segment.Sum)
	for range 2 {
		require.NoError(t, errOf(a.Seek(0, io.SeekStart)))
		require.NoError(t, errOf(a.Fill(bytes.NewReader(ones))))
	}
	require.NoError(t, errOf(a.Seek(-4, io.SeekEnd)))
	require.NoError(t, errOf(a.Write(ones[:1])))
	assert.ErrorIs(t, errOf(a.Seek(0, io.SeekEnd)), segment.ErrSplitElement)

	unsuitable, err := segment.Join(segmentOver(t, second, 3, datatype.Int32), segmentOver(t, second, 1, datatype.Byte))
	require.NoError(t, err)
	require.ErrorIs(t, a.Reset(unsuitable), segment.ErrUnsuitable)
	require.NoError(t, errOf(a.Write(ones[1:4])))
	assert.Equal(t, []int32{2, 3}, first)

	require.NoError(t, errOf(a.Seek(0, io.SeekStart)))
	require.NoError(t, errOf(a.Write(ones[:3])))
	s := segmentOver(t, second, 3, datatype.Int32)
	require.NoError(t, a.Reset(s))
	require.NoError(t, segment.Reset(s, first, 0, 2, datatype.Int32))
	require.NoError(t, errOf(a.Write(ones)))
	assert.Equal(t, []int32{2, 3, 11, 21, 31}, append(first, second...))

	for _, err := range []error{a.Reset(nil), new(segment.Accumulator).Reset(s), new(segment.Converter).Reset(s), errOf(new(segment.Converter).Accumulator(segment.Op{}))} {
		assert.ErrorIs(t, err, segment.ErrArgument)
	}
}

func TestConverterResets(t *testing.T) {
	c := converterOver(t, []uint16{0x0102}, 1, datatype.Uint16, datatype.External32)
	require.NoError(t, errOf(c.Read(make([]byte, 1))))
	require.ErrorIs(t, c.Reset(segmentOver(t, []byte{0}, 1, datatype.Must(datatype.NewBasic("own", 1, 1)))), datatype.ErrNotCovered)
	assert.EqualValues(t, 2, c.Size())
	require.NoError(t, c.Reset(segmentOver(t, []uint32{0x03040506}, 1, datatype.Uint32)))
	assert.NoError(t, iotest.TestReader(c, []byte{3, 4, 5, 6}))
}

func TestHalfComplexProductIsRoundedOnce(t *testing.T) {
	got := combine(t, "MPI_COMPLEX4", segment.Prod, [2]uint16{0x4e00, 0x0064}, [2]uint16{0x0e8a, 0x3cbf})
	assert.Equal(t, inMemory(t, uint16(0x4f1f)), got[2:]) // 28.484375
}
