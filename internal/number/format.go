package number

import "encoding/binary"

// A Format is one of the ways in which a long double is stored.
type Format uint8

// The formats. They are in the host's byte order unless they say otherwise.
const (
	Binary64     Format = iota
	Binary128           // IEEE 754 quadruple precision
	X87                 // ten little-endian bytes; any more are padding, and are stored as 0
	DoubleDouble        // the sum of two binary64, the larger first
)

// Convert stores in dst the number nearest to the one in src. It reports false
// if a finite number has become infinite. Only DoubleDouble allocates.
func Convert(dst []byte, to Format, src []byte, from Format) bool {
	if to == DoubleDouble || from == DoubleDouble {
		return to.Store(dst, from.Load(src))
	}
	return to.pack(dst, from.unpack(src))
}

// An unpacked is a floating-point number taken apart. A finite one is
// mant × 2^(exp−127), where mant is 0 or has its top bit set. If the number
// is not finite, mant is its fraction, starting at the top bit: 0 for infinity, and
// otherwise a NaN's payload.
type unpacked struct {
	negative, finite bool
	exp              int
	mant             Uint128
}

var (
	topBit   = Uint128{hi: 1 << 63}
	quietNaN = unpacked{mant: topBit}
)

// fields returns the widths of the exponent and of the fraction without its
// leading bit.
func (f Format) fields() (exp, fraction int) {
	switch f {
	case Binary64:
		return 11, 52
	case X87:
		return 15, 63
	}
	return 15, 112
}

// unpack reads a number of any format but DoubleDouble.
func (f Format) unpack(b []byte) unpacked {
	var raw Uint128
	switch f {
	case Binary64:
		raw = From64(binary.NativeEndian.Uint64(b))
	case Binary128:
		raw = LoadUint128(b)
	default:
		mant, head := binary.LittleEndian.Uint64(b), uint64(binary.LittleEndian.Uint16(b[8:]))
		if head&0x7fff != 0 && mant>>63 == 0 {
			return quietNaN // the processor treats a number without its leading bit as NaN
		}
		// Drop the explicit leading bit, as the IEEE formats do. If the exponent is 0,
		// the processor reads a leading bit as exponent 1, which is where that bit lands.
		raw = Uint128{head >> 1, head<<63 | mant&^(1<<63)}
		if head&0x7fff == 0 {
			raw.lo = mant
		}
	}

	expBits, fraction := f.fields()
	top := 1<<expBits - 1
	head := int(raw.shr(fraction).lo)
	u := unpacked{negative: head > top, finite: head&top != top, mant: raw.shl(128 - fraction)}
	switch biased := head & top; biased {
	case top:
	case 0:
		n := u.mant.leadingZeros()
		u.exp, u.mant = -top/2-n, u.mant.shl(n)
	default:
		u.exp, u.mant = biased-top/2, u.mant.shr(1).Add(topBit)
	}
	return u
}

// pack writes the number nearest to u in any format but DoubleDouble. It reports
// false if a finite number has become infinite.
func (f Format) pack(b []byte, u unpacked) bool {
	expBits, fraction := f.fields()
	top := 1<<expBits - 1
	infinity := From64(uint64(top)).shl(fraction)
	var raw Uint128
	switch biased := u.exp + top/2; {
	case !u.finite:
		payload := u.mant.shr(128 - fraction)
		if payload.IsZero() && !u.mant.IsZero() {
			payload = topBit.shr(128 - fraction)
		}
		raw = infinity.Add(payload)
	case u.mant.IsZero():
	case biased >= top:
		raw = infinity
	case biased > 0: // the leading bit, and a carry out of it, add to the exponent
		raw = From64(uint64(biased - 1)).shl(fraction).Add(u.mant.shrEven(127 - fraction))
	default:
		raw = u.mant.shrEven(128 - fraction - biased)
	}
	fits := !u.finite || raw != infinity
	if u.negative {
		raw = raw.Add(From64(1).shl(expBits + fraction))
	}

	switch f {
	case Binary64:
		binary.NativeEndian.PutUint64(b, raw.lo)
	case Binary128:
		raw.Store(b)
	default:
		head := uint16(raw.shr(63).lo)
		if head&0x7fff != 0 {
			raw.lo |= 1 << 63
		}
		binary.LittleEndian.PutUint64(b, raw.lo)
		binary.LittleEndian.PutUint16(b[8:], head)
		clear(b[10:])
	}
	return fits
}
