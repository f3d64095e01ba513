package datatype

import "github.com/ddt/ddt/internal/elementwise"

// External32 is the MPI standard's portable representation. Numbers are
// big-endian, two's complement or IEEE 754, and a complex number is its two
// parts. On every platform a long has four bytes, a wide character two, an
// MPI_AINT eight, and a long double is a binary128.
//
// An integer that does not fit is [ErrRange], and so is a finite long double
// that would become infinite; others round to nearest. A logical is decoded as 1 if
// it is not 0. External32 covers every basic type but those of [NewBasic].
var External32 = &Representation{name: "external32", others: external32}

func external32(b *basic) (form, bool) {
	native, external := b.format(), format{kind: b.kind, size: b.external}
	cast := elementwise.Verbatim(b.size)
	switch b.kind {
	case KindOpaque:
		return form{}, false
	case KindBool:
		return ordered(external, elementwise.Logical(b.size), true), true
	case KindX87, KindDoubleDouble:
		external.kind = KindFloat
	case KindX87Complex, KindDoubleDoubleComplex:
		external.kind = KindComplex
	}
	switch {
	case native == external:
	case b.group == GroupFloat || b.group == GroupComplex:
		cast = elementwise.CastLongDoubles(native.number(), external.number())
	default:
		cast = elementwise.CastIntegers(native.number(), external.number())
	}
	return ordered(external, cast.Then(elementwise.BigEndian(external.size, external.number().Part().Size)), true), true
}
