package datatype

import (
	"errors"
	"fmt"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/wire"
)

// The errors of representations, for [errors.Is].
var (
	// ErrNotCovered reports a basic type that a representation has no encoding for.
	ErrNotCovered = errors.New("basic type not covered by the representation")
	// ErrRange reports a value that its new form is too narrow for.
	ErrRange = errors.New("value out of range")
)

// maxCodecSize bounds the buffers in which a conversion holds one element.
const maxCodecSize = 16 << 20

// A Representation says how basic types are written in a stream: MPI's data
// representation. Its stream is the encoded entries in map order, with no
// padding. It is immutable, and safe for concurrent use.
type Representation struct {
	name   string
	codecs map[codecKey]Codec
	others func(*basic) (wire.Codec, bool) // for the types not in codecs; may be nil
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
var Native = &Representation{name: "native", others: func(b *basic) (wire.Codec, bool) {
	return wire.Codec{Wire: b.size, Width: 1}, true
}}

// A Codec gives one basic type an encoding of the user's own.
//
// Encode and Decode convert a batch of elements that lie one after the other in
// src, and fill dst, which has room for just as many. They return the number of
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
	r := &Representation{name: name, codecs: make(map[codecKey]Codec)}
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
		case r.codecs[d.basic.codecKey()].Type != nil:
			return nil, badArgument(op, "%s is a second codec for %v", arg, c.Type)
		}
		r.codecs[d.basic.codecKey()] = c
	}
	if base != nil {
		r.others = base.others
		for key, c := range base.codecs {
			if _, own := r.codecs[key]; !own {
				r.codecs[key] = c
			}
		}
	}
	return r, nil
}

// String returns the name of r.
func (r *Representation) String() string {
	if r == nil {
		return "<nil>"
	}
	return r.name
}

// PackSize returns the length of the stream of count copies of t in r. For
// [External32] it is MPI_Pack_external_size. A basic type of t that r does not
// cover is [ErrNotCovered].
func (r *Representation) PackSize(t *Type, count int) (int, error) {
	if err := t.checkCopies("PackSize", "t", "count", count); err != nil {
		return 0, err
	}
	plan, err := r.plan(t)
	if err != nil {
		return 0, err
	}
	var m checked.Math
	size := m.Mul(m.Mul(count, t.Size()/plan.Period), plan.Program.Loop().Size())
	if m.Overflow {
		return 0, fmt.Errorf("%w: the size of %d copies of %v in %v", ErrOverflow, count, t, r)
	}
	return size, nil
}

// A Conversion is the compiled form of a type in a representation. It is opaque.
type Conversion = wire.Sealed

// A conversion is the last one compiled for a unit.
type conversion struct {
	of   *Representation
	plan wire.Plan
}

// Compile checks that r covers t, and returns what package segment runs to
// convert it. Its cost follows the description of t, and a type remembers the
// last result.
func (r *Representation) Compile(t *Type) (Conversion, error) {
	plan, err := r.plan(t)
	return wire.Seal(plan), err
}

func (r *Representation) plan(t *Type) (*wire.Plan, error) {
	switch {
	case r == nil || r.name == "":
		return nil, badArgument("Compile", "nil or zero Representation")
	case t.desc() == nil:
		return nil, noType("Compile", "t")
	case t.d.size == 0:
		return &wire.Plan{Period: 1}, nil
	}
	cache := &t.d.unit.extras().conversion
	c := cache.Load()
	if c == nil || c.of != r {
		plan, err := r.compile(t.d.unit)
		if err != nil {
			return nil, err
		}
		c = &conversion{r, plan}
		cache.Store(c)
	}
	return &c.plan, nil
}

func (r *Representation) compile(root *desc) (wire.Plan, error) {
	plan := wire.Plan{Period: root.size}
	loops := make(map[*desc]*dataloop.Loop)
	for _, u := range postorder(root, (*desc).parts) {
		if !u.isBasic() {
			loops[u] = u.sequence(loops)
			continue
		}
		c, ok := r.codec(u.basic)
		if !ok {
			return plan, fmt.Errorf("%w: %v in %v", ErrNotCovered, u.typ(), r)
		}
		c.Basic, c.Native = u.typ(), u.size
		if len(loops) == 0 {
			plan.Width = c.Width
		} else if plan.Width != c.Width {
			plan.Width = 0
		}
		plan.Shrink = max(plan.Shrink, (c.Native-1)/c.Wire+1)
		loops[u] = built(dataloop.Tag(&c, built(dataloop.Contig(c.Wire))))
	}
	// A builder can fail here by overflow, and all above it then fail too.
	if plan.Program = built(dataloop.NewProgram(loops[root], root.size)); plan.Program == nil {
		return plan, fmt.Errorf("%w: the size of %v in %v", ErrOverflow, root.typ(), r)
	}
	if plan.Width == 0 && root.size <= maxShuffled && kernel.Current() == kernel.AVX512 {
		plan.Shuffle = r.shuffle(root)
	}
	return plan, nil
}

// maxShuffled is the longest period that the kernels take as one record. Below
// AVX-512, permuting its bytes is slower than swapping column by column.
const maxShuffled = 128

// shuffle returns the byte permutation that converts the unit d, or nil if some
// codec does more than reverse words.
func (r *Representation) shuffle(d *desc) *dataloop.Program {
	from := make([]int, 0, d.size)
	for i := range d.elements {
		c, _ := r.codec(d.element(i).basic)
		if c.Width == 0 {
			return nil
		}
		start := len(from)
		for k := range c.Wire {
			from = append(from, start+(k^(c.Width-1)))
		}
	}
	return built(dataloop.NewProgram(built(dataloop.BlockIndexed(from, built(dataloop.Contig(1)))), d.size))
}

// sequence returns the loop of the unit d, given those of its parts, with each
// part at its position in the native stream.
func (d *desc) sequence(loops map[*desc]*dataloop.Loop) *dataloop.Loop {
	var offsets []int
	var children []*dataloop.Loop
	pos := 0
	for unit, n := range d.parts {
		offsets, children = append(offsets, pos), append(children, repeated(n, unit.size, loops[unit]))
		pos += n * unit.size
	}
	return built(dataloop.Struct(offsets, children))
}

func (r *Representation) codec(b *basic) (wire.Codec, bool) {
	if c, ok := r.codecs[b.codecKey()]; ok {
		return wire.Codec{Wire: c.Size, Encode: c.Encode, Decode: c.Decode}, true
	}
	if r.others == nil {
		return wire.Codec{}, false
	}
	return r.others(b)
}
