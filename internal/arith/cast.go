package arith

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"unsafe"

	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/number"
	"github.com/ddt/ddt/internal/ptr"
)

// ErrRange reports a value that its new format is too narrow for.
var ErrRange = errors.New("value out of range")

// CastFloats returns the kernel that casts between float16, bfloat16, float32
// and float64, or nil for any other format. It rounds once, to nearest even.
func CastFloats(to, from element.Format) *Kernel {
	switch {
	case !isShortFloat(to) || !isShortFloat(from):
		return nil
	case to == from:
		return Copy()
	}
	return newKernel(cast, to, from, floatCasts)
}

// castFloat converts one float between two different formats.
func castFloat(to, from element.Format, dst, src unsafe.Pointer) {
	switch {
	case to.Size == 2 && from.Size == 2:
		narrow(to, dst, widen(from, src))
	case to.Size == 2 && from.Size == 4:
		narrow(to, dst, load[float32](src))
	case to.Size == 2:
		narrow(to, dst, number.Shorten(load[float64](src)))
	case from.Size == 2 && to.Size == 4:
		store(dst, widen(from, src))
	case from.Size == 2:
		store(dst, float64(widen(from, src)))
	case to.Size == 4:
		store(dst, float32(load[float64](src)))
	default:
		store(dst, float64(load[float32](src)))
	}
}

// A CheckedCast converts numbers to a format that may be too narrow for them.
type CheckedCast struct {
	to, from element.Format
	fit      valueRange // for integers
}

// CastLongDoubles returns the cast between two formats of C's long double, or
// between their complex numbers. A finite number must stay finite.
func CastLongDoubles(to, from element.Format) *CheckedCast { return &CheckedCast{to: to, from: from} }

// CastIntegers returns the cast between two integer formats.
func CastIntegers(to, from element.Format) *CheckedCast {
	return &CheckedCast{to, from, commonRange(to, from)}
}

// Run converts the consecutive numbers in src to fill dst. It returns how many it
// has converted, and [ErrRange] if the next one does not fit.
func (c *CheckedCast) Run(dst, src []byte) (n int, err error) {
	switch to, from := c.to, c.from; {
	case isFloat(to.Part()):
		return castLongDoubles(dst, to, src, from)
	case isGoInteger(to) && isGoInteger(from):
		n = castVectors(dst, to, src, from, c.fit)
		n += castInGo(dst[n*to.Size:], to, src[n*from.Size:], from, c.fit)
	default:
		n = castBytewise(dst, to, src, from)
	}
	if rest := src[n*c.from.Size:]; len(rest) > 0 {
		sign := ""
		if c.to.Kind != element.Int {
			sign = " without a sign"
		}
		return n, fmt.Errorf("%w: %v does not fit %d bytes%s", ErrRange, valueOf(c.from, rest), c.to.Size, sign)
	}
	return n, nil
}

func castLongDoubles(dst []byte, to element.Format, src []byte, from element.Format) (int, error) {
	parts := to.Size / to.Part().Size
	to, from = to.Part(), from.Part()
	n := len(src) / from.Size
	for i := range n {
		if !number.Convert(dst[i*to.Size:][:to.Size], longFormat(to), src[i*from.Size:][:from.Size], longFormat(from)) {
			return i / parts, fmt.Errorf("%w: too large for this long double", ErrRange)
		}
	}
	return n / parts, nil
}

// A valueRange is the integers x for which x + bias has none of the bits in excess,
// once x is extended to 64 bits. So one test can check the OR of several such sums.
// If excess is 0, the range holds every number that can occur.
type valueRange struct{ bias, excess uint64 }

// commonRange returns the integers of format from that format to holds too, for
// formats of up to 8 bytes.
func commonRange(to, from element.Format) valueRange {
	magnitudeBits := func(f element.Format) int {
		if f.Kind == element.Int {
			return 8*f.Size - 1
		}
		return 8 * f.Size
	}
	room, need := magnitudeBits(to), magnitudeBits(from)
	switch {
	case room >= need && (to.Kind == element.Int || from.Kind != element.Int):
		return valueRange{}
	case to.Kind == element.Int && from.Kind == element.Int:
		return valueRange{bias: 1 << room, excess: math.MaxUint64 << (room + 1)}
	}
	return valueRange{excess: math.MaxUint64 << min(room, need)}
}

func isGoInteger(f element.Format) bool { return f.Size <= 8 && f.Size&(f.Size-1) == 0 }

// castInGo is castScalars for the Go types of two formats.
func castInGo(dst []byte, to element.Format, src []byte, from element.Format, fit valueRange) int {
	signed := from.Kind == element.Int
	switch from.Size {
	case 1:
		return castFrom[int8, uint8](signed, to.Size, dst, src, fit)
	case 2:
		return castFrom[int16, uint16](signed, to.Size, dst, src, fit)
	case 4:
		return castFrom[int32, uint32](signed, to.Size, dst, src, fit)
	}
	return castFrom[int64, uint64](signed, to.Size, dst, src, fit)
}

func castFrom[S, U integer](signed bool, size int, dst, src []byte, fit valueRange) int {
	if signed {
		return castToSize[S](size, dst, src, fit)
	}
	return castToSize[U](size, dst, src, fit)
}

func castToSize[S integer](size int, dst, src []byte, fit valueRange) int {
	switch size {
	case 1:
		return castScalars[uint8, S](dst, src, fit)
	case 2:
		return castScalars[uint16, S](dst, src, fit)
	case 4:
		return castScalars[uint32, S](dst, src, fit)
	}
	return castScalars[uint64, S](dst, src, fit)
}

// castScalars converts the integers in src up to the first that lies outside fit,
// and returns how many it has converted.
func castScalars[D word, S integer](dst, src []byte, fit valueRange) int {
	n, i := len(src)/sizeOf[S](), 0
	to, from := unsafe.Pointer(unsafe.SliceData(dst[:n*sizeOf[D]()])), unsafe.Pointer(unsafe.SliceData(src))
	if anyAlignment && n >= 4 {
		i = castByFours(unsafe.Slice((*[4]D)(to), n/4), unsafe.Slice((*[4]S)(from), n/4), fit)
	}
	for ; i < n; i++ {
		x := load[S](ptr.Add(from, i*sizeOf[S]()))
		if (uint64(x)+fit.bias)&fit.excess != 0 {
			return i
		}
		store(ptr.Add(to, i*sizeOf[D]()), D(x))
	}
	return n
}

// castByFours is castScalars for whole groups of four. It stops before a group that
// has an integer outside fit.
func castByFours[D word, S integer](dst [][4]D, src [][4]S, fit valueRange) int {
	dst = dst[:len(src)]
	if fit.excess == 0 {
		for i := range src {
			to, from := &dst[i], &src[i]
			to[0], to[1], to[2], to[3] = D(from[0]), D(from[1]), D(from[2]), D(from[3])
		}
		return 4 * len(src)
	}
	for i := range src {
		to, from := &dst[i], &src[i]
		a, b, c, d := uint64(from[0]), uint64(from[1]), uint64(from[2]), uint64(from[3])
		if ((a+fit.bias)|(b+fit.bias)|(c+fit.bias)|(d+fit.bias))&fit.excess != 0 {
			return 4 * i
		}
		to[0], to[1], to[2], to[3] = D(a), D(b), D(c), D(d)
	}
	return 4 * len(src)
}

// castBytewise is like castScalars, for any sizes up to 16.
func castBytewise(dst []byte, to element.Format, src []byte, from element.Format) int {
	n := len(src) / from.Size
	for i := range n {
		x := extend(from, src[i*from.Size:])
		out := dst[i*to.Size:][:to.Size]
		if copy(out, x[len(x)-to.Size:]); !number.BigEndian {
			slices.Reverse(out)
		}
		if extend(to, out) != x {
			return i
		}
	}
	return n
}

// extend returns the integer at the start of b with its high byte first. Its 17
// bytes hold every integer of up to 16, with or without a sign.
func extend(f element.Format, b []byte) (x [17]byte) {
	high, digits := x[:len(x)-f.Size], x[len(x)-f.Size:]
	if copy(digits, b); !number.BigEndian {
		slices.Reverse(digits)
	}
	if f.Kind == element.Int && digits[0] >= 0x80 {
		for i := range high {
			high[i] = 0xff
		}
	}
	return x
}

// valueOf returns the integer at the start of b.
func valueOf(f element.Format, b []byte) *big.Int {
	digits := extend(f, b)
	x := new(big.Int).SetBytes(digits[:])
	if digits[0] != 0 {
		x.Sub(x, new(big.Int).Lsh(big.NewInt(1), 8*uint(len(digits))))
	}
	return x
}
