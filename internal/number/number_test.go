package number

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Every number comes back, and between two neighbours the middle goes to the even one.
func TestHalvesRoundToNearestEven(t *testing.T) {
	for _, f := range []struct {
		from          func(uint16) float32
		to            func(float32) uint16
		one, infinity uint16
		least         float32
		beyond        float64 // the number that would follow the largest
	}{
		{FromFloat16, ToFloat16, 0x3c00, 0x7c00, 0x1p-24, 0x1p16},
		{FromBFloat16, ToBFloat16, 0x3f80, 0x7f80, 0x1p-133, 0x1p128},
	} {
		inf := float32(math.Inf(1))
		require.Equal(t, []float32{1, f.least, inf}, []float32{f.from(f.one), f.from(1), f.from(f.infinity)})
		for h := range f.infinity {
			x, next := f.from(h), min(float64(f.from(h+1)), f.beyond)
			middle := float32((float64(x) + next) / 2)
			got := [...]uint16{f.to(x), f.to(-x), f.to(math.Nextafter32(middle, 0)), f.to(middle), f.to(math.Nextafter32(middle, inf))}
			if want := [...]uint16{h, h | 0x8000, h, h + h&1, h + 1}; got != want {
				require.Equal(t, want, got, "around %#04x", h)
			}
		}
		assert.Equal(t, f.infinity, f.to(math.MaxFloat32))
		assert.True(t, math.IsNaN(float64(f.from(f.to(math.Float32frombits(infinity32|1))))))
	}
}

func TestBinary128RoundsToBinary64(t *testing.T) {
	for digits, want := range map[string]uint64{
		"3fff0000000000000800000000000000": 0x3ff0000000000000, // a tie, down to even
		"3fff0000000000000800000000000001": 0x3ff0000000000001,
		"3fff0000000000001800000000000000": 0x3ff0000000000002, // a tie, up to even
		"3ffffffffffffffff800000000000000": 0x4000000000000000, // carries into the exponent
		"3c00fffffffffffff000000000000000": 0x0010000000000000, // up to the least normal
		"3bcc0000000000000000000000000000": 0,                  // half the least subnormal
		"3bcc0000000000000000000000000001": 1,
		"80000000000000000000000000000001": 1 << 63,
		"43fefffffffffffff7ffffffffffffff": 0x7fefffffffffffff,
		"7fff8000000000001000000000000000": 0x7ff8000000000001, // the payload's top stays
		"7fff0000000000000000000000000001": 0x7ff8000000000000, // a NaN never becomes infinite
	} {
		quad, err := hex.DecodeString(digits)
		require.NoError(t, err)
		if !BigEndian {
			slices.Reverse(quad)
		}
		var got [8]byte
		assert.True(t, Convert(got[:], Binary64, quad, Binary128), digits)
		assert.Equal(t, want, binary.NativeEndian.Uint64(got[:]), digits)
	}
}

func TestExactArithmeticAgreesWithTheProcessor(t *testing.T) {
	values := []float64{0, math.Copysign(0, -1), 1, -1, 0x1p-53, 0x1p-1074, math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN()}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		values = append(values, random.NormFloat64(), math.Float64frombits(random.Uint64()))
	}
	var b [8]byte
	load := func(x float64) Exact {
		return Binary64.Load(binary.NativeEndian.AppendUint64(nil, math.Float64bits(x)))
	}
	for _, x := range values {
		for _, y := range values {
			for i, z := range []Exact{load(x).Add(load(y)), load(x).Sub(load(y)), load(x).Mul(load(y))} {
				Binary64.Store(b[:], z)
				if want := []float64{x + y, x - y, x * y}[i]; math.IsNaN(want) {
					require.True(t, Binary64.Load(b[:]).IsNaN(), "op %d on %g and %g", i, x, y)
				} else {
					require.Equal(t, math.Float64bits(want), binary.NativeEndian.Uint64(b[:]), "op %d on %g and %g", i, x, y)
				}
			}
		}
	}
}
