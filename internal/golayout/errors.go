package golayout

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
)

// The errors of the proof, which package segment exports and documents.
var (
	ErrPointers = errors.New("element type holds pointers")
	ErrElements = errors.New("type does not fit the buffer's elements")
)

// explain returns the error for count copies of s, which are not safe.
func (l *Layout) explain(v verdict, s *Subject, count int64) error {
	switch {
	case v.hit.entry == nil && v.question == touchesPointer:
		return fmt.Errorf("%w: the layout is too intricate to prove that it misses those of %v", ErrPointers, l)
	case v.hit.entry == nil:
		return fmt.Errorf("%w: the layout is too intricate to prove that it lies on the numbers of %v", ErrElements, l)
	}
	cause := ""
	if count > 1 && int64(s.Extent)%l.size != 0 {
		cause = fmt.Sprintf("; copies lie %d bytes apart, but elements %d", s.Extent, l.size)
	}
	place, offset := placeOf(l.goType, v.hit.at%l.size)
	switch {
	case v.question == touchesPointer && l.goType.Kind() == reflect.Slice:
		return fmt.Errorf("%w: the buffer's elements are slices, %v; ResetRagged and ResetRows bind those", ErrPointers, l)
	case v.question == touchesPointer:
		return fmt.Errorf("%w: in a buffer of %v, the data touches %s%s", ErrPointers, l, place, cause)
	case offset > 0:
		cause = cmp.Or(cause, "; origins, extents and the strides of HVector count bytes")
		return fmt.Errorf("%w: in a buffer of %v, an entry of %v begins at byte %d of %s%s", ErrElements, l, v.hit.entry, offset, place, cause)
	}
	return fmt.Errorf("%w: in a buffer of %v, an entry of %v lies on %s%s", ErrElements, l, v.hit.entry, place, cause)
}

// placeOf names the innermost field of a t that holds byte at, and returns the
// offset of that byte in it.
func placeOf(t reflect.Type, at int64) (place string, offset int64) {
	path := ""
	for t.Kind() == reflect.Array || t.Kind() == reflect.Struct && !isLock(t) {
		if t.Kind() == reflect.Array {
			t = t.Elem()
			size := int64(t.Size())
			path, at = fmt.Sprintf("%s[%d]", path, at/size), at%size
			continue
		}
		f := lastFieldFrom(t, at)
		if path != "" {
			path += "."
		}
		t, path, at = f.Type, path+f.Name, at-int64(f.Offset)
		if at >= int64(t.Size()) {
			return "the padding after field " + path, 0
		}
	}
	if path == "" {
		return fmt.Sprintf("an element (%v)", t), at
	}
	return fmt.Sprintf("field %s (%v)", path, t), at
}

// lastFieldFrom returns the last field of the struct t that has bytes, and does
// not begin after byte at.
func lastFieldFrom(t reflect.Type, at int64) (last reflect.StructField) {
	for i := range t.NumField() {
		if f := t.Field(i); f.Type.Size() > 0 && int64(f.Offset) <= at {
			last = f
		}
	}
	return last
}
