package segment_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ddt/ddt/segment"
)

func TestBoundsErrorsGiveTheExtentAndItsCause(t *testing.T) {
	for _, c := range []struct {
		notation      string
		count, length int
		want          string
	}{
		{"vector(3, 1, 4, int32)", 4, 48, "4 copies lie an extent of 36 bytes apart, each after all of the one before; to interleave them"},
		{"struct([1, 1], [0, 4], [int32, int8])", 10, 50, "extent of 8 bytes apart, padded from 5; if the buffer has no padding"},
		{"int32", 10, 39, "extent of 4 bytes apart, and there is room for 9"},
		{"resized(int32, 0, 16)", 4, 48, "extent of 16 bytes apart, and there is room for 3"},
		{"resized(int32, 0, -4)", 2, 48, "extent of -4 bytes apart, downwards; NewAt"},
		{"resized(int64, 0, 0)", 2, 7, "extent of 0 bytes apart, and even the first is outside"},
	} {
		err := errOf(segment.New(make([]byte, c.length), c.count, parseType(t, c.notation)))
		assert.ErrorIs(t, err, segment.ErrBounds, c.notation)
		assert.ErrorContains(t, err, c.want, c.notation)
	}
	assert.NotContains(t, errOf(segment.New(make([]byte, 3), 1, parseType(t, "int32"))).Error(), "extent")
}
