package datatype

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/ddt/ddt/internal/number"
	"github.com/ddt/ddt/internal/wire"
)

// External32 is the MPI standard's portable representation. Numbers are
// big-endian, two's complement or IEEE 754, and a complex number is its two
// parts. On every platform a long has four bytes, a wide character two, an
// MPI_AINT eight, and a long double is a binary128.
//
// An integer that does not fit is [ErrRange], and so is a finite long double
// that would become infinite; others round to nearest. External32 covers every
// basic type but those of [NewBasic].
var External32 = &Representation{name: "external32", others: external32}

func external32(b *basic) (wire.Codec, bool) {
	c := wire.Codec{Wire: b.external}
	part, format := b.size, number.Binary64
	switch b.kind {
	case KindOpaque:
		return c, false
	case KindComplex, KindX87Complex, KindDoubleDoubleComplex:
		part /= 2
	}
	switch b.kind {
	case KindX87, KindX87Complex:
		format = number.X87
	case KindDoubleDouble, KindDoubleDoubleComplex:
		format = number.DoubleDouble
	}

	switch {
	case b.size == b.external && format == number.Binary64:
		if c.Width = part; number.BigEndian {
			c.Width = 1
		}
	case b.group == GroupFloat || b.group == GroupComplex:
		native, external := floats{format, part}, floats{number.BigBinary128, 16}
		parts := b.size / part
		c.Encode, c.Decode = external.from(native, parts), native.from(external, parts)
	default:
		native, external := integers{b.size, number.BigEndian}, integers{b.external, true}
		signed := b.kind == KindInt
		c.Encode, c.Decode = external.from(native, signed), native.from(external, signed)
	}
	return c, true
}

// floats is one side of a long double's conversion.
type floats struct {
	format number.Format
	size   int
}

// from returns the conversion to f, for elements of that many numbers.
func (f floats) from(old floats, parts int) func(dst, src []byte) (int, error) {
	return func(dst, src []byte) (int, error) {
		n := len(src) / old.size
		for i := range n {
			if !number.Convert(dst[i*f.size:][:f.size], f.format, src[i*old.size:][:old.size], old.format) {
				return i / parts, fmt.Errorf("%w: too large for this long double", ErrRange)
			}
		}
		return n / parts, nil
	}
}

// integers is one side of the conversion of an integer of 2, 4 or 8 bytes.
type integers struct {
	size      int
	bigEndian bool
}

// from returns the conversion to f.
func (f integers) from(old integers, signed bool) func(dst, src []byte) (int, error) {
	return func(dst, src []byte) (int, error) {
		n := len(src) / old.size
		for i := range n {
			x := old.extend(old.load(src[i*old.size:]), signed)
			if f.extend(x, signed) != x {
				return i, f.tooNarrow(x, signed)
			}
			f.store(dst[i*f.size:], x)
		}
		return n, nil
	}
}

func (f integers) tooNarrow(x uint64, signed bool) error {
	if signed {
		return fmt.Errorf("%w: %d does not fit %d bytes", ErrRange, int64(x), f.size)
	}
	return fmt.Errorf("%w: %d does not fit %d bytes", ErrRange, x, f.size)
}

// extend returns the value of the low bytes of x that f has room for.
func (f integers) extend(x uint64, signed bool) uint64 {
	spare := uint(64-8*f.size) & 63
	if signed {
		return uint64(int64(x<<spare) >> spare)
	}
	return x << spare >> spare
}

func (f integers) load(b []byte) uint64 {
	var x uint64
	switch f.size {
	case 2:
		x = uint64(binary.LittleEndian.Uint16(b))
	case 4:
		x = uint64(binary.LittleEndian.Uint32(b))
	default:
		x = binary.LittleEndian.Uint64(b)
	}
	return f.ordered(x)
}

func (f integers) store(b []byte, x uint64) {
	switch x = f.ordered(x); f.size {
	case 2:
		binary.LittleEndian.PutUint16(b, uint16(x))
	case 4:
		binary.LittleEndian.PutUint32(b, uint32(x))
	default:
		binary.LittleEndian.PutUint64(b, x)
	}
}

// ordered converts the low bytes of x between little-endian and f's order.
func (f integers) ordered(x uint64) uint64 {
	if f.bigEndian {
		return bits.ReverseBytes64(x) >> (uint(64-8*f.size) & 63)
	}
	return x
}
