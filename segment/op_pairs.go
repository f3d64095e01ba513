package segment

import (
	"unsafe"

	"github.com/ddt/ddt/datatype"
)

// An order is how one number compares with another.
type order int

const (
	lower order = iota - 1
	equal
	higher
	firstIsNaN
	secondIsNaN
	bothAreNaN
)

type comparer func(a, b unsafe.Pointer) order

func unordered(first, second bool) order {
	switch {
	case !second:
		return firstIsNaN
	case !first:
		return secondIsNaN
	}
	return bothAreNaN
}

func orderOf[T scalar](a, b T) order {
	switch {
	case a < b:
		return lower
	case a > b:
		return higher
	case a == b:
		return equal
	}
	return unordered(a != a, b != b) //nolint:gocritic // only NaN differs from itself
}

func compareScalars[T scalar](a, b unsafe.Pointer) order { return orderOf(load[T](a), load[T](b)) }

// prefers reports whether v, which is least or greatest, takes the first number.
func (v verb) prefers(o order) bool {
	return o == firstIsNaN || o == lower && v == least || o == higher && v == greatest
}

// A tieBreak describes the pairs of a minloc or maxloc, for all but their values.
type tieBreak struct {
	size, indexAt int
	indices       comparer
}

// settle replaces the pair at dst if that at src wins, given how their values compare.
func (t *tieBreak) settle(dst, src unsafe.Pointer, v verb, values order) {
	tied := values == equal || values == bothAreNaN
	if v.prefers(values) || tied && t.indices(unsafe.Add(src, t.indexAt), unsafe.Add(dst, t.indexAt)) == lower {
		copy(bytesAt(dst, t.size), bytesAt(src, t.size))
	}
}

// locator returns minloc or maxloc on t, or nil if t is not a pair.
func locator(t *datatype.Type, v verb) combiner {
	if t.Kind() != datatype.KindPair {
		return nil
	}
	members := t.Contents().Fields
	value, index := members[0].Type, members[1].Type
	values := formatOf(value.Kind(), value.Size())
	tie := &tieBreak{t.Size(), value.Size(), formatOf(index.Kind(), index.Size()).compare}
	if values.locate != nil {
		return func(s strip) { values.locate(s, v, tie) }
	}
	return func(s strip) {
		for i := range s.n {
			dst, src := s.item(i)
			tie.settle(dst, src, v, values.compare(src, dst))
		}
	}
}

// locateScalars makes no call for a pair that plainly loses, as most do.
func locateScalars[T scalar](s strip, v verb, tie *tieBreak) {
	for i := range s.n {
		dst, src := s.item(i)
		old, x := load[T](dst), load[T](src)
		if v == least && x > old || v == greatest && x < old {
			continue
		}
		tie.settle(dst, src, v, orderOf(x, old))
	}
}
