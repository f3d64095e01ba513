// Package element describes the elements of a datatype to the engine: its basic
// types, and its pairs of a value and an index.
//
// Package datatype makes these descriptions, and users never see them. So unlike a
// datatype.Type, none can be overwritten after it has been checked.
package element

import "fmt"

// A Kind says how the bytes of an element are read. The kinds and their values are
// those of datatype.Kind, which documents them.
type Kind uint8

// The kinds.
const (
	Derived Kind = iota
	Marker
	Pair
	Byte
	Bool
	Int
	Uint
	Float
	BFloat
	Complex
	Char
	Packed
	X87
	X87Complex
	DoubleDouble
	DoubleDoubleComplex
	Opaque
)

// A Format is a way to store a number, in the host's byte order.
type Format struct {
	Kind Kind
	Size int
}

// Part returns the format of each half of a complex number. Any other format is
// its own part.
func (f Format) Part() Format {
	switch f.Kind {
	case Complex:
		return Format{Float, f.Size / 2}
	case X87Complex:
		return Format{X87, f.Size / 2}
	case DoubleDoubleComplex:
		return Format{DoubleDouble, f.Size / 2}
	}
	return f
}

// A Type is a basic type or a pair. It is immutable, and two are the same element
// only if their pointers are equal. The Size of a pair leaves its gap out.
type Type struct {
	Format
	Group Group
	// Number is the format in which reductions read the element. It differs from
	// Format only for a character, which is an integer to them.
	Number Format

	// A pair has its Value at offset 0 and its Index at IndexOffset. In a basic
	// type all three are zero.
	Value, Index *Type
	IndexOffset  int

	// Description is the value in package datatype that this Type stands for.
	Description fmt.Stringer
}

// String returns the name of t in the notation.
func (t *Type) String() string { return t.Description.String() }

// Gap returns the number of bytes between the value and the index of a pair, and
// 0 for a basic type.
func (t *Type) Gap() int {
	if t.Value == nil {
		return 0
	}
	return t.IndexOffset - t.Value.Size
}

// A Group is one of the classes by which MPI says which reductions apply to a basic
// type. The groups and their values are those of datatype.Group.
type Group uint8

// The groups.
const (
	NoGroup Group = iota
	CInteger
	FortranInteger
	MultiLanguage
	FloatingPoint
	Logical
	ComplexNumber
	Bits
)
