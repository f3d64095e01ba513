package datatype

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"unsafe"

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
	case b.kind == KindChar: // MPI_WCHAR
		c.Encode, c.Decode = resized[uint32, uint16]()
	case b.kind == KindUint: // MPI_UNSIGNED_LONG
		c.Encode, c.Decode = resized[uint64, uint32]()
	case b.size > b.external: // MPI_LONG
		c.Encode, c.Decode = resized[int64, int32]()
	default: // MPI_AINT
		c.Encode, c.Decode = resized[int32, int64]()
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

type resizable interface {
	int32 | int64 | uint16 | uint32 | uint64
}

// resized returns the conversions of an integer that is N in memory and X in external32.
func resized[N, X resizable]() (encode, decode func(dst, src []byte) (int, error)) {
	return func(dst, src []byte) (int, error) { return resize[X, N](dst, true, src, number.BigEndian) },
		func(dst, src []byte) (int, error) { return resize[N, X](dst, number.BigEndian, src, true) }
}

func resize[D, S resizable](dst []byte, dstBig bool, src []byte, srcBig bool) (int, error) {
	dstSize, srcSize := int(unsafe.Sizeof(D(0))), int(unsafe.Sizeof(S(0)))
	n := len(src) / srcSize
	for i := range n {
		var raw uint64
		switch b := src[i*srcSize:]; srcSize {
		case 2:
			raw = uint64(binary.LittleEndian.Uint16(b))
		case 4:
			raw = uint64(binary.LittleEndian.Uint32(b))
		default:
			raw = binary.LittleEndian.Uint64(b)
		}
		x := S(ordered(raw, srcSize, srcBig))
		if S(D(x)) != x {
			return i, fmt.Errorf("%w: %d does not fit %d bytes", ErrRange, x, dstSize)
		}
		switch b, raw := dst[i*dstSize:], ordered(uint64(x), dstSize, dstBig); dstSize {
		case 2:
			binary.LittleEndian.PutUint16(b, uint16(raw))
		case 4:
			binary.LittleEndian.PutUint32(b, uint32(raw))
		default:
			binary.LittleEndian.PutUint64(b, raw)
		}
	}
	return n, nil
}

// ordered reverses the low size bytes of x if they are to be big-endian.
func ordered(x uint64, size int, bigEndian bool) uint64 {
	if bigEndian {
		return bits.ReverseBytes64(x) >> (64 - 8*size)
	}
	return x
}
