package compiled

import (
	"fmt"
	"sync/atomic"

	"github.com/ddt/ddt/internal/elementwise"
	"github.com/ddt/ddt/internal/signature"
)

// derived holds what a type that only packs never needs. Goroutines that race to
// derive a value get equal results, so it does not matter whose is kept.
type derived struct {
	id          uint64
	hashes      atomic.Pointer[Hashes]
	layout      atomic.Pointer[elementwise.Layout]
	conversions atomic.Pointer[Conversion] // the newest

	distinct atomic.Int64 // this many copies are known to name each byte once
	repeat   atomic.Pointer[repeatVerdict]
	sharing  atomic.Pointer[sharingVerdicts]
}

func (t *Type) more() *derived {
	if d := t.derived.Load(); d != nil {
		return d
	}
	return publish(&t.derived, &derived{id: lastID.Add(1)})
}

var lastID atomic.Uint64

// ID returns a number that no other Type has. Unlike a pointer, it does not keep t alive.
func (t *Type) ID() uint64 { return t.more().id }

// publish stores v in p unless another goroutine came first, and returns the value in p.
func publish[T any](p *atomic.Pointer[T], v *T) *T {
	p.CompareAndSwap(nil, v)
	return p.Load()
}

// Hashes describes the sequence of basic types of a type with data.
type Hashes struct {
	Copy     signature.Hash // of one copy
	Unit     signature.Hash // of the first UnitSize bytes, which the sequence repeats
	UnitSize int
}

// Hashes returns the hashes of t, which has data.
func (t *Type) Hashes() *Hashes {
	if h := t.more().hashes.Load(); h != nil {
		return h
	}
	size, _ := t.Unit()
	h := &Hashes{t.Hash(0, t.Size()), t.Hash(0, size), size}
	t.unitSum.Store(h.Unit.Sum())
	return publish(&t.more().hashes, h)
}

// IsKnownAlike reports whether two types are known to repeat the same sequence of basic
// types. They are once [Type.Hashes] has been called on both.
func (t *Type) IsKnownAlike(other *Type) bool {
	sum := t.unitSum.Load()
	return t == other || sum != 0 && sum == other.unitSum.Load()
}

// Layout returns where the elements of t lie. The type has data.
func (t *Type) Layout() *elementwise.Layout {
	if l := t.more().layout.Load(); l != nil {
		return l
	}
	typed := t.TypedLoop()
	return publish(&t.more().layout, elementwise.NewLayout(typed, t.repeated(typed), t.extent, t.plans))
}

// A Representation says how basic types are written in a stream.
type Representation interface {
	fmt.Stringer
	// Encoding returns how the elements of d are converted, and the sequence of
	// their forms in the stream.
	Encoding(d Description) (*elementwise.Encoding, Sequence, error)
}

// A Conversion converts regions of one type and shape to and from a representation.
type Conversion struct {
	*elementwise.Conversion
	Written Sequence // by positions in the representation's stream

	to    Representation
	shape elementwise.Shape
	older *Conversion
}

// maxConversions bounds what a type keeps. A program may well send float32 in a
// few shapes and representations by turns.
const maxConversions = 16

// Conversion returns the conversion of t, which has data. It fails if r does not
// cover some basic type.
func (t *Type) Conversion(r Representation, shape elementwise.Shape) (*Conversion, error) {
	cache := &t.more().conversions
	for c := cache.Load(); c != nil; c = c.older {
		if c.shape == shape && c.to == r {
			return c, nil
		}
	}
	encoding, written, err := r.Encoding(t.Description)
	if err != nil {
		return nil, err
	}
	c := &Conversion{t.Layout().Conversion(encoding, shape), written, r, shape, cache.Load().newest(maxConversions - 1)}
	cache.Store(c)
	return c, nil
}

// newest returns a copy of the list that begins with c, cut to at most n conversions.
func (c *Conversion) newest(n int) *Conversion {
	if c == nil || n == 0 {
		return nil
	}
	kept := *c
	kept.older = c.older.newest(n - 1)
	return &kept
}
