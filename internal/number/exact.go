package number

import (
	"encoding/binary"
	"math"
	"math/big"
)

// An Exact is a number on which arithmetic does not round. The zero Exact is NaN.
type Exact struct{ f *big.Float }

// exactBits is enough precision for the sum of two products of any binary128
// numbers. A big.Float takes room only for the bits in use.
const exactBits = 1 << 17

func newFloat() *big.Float { return new(big.Float).SetPrec(exactBits) }

func exactOf(x float64) Exact {
	if math.IsNaN(x) {
		return Exact{}
	}
	return Exact{newFloat().SetFloat64(x)}
}

// IsNaN reports whether x is not a number.
func (x Exact) IsNaN() bool { return x.f == nil }

// Signbit reports whether the number x is negative or −0.
func (x Exact) Signbit() bool { return x.f.Signbit() }

// Compare orders two numbers, neither of which is NaN. The zeros are equal.
func (x Exact) Compare(y Exact) int { return x.f.Cmp(y.f) }

// Add returns x + y.
func (x Exact) Add(y Exact) Exact {
	if x.IsNaN() || y.IsNaN() || x.f.IsInf() && y.f.IsInf() && x.Signbit() != y.Signbit() {
		return Exact{}
	}
	return Exact{newFloat().Add(x.f, y.f)}
}

// Sub returns x − y.
func (x Exact) Sub(y Exact) Exact { return x.Add(y.Mul(exactOf(-1))) }

// Mul returns x × y.
func (x Exact) Mul(y Exact) Exact {
	if x.IsNaN() || y.IsNaN() || x.f.IsInf() && y.f.Sign() == 0 || y.f.IsInf() && x.f.Sign() == 0 {
		return Exact{}
	}
	return Exact{newFloat().Mul(x.f, y.f)}
}

// Load reads the number in b.
func (f Format) Load(b []byte) Exact {
	if f == DoubleDouble {
		hi := Binary64.Load(b)
		if hi.IsNaN() || hi.f.IsInf() {
			return hi
		}
		if lo := Binary64.Load(b[8:]); lo.IsNaN() || lo.f.Sign() != 0 { // adding 0 would lose the sign of −0
			return hi.Add(lo)
		}
		return hi
	}
	u, x := f.unpack(b), newFloat()
	switch {
	case u.finite:
		var mant [16]byte
		binary.BigEndian.PutUint64(mant[:], u.mant.hi)
		binary.BigEndian.PutUint64(mant[8:], u.mant.lo)
		x.SetMantExp(x.SetInt(new(big.Int).SetBytes(mant[:])), u.exp-127)
	case u.mant.IsZero():
		x.SetInf(false)
	default:
		return Exact{}
	}
	if u.negative {
		x.Neg(x)
	}
	return Exact{x}
}

// Store writes the number nearest to x in b, ties to even. It reports false if
// a finite x has become infinite.
func (f Format) Store(b []byte, x Exact) bool {
	if f != DoubleDouble {
		return f.pack(b, x.unpack())
	}
	fits := Binary64.Store(b, x)
	clear(b[8:])
	if fits && !x.IsNaN() && !x.f.IsInf() {
		Binary64.Store(b[8:], x.Sub(Binary64.Load(b)))
	}
	return fits
}

// unpack truncates x to 128 bits, and sets the lowest bit if that lost anything.
// Rounding the result to fewer bits is then the same as rounding x.
func (x Exact) unpack() unpacked {
	if x.IsNaN() {
		return quietNaN
	}
	u := unpacked{negative: x.Signbit(), finite: !x.f.IsInf()}
	if u.finite {
		mant := newFloat()
		u.exp = x.f.MantExp(mant) - 1
		whole, accuracy := mant.SetMantExp(mant, 128).Int(nil)
		var b [16]byte
		whole.FillBytes(b[:])
		u.mant = Uint128{binary.BigEndian.Uint64(b[:]), binary.BigEndian.Uint64(b[8:])}
		if accuracy != big.Exact {
			u.mant.lo |= 1
		}
	}
	return u
}
