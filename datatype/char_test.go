package datatype_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

func TestMPICharReducesAsCChar(t *testing.T) {
	want := map[segment.Op][]byte{segment.Sum: {44, 7}, segment.BitXor: {172, 7}, segment.LogicalAnd: {1, 1}}
	switch runtime.GOOS + "/" + runtime.GOARCH {
	case "linux/amd64", "linux/386", "darwin/arm64": // 200 is -56
		want[segment.Max], want[segment.Min] = []byte{100, 4}, []byte{200, 3}
	case "linux/arm64", "linux/s390x":
		want[segment.Max], want[segment.Min] = []byte{200, 4}, []byte{100, 3}
	}
	char, _ := datatype.Predefined("MPI_CHAR")
	for op, result := range want {
		got := []byte{200, 3}
		dst, err := segment.New(got, 2, char)
		require.NoError(t, err)
		src, err := segment.New([]byte{100, 4}, 2, char)
		require.NoError(t, err)
		require.NoError(t, segment.Reduce(dst, src, op))
		assert.Equal(t, result, got, op)
	}
}
