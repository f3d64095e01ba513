package segment_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

func fromHex(t testing.TB, digits string) []byte {
	b, err := hex.DecodeString(strings.ReplaceAll(digits, " ", ""))
	require.NoError(t, err)
	return b
}

// inMemory returns values one after the other, as the host stores them.
func inMemory(t testing.TB, values ...any) (b []byte) {
	for _, v := range values {
		var err error
		b, err = binary.Append(b, binary.NativeEndian, v)
		require.NoError(t, err)
	}
	return b
}

// wide returns a number of 16 bytes as the host stores it.
func wide(hi, lo uint64) [2]uint64 {
	if binary.NativeEndian.Uint16([]byte{0, 1}) == 1 {
		return [2]uint64{hi, lo}
	}
	return [2]uint64{lo, hi}
}

// x87 returns an extended-precision number, padded to 16 bytes.
func x87(head uint16, mant uint64) (b [16]byte) {
	binary.LittleEndian.PutUint64(b[:], mant)
	binary.LittleEndian.PutUint16(b[8:], head)
	return b
}

func segmentOver[E any](t testing.TB, buf []E, count int, typ *datatype.Type) *segment.Segment {
	s, err := segment.New(buf, count, typ)
	require.NoError(t, err)
	return s
}

func converterOver[E any](t testing.TB, buf []E, count int, typ *datatype.Type, r *datatype.Representation) *segment.Converter {
	c, err := segmentOver(t, buf, count, typ).As(r)
	require.NoError(t, err)
	return c
}

// Types as other platforms have them, which mean the same on every host.
const (
	long8      = `basic("MPI_LONG", 8, 8, int)`
	ulong8     = `basic("MPI_UNSIGNED_LONG", 8, 8, uint)`
	aint4      = `basic("MPI_AINT", 4, 4, int)`
	wchar4     = `basic("MPI_WCHAR", 4, 4, char)`
	longX87    = `basic("MPI_LONG_DOUBLE", 16, 16, x87)`
	longDouble = `basic("MPI_LONG_DOUBLE", 8, 8, float)`
	longPair   = `basic("MPI_LONG_DOUBLE", 16, 16, double_double)`
)

func TestExternal32Bytes(t *testing.T) {
	minusTwoAndAHalf := x87(0xc000, 0xa0<<56)
	for _, tc := range []struct {
		typ    string
		memory any
		want   string
	}{
		{"byte", uint8(0xfe), "fe"},
		{"bool", true, "01"},
		{"MPI_LOGICAL", int32(1), "00000001"},
		{"int16", int16(-2), "fffe"},
		{"uint32", uint32(0x01020304), "01020304"},
		{"int64", int64(0x0102030405060708), "0102030405060708"},
		{"MPI_INTEGER16", wide(1, 2), "0000000000000001 0000000000000002"},
		{"float16", uint16(0x3c00), "3c00"},
		{"float32", float32(1.5), "3fc00000"},
		{"float64", -2.5, "c004000000000000"},
		{"complex64", complex64(1 + 2i), "3f800000 40000000"},
		{"complex128", 1 + 2i, "3ff0000000000000 4000000000000000"},
		{"MPI_COMPLEX32", [2][2]uint64{wide(1, 2), wide(3, 4)}, "0000000000000001 0000000000000002 0000000000000003 0000000000000004"},
		{"MPI_SHORT_INT", struct {
			V, _ int16
			I    int32
		}{V: 1, I: 2}, "0001 00000002"},
		{long8, int64(math.MinInt32), "80000000"},
		{ulong8, uint64(math.MaxUint32), "ffffffff"},
		{aint4, int32(-2), "fffffffffffffffe"},
		{wchar4, uint32(0xfffd), "fffd"},
		{longX87, x87(0x3fff, 1<<63|1), "3fff000000000000 0002000000000000"},
		{longX87, x87(0, 1), "0000000000000000 0002000000000000"},
		{longX87, x87(0xffff, 1<<63), "ffff000000000000 0000000000000000"},
		{`basic("MPI_LONG_DOUBLE", 12, 4, x87)`, [12]byte(minusTwoAndAHalf[:12]), "c000400000000000 0000000000000000"},
		{`basic("MPI_C_LONG_DOUBLE_COMPLEX", 32, 16, x87_complex)`, [2][16]byte{x87(0x3fff, 1<<63), minusTwoAndAHalf},
			"3fff000000000000 0000000000000000 c000400000000000 0000000000000000"},
		{longDouble, 0x1p-1074, "3bcd000000000000 0000000000000000"},
		{`basic("MPI_C_LONG_DOUBLE_COMPLEX", 16, 8, complex)`, 1 - 2.5i, "3fff000000000000 0000000000000000 c000400000000000 0000000000000000"},
		{longPair, [2]float64{1, 0x1p-112}, "3fff000000000000 0000000000000001"},
		{longPair, [2]float64{math.Copysign(0, -1), 0}, "8000000000000000 0000000000000000"},
	} {
		t.Run(tc.typ, func(t *testing.T) {
			typ, memory, want := parseType(t, tc.typ), inMemory(t, tc.memory), fromHex(t, tc.want)
			require.NoError(t, iotest.TestReader(converterOver(t, memory, 1, typ, datatype.External32), want))
			size, err := datatype.External32.PackSize(typ, 3)
			require.NoError(t, err)
			assert.Equal(t, 3*len(want), size)

			back := make([]byte, len(memory))
			c := converterOver(t, back, 1, typ, datatype.External32)
			_, err = c.Fill(iotest.OneByteReader(bytes.NewReader(want)))
			require.NoError(t, errors.Join(err, c.Close()))
			assert.Equal(t, memory, back)
		})
	}
}

func TestExternal32Sizes(t *testing.T) {
	differ := map[string]int{
		"MPI_LONG": 4, "MPI_UNSIGNED_LONG": 4, "MPI_WCHAR": 2, "MPI_AINT": 8, "MPI_LONG_DOUBLE": 16, "MPI_LONG_INT": 8,
		"MPI_C_LONG_DOUBLE_COMPLEX": 32, "MPI_CXX_LONG_DOUBLE_COMPLEX": 32, "MPI_LONG_DOUBLE_INT": 20,
	}
	for typ := range datatype.AllPredefined() {
		want, ok := differ[typ.String()]
		if !ok {
			want = typ.Size()
		}
		got, err := io.ReadAll(converterOver(t, make([]byte, 64), 1, typ, datatype.External32))
		require.NoError(t, err)
		assert.Equal(t, make([]byte, want), got, "%v", typ)
	}
}

func TestExternal32OutOfRange(t *testing.T) {
	for _, tc := range []struct {
		typ    string
		memory any    // is encoded, or else
		stream string // is decoded
		want   string
	}{
		{typ: long8, memory: int64(1 << 31), want: "2147483648 does not fit 4 bytes"},
		{typ: long8, memory: int64(-1<<31 - 1), want: "-2147483649 does not fit 4 bytes"},
		{typ: ulong8, memory: uint64(math.MaxUint64), want: "18446744073709551615 does not fit 4 bytes"},
		{typ: wchar4, memory: '😀', want: "128512 does not fit 2 bytes"},
		{typ: aint4, stream: "0000000080000000", want: "2147483648 does not fit 4 bytes"},
		{typ: longDouble, stream: "43ff000000000000 0000000000000000", want: "too large"},
		{typ: longPair, stream: "43ff000000000000 0000000000000000", want: "too large"},
		{typ: longX87, stream: "7ffeffffffffffff ffffffffffffffff", want: "too large"},
	} {
		var err error
		if typ := parseType(t, tc.typ); tc.memory != nil {
			_, err = io.ReadAll(converterOver(t, inMemory(t, tc.memory), 1, typ, datatype.External32))
		} else {
			_, err = converterOver(t, make([]byte, 16), 1, typ, datatype.External32).Write(fromHex(t, tc.stream))
		}
		assert.ErrorIs(t, err, datatype.ErrRange, tc.typ)
		assert.ErrorContains(t, err, tc.want, tc.typ)
	}
}

func TestConversionErrorNamesTheFirstElement(t *testing.T) {
	// The later column fails in the earlier row.
	data := []int64{1, 2, 3, 4, 5, -1, 1 << 40, 8}
	record := parseType(t, "struct([1, 1], [0, 8], ["+long8+", "+ulong8+"])")
	s, err := segment.Join(segmentOver(t, []int16{9}, 1, datatype.Int16), segmentOver(t, asBytes(t, data), 4, record))
	require.NoError(t, err)
	c, err := s.As(datatype.External32)
	require.NoError(t, err)

	p := bytes.Repeat([]byte{0xee}, 34)
	n, err := c.Read(p)
	var failed *segment.ConversionError
	require.ErrorAs(t, err, &failed)
	assert.Equal(t, 22, n)
	assert.Equal(t, segment.ConversionError{Offset: 22, Element: 6, Type: record.Contents().Fields[1].Type, Err: failed.Err}, *failed)
	assert.Equal(t, fromHex(t, "0009 00000001 00000002 00000003 00000004 00000005 eeeeeeee eeeeeeee eeeeeeee"), p)

	data[5], data[6] = 6, 7
	rest, err := io.ReadAll(c)
	require.NoError(t, err)
	assert.Equal(t, fromHex(t, "00000006 00000007 00000008"), rest)
}

func TestDecodingStopsAtTheFailedElement(t *testing.T) {
	stream := fromHex(t, "0000000000000001 0000000100000000 0000000000000003")
	for cut := range 16 {
		data := []int32{-1, -1, -1}
		c := converterOver(t, data, 3, parseType(t, aint4), datatype.External32)
		_, err := c.Write(stream[:cut])
		require.NoError(t, err)
		n, err := c.Write(stream[cut:])
		require.ErrorIs(t, err, datatype.ErrRange)
		assert.Equal(t, max(8-cut, 0), n)
		assert.Equal(t, []int32{1, -1, -1}, data)

		pos, err := c.Seek(8, io.SeekCurrent)
		require.NoError(t, err)
		_, err = c.Write(stream[pos:])
		require.NoError(t, err)
		assert.Equal(t, []int32{1, -1, 3}, data)
	}
}

func TestConverterSplitElements(t *testing.T) {
	data := []uint32{7, 7}
	c := converterOver(t, data, 2, datatype.Uint32, datatype.External32)
	for off, want := range map[int64][2]int64{-1: {0, 0}, 0: {0, 0}, 3: {0, 4}, 4: {4, 4}, 5: {4, 8}, math.MaxInt64: {8, 8}} {
		below, above := c.Boundaries(off)
		assert.Equal(t, want, [2]int64{below, above}, "offset %d", off)
	}
	refused := func(_ any, err error) { t.Helper(); assert.ErrorIs(t, err, segment.ErrSplitElement) }
	refused(c.WriteAt(make([]byte, 6), 0))
	refused(c.WriteAt(make([]byte, 6), 2))

	_, err := c.Seek(1, io.SeekStart)
	require.NoError(t, err)
	refused(c.Write(make([]byte, 7)))
	refused(c.Fill(iotest.ErrReader(io.ErrClosedPipe)))
	assert.Equal(t, []uint32{7, 7}, data)

	_, err = c.Seek(4, io.SeekStart)
	require.NoError(t, err)
	_, err = c.Write([]byte{1, 2})
	require.NoError(t, err)
	refused(c.Read(make([]byte, 1)))
	refused(c.WriteTo(io.Discard))
	refused(c.Seek(1, io.SeekCurrent))
	refused(nil, c.Close())
	require.NoError(t, c.Close())

	n, err := c.Write([]byte{0, 0, 0, 9, 1})
	assert.Equal(t, 4, n)
	require.ErrorIs(t, err, segment.ErrTruncated)
	assert.Equal(t, []uint32{7, 9}, data)
}

// cappedWriter fails once it has taken room bytes.
type cappedWriter struct {
	got  []byte
	room int
}

func (w *cappedWriter) Write(p []byte) (int, error) {
	n := min(len(p), w.room-len(w.got))
	if w.got = append(w.got, p[:n]...); n < len(p) {
		return n, io.ErrClosedPipe
	}
	return n, nil
}

func TestConverterResumesAfterAnyFailure(t *testing.T) {
	typ, data := parseType(t, "struct([1, 2], [0, 8], ["+long8+", int32])"), inMemory(t, int64(-3), [2]int32{4, 5}, int64(6), [2]int32{7, 8})
	want := fromHex(t, "fffffffd 00000004 00000005 00000006 00000007 00000008")
	for cut := range want {
		c, w := converterOver(t, data, 2, typ, datatype.External32), &cappedWriter{room: cut}
		n, err := c.WriteTo(w)
		require.ErrorIs(t, err, io.ErrClosedPipe)
		assert.EqualValues(t, cut, n)
		w.room = len(want)
		_, err = c.WriteTo(w)
		require.NoError(t, err)
		assert.Equal(t, want, w.got)

		back := make([]byte, len(data))
		c = converterOver(t, back, 2, typ, datatype.External32)
		n, err = c.Fill(bytes.NewReader(want[:cut]))
		require.ErrorIs(t, err, io.ErrUnexpectedEOF)
		assert.EqualValues(t, cut, n)
		rest := bytes.NewReader(append(want[cut:], 0xee))
		_, err = c.Fill(rest)
		require.NoError(t, err)
		assert.Equal(t, 1, rest.Len())
		assert.Equal(t, data, back)
	}
}

func TestConverterReadAtInParallel(t *testing.T) {
	data := make([]int64, 1<<14)
	var want []byte
	for i := range data {
		data[i], want = int64(i), binary.BigEndian.AppendUint32(want, uint32(i))
	}
	c, got := converterOver(t, data, len(data), parseType(t, long8), datatype.External32), make([]byte, len(want))
	var wg sync.WaitGroup
	for off := 0; off < len(got); off += 9001 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			_, err := c.ReadAt(got[off:min(off+9001, len(got))], int64(off))
			assert.NoError(t, err)
		}()
	}
	wg.Wait()
	assert.Equal(t, want, got)
}

func TestUserCodecs(t *testing.T) {
	// Elements larger than a chunk, which shrink to their first byte.
	const size = 40_000
	page := datatype.Must(datatype.NewBasic("page", size, 1))
	calls := 0
	r, err := datatype.NewRepresentation("initials", nil, datatype.Codec{
		Type: page, Size: 1,
		Encode: func(dst, src []byte) (int, error) {
			calls++
			for i := range dst {
				dst[i] = src[i*size]
			}
			return len(dst), nil
		},
		Decode: func(_, _ []byte) (int, error) { return 0, nil },
	})
	require.NoError(t, err)

	data := slices.Concat(bytes.Repeat([]byte{1}, size), bytes.Repeat([]byte{2}, size))
	c := converterOver(t, data, 2, datatype.Must(datatype.NewBasic("page", size, 1)), r)
	got, err := io.ReadAll(c)
	require.NoError(t, err)
	assert.Equal(t, []byte{1, 2}, got)
	assert.Equal(t, 2, calls)

	_, err = c.WriteAt([]byte{3}, 0)
	assert.ErrorContains(t, err, "codec reports 0 of 1 elements and no error")
	assert.EqualValues(t, 1, data[0])

	_, err = segmentOver(t, data, 1, datatype.Int8).As(r)
	assert.ErrorIs(t, err, datatype.ErrNotCovered)
	_, err = segmentOver(t, data, 1, page).As(datatype.External32)
	assert.ErrorIs(t, err, datatype.ErrNotCovered)
}

func TestNilAndZeroConverter(t *testing.T) {
	var c *segment.Converter
	refused := func(_ any, err error) { t.Helper(); assert.ErrorIs(t, err, segment.ErrArgument) }
	refused(c.Read(nil))
	refused(c.ReadAt(nil, 0))
	refused(c.Write(nil))
	refused(c.WriteAt(nil, 0))
	refused(c.Seek(0, 0))
	refused(c.WriteTo(io.Discard))
	refused(c.Fill(strings.NewReader("")))
	refused(nil, c.Close())
	refused(new(segment.Segment).As(nil))

	c = new(segment.Converter)
	refused(c.ReadAt(nil, -1))
	refused(c.WriteAt(nil, -1))
	refused(c.Fill(nil))
	refused(c.WriteTo(nil))
	assert.NoError(t, iotest.TestReader(c, nil))
}

func TestConverterForgetsWhatAWriterRefused(t *testing.T) {
	// Elements at odd offsets, so that the staging buffer ends inside one.
	data := make([]byte, 1+256<<10)
	typ := parseType(t, "struct([1, 32768], [0, 1], [int8, int64])")
	c, err := segmentOver(t, data, 1, typ).As(datatype.External32)
	require.NoError(t, err)
	r, w := io.Pipe()
	require.NoError(t, r.Close())
	_, err = c.WriteTo(w)
	require.ErrorIs(t, err, io.ErrClosedPipe)

	last := data[len(data)-8:]
	copy(last, "abbaabba")
	_, err = io.ReadFull(c, make([]byte, len(data)-len(last)))
	require.NoError(t, err)
	got, err := io.ReadAll(c)
	require.NoError(t, err)
	assert.Equal(t, last, got)
}

func TestZeroRepresentationIsRefusedEvenWithNoData(t *testing.T) {
	_, err := new(segment.Segment).As(new(datatype.Representation))
	assert.ErrorIs(t, err, segment.ErrArgument)
}
