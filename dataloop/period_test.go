package dataloop

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPeriodHoldsForTheWholeList(t *testing.T) {
	for _, c := range []struct {
		offsets []int
		want    int
	}{
		{[]int{0, 1, 2, 3}, 1},
		{[]int{0, 1, 3, 4}, 2},
		{[]int{0, 1, 3, 5}, 4},
		{[]int{0, 2, 4, 10, 12, 14}, 3},
		{[]int{0, 1, 3, 4, 10, 11, 13, 14}, 4},
		{[]int{0, 1, 3, 4, 6, 7, 9, 10}, 2},
	} {
		assert.Equal(t, c.want, period(c.offsets, func(int, int) bool { return true }), "%v", c.offsets)
	}
}
