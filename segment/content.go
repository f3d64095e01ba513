package segment

// This file answers questions about a segment's sequence of basic types. Where the
// elements lie does not matter to it.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/compiled"
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/signature"
)

// A content is some consecutive elements of a stream. It is either bytes [from, to) of
// the stream of copies of typ, or whole records of one copy of each column.
type content struct {
	typ      *compiled.Type
	from, to int

	columns []part
	records int
}

// eachContent visits the contents of the first size bytes of the stream.
func (b *binding) eachContent(size int, visit func(content) bool) {
	field := func(r partRange) bool { return visit(content{typ: r.typ, from: r.from, to: r.to}) }
	b.eachPart(0, size, func(r partRange) bool {
		if r.Zip == nil {
			return field(r)
		}
		record := r.Zip.Record
		head := r.from + min((record-r.from%record)%record, r.len())
		records := (r.to - head) / record
		before, after := partRange{r.part, r.from, head}, partRange{r.part, head + records*record, r.to}
		return before.eachLeaf(field) && (records == 0 || visit(content{columns: r.columns, records: records})) && after.eachLeaf(field)
	})
}

// Signature returns a hash of the stream's sequence of basic types. It equals the
// [datatype.Type.Signature] of a type with the same elements. Send it with a message,
// and compare it with the signature of the receiving segment.
func (s *Segment) Signature() uint64 {
	if s.isEmpty() {
		return 0
	}
	return s.hash(s.size).Sum()
}

// hash returns the hash of the elements in the first size bytes.
func (b *binding) hash(size int) signature.Hash {
	if pt := &b.single[0]; pt.typ != nil {
		return pt.typ.Hash(pt.first, pt.first+size)
	}
	all := signature.Empty()
	b.eachContent(size, func(c content) bool {
		if c.typ != nil {
			all = all.Then(c.typ.Hash(c.from, c.to))
		} else {
			all = all.Then(recordHash(c.columns).Times(c.records))
		}
		return true
	})
	return all
}

func recordHash(columns []part) signature.Hash {
	h := columns[0].typ.Hashes().Copy
	for i := 1; i < len(columns); i++ {
		h = h.Then(columns[i].typ.Hashes().Copy)
	}
	return h
}

// beginsLike reports whether two parts that are not zipped plainly hold the same
// elements, for as long as both last.
func (pt *part) beginsLike(other *part) bool {
	return pt.first == other.first && pt.typ.IsKnownAlike(other.typ)
}

// beginAlike reports whether the first n bytes of a and b hold the same elements. It
// compares hashes, which needs no memory and takes little more time than a seek. Two
// sequences that were not built to collide do so with a chance of about 2^-61.
func beginAlike(a, b *binding, n int) bool {
	for pos := 0; pos < n; {
		x := a.rangeAt(pos, n)
		y := b.rangeAt(pos, pos+x.len())
		xHash, xSize := x.period()
		yHash, ySize := y.period()
		if xHash != yHash || xSize != ySize || x.from != y.from && x.from%xSize != y.from%ySize {
			return a.hash(n) == b.hash(n)
		}
		pos += y.len()
	}
	return true
}

// period returns the hash and the size of a sequence that the region's stream repeats.
func (pt *part) period() (signature.Hash, int) {
	if pt.Zip == nil {
		h := pt.typ.Hashes()
		return h.Unit, h.UnitSize
	}
	first := pt.columns[0].typ.Hashes()
	for i := 1; i < len(pt.columns); i++ {
		if pt.columns[i].typ.Hashes().Unit != first.Unit {
			return recordHash(pt.columns), pt.Zip.Record
		}
	}
	return first.Unit, first.UnitSize
}

// holdsOnlyBytes reports whether no element of b says how its bytes are to be read.
func (b *binding) holdsOnlyBytes() bool {
	return b.eachLeaf(0, b.size, func(r partRange) bool { return r.holdsOnlyBytes() })
}

// holdsOnlyBytes reports whether the type of a part that is not zipped has only bytes.
func (pt *part) holdsOnlyBytes() bool {
	isTyped := func(e *element.Type) bool { return e.Kind != element.Byte && e.Kind != element.Packed }
	if _, only := pt.typ.Unit(); only != nil {
		return !isTyped(only)
	}
	return !slices.ContainsFunc(pt.typ.Layout().Elements, isTyped)
}

// Match checks whether the whole stream of sent may be received into recv. The rules
// and errors are those of [datatype.Match]. For the stream of a [Converter], compare
// [Converter.Signature] instead, or use [datatype.Representation.Match].
//
// Match describes a join, zip or section as a type that is up to two levels deeper
// than the types in it, so the limit on nesting applies to that.
func Match(sent, recv *Segment) error {
	if err := cmp.Or(sent.check(), recv.check()); err != nil {
		return err
	}
	return match(&sent.binding, &recv.binding)
}

func match(sent, recv *binding) error {
	sentType, sentCount, err := sent.asType()
	if err != nil {
		return fmt.Errorf("sent: %w", err)
	}
	recvType, recvCount, err := recv.asType()
	if err != nil {
		return fmt.Errorf("recv: %w", err)
	}
	return datatype.Match(sentType, sentCount, recvType, recvCount)
}

// asType returns a type and a count with the elements of b.
func (b *binding) asType() (*datatype.Type, int, error) {
	if b.size == 0 {
		return datatype.Byte, 0, nil
	}
	if pt := &b.single[0]; pt.typ != nil && pt.first%pt.typ.Size() == 0 && pt.size%pt.typ.Size() == 0 {
		return types.TypeOf(pt.typ), pt.size / pt.typ.Size(), nil
	}
	all := sequence{compact: make(map[datatype.Type]*datatype.Type)}
	b.eachContent(b.size, func(c content) bool {
		if c.typ != nil {
			for t, count := range types.Cut(c.typ, c.from, c.to) {
				all.add(t, count)
			}
			return all.err == nil
		}
		record := sequence{compact: all.compact}
		for i := range c.columns {
			record.add(types.TypeOf(c.columns[i].typ), 1)
		}
		var t *datatype.Type
		t, all.err = record.asStruct()
		all.fields = append(all.fields, datatype.Field{Count: c.records, Type: t})
		return all.err == nil
	})
	t, err := all.asStruct()
	return t, 1, err
}

// A sequence collects copies of types as the fields of a struct. It uses the compact
// form of each, since their own bounds could lie too far apart for one type.
type sequence struct {
	fields  []datatype.Field
	compact map[datatype.Type]*datatype.Type
	err     error // the first
}

func (s *sequence) add(t *datatype.Type, count int) {
	if s.compact[*t] == nil && s.err == nil {
		s.compact[*t], s.err = datatype.Compact(t)
	}
	s.fields = append(s.fields, datatype.Field{Count: count, Type: s.compact[*t]})
}

func (s *sequence) asStruct() (*datatype.Type, error) {
	if s.err != nil {
		return nil, s.err
	}
	return datatype.Struct(s.fields...)
}
