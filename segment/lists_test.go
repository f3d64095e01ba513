package segment_test

import (
	"fmt"
	"io"
	"math"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// streamOf returns the whole stream, wherever a cursor stands.
func streamOf(t *testing.T, r interface {
	io.ReaderAt
	Size() int64
},
) string {
	t.Helper()
	stream, err := io.ReadAll(io.NewSectionReader(r, 0, r.Size()))
	require.NoError(t, err)
	return string(stream)
}

func indexed[E any](t *testing.T, buf []E, typ *datatype.Type, indexes ...int) *segment.Segment {
	t.Helper()
	s := new(segment.Segment)
	require.NoError(t, segment.ResetIndexed(s, buf, indexes, typ))
	return s
}

func inRows[E any](t *testing.T, count int, typ *datatype.Type, rows ...[]E) *segment.Segment {
	t.Helper()
	s := new(segment.Segment)
	require.NoError(t, segment.ResetRows(s, rows, count, typ))
	return s
}

// refusesIndexes puts each bad index at every position of a list.
func refusesIndexes[I segment.Integer](t *testing.T, bad ...I) {
	buf := make([]int64, 100)
	var s segment.Segment
	for _, index := range append(bad, 100, ^I(0)) {
		for at := range 11 {
			indexes := []I{0, 99, 1, 98, 2, 97, 3, 96, 4, 95, 5, 100}
			require.NoError(t, segment.ResetIndexed(&s, buf, indexes[:11], datatype.Int64))
			indexes[at] = index
			err := segment.ResetIndexed(&s, buf, indexes, datatype.Int64)
			require.ErrorIs(t, err, segment.ErrBounds, "%T", index)
			assert.ErrorContains(t, err, fmt.Sprintf("indexes[%d] = %d,", at, index))
		}
	}
}

// The large indexes would be valid if they, or their offsets, were cut to 32 or 64 bits.
func TestTheFirstBadIndexIsNamed(t *testing.T) {
	type cell int16
	refusesIndexes[int8](t, math.MinInt8, math.MaxInt8)
	refusesIndexes[cell](t, math.MinInt16, math.MaxInt16)
	refusesIndexes[int32](t, math.MinInt32, math.MaxInt32, 1<<29)
	refusesIndexes[int64](t, math.MinInt64, math.MaxInt64, 1<<29, 1<<32, -1<<32, 1<<61, -1<<61)
	refusesIndexes[int](t, math.MinInt, math.MaxInt, math.MaxInt/4+1)
	refusesIndexes[uint8](t, 1<<7)
	refusesIndexes[uint16](t, 1<<15)
	refusesIndexes[uint32](t, 1<<29, 1<<31)
	refusesIndexes[uint64](t, 1<<32, 1<<61, 1<<63)
	refusesIndexes[uint](t, math.MaxInt+1)
	refusesIndexes[uintptr](t, math.MaxInt+1)
}

func TestIndexesWithExtentsOfAnySign(t *testing.T) {
	const letters = "abcdefghijk"
	var s segment.Segment
	for extent := -4; extent <= 4; extent++ {
		for displ := -14; displ <= 14; displ++ {
			typ := parseType(t, fmt.Sprintf("resized(hindexed([2], [%d], byte), 0, %d)", displ, extent))
			for index := -30; index <= 30; index++ {
				err := segment.ResetIndexed(&s, []byte(letters), []int8{int8(index)}, typ)
				if at := displ + index*extent; at < 0 || at+2 > len(letters) {
					require.ErrorIs(t, err, segment.ErrBounds, "%v at %d", typ, index)
				} else {
					require.NoError(t, err, "%v at %d", typ, index)
					require.Equal(t, letters[at:at+2], streamOf(t, &s), "%v at %d", typ, index)
				}
			}
		}
	}

	down := parseType(t, "resized(byte, 0, -1)")
	assert.ErrorIs(t, segment.ResetIndexed(&s, []byte(letters), []uint64{math.MaxUint64}, down), segment.ErrBounds, "that is not -1")
	still := parseType(t, "resized(byte, 0, 0)")
	require.NoError(t, segment.ResetIndexed(&s, []byte(letters), []uint64{math.MaxUint64, 0, 1 << 63}, still))
	assert.Equal(t, "aaa", streamOf(t, &s))
}

func TestListsAreCopied(t *testing.T) {
	indexes, rows := []int{2, 0, 1}, [][]byte{[]byte("ab"), []byte("cde")}
	picked, both := indexed(t, []byte("abc"), datatype.Byte, indexes...), inRows(t, 2, datatype.Byte, rows...)
	indexes[0], rows[0] = math.MaxInt, nil
	assert.Equal(t, "cab", streamOf(t, picked))
	assert.Equal(t, "abcd", streamOf(t, both))
}

func TestListsWithoutData(t *testing.T) {
	empty := parseType(t, "contiguous(0, byte)")
	for _, s := range []*segment.Segment{
		indexed[byte](t, nil, datatype.Byte), indexed[byte](t, nil, empty, -5, 1000),
		inRows[byte](t, 3, datatype.Byte), inRows[byte](t, 0, datatype.Byte, nil, nil), inRows[byte](t, 3, empty, nil),
	} {
		assert.Empty(t, streamOf(t, s))
		assert.Zero(t, s.NumRuns())
		assert.Zero(t, s.Clone().Size())
	}
}

func TestRunsMergeBetweenIndexesButNotRows(t *testing.T) {
	buf := []byte("abcdef")
	assert.Equal(t, 2, indexed(t, buf, datatype.Byte, 3, 4, 5, 0, 1).NumRuns())
	assert.Equal(t, 2, inRows(t, 3, datatype.Byte, buf[:3], buf[3:]).NumRuns())
}

func TestRowsLiveAsLongAsTheirSegment(t *testing.T) {
	const count = 50
	var (
		s, join   segment.Segment
		collected atomic.Int32
		want      []byte
	)
	rows := make([][]byte, count)
	for i := range rows {
		row := new([64]byte)
		runtime.SetFinalizer(row, func(*[64]byte) { collected.Add(1) })
		row[0], rows[i], want = byte(i), row[:], append(want, byte(i))
	}
	survive := func(holder *segment.Segment) {
		for range 3 {
			runtime.GC()
			runtime.Gosched()
		}
		require.Zero(t, collected.Load())
		require.Equal(t, string(want), streamOf(t, holder))
	}
	require.NoError(t, segment.ResetRows(&s, rows, 1, datatype.Byte))
	clear(rows)
	survive(&s)

	require.NoError(t, segment.ResetJoin(&join, &s))
	require.NoError(t, segment.Reset(&s, want, 0, 1, datatype.Byte))
	survive(&join)

	require.NoError(t, segment.ResetJoin(&join))
	assert.Eventually(t, func() bool {
		runtime.GC()
		return collected.Load() == count
	}, time.Minute, time.Millisecond, "rebinding lets go of the rows")
	runtime.KeepAlive(&s)
	runtime.KeepAlive(&join)
}

func TestStructsWithStringsInEveryKindOfSegment(t *testing.T) {
	type star struct {
		Name string
		Mass int64
		Kind int32
	}
	stars := func() []star { return []star{{"Sirius", 1, 10}, {"Vega", 2, 20}, {"Deneb", 3, 30}} }
	mass, kind := datatype.Must(datatype.FieldsOf[star]("Mass")), datatype.Must(datatype.FieldsOf[star]("Kind"))
	both := datatype.Must(datatype.FieldsOf[star]("Mass", "Kind"))
	binders := map[string]func([]star) *segment.Segment{
		"indexed": func(v []star) *segment.Segment { return indexed(t, v, both, 2, 0) },
		"rows":    func(v []star) *segment.Segment { return inRows(t, 1, both, v[2:], v) },
		"joined":  func(v []star) *segment.Segment { return joined(t, indexed(t, v, both, 2), segmentOver(t, v, 1, both)) },
		"zipped": func(v []star) *segment.Segment {
			return zipped(t, indexed(t, v, mass, 2, 0), inRows(t, 1, kind, v[2:], v))
		},
	}
	for from, bindSrc := range binders {
		for to, bindDst := range binders {
			got := []star{{Name: "a"}, {Name: "b"}, {Name: "c"}}
			src, dst := bindSrc(stars()), bindDst(got)
			require.NoError(t, segment.Match(src, dst))
			require.NoError(t, errOf(segment.Copy(dst, src)))
			assert.Equal(t, []star{{"a", 1, 10}, {"b", 0, 0}, {"c", 3, 30}}, got, "%s to %s", from, to)
		}
	}

	// An extent of one byte makes the index decide which field is met.
	var s segment.Segment
	at := int(unsafe.Offsetof(star{}.Mass))
	require.NoError(t, segment.ResetIndexed(&s, stars(), []int{at, at + 1}, datatype.Byte))
	for _, err := range []error{
		segment.ResetIndexed(&s, stars(), []int{at, at - 1}, datatype.Byte),
		segment.ResetRows(&s, [][]star{stars()}, 1, datatype.Byte),
	} {
		assert.ErrorIs(t, err, segment.ErrPointers)
		assert.ErrorContains(t, err, "field Name (string)")
	}
}
