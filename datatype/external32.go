package datatype

import "github.com/ddt/ddt/internal/elementwise"

// External32 is the MPI standard's portable representation, for data that travels
// between different platforms. Numbers are big-endian, in two's complement or IEEE
// 754. A complex number is its real part and then its imaginary part. On every
// platform, MPI_LONG takes four bytes, MPI_WCHAR two and MPI_AINT eight, and
// MPI_LONG_DOUBLE is a binary128.
//
// An integer that does not fit its new size is [ErrRange]. A long double is rounded
// to nearest, and is ErrRange if that would turn a finite value into an infinite
// one. Any nonzero logical is decoded as 1. External32 covers every basic type
// except those from [NewBasic].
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
