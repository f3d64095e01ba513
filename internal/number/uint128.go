// Package number reads, writes and rounds the number formats that Go has no
// type for: 128-bit integers, half-precision floats and the long doubles.
package number

import (
	"cmp"
	"encoding/binary"
	"math/bits"
)

// BigEndian reports whether the host stores the high byte of a number first.
var BigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// A Uint128 is an integer modulo 2^128.
type Uint128 struct{ hi, lo uint64 }

// LoadUint128 reads 16 bytes in the host's order.
func LoadUint128(b []byte) Uint128 {
	first, second := binary.NativeEndian.Uint64(b), binary.NativeEndian.Uint64(b[8:])
	if BigEndian {
		return Uint128{first, second}
	}
	return Uint128{second, first}
}

// Store writes 16 bytes in the host's order.
func (x Uint128) Store(b []byte) {
	first, second := x.lo, x.hi
	if BigEndian {
		first, second = second, first
	}
	binary.NativeEndian.PutUint64(b, first)
	binary.NativeEndian.PutUint64(b[8:], second)
}

// Add returns x + y.
func (x Uint128) Add(y Uint128) Uint128 {
	lo, carry := bits.Add64(x.lo, y.lo, 0)
	return Uint128{x.hi + y.hi + carry, lo}
}

// Mul returns x × y.
func (x Uint128) Mul(y Uint128) Uint128 {
	hi, lo := bits.Mul64(x.lo, y.lo)
	return Uint128{hi + x.hi*y.lo + x.lo*y.hi, lo}
}

// CompareSigned orders x and y as two's complement numbers.
func (x Uint128) CompareSigned(y Uint128) int {
	return cmp.Or(cmp.Compare(int64(x.hi), int64(y.hi)), cmp.Compare(x.lo, y.lo))
}

// IsZero reports whether x is 0.
func (x Uint128) IsZero() bool { return x == Uint128{} }

// From64 returns x as a Uint128.
func From64(x uint64) Uint128 { return Uint128{0, x} }

func (x Uint128) shl(n int) Uint128 {
	if n >= 64 {
		return Uint128{x.lo << (n - 64), 0}
	}
	return Uint128{x.hi<<n | x.lo>>(64-n), x.lo << n}
}

func (x Uint128) shr(n int) Uint128 {
	if n >= 64 {
		return Uint128{0, x.hi >> (n - 64)}
	}
	return Uint128{x.hi >> n, x.lo>>n | x.hi<<(64-n)}
}

// shrEven returns x / 2^n for n > 0, rounded to nearest with ties to even.
func (x Uint128) shrEven(n int) Uint128 {
	if n > 128 {
		return Uint128{}
	}
	q, rest := x.shr(n), x.shl(128-n)
	if rest.hi>>63 == 1 && (q.lo&1 == 1 || !rest.shl(1).IsZero()) {
		return q.Add(From64(1))
	}
	return q
}

func (x Uint128) leadingZeros() int {
	if x.hi == 0 {
		return 64 + bits.LeadingZeros64(x.lo)
	}
	return bits.LeadingZeros64(x.hi)
}
