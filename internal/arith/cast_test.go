package arith

import (
	"bytes"
	"math"
	"math/big"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/testrig/guard"
)

func bytesOf[T scalar](s []T) []byte { return bytesAt(unsafe.Pointer(&s[0]), len(s)*sizeOf[T]()) }

func castAll[D, S scalar](to, from element.Format, in []S) []D {
	out := make([]D, len(in))
	CastFloats(to, from).Dense(bytesOf(out), bytesOf(in))
	return out
}

// A halfModel reads a format of 16 bits by its definition.
type halfModel struct {
	element.Format
	fraction int // bits
}

var halfModels = []halfModel{{float16Format, 10}, {bfloat16Format, 7}}

func (m halfModel) infinity() uint16 { return 0x7fff >> m.fraction << m.fraction }

// magnitude takes infinity as the next number after the greatest.
func (m halfModel) magnitude(bits uint16) float64 {
	exp, mant := int(bits&0x7fff)>>m.fraction, int(bits)&(1<<m.fraction-1)
	if exp > 0 {
		mant += 1 << m.fraction
	}
	return math.Ldexp(float64(mant), max(exp, 1)-int(m.infinity()>>m.fraction/2)-m.fraction)
}

func (m halfModel) value(bits uint16) float64 {
	x := m.magnitude(bits)
	switch rest := bits & 0x7fff; {
	case rest > m.infinity():
		return math.NaN()
	case rest == m.infinity():
		x = math.Inf(1)
	}
	return math.Copysign(x, float64(int16(bits)))
}

func TestEveryHalfWidensExactly(t *testing.T) {
	all := make([]uint16, 1<<16)
	for i := range all {
		all[i] = uint16(i)
	}
	same := func(a, b float64) bool {
		return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
	}
	onEachTier(t, func(t *testing.T) {
		for i, m := range halfModels {
			other := halfModels[1-i]
			singles, doubles := castAll[float32](float32Format, m.Format, all), castAll[float64](float64Format, m.Format, all)
			fromSingles, fromDoubles := castAll[uint16](m.Format, float32Format, singles), castAll[uint16](m.Format, float64Format, doubles)
			for _, bits := range all {
				if x := m.value(bits); !same(x, float64(singles[bits])) || !same(x, doubles[bits]) || !same(x, m.value(fromSingles[bits])) || !same(x, m.value(fromDoubles[bits])) {
					require.Fail(t, "wrong value", "%v %#x", m.Format, bits)
				}
			}
			require.True(t, slices.Equal(castAll[uint16](other.Format, float64Format, doubles), castAll[uint16](other.Format, m.Format, all)))
		}
	})
}

func TestEveryTieRoundsToEven(t *testing.T) {
	for _, m := range halfModels {
		var singles []float32
		var doubles []float64
		var want []uint16
		for low := range m.infinity() {
			sign := low >> 1 & 1 << 15
			tie := math.Copysign((m.magnitude(low)+m.magnitude(low+1))/2, float64(int16(sign)))
			doubles = append(doubles, math.Nextafter(tie, 0), tie, math.Nextafter(tie, 2*tie))
			singles = append(singles, math.Nextafter32(float32(tie), 0), float32(tie), math.Nextafter32(float32(tie), 2*float32(tie)))
			want = append(want, sign|low, sign|(low+1)&^1, sign|(low+1))
		}
		onEachTier(t, func(t *testing.T) {
			fromSingles, fromDoubles := castAll[uint16](m.Format, float32Format, singles), castAll[uint16](m.Format, float64Format, doubles)
			for i, bits := range want {
				if fromSingles[i] != bits || fromDoubles[i] != bits {
					require.Equal(t, [2]uint16{bits, bits}, [2]uint16{fromSingles[i], fromDoubles[i]}, "%x and %x as %v", singles[i], doubles[i], m.Format)
				}
			}

			ends := castAll[uint16](m.Format, float64Format, []float64{math.MaxFloat64, -math.SmallestNonzeroFloat64, math.Float64frombits(0x7ff<<52 | 1)})
			require.Equal(t, []uint16{m.infinity(), 1 << 15}, ends[:2])
			require.True(t, math.IsNaN(m.value(ends[2])))
		})
	}
}

func TestLongIntegerCastsKeepTheOrder(t *testing.T) {
	const count = limit.Bytes/8 + 77
	numbers := func(size int) []byte {
		b := make([]byte, count*size)
		for i := range count {
			low := i * size
			if isBigEndian {
				low += size - 1
			}
			b[low] = byte(i % 127)
		}
		return b
	}
	onEachTier(t, func(t *testing.T) {
		for from := 1; from <= 8; from *= 2 {
			for to := 1; to <= 8; to *= 2 {
				dst, src := guard.New(t, 8*count).Flush(count*to, true), guard.New(t, 8*count).Flush(count*from, true)
				copy(src, numbers(from))
				n, err := CastIntegers(element.Format{Kind: element.Uint, Size: to}, element.Format{Kind: element.Int, Size: from}).Run(dst, src)
				require.NoError(t, err)
				require.Equal(t, count, n)
				require.True(t, bytes.Equal(numbers(to), dst), "%d bytes to %d", from, to)
			}
		}
	})
}

func TestIntegerCastsAtEveryLimit(t *testing.T) {
	var formats []element.Format
	var values []*big.Int
	for size := 1; size <= 16; size *= 2 {
		formats = append(formats, element.Format{Kind: element.Int, Size: size}, element.Format{Kind: element.Uint, Size: size})
		for _, bit := range []int{0, 8*size - 1, 8 * size} {
			limit := new(big.Int).Lsh(big.NewInt(1), uint(bit))
			values = append(values, limit, new(big.Int).Not(limit), new(big.Int).Neg(limit), new(big.Int).Sub(limit, big.NewInt(1)))
		}
	}
	encoded := func(f element.Format, x *big.Int) []byte { // nil if it does not fit
		if f.Kind == element.Int && max(new(big.Int).Not(x).Sign(), 0)*new(big.Int).Not(x).BitLen()+max(x.Sign(), 0)*x.BitLen() >= 8*f.Size ||
			f.Kind != element.Int && (x.Sign() < 0 || x.BitLen() > 8*f.Size) {
			return nil
		}
		b := new(big.Int).Mod(x, new(big.Int).Lsh(big.NewInt(1), uint(8*f.Size))).FillBytes(make([]byte, f.Size))
		if !isBigEndian {
			slices.Reverse(b)
		}
		return b
	}
	for _, from := range formats {
		for _, to := range formats {
			for _, x := range values {
				if encoded(from, x) == nil {
					continue
				}
				const count = 64 + 9 // vectors, groups of four, and one more
				for _, at := range []int{0, 6, 19, 45, 63, 64, 65, 66, 71, 72} {
					src, got, want := make([]byte, count*from.Size), bytes.Repeat([]byte{1}, count*to.Size), make([]byte, count*to.Size)
					copy(src[at*from.Size:], encoded(from, x))
					n, err := CastIntegers(to, from).Run(got, src)
					if copy(want[at*to.Size:], encoded(to, x)) > 0 {
						require.NoError(t, err)
						require.Equal(t, count, n)
					} else {
						require.ErrorIs(t, err, ErrRange, "%v from %v to %v", x, from, to)
						require.ErrorContains(t, err, ": "+x.String()+" does not fit")
						require.Equal(t, at, n)
					}
					require.Equal(t, want[:n*to.Size], got[:n*to.Size], "%v from %v to %v", x, from, to)
				}
			}
		}
	}
}
