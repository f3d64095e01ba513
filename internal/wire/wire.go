// Package wire is what package datatype tells package segment about a type in
// a representation.
package wire

import "github.com/ddt/ddt/dataloop"

// A Codec converts the elements of one basic type.
type Codec struct {
	Basic        dataloop.Element // the *datatype.Type
	Native, Wire int              // sizes of an element

	// If Width is not 0, both directions reverse the bytes of each word of that
	// width, and there are no functions.
	Width          int
	Encode, Decode func(dst, src []byte) (int, error)
}

// String names the basic type.
func (c *Codec) String() string { return c.Basic.String() }

// A Plan maps a representation's stream to the native one. It is immutable.
type Plan struct {
	// The stream of Program is the representation's, its displacements are
	// positions in the native stream, and each leaf is tagged with its *Codec.
	// One copy of it stands for Period native bytes.
	Program *dataloop.Program
	Period  int

	// Shuffle, if not nil, converts whole periods in either direction: packing it
	// from one stream gives the other.
	Shuffle *dataloop.Program

	Width  int // of all codecs if they have the same, and otherwise 0
	Shrink int // no element's native size is more than this times its wire size
}

// A Sealed is a plan as it passes through the public API, which must not
// promise its fields.
type Sealed struct{ plan *Plan }

// Seal hides p.
func Seal(p *Plan) Sealed { return Sealed{p} }

// Open returns the plan in s.
func Open(s Sealed) *Plan { return s.plan }
