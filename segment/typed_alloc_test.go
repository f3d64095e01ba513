//go:build !race

// The race detector makes a sync.Pool drop what it is given.

package segment_test

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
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
