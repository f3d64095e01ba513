package datatype

import "github.com/ddt/ddt/internal/wire"

// External32 is the MPI standard's portable representation. Numbers are
// big-endian, two's complement or IEEE 754, and a complex number is its two
// parts. On every platform a long has four bytes, a wide character two, an
// MPI_AINT eight, and a long double is a binary128.
//
// An integer that does not fit is [ErrRange], and so is a finite long double
// that would become infinite; others round to nearest. A one-byte logical other
// than 0 is decoded as 1. External32 covers every basic type but those of [NewBasic].
var External32 = &Representation{name: "external32", others: external32}

func external32(b *basic) (form, bool) {
	native, external := b.format(), format{kind: b.kind, size: b.external}
	cast := wire.Verbatim(b.size)
	switch b.kind {
	case KindOpaque:
		return form{}, false
	case KindBool:
		if b.size == 1 {
			return form{external, wire.Bool()}, true
		}
		return form{external, wire.BigEndian(b.size, b.size)}, true
	case KindX87, KindDoubleDouble:
		external.kind = KindFloat
	case KindX87Complex, KindDoubleDoubleComplex:
		external.kind = KindComplex
	}
	switch {
	case native == external:
	case b.group == GroupFloat || b.group == GroupComplex:
		cast = wire.CastLongDoubles(native.number(), external.number())
	default:
		cast = wire.CastIntegers(native.number(), external.number())
	}
	return form{external, cast.Then(wire.BigEndian(external.size, external.number().Part().Size))}, true
}
