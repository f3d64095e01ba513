package datatype

import (
	"errors"
	"fmt"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/wire"
)

// This file answers questions about a type in a representation. They depend on
// its sequence of basic types alone, and so on its unit.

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
	size := m.Mul(m.Mul(count, t.Size()/plan.Native), plan.Wire)
	if m.Overflow {
		return 0, fmt.Errorf("%w: the size of %d copies of %v in %v", ErrOverflow, count, t, r)
	}
	return size, nil
}

// Match is like the function [Match] for a message that travels in r. It
// compares the elements by their forms in the stream: in [External32], MPI_LONG
// matches int32 and not int64, and under a cast to bfloat16, float32 matches
// bfloat16. An element that a [Codec] writes matches only those of that codec. A
// basic type that r does not cover is [ErrNotCovered].
func (r *Representation) Match(sent *Type, sentCount int, recv *Type, recvCount int) error {
	const op = "Match"
	if r.isZero() {
		return noRepresentation(op)
	}
	if err := sent.checkCopies(op, "sent", "sentCount", sentCount); err != nil {
		return err
	}
	if err := recv.checkCopies(op, "recv", "recvCount", recvCount); err != nil {
		return err
	}
	twins := make(map[*desc]*Type)
	sentTwin, err := r.asWritten(sent.d, twins)
	if err != nil {
		return err
	}
	recvTwin, err := r.asWritten(recv.d, twins)
	if err != nil {
		return err
	}
	err = Match(sentTwin, sentCount, recvTwin, recvCount)
	if e := new(MismatchError); errors.As(err, &e) {
		return &MismatchError{e.Element, sent.d.unit.element(e.Element).typ(), recv.d.unit.element(e.Element).typ()}
	}
	return err
}

// asWritten returns a type whose elements are the forms of those of d. They all
// lie at 0. twins holds the results for units.
func (r *Representation) asWritten(d *desc, twins map[*desc]*Type) (*Type, error) {
	if d.size == 0 {
		return d.typ(), nil
	}
	repeat := func(fields ...Field) (*Type, error) {
		t, err := Struct(fields...)
		if err == nil {
			t.d.depth = 0 // it mirrors a level that has been counted
		}
		return t, err
	}
	for _, u := range postorder(d.unit, (*desc).parts) {
		var err error
		switch {
		case twins[u] != nil:
		case u.isBasic():
			f, ok := r.formOf(u.basic)
			if !ok {
				return nil, r.notCovered(u)
			}
			twins[u] = newLeaf(ByBasic, basic{name: f.name, storage: storage{f.kind, f.size, 1}}).typ()
		default:
			var fields []Field
			for part, n := range u.parts {
				fields = append(fields, Field{n, 0, twins[part]})
			}
			if twins[u], err = repeat(fields...); err != nil {
				return nil, err
			}
		}
	}
	return repeat(Field{d.repeats(), 0, twins[d.unit]})
}

// A Conversion is the compiled form of a type in a representation. It is opaque.
type Conversion = wire.Sealed

// A conversion is the latest one compiled for a unit.
type conversion struct {
	of    *Representation
	plan  *wire.Plan
	older *conversion
}

// maxConversions bounds what a unit keeps. All arrays of float32 have one unit,
// and a program may well send them in a few representations by turns.
const maxConversions = 8

// first returns a list of up to n conversions from c on.
func (c *conversion) first(n int) *conversion {
	if c == nil || n == 0 {
		return nil
	}
	return &conversion{c.of, c.plan, c.older.first(n - 1)}
}

// Compile checks that r covers t, and returns what package segment runs to
// convert it. Its cost follows the description of t, and a type remembers the
// last few results.
func (r *Representation) Compile(t *Type) (Conversion, error) {
	plan, err := r.plan(t)
	return wire.Seal(plan), err
}

func (r *Representation) plan(t *Type) (*wire.Plan, error) {
	switch {
	case r.isZero():
		return nil, noRepresentation("Compile")
	case t.desc() == nil:
		return nil, noType("Compile", "t")
	case t.d.size == 0:
		return &wire.Plan{Native: 1}, nil
	}
	unit := t.d.unit
	cache := &unit.extras().conversion
	for c := cache.Load(); c != nil; c = c.older {
		if c.of == r {
			return c.plan, nil
		}
	}
	loop, err := r.lower(unit)
	if err != nil {
		return nil, err
	}
	plan, err := wire.Compile(loop, unit.size)
	if err != nil { // a builder has overflowed, and with it all above it
		return nil, fmt.Errorf("%w: the size of %v in %v", ErrOverflow, unit.typ(), r)
	}
	cache.Store(&conversion{r, plan, cache.Load().first(maxConversions - 1)})
	return plan, nil
}

// lower spells the sequence of a unit as the loop that [wire.Compile] takes.
func (r *Representation) lower(root *desc) (*dataloop.Loop, error) {
	loops := make(map[*desc]*dataloop.Loop)
	for _, u := range postorder(root, (*desc).parts) {
		if u.isBasic() {
			f, ok := r.formOf(u.basic)
			if !ok {
				return nil, r.notCovered(u)
			}
			f.codec.Basic = u.typ()
			loops[u] = built(dataloop.Tag(&f.codec, built(dataloop.Contig(f.size))))
			continue
		}
		var offsets []int
		var children []*dataloop.Loop
		pos := 0
		for part, n := range u.parts {
			offsets, children = append(offsets, pos), append(children, repeated(n, part.size, loops[part]))
			pos += n * part.size
		}
		loops[u] = built(dataloop.Struct(offsets, children))
	}
	return loops[root], nil
}
