package datatype

import (
	"errors"
	"fmt"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/compiled"
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/elementwise"
	"github.com/ddt/ddt/internal/signature"
)

// This file answers questions about a type in a representation. They depend on
// its sequence of basic types alone, and so on its unit.

// PackSize returns the number of bytes that count copies of t take in r. For
// [External32], that is the result of MPI_Pack_external_size. If r cannot write
// some basic type of t, the error is [ErrNotCovered].
func (r *Representation) PackSize(t *Type, count int) (int, error) {
	if err := t.checkCopies("PackSize", "t", "count", count); err != nil {
		return 0, err
	}
	if r.isZero() {
		return 0, noRepresentation("PackSize")
	}
	if t.Size() == 0 {
		return 0, nil
	}
	c, err := t.compiled().Conversion((*compilable)(r), elementwise.Scattered)
	if err != nil {
		return 0, err
	}
	var m checked.Math
	size := m.Mul(m.Mul(count, t.Size()/c.Native), c.Wire)
	if m.Overflow {
		return 0, fmt.Errorf("%w: the size of %d copies of %v in %v", ErrOverflow, count, t, r)
	}
	return size, nil
}

// Match is like the function [Match], for a message that both ends convert with r.
// It compares the elements as they are written in the stream, and not as they lie
// in memory. In [External32], MPI_LONG therefore matches int32 and not int64. Under
// a cast from float32 to bfloat16, those two types match. An element that a [Codec]
// writes matches only the elements that the same codec writes.
//
// If r cannot write some basic type of either side, the error is [ErrNotCovered].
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
	written := make(map[*desc]*Type)
	sentForms, err := r.asWritten(sent.d, written)
	if err != nil {
		return err
	}
	recvForms, err := r.asWritten(recv.d, written)
	if err != nil {
		return err
	}
	err = Match(sentForms, sentCount, recvForms, recvCount)
	if e := new(MismatchError); errors.As(err, &e) {
		return &MismatchError{e.Element, sent.d.unit.element(e.Element).typ(), recv.d.unit.element(e.Element).typ()}
	}
	return err
}

// asLeaf returns a basic type that matches what f writes. Its signature also tells
// the byte order.
func (f form) asLeaf() *desc {
	leaf := newLeaf(ByBasic, basic{name: f.name, storage: storage{f.kind, f.size, 1}})
	f.name += f.order
	leaf.extras().hash.Store(signature.NewRepeatable(signature.Of(f.code(), 1), 1))
	return leaf
}

// asWritten returns a type whose elements are the forms in which r writes the
// elements of d. They all lie at 0. written holds the results for units.
func (r *Representation) asWritten(d *desc, written map[*desc]*Type) (*Type, error) {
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
		case written[u] != nil:
		case u.isBasic():
			f, ok := r.formOf(u.basic)
			if !ok {
				return nil, r.notCovered(u)
			}
			written[u] = f.asLeaf().typ()
		default:
			var fields []Field
			for part, n := range u.parts {
				fields = append(fields, Field{n, 0, written[part]})
			}
			if written[u], err = repeat(fields...); err != nil {
				return nil, err
			}
		}
	}
	return repeat(Field{d.repeats(), 0, written[d.unit]})
}

// A compilable is a representation as package compiled takes it.
type compilable Representation

// String implements [compiled.Representation].
func (e *compilable) String() string { return e.name }

// Encoding implements [compiled.Representation].
func (e *compilable) Encoding(d compiled.Description) (*elementwise.Encoding, compiled.Sequence, error) {
	r, unit := (*Representation)(e), d.(*desc).unit
	written, err := r.asWritten(unit, make(map[*desc]*Type))
	if errors.Is(err, ErrNotCovered) {
		return nil, nil, err
	}
	period, codecs := r.lower(unit)
	if err != nil || period == nil { // a builder has overflowed
		return nil, nil, fmt.Errorf("%w: the size of %v in %v", ErrOverflow, unit, r)
	}
	return elementwise.NewEncoding(period, unit.size, codecs), written.d, nil
}

// lower returns the arguments of [elementwise.NewEncoding] for a unit that r covers.
func (r *Representation) lower(root *desc) (*dataloop.Loop, map[*element.Type]elementwise.Codec) {
	lowered, codecs := make(map[*desc]*dataloop.Loop), make(map[*element.Type]elementwise.Codec)
	for _, u := range postorder(root, (*desc).parts) {
		if u.isBasic() {
			f, _ := r.formOf(u.basic)
			lowered[u], codecs[u.asElement()] = loops.Tag(u.asElement(), built(dataloop.Contig(f.size))), f.codec
			continue
		}
		var offsets []int
		var children []*dataloop.Loop
		pos := 0
		for part, n := range u.parts {
			offsets, children = append(offsets, pos), append(children, repeated(n, part.size, lowered[part]))
			pos += n * part.size
		}
		lowered[u] = built(dataloop.Struct(offsets, children))
	}
	return lowered[root], codecs
}
