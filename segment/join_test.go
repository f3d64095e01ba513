package segment_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

func joined(t *testing.T, parts ...*segment.Segment) *segment.Segment {
	t.Helper()
	s, err := segment.Join(parts...)
	require.NoError(t, err)
	return s
}

func zipped(t *testing.T, parts ...*segment.Segment) *segment.Segment {
	t.Helper()
	s, err := segment.Zip(parts...)
	require.NoError(t, err)
	return s
}

func text(t *testing.T, letters string) *segment.Segment {
	t.Helper()
	return segmentOver(t, []byte(letters), len(letters), datatype.Byte)
}

func TestZipTakesOneCopyOfEachPart(t *testing.T) {
	pairs := segmentOver(t, []byte("AaBbCcDd"), 4, datatype.Int16)
	rows := inRows(t, 2, datatype.Byte, []byte("12-"), []byte("34"))
	nothing := segmentOver[byte](t, nil, 4, parseType(t, "contiguous(0, byte)"))
	assert.Equal(t, "Aa1zBb2yCc3xDd4w", streamOf(t, zipped(t, pairs, nothing, rows, indexed(t, []byte("wxyz"), datatype.Byte, 3, 2, 1, 0))))
	assert.Equal(t, "1234", streamOf(t, zipped(t, nothing, rows)))
	assert.Equal(t, "<1133>", streamOf(t, joined(t, text(t, "<"), zipped(t, text(t, "13"), text(t, "13")), text(t, ">"))))
	assert.Empty(t, streamOf(t, zipped(t)))
	assert.Empty(t, streamOf(t, zipped(t, text(t, ""), new(segment.Segment))))
}

func TestASegmentMayBeItsOwnPart(t *testing.T) {
	s := indexed(t, []byte("abc"), datatype.Byte, 2, 0)
	require.NoError(t, segment.ResetZip(s, indexed(t, []byte("12"), datatype.Byte, 1, 0), s))
	assert.Equal(t, "2c1a", streamOf(t, s))
	require.NoError(t, segment.ResetJoin(s, text(t, "-"), s, s))
	assert.Equal(t, "-2c1a2c1a", streamOf(t, s))
}

func TestEveryKindOfSegmentKnowsItsElements(t *testing.T) {
	record := parseType(t, "struct([1, 1], [0, 8], [int16, float64])")
	records := func(n int) []byte { return make([]byte, 16*n) }
	plain, other := segmentOver(t, records(2), 2, record), segmentOver(t, records(2), 3, datatype.Int16)
	for name, s := range map[string]*segment.Segment{
		"indexed": indexed(t, records(9), record, 8, 3),
		"rows":    inRows(t, 1, record, records(1), records(1)),
		"joined":  joined(t, indexed(t, records(9), record, 8), inRows(t, 1, record, records(1))),
		"zipped":  zipped(t, indexed(t, make([]int16, 9), datatype.Int16, 8, 3), inRows(t, 2, datatype.Float64, records(1))),
	} {
		assert.Equal(t, datatype.Must(datatype.Contiguous(2, record)).Signature(), s.Signature(), name)
		assert.NoError(t, segment.Match(s, plain), name)
		assert.NoError(t, segment.Match(plain, s), name)
		assert.ErrorContains(t, segment.Match(other, s), "element 1 is sent as int16 but received as float64", name)
		assert.ErrorIs(t, segment.Match(s, segmentOver(t, records(1), 1, record)), segment.ErrTruncated, name)
		for off, want := range map[int64][2]int64{1: {0, 2}, 2: {2, 2}, 9: {2, 10}, 10: {10, 10}, 11: {10, 12}, 13: {12, 20}, 21: {20, 20}} {
			below, above := s.Boundaries(off)
			assert.Equal(t, want, [2]int64{below, above}, "%s at %d", name, off)
		}
		assert.False(t, s.MayOverlap(), name)
	}
}

func TestOverlapBetweenIndexesRowsAndColumns(t *testing.T) {
	buf := make([]int32, 8)
	pick := func(indexes ...int) *segment.Segment { return indexed(t, buf, datatype.Int32, indexes...) }
	assert.True(t, pick(5, 1, 5).MayOverlap())
	assert.False(t, pick(5, 1, 4).MayOverlap())
	assert.True(t, inRows(t, 3, datatype.Int32, buf[2:], buf).MayOverlap())
	assert.False(t, inRows(t, 2, datatype.Int32, buf[2:], buf).MayOverlap())
	assert.True(t, zipped(t, pick(0, 1), pick(2, 0)).MayOverlap())
	assert.False(t, zipped(t, pick(0, 1), pick(3, 2)).MayOverlap())
	assert.True(t, joined(t, pick(1), inRows(t, 2, datatype.Int32, buf)).MayOverlap())
	assert.False(t, joined(t, pick(2), inRows(t, 2, datatype.Int32, buf)).MayOverlap())
}
