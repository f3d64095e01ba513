package datatype

import (
	"errors"
	"fmt"
	"maps"

	"github.com/ddt/ddt/internal/arith"
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/elementwise"
)

// The errors of representations, for [errors.Is].
var (
	// ErrNotCovered reports a basic type that a representation cannot write.
	ErrNotCovered = errors.New("basic type not covered by the representation")
	// ErrRange reports a value that does not fit the type that it is converted to.
	ErrRange = arith.ErrRange
)

// maxCodecSize bounds the buffers in which a conversion holds one element.
const maxCodecSize = 16 << 20

// A Representation says how each basic type is written in a stream: in which byte
// order, and in which size. MPI calls it a data representation. Pass one to a
// segment's As method to convert elements while they are packed and unpacked. The
// stream then holds the converted elements in their usual order, with no padding.
//
// A Representation is immutable, and safe for concurrent use.
type Representation struct {
	name   string
	forms  map[codecKey]form
	others func(*basic) (form, bool) // for the types not in forms; may be nil
}

// A form is how a representation writes one basic type.
type form struct {
	format // in the stream; opaque for a codec of the user's
	codec  elementwise.Codec
	// order names the byte order in signatures. It is empty for the host's, and
	// for an element whose bytes have no order.
	order string
}

// ordered returns the form of a number that codec writes in a fixed byte order.
func ordered(f format, codec elementwise.Codec, isBigEndian bool) form {
	switch {
	case f.size == 1:
		return form{format: f, codec: codec}
	case isBigEndian:
		return form{f, codec, "big-endian"}
	}
	return form{f, codec, "little-endian"}
}

func (r *Representation) formOf(b *basic) (form, bool) {
	if f, ok := r.forms[b.codecKey()]; ok || r.others == nil {
		return f, ok
	}
	return r.others(b)
}

// number returns f as package arith names it, where a character is an unsigned integer.
func (f format) number() element.Format {
	if f.kind == KindChar {
		f.kind = KindUint
	}
	return element.Format{Kind: element.Kind(f.kind), Size: f.size}
}

// A codecKey tells basic types apart as encodings do, so that a codec also
// serves a type that came through [Unmarshal].
type codecKey struct {
	name string
	kind Kind
	size int
}

func (b *basic) codecKey() codecKey { return codecKey{b.name, b.kind, b.size} }

// Native is the representation that leaves every byte as it is in memory. Start
// from it to convert only some types, with [Representation.Cast] or
// [NewRepresentation].
var Native = &Representation{name: "native", others: func(b *basic) (form, bool) {
	return form{format: b.format(), codec: elementwise.Verbatim(b.size)}, true
}}

// A Codec lets you decide how one basic type is written in a stream.
//
// Encode and Decode each convert a batch of elements from src into dst. The
// elements lie one after the other in both. dst is zeroed, and has room for exactly
// the elements of src. The functions return how many elements they converted, and
// an error if they stopped early. Like an [io.Writer], they must not change src,
// and must not keep either slice.
//
// Batches come in any order, and from any goroutine that uses the converter. The
// same element may be converted more than once.
type Codec struct {
	// Type is the basic type to convert. The codec applies to every basic type with
	// the same name and number format, such as one from [Unmarshal]. It does not apply
	// to other names: a codec for Float64 leaves MPI_DOUBLE to the base.
	Type *Type
	// Size is the length of an encoded element, from 1 byte to 16 MiB.
	Size int
	// Encode converts from memory to the stream, and Decode converts back.
	Encode, Decode func(dst, src []byte) (n int, err error)
}

// NewRepresentation returns a representation of your own, as MPI_Register_datarep
// does. It writes the types of the codecs with those codecs, and all other types as
// base does. If base is nil, any other type is [ErrNotCovered]. The name appears in
// errors.
func NewRepresentation(name string, base *Representation, codecs ...Codec) (*Representation, error) {
	const op = "NewRepresentation"
	if name == "" || len(name) > maxNameLen {
		return nil, badArgument(op, "name has %d bytes, must have 1 to %d", len(name), maxNameLen)
	}
	own := make(map[codecKey]form)
	for i, c := range codecs {
		arg, d := indexed("codecs", i), c.Type.desc()
		switch {
		case d == nil:
			return nil, noType(op, arg+".Type")
		case d.basic == nil || d.kind() == KindMarker || d.kind() == KindPair:
			return nil, badArgument(op, "%s.Type is %v, must be a basic type", arg, c.Type)
		case c.Size < 1 || c.Size > maxCodecSize:
			return nil, badArgument(op, "%s.Size is %d, must be 1 to %d", arg, c.Size, maxCodecSize)
		case c.Encode == nil || c.Decode == nil:
			return nil, badArgument(op, "%s needs both Encode and Decode", arg)
		case own[d.basic.codecKey()].size > 0:
			return nil, badArgument(op, "%s is a second codec for %v", arg, c.Type)
		}
		key := d.basic.codecKey()
		own[key] = form{format: format{KindOpaque, c.Size, fmt.Sprint("codec of ", key)}, codec: elementwise.Custom(d.size, c.Size, c.Encode, c.Decode)}
	}
	return base.with(name, own), nil
}

// with returns r, which may be nil, under another name and with some other forms.
func (r *Representation) with(name string, forms map[codecKey]form) *Representation {
	derived := &Representation{name: name, forms: make(map[codecKey]form)}
	if r != nil {
		derived.others = r.others
		maps.Copy(derived.forms, r.forms)
	}
	maps.Copy(derived.forms, forms)
	return derived
}

// Cast returns a representation that converts numbers on their way. An element that
// has the type from in memory has the type to in the stream, where it is written as
// r writes that type. All other types are written as in r. For example,
// Native.Cast(Float32, BFloat16) halves the size of a message of float32.
//
// Either both types are integers, or both are floats of at most 64 bits. Like a
// [Codec], a cast applies only to types with the name of from.
//
// In each direction, a float is rounded once, to nearest with ties to even. A float
// that is too large becomes infinite, and NaN stays NaN. An integer that does not
// fit is [ErrRange].
func (r *Representation) Cast(from, to *Type) (*Representation, error) {
	const op = "Cast"
	switch {
	case r.isZero():
		return nil, noRepresentation(op)
	case from.desc() == nil:
		return nil, noType(op, "from")
	case to.desc() == nil:
		return nil, noType(op, "to")
	}
	cast, ok := castCodec(from.d, to.d)
	if !ok {
		return nil, badArgument(op, "from %v to %v: both must be integers, or both floats of at most 64 bits", from, to)
	}
	f, ok := r.formOf(to.d.basic)
	if !ok {
		return nil, r.notCovered(to.d)
	}
	f.codec = cast.Then(f.codec)
	return r.with(fmt.Sprintf("%v with %v as %v", r, from, to), map[codecKey]form{from.d.basic.codecKey(): f}), nil
}

func castCodec(from, to *desc) (elementwise.Codec, bool) {
	if from.basic == nil || to.basic == nil {
		return elementwise.Codec{}, false
	}
	isInteger := func(d *desc) bool { return d.kind() == KindInt || d.kind() == KindUint }
	native, sent := from.basic.format().number(), to.basic.format().number()
	if isInteger(from) && isInteger(to) {
		return elementwise.CastIntegers(native, sent), true
	}
	return elementwise.CastFloats(native, sent)
}

func (r *Representation) isZero() bool { return r == nil || r.name == "" }

func noRepresentation(op string) error { return badArgument(op, "nil or zero Representation") }

func (r *Representation) notCovered(d *desc) error {
	return fmt.Errorf("%w: %v in %v", ErrNotCovered, d.typ(), r)
}

// String returns the name of r.
func (r *Representation) String() string {
	if r == nil {
		return "<nil>"
	}
	return r.name
}
