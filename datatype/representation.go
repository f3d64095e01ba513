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
	// ErrNotCovered reports a basic type that a representation has no encoding for.
	ErrNotCovered = errors.New("basic type not covered by the representation")
	// ErrRange reports a value that its new form is too narrow for.
	ErrRange = arith.ErrRange
)

// maxCodecSize bounds the buffers in which a conversion holds one element.
const maxCodecSize = 16 << 20

// A Representation says how basic types are written in a stream: MPI's data
// representation. Its stream is the encoded entries in map order, with no
// padding. It is immutable, and safe for concurrent use.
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

// Native is the representation that leaves every byte as it is in memory. It is
// a base for [NewRepresentation].
var Native = &Representation{name: "native", others: func(b *basic) (form, bool) {
	return form{format: b.format(), codec: elementwise.Verbatim(b.size)}, true
}}

// A Codec gives one basic type an encoding of the user's own.
//
// Encode and Decode convert a batch of elements that lie one after the other in
// src, into dst, which is zeroed and has room for just as many. They return the number of
// elements done, and an error if that is not all. They must not change src or
// keep either slice. Batches come in any order and from any goroutine that uses
// the converter, and an element may come more than once.
type Codec struct {
	// Type is the basic type. The codec serves all of its name and number format:
	// one for Float64 does not serve MPI_DOUBLE.
	Type *Type
	// Size is the length of an encoded element, from 1 byte to 16 MiB.
	Size int
	// Encode converts from memory's form to the stream's, and Decode back.
	Encode, Decode func(dst, src []byte) (n int, err error)
}

// NewRepresentation returns the representation that uses codecs for their types
// and base for all others, as MPI_Register_datarep does. With a nil base it
// covers no others. The name appears in errors.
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

// Cast returns the representation in which from in memory is to in the stream,
// written as r writes it. All other types are as in r. Like a [Codec], a cast
// serves the types of one name and number format.
//
// Both types are among float16, bfloat16, float32 and float64 under any of their
// names, or both are integers. Each way, a float is rounded once, to nearest with
// ties to even. It overflows to infinity, and NaN stays NaN. An integer that does
// not fit is [ErrRange].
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
