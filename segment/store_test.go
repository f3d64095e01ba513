package segment_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// The two lists that ResetIndexed takes turns with must not outgrow each other.
func TestResetIndexedSettlesAfterAListGrows(t *testing.T) {
	buf, indexes := make([]byte, 1), make([]int, 30000)
	var s segment.Segment
	for n := 10; n <= len(indexes); n += n / 3 {
		reset := func() {
			if err := segment.ResetIndexed(&s, buf, indexes[:n], datatype.Byte); err != nil {
				t.Fatal(err)
			}
		}
		require.Zero(t, testing.AllocsPerRun(2, reset), "%d indexes", n)
	}
}
