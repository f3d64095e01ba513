package signature

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryWayToRepeatAgrees(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		codes := 1 + rng.IntN(1<<rng.IntN(20))
		h := Of(rng.Uint64N(Prime), codes)
		r, appended := NewRepeatable(h, codes), Of(0, 0)
		for n := range 40 {
			require.Equal(t, appended, h.Times(n))
			require.Equal(t, appended, r.Times(n))
			appended = appended.Then(h)
		}
		n := rng.IntN(math.MaxInt / codes)
		require.Equal(t, h.Times(n), r.Times(n))
	}
}

func TestASequenceAsLongAsTheOrderOfTheBaseRepeats(t *testing.T) {
	require.Equal(t, Hash{15, 1}, NewRepeatable(Hash{5, 1}, 0).Times(3))
}
