package checked

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMathAgreesWithBigIntegers(t *testing.T) {
	edges := []int{
		0, 1, -1, 2, -2, 3, 1 << 15, 1 << 16, -1 << 16,
		math.MaxInt / 2, math.MaxInt/2 + 1, math.MinInt / 2, math.MinInt/2 - 1,
		math.MaxInt - 1, math.MaxInt, math.MinInt + 1, math.MinInt,
	}
	ops := map[string]struct {
		got  func(m *Math, a, b int) int
		want func(z, a, b *big.Int) *big.Int
	}{
		"+": {(*Math).Add, (*big.Int).Add},
		"-": {(*Math).Sub, (*big.Int).Sub},
		"*": {(*Math).Mul, (*big.Int).Mul},
	}
	for name, op := range ops {
		for _, a := range edges {
			for _, b := range edges {
				var m Math
				got := op.got(&m, a, b)
				want := op.want(new(big.Int), big.NewInt(int64(a)), big.NewInt(int64(b)))
				exact := want.Cmp(big.NewInt(int64(got))) == 0
				require.Equal(t, !exact, m.Overflow, "%d %s %d", a, name, b)
			}
		}
	}
}
