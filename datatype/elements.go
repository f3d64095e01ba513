package datatype

import (
	"fmt"
	"iter"
	"slices"

	"github.com/ddt/ddt/internal/checked"
)

// This file answers questions about a type's sequence of basic types. It looks
// at units alone; see layout.unit.

// repeats returns how many times the sequence of d, which has data, repeats
// that of its unit.
func (d *desc) repeats() int { return d.elements / d.unit.elements }

// isBasic reports whether the unit d is a basic type.
func (d *desc) isBasic() bool { return d.members == nil }

// parts yields the sequence of the unit d as smaller units, each with its
// number of repetitions. A basic type has none.
func (d *desc) parts(yield func(unit *desc, n int) bool) {
	for i := range d.members {
		if unit, n := d.part(i); n > 0 && !yield(unit, n) {
			return
		}
	}
}

// part returns member i of the unit d as n repetitions of a smaller unit. For a
// member without data, n is 0.
func (d *desc) part(i int) (unit *desc, n int) {
	member := d.members[i]
	if member.size == 0 {
		return nil, 0
	}
	count, _ := d.field(i)
	return member.unit, count * member.repeats()
}

// cut yields stream bytes [from, to) of endless repetitions of the unit d, as units
// with their numbers of repetitions. It leaves out an element that to cuts, and
// reports whether yield wants more.
func (d *desc) cut(from, to int, yield func(unit *desc, n int) bool) bool {
	size := to - from
	if d.isBasic() {
		return size < d.size || yield(d, size/d.size)
	}
	if into := from % d.size; into > 0 {
		head := min(d.size-into, size)
		if !d.cutParts(into, into+head, yield) {
			return false
		}
		size -= head
	}
	return (size < d.size || yield(d, size/d.size)) && d.cutParts(0, size%d.size, yield)
}

// cutParts is cut for a range inside one repetition.
func (d *desc) cutParts(from, to int, yield func(unit *desc, n int) bool) bool {
	for i := 0; from < to; i++ {
		if unit, n := d.part(i); n > 0 {
			size := n * unit.size
			if from < size && !unit.cut(from, min(to, size), yield) {
				return false
			}
			from, to = max(from-size, 0), to-size
		}
	}
	return true
}

func elementsOf(d *desc) int { return d.elements }
func sizeOf(d *desc) int     { return d.size }

// descend finds position pos in endless repetitions of the unit d, where a
// unit takes up length(unit) positions. It returns the basic type there, the
// total measure of the elements before that one, and how far into it pos lies.
func (d *desc) descend(pos int, length, measure func(*desc) int) (basic *desc, before, rest int) {
	for {
		before += pos / length(d) * measure(d)
		pos %= length(d)
		if d.isBasic() {
			return d, before, pos
		}
		for unit, n := range d.parts {
			if pos < n*length(unit) {
				d = unit
				break
			}
			pos -= n * length(unit)
			before += n * measure(unit)
		}
	}
}

// A Count says how many whole copies and whole elements the first bytes of a stream
// hold. [Type.Count] returns it.
type Count struct {
	// Copies is the number of whole copies, and CopyRest the number of bytes after
	// them. MPI_Get_count returns Copies, or MPI_UNDEFINED if CopyRest is not 0.
	Copies, CopyRest int
	// Elements is the number of whole elements, which MPI_Get_elements returns, and
	// ElementRest the number of bytes after them. If ElementRest is not 0, the bytes
	// end inside an element.
	Elements, ElementRest int
}

// Count tells what a message of n bytes holds, if it is received as copies of t. If
// t has no data, n must be 0.
func (t *Type) Count(n int) (Count, error) {
	if err := t.checkPrefix("Count", n); err != nil || n == 0 {
		return Count{}, err
	}
	d := t.d
	_, elements, rest := d.unit.descend(n, sizeOf, elementsOf)
	return Count{Copies: n / d.size, CopyRest: n % d.size, Elements: elements, ElementRest: rest}, nil
}

// SizeOfElements returns the length in bytes of a message of n elements, if it is
// received as copies of t. It is the inverse of [Type.Count], and serves
// MPI_Status_set_elements. If t has no data, n must be 0.
func (t *Type) SizeOfElements(n int) (int, error) {
	const op = "SizeOfElements"
	if err := t.checkPrefix(op, n); err != nil || n == 0 {
		return 0, err
	}
	var m checked.Math
	unit := t.d.unit
	_, rest, _ := unit.descend(n%unit.elements, elementsOf, sizeOf)
	size := m.Add(m.Mul(n/unit.elements, unit.size), rest)
	if m.Overflow {
		return 0, fmt.Errorf("%w: %s: %d elements of %v", ErrOverflow, op, n, t)
	}
	return size, nil
}

// checkPrefix checks that t's stream can have n bytes or elements.
func (t *Type) checkPrefix(op string, n int) error {
	if n > 0 && t.desc() != nil && t.d.size == 0 {
		return badArgument(op, "n is %d, but %v has no data", n, t)
	}
	return t.checkCopies(op, "t", "n", n)
}

// Basic returns the basic type that all entries of t have. It reports false if t
// has no entries, or has more than one basic type. Here float64 and MPI_DOUBLE
// count as two types, although they match.
func (t *Type) Basic() (*Type, bool) {
	if d := t.view(); d.size > 0 && d.unit.isBasic() {
		return d.unit.typ(), true
	}
	return nil, false
}

// BasicCounts yields each basic type in t, with its number of entries in one copy.
// The types come in the order of their first entries. A pair counts as its two
// members.
func (t *Type) BasicCounts() iter.Seq2[*Type, int] {
	d := t.view()
	return func(yield func(*Type, int) bool) {
		if d.size > 0 {
			d.unit.countBasics(0, d.size, func(basic *desc, n int) bool { return yield(basic.typ(), n) })
		}
	}
}

// countBasics yields each basic type of the unit d, with its number of elements in
// stream bytes [from, to) of endless repetitions of d.
func (d *desc) countBasics(from, to int, yield func(basic *desc, n int) bool) {
	counts := make(map[*desc]int)
	d.cut(from, to, func(unit *desc, n int) bool {
		counts[unit] += n
		return true
	})
	units := postorder(d, (*desc).parts)
	for _, u := range slices.Backward(units) {
		for part, n := range u.parts {
			counts[part] += counts[u] * n
		}
	}
	for _, u := range units {
		if u.isBasic() && !yield(u, counts[u]) {
			return
		}
	}
}

// postorder lists once each description that root reaches through edges, and
// each after all that it reaches.
func postorder(root *desc, edges func(*desc, func(*desc, int) bool)) []*desc {
	var order []*desc
	seen := make(map[*desc]bool)
	var visit func(*desc, int) bool
	visit = func(d *desc, _ int) bool {
		if !seen[d] {
			seen[d] = true
			edges(d, visit)
			order = append(order, d)
		}
		return true
	}
	visit(root, 0)
	return order
}

// Compact returns a type that describes the stream of t as it lies in a buffer
// after packing. It has the same sequence of basic types as t, but with no gaps:
// the first lies at displacement 0, and the extent equals the size. A pair becomes
// a struct of its two members.
func Compact(t *Type) (*Type, error) {
	d := t.desc()
	switch {
	case d == nil:
		return nil, noType("Compact", "t")
	case d.size == 0:
		return Struct()
	}
	compacted := make(map[*desc]*Type)
	for _, u := range postorder(d.unit, (*desc).parts) {
		t, err := u.compact(compacted)
		if err != nil {
			return nil, err
		}
		compacted[u] = t
	}
	if d.repeats() == 1 && !d.unit.isBasic() {
		return compacted[d.unit], nil
	}
	return Contiguous(d.repeats(), compacted[d.unit])
}

// compact returns the compact form of the unit d, given the compact forms of its parts.
func (d *desc) compact(compacted map[*desc]*Type) (*Type, error) {
	if d.isBasic() {
		return d.typ(), nil
	}
	var fields []Field
	offset := 0
	for unit, n := range d.parts {
		fields = append(fields, Field{n, offset, compacted[unit]})
		offset += n * unit.size
	}
	// A marker keeps padding off, and unlike Resized it costs no level.
	if d.size%d.align != 0 || slices.ContainsFunc(fields, func(f Field) bool { return f.Type.StickyUB() }) {
		fields = append(fields, Field{1, d.size, named("MPI_UB")})
	}
	return Struct(fields...)
}
