package segment_test

import (
	"bytes"
	"io"
	"math"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/testrig/guard"
	"github.com/ddt/ddt/segment"
)

func errOf[T any](_ T, err error) error { return err }

func TestNewChecksTheTrueSpanOfAllCopies(t *testing.T) {
	for _, c := range []struct {
		notation      string
		count, lo, hi int
	}{
		{"vector(3, 1, 2, int32)", 2, 0, 40},
		{"resized(int32, 0, 100)", 2, 0, 104},
		{"resized(contiguous(9, int8), 0, 1)", 3, 0, 11},
		{"resized(int32, 0, -8)", 3, -16, 4},
		{"hindexed([1, 1], [50, 30], int16)", 1, 30, 52},
	} {
		typ, buf := parseType(t, c.notation), make([]byte, c.hi-c.lo, 1000)
		require.NoError(t, errOf(segment.NewAt(buf, -c.lo, c.count, typ)), c.notation)
		for _, origin := range []int{-c.lo - 1, -c.lo + 1, math.MaxInt, math.MinInt} {
			assert.ErrorIs(t, errOf(segment.NewAt(buf, origin, c.count, typ)), segment.ErrBounds, "%s from %d", c.notation, origin)
		}
	}
	assert.NoError(t, errOf(segment.New(make([][4]byte, 2), 1, datatype.Int64)))
	assert.ErrorIs(t, errOf(segment.New(make([][2]byte, 3), 1, datatype.Int64)), segment.ErrBounds)
	assert.ErrorIs(t, errOf(segment.New(make([]struct{}, 99), 1, datatype.Byte)), segment.ErrBounds)
	assert.NoError(t, errOf(segment.NewAt([]byte(nil), 7, 0, datatype.Int64)))
}

func TestBadArgumentsAreErrors(t *testing.T) {
	buf := make([]byte, 8)
	s, err := segment.New(buf, 8, datatype.Byte)
	require.NoError(t, err)
	var none *segment.Segment
	for i, err := range []error{
		errOf(segment.New(buf, 1, nil)),
		errOf(segment.New(buf, 1, new(datatype.Type))),
		errOf(segment.Pack(buf, buf, -1, datatype.Byte)),
		segment.Reset(nil, buf, 0, 1, datatype.Byte),
		segment.Reset(s, buf, 0, -1, datatype.Byte),
		errOf(segment.Join(s, nil)),
		errOf(segment.Copy(s, nil)),
		errOf(segment.Copy(nil, s)),
		errOf(s.ReadAt(buf, -1)),
		errOf(s.WriteAt(buf, -1)),
		errOf(s.Seek(-1, io.SeekStart)),
		errOf(s.Seek(0, 3)),
		errOf(s.WriteTo(nil)),
		errOf(s.Fill(nil)),
		errOf(s.Slices(-1, 0)),
		errOf(s.Slices(2, 1)),
		errOf(s.Slices(0, 9)),
		errOf(segment.Runs(datatype.Int32, 2, 0, 9)),
		errOf(segment.RunStart(datatype.Int32, 2, 2)),
		errOf(segment.RunStart(datatype.Int32, 2, -1)),
		errOf(segment.RunPairs(datatype.Int32, 1, datatype.Int64, 1, 0, 8)),
		errOf(segment.RunPairs(datatype.Int64, 1, datatype.Int32, 1, 0, 8)),
		errOf(none.Read(buf)),
		errOf(none.Write(buf)),
		errOf(none.ReadAt(buf, 0)),
		errOf(none.Seek(0, 0)),
		errOf(none.Slices(0, 0)),
	} {
		assert.ErrorIs(t, err, segment.ErrArgument, "case %d", i)
	}
	assert.EqualValues(t, 8, s.Size(), "a failed Reset changes nothing")

	assert.ErrorIs(t, errOf(segment.New(buf, math.MaxInt, datatype.Int16)), segment.ErrOverflow)
	assert.ErrorIs(t, errOf(s.Seek(math.MaxInt64, io.SeekEnd)), segment.ErrOverflow)
	huge, err := segment.New(buf, math.MaxInt, parseType(t, "resized(byte, 0, 0)"))
	require.NoError(t, err)
	assert.ErrorIs(t, errOf(segment.Join(huge, s)), segment.ErrOverflow)
}

func TestOverwritingATypeCannotUndoTheCheck(t *testing.T) {
	typ, buf := parseType(t, "vector(2, 1, 2, byte)"), []byte{1, 2, 3}
	s, err := segment.New(buf, 1, typ)
	require.NoError(t, err)
	*typ = *parseType(t, "vector(2, 1, 1000000, byte)")
	require.NoError(t, iotest.TestReader(s, []byte{1, 3}))
}

func TestTheZeroSegmentIsEmpty(t *testing.T) {
	var s segment.Segment
	require.NoError(t, iotest.TestReader(&s, nil))
	assert.ErrorIs(t, errOf(s.Write([]byte{1})), segment.ErrTruncated)
	assert.NoError(t, errOf(s.WriteTo(io.Discard)))
	assert.NoError(t, errOf(s.Fill(iotest.ErrReader(io.ErrClosedPipe))))
	assert.NoError(t, errOf(segment.Copy(&s, s.Clone())))
	assert.Zero(t, s.NumRuns())
}

func TestReaderContracts(t *testing.T) {
	var parts []*segment.Segment
	var all []byte
	for _, c := range shapes {
		m := newMessage(t, c.count, c.notation)
		require.NoError(t, iotest.TestReader(m.over(t, m.mem), m.stream), c.notation)
		parts, all = append(parts, m.over(t, m.mem), new(segment.Segment)), append(all, m.stream...)
	}
	joined, err := segment.Join(parts...)
	require.NoError(t, err)
	require.NoError(t, iotest.TestReader(joined, all))
}

func TestTooMuchInputIsStoredUpToTheEnd(t *testing.T) {
	buf := make([]byte, 5)
	s, err := segment.New(buf, 1, parseType(t, "vector(3, 1, 2, byte)"))
	require.NoError(t, err)
	n, err := s.WriteAt([]byte{7, 8, 9}, 2)
	assert.ErrorIs(t, err, segment.ErrTruncated)
	assert.Equal(t, 1, n)
	assert.Equal(t, []byte{0, 0, 0, 0, 7}, buf)

	n, err = s.Write([]byte{1, 2, 3, 4})
	assert.EqualError(t, err, "message truncated: 4 bytes at offset 0 of a stream of 3")
	assert.Equal(t, 3, n)
	assert.Equal(t, []byte{1, 0, 2, 0, 3}, buf)
	assert.NoError(t, errOf(s.Write(nil)))
}

func TestPackAndUnpackRefuseAShortStreamUntouched(t *testing.T) {
	typ, buf, stream := parseType(t, "vector(3, 1, 2, byte)"), []byte{1, 2, 3, 4, 5}, []byte{9, 9, 9, 9}
	err := errOf(segment.Pack(stream[:2], buf, 1, typ))
	assert.ErrorIs(t, err, segment.ErrTruncated)
	assert.ErrorIs(t, err, io.ErrShortBuffer)
	err = errOf(segment.Unpack(buf, 1, typ, stream[:2]))
	assert.ErrorIs(t, err, datatype.ErrTruncated)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.Equal(t, []byte{1, 2, 3, 4, 5, 9, 9, 9, 9}, slices.Concat(buf, stream))

	n, err := segment.Pack(stream, buf, 1, typ)
	require.NoError(t, err)
	assert.Equal(t, 3, n)
	assert.Equal(t, []byte{1, 3, 5, 9}, stream)
}

func TestEveryCutBetweenGuardPages(t *testing.T) {
	memory, wire := guard.New(t, 1<<16), guard.New(t, 1<<16)
	onEachTier(t, func(t *testing.T) {
		for _, c := range shapes {
			m := newMessage(t, c.count, c.notation)
			for cut := 0; cut <= len(m.stream); cut += 1 + len(m.stream)/1500*12 {
				mem := memory.Flush(len(m.mem), cut%2 == 0)
				s := m.over(t, mem)
				copy(mem, m.mem)
				for _, r := range [][2]int{{0, cut}, {cut, len(m.stream)}} {
					p := wire.Flush(r[1]-r[0], cut%4 < 2)
					require.NoError(t, errOf(s.ReadAt(p, int64(r[0]))))
					require.True(t, bytes.Equal(m.stream[r[0]:r[1]], p), "%s %v", c.notation, r)
				}

				clear(mem)
				for _, r := range [][2]int{{0, cut}, {cut, len(m.stream)}} {
					p := wire.Flush(r[1]-r[0], cut%4 < 2)
					copy(p, m.stream[r[0]:])
					require.NoError(t, errOf(s.Write(p)))
					require.True(t, bytes.Equal(m.unpacked(r[1]), mem), "%s %v", c.notation, r)
				}
			}
		}
	})
}

func TestAlloc(t *testing.T) {
	for _, c := range []struct {
		notation              string
		count, origin, length int // the last in elements of 4 bytes
	}{
		{"vector(3, 1, 2, int32)", 2, 0, 10},
		{"resized(int8, 0, 10)", 3, 0, 8},
		{"resized(contiguous(5, int32), 0, 4)", 2, 0, 6},
		{"resized(int32, 0, -8)", 3, 24, 7},
		{"resized(hindexed([1], [-3], int16), 0, 2)", 1, 4, 2},
		{"hindexed([1], [-4], MPI_LONG_DOUBLE)", 0, 0, 0},
	} {
		typ := parseType(t, c.notation)
		buf, origin, err := segment.Alloc[[4]byte](c.count, typ)
		require.NoError(t, err)
		assert.Equal(t, []int{c.origin, c.length}, []int{origin, len(buf)}, c.notation)
		assert.NoError(t, errOf(segment.NewAt(buf, origin, c.count, typ)), c.notation)
	}

	aligned := datatype.Must(datatype.HIndexed([]int{1}, []int{-1}, datatype.Must(datatype.NewBasic("wide", 8, 8))))
	_, origin, err := segment.Alloc[[3]int16](1, aligned)
	require.NoError(t, err)
	assert.Equal(t, 24, origin)

	_, _, err = segment.Alloc[struct{}](1, datatype.Byte)
	assert.ErrorIs(t, err, segment.ErrArgument)
	_, _, err = segment.Alloc[int16](math.MaxInt, datatype.Byte)
	assert.ErrorIs(t, err, segment.ErrOverflow)
	if math.MaxInt > math.MaxInt32 {
		_, _, err = segment.Alloc[byte](math.MaxInt/2, datatype.Byte)
		assert.ErrorIs(t, err, segment.ErrOverflow)
	}
}

func TestSlicesOutliveAReset(t *testing.T) {
	s := segmentOver(t, []byte("a-b-c"), 1, parseType(t, "vector(3, 1, 2, byte)"))
	runs, err := s.Slices(0, 3)
	require.NoError(t, err)
	require.NoError(t, segment.Reset(s, []byte("wxyz"), 0, 4, datatype.Byte))
	assert.Equal(t, [][]byte{{'a'}, {'b'}, {'c'}}, slices.Collect(runs))
}
