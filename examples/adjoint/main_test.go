package main

import (
	"io"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The energy is 2ab + 3a²b + b²/2, and a particle has 4 + 8 + 2×8 bytes on the wire.
func TestRun(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(&out))
	require.Equal(t, `energy -17.5 from a message of 84 bytes
derivative 0: -22 by adjoints, -22.0000 by differences
derivative 1: 7.75 by adjoints, 7.7500 by differences
`, out.String())
}

func TestAWrongGradientFails(t *testing.T) {
	for _, wrong := range []float64{7.76, math.NaN()} {
		require.ErrorContains(t, check(io.Discard, [2]float64{1.5, -2}, [2]float64{-22, wrong}), "derivative 1")
	}
}
