package number

import "math"

const (
	signBit32  = 1 << 31
	infinity32 = 0xff << 23
	quiet32    = 1 << 22
	rebias16   = (127 - 15) << 23 // the bias of a binary32's exponent minus the bias of a binary16's
)

// FromFloat16 returns the value of an IEEE 754 binary16. A NaN becomes quiet, as
// it does in a processor.
func FromFloat16(h uint16) float32 {
	sign, rest := uint32(h>>15)<<31, uint32(h&0x7fff)
	switch {
	case rest > 0x7c00:
		rest = infinity32 | quiet32 | rest<<13
	case rest == 0x7c00:
		rest = infinity32
	case rest >= 0x0400:
		rest = rebias16 + rest<<13
	default:
		rest = math.Float32bits(float32(rest) * 0x1p-24)
	}
	return math.Float32frombits(sign | rest)
}

// ToFloat16 rounds x to the nearest binary16, ties to even.
func ToFloat16(x float32) uint16 {
	b := math.Float32bits(x)
	sign, rest := uint16(b>>31)<<15, b&^signBit32
	switch {
	case rest > infinity32:
		return sign | 0x7e00 | uint16(rest>>13)&0x3ff
	case rest >= rebias16+0x7c00<<13:
		return sign | 0x7c00
	case rest >= rebias16+0x0400<<13:
		return sign | uint16(dropEven(rest-rebias16, 13))
	}
	// The result is subnormal. Just above 0.5, binary32 numbers lie 2^-24 apart, as the
	// subnormal binary16 do. So adding 0.5 rounds x, and leaves the result in the low bits.
	return sign | uint16(math.Float32bits(math.Float32frombits(rest)+0.5))
}

// FromBFloat16 returns the value of a bfloat16.
func FromBFloat16(h uint16) float32 { return math.Float32frombits(uint32(h) << 16) }

// ToBFloat16 rounds x to the nearest bfloat16, ties to even.
func ToBFloat16(x float32) uint16 {
	b := math.Float32bits(x)
	if b&^signBit32 > infinity32 {
		return uint16(b>>16) | 0x40
	}
	return uint16(dropEven(b, 16))
}

// Shorten returns a float32 that rounds to the same float16 or bfloat16 as x does.
// A plain conversion could round x onto a tie, which would then be rounded again.
// So Shorten truncates the fraction to 13 bits, and sets the lowest of them if that
// lost anything. Every float32 that does not round to 0 holds 13 bits exactly.
func Shorten(x float64) float32 {
	const lost = 1<<39 - 1
	b := math.Float64bits(x)
	return float32(math.Float64frombits((b | (b&lost + lost)) &^ lost))
}

// dropEven returns b / 2^n, rounded to nearest with ties to even.
func dropEven(b uint32, n uint) uint32 { return (b + 1<<(n-1) - 1 + b>>n&1) >> n }
