package datatype

import (
	"github.com/ddt/ddt/internal/elementwise"
	"github.com/ddt/ddt/internal/number"
)

// Swapped is the representation of a host with the other byte order. It reverses
// the bytes of each number, and of each part of a complex number. Unlike in
// [External32], every element keeps its size, and the types of [NewBasic] pass
// unchanged. It does not cover long doubles that are x87 or double-double numbers.
var Swapped = &Representation{name: "swapped", others: swapped}

func swapped(b *basic) (form, bool) {
	switch b.kind {
	case KindX87, KindX87Complex, KindDoubleDouble, KindDoubleDoubleComplex:
		return form{}, false
	case KindOpaque:
		return form{format: b.format(), codec: elementwise.Verbatim(b.size)}, true
	case KindComplex:
		return ordered(b.format(), elementwise.Reversed(b.size, b.size/2), !number.BigEndian), true
	}
	return ordered(b.format(), elementwise.Reversed(b.size, b.size), !number.BigEndian), true
}
