package arith

import (
	"errors"
	"fmt"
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
		return Copy(to.Size)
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

// A CheckedCast converts the consecutive numbers in src to fill dst. It returns
// how many it has done, and [ErrRange] if the next one does not fit.
type CheckedCast = func(dst, src []byte) (int, error)

// CastLongDoubles returns the cast between two formats of C's long double, or
// between their complex numbers. A finite number must stay finite.
func CastLongDoubles(to, from element.Format) CheckedCast {
	parts := to.Size / to.Part().Size
	to, from = to.Part(), from.Part()
	return func(dst, src []byte) (int, error) {
		n := len(src) / from.Size
		for i := range n {
			if !number.Convert(dst[i*to.Size:][:to.Size], longFormat(to), src[i*from.Size:][:from.Size], longFormat(from)) {
				return i / parts, fmt.Errorf("%w: too large for this long double", ErrRange)
			}
		}
		return n / parts, nil
	}
}

// CastIntegers returns the cast between two integer formats.
func CastIntegers(to, from element.Format) CheckedCast {
	var loop integerCast
	switch from {
	case element.Format{Kind: element.Int, Size: 1}:
		loop = castFrom[int8](to)
	case element.Format{Kind: element.Int, Size: 2}:
		loop = castFrom[int16](to)
	case element.Format{Kind: element.Int, Size: 4}:
		loop = castFrom[int32](to)
	case element.Format{Kind: element.Int, Size: 8}:
		loop = castFrom[int64](to)
	case element.Format{Kind: element.Uint, Size: 1}:
		loop = castFrom[uint8](to)
	case element.Format{Kind: element.Uint, Size: 2}:
		loop = castFrom[uint16](to)
	case element.Format{Kind: element.Uint, Size: 4}:
		loop = castFrom[uint32](to)
	case element.Format{Kind: element.Uint, Size: 8}:
		loop = castFrom[uint64](to)
	}
	if loop == nil {
		loop = func(dst, src []byte) int { return castBytewise(dst, to, src, from) }
	}
	return func(dst, src []byte) (int, error) {
		n := loop(dst, src)
		if rest := src[n*from.Size:]; len(rest) > 0 {
			sign := ""
			if to.Kind != element.Int {
				sign = " without a sign"
			}
			return n, fmt.Errorf("%w: %v does not fit %d bytes%s", ErrRange, valueOf(from, rest), to.Size, sign)
		}
		return n, nil
	}
}

// An integerCast returns the number of integers before the first that does not fit.
type integerCast func(dst, src []byte) int

func castFrom[S integer](to element.Format) integerCast {
	return map[element.Format]integerCast{
		{Kind: element.Int, Size: 1}: castScalars[int8, S], {Kind: element.Uint, Size: 1}: castScalars[uint8, S],
		{Kind: element.Int, Size: 2}: castScalars[int16, S], {Kind: element.Uint, Size: 2}: castScalars[uint16, S],
		{Kind: element.Int, Size: 4}: castScalars[int32, S], {Kind: element.Uint, Size: 4}: castScalars[uint32, S],
		{Kind: element.Int, Size: 8}: castScalars[int64, S], {Kind: element.Uint, Size: 8}: castScalars[uint64, S],
	}[to]
}

func castScalars[D, S integer](dst, src []byte) int {
	n := len(src) / sizeOf[S]()
	to, from := unsafe.Pointer(unsafe.SliceData(dst[:n*sizeOf[D]()])), unsafe.Pointer(unsafe.SliceData(src))
	for i := range n {
		x := load[S](ptr.Add(from, i*sizeOf[S]()))
		if S(D(x)) != x || (D(x) < 0) != (x < 0) {
			return i
		}
		store(ptr.Add(to, i*sizeOf[D]()), D(x))
	}
	return n
}

// castBytewise is an integerCast for any sizes up to 16.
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

// extend returns the integer at the start of b with its high byte first, in
// enough bytes to keep the sign of any.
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
