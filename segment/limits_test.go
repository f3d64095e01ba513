package segment_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// A loop that counts in whole chunks would step past the largest int.
func TestCopyOfTheLongestStream(t *testing.T) {
	if math.MaxInt != math.MaxInt32 || testing.Short() {
		t.Skip("takes seconds with 32-bit counts, and years with more")
	}
	over := func(buf []byte, notation string) *segment.Segment {
		typ := parseType(t, notation)
		s, err := segment.New(buf, math.MaxInt/typ.Size(), parseType(t, fmt.Sprintf("resized(%s, 0, 0)", notation)))
		require.NoError(t, err)
		return s
	}
	for name, sides := range map[string][2]string{
		"direct": {"byte", "byte"},
		"staged": {"vector(2, 499, 500, byte)", "vector(2, 503, 504, byte)"},
	} {
		to, from := make([]byte, 1024), make([]byte, 1024)
		dst, src := over(to, sides[0]), over(from, sides[1])
		n, err := segment.Copy(dst, src)
		require.NoError(t, err, name)
		assert.Equal(t, src.Size(), n, name)
	}
}

func TestZipRefusesRowsOfTooManyCopies(t *testing.T) {
	const copies = math.MaxInt / 4
	typ, buf := parseType(t, "resized(byte, 0, 0)"), make([]byte, 1)
	var rows segment.Segment
	require.NoError(t, segment.ResetRows(&rows, [][]byte{buf}, copies, typ))
	column, err := segment.New(buf, copies, typ)
	require.NoError(t, err)
	require.NoError(t, errOf(segment.Zip(column, column)))
	require.ErrorIs(t, errOf(segment.Zip(column, &rows)), datatype.ErrTooLarge)
}
