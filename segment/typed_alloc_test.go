//go:build !race

// The race detector makes a sync.Pool drop what it is given.

package segment_test

import (
	"cmp"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

func TestTypedCallsDoNotAllocate(t *testing.T) {
	for _, l := range typedLayouts {
		_, calls := typedCalls(t, l.count, l.notation)
		for _, call := range calls {
			var err error
			assert.Zero(t, testing.AllocsPerRun(5, func() { err = call.run() }), "%s %s", call.name, l.name)
			assert.NoError(t, err)
		}
	}
	c, p := converterOver(t, make([]int64, 100), 100, parseType(t, long8), datatype.External32), make([]byte, 3)
	assert.Zero(t, testing.AllocsPerRun(20, func() { _, _ = c.Read(p) }))
	require.NoError(t, errOf(c.Seek(0, io.SeekStart)))
	assert.Zero(t, testing.AllocsPerRun(20, func() { _, _ = c.Write(p) }))
}

func TestReuseDoesNotAllocate(t *testing.T) {
	own, err := segment.NewOp("first", func(*datatype.Type) func(acc, in []byte) { return func(_, _ []byte) {} })
	require.NoError(t, err)
	for _, l := range typedLayouts {
		typ := parseType(t, l.notation)
		data := make([]byte, l.count*typ.Extent()+typ.TrueExtent())
		s, other := segmentOver(t, data, l.count, typ), segmentOver(t, slices.Clone(data), 1, typ)
		joined, err := segment.Join(s, other)
		require.NoError(t, err)
		c := converterOver(t, data, l.count, typ, datatype.External32)
		decoding, err := c.Accumulator(segment.Sum)
		require.NoError(t, err)
		a := accumulatorOver(t, data, l.count, typ, own)
		assert.Zero(t, testing.AllocsPerRun(5, func() {
			for _, next := range [...]*segment.Segment{joined, other, s} {
				err = cmp.Or(err, c.Reset(next), decoding.Reset(next), a.Reset(next))
			}
			err = cmp.Or(err, segment.Reduce(s, other, segment.Sum))
		}), l.name)
		assert.NoError(t, err)
	}
}

func TestBuffersOnTheStackStayThere(t *testing.T) {
	typ := parseType(t, "struct([1, 1], [0, 8], ["+long8+", int16])")
	c, a := converterOver(t, make([]byte, 32), 2, typ, datatype.External32), accumulatorOver(t, make([]byte, 32), 2, typ, segment.Sum)
	assert.Zero(t, testing.AllocsPerRun(5, func() {
		var p [20]byte
		_, _ = c.ReadAt(p[:], 0)
		_, _ = c.WriteAt(p[:12], 0)
		_, _ = a.WriteAt(p[:], 0)
	}))
}
