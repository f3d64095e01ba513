package fileview

import (
	"fmt"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/access"
	"github.com/ddt/ddt/segment"
)

// memory is the segment's side of a transfer. Its stream has the view's bytes, in the same order.
type memory struct {
	stream interface {
		ReadAt(p []byte, pos int64) (int, error)
		WriteAt(p []byte, pos int64) (int, error)
	}
	segment   *segment.Segment
	converter *segment.Converter // nil with no representation
	dense     []byte             // the stream, if it lies in memory as it is; otherwise nil
	widest    int64              // the most bytes that must be moved together
}

// bind checks that s has the elements of v, and returns its stream as the file
// spells it.
func (v *View) bind(d direction, s *segment.Segment) (memory, error) {
	m := memory{stream: s, segment: s, widest: 1}
	t, count, err := segment.Internal.Export(&access.Key).Elements(s)
	if err != nil {
		return m, err
	}
	size := s.Size()
	if r := v.Representation; r != nil && r != datatype.Native {
		if m.converter, err = s.As(r); err != nil {
			return m, err
		}
		if m.widest, err = v.widestElement(d); err != nil {
			return m, err
		}
		m.stream, size = m.converter, m.converter.Size()
	}
	if size != v.Size() {
		return m, fmt.Errorf("%w: %v: the view has %s, but the segment has %s", datatype.ErrMismatch, d, describe(&v.typ, v.Size(), v.Size()), describe(t, s.Size(), size))
	}
	if size == 0 {
		return m, nil
	}
	if m.converter != nil || holds(t, isTyped) && holds(&v.typ, isTyped) {
		if err := v.match(d, t, count); err != nil {
			return m, err
		}
	}
	// A segment may change a bool as it stores it, so those must go through its methods.
	if m.converter == nil && !holds(t, isBool) && s.NumRuns() == 1 {
		runs, err := s.Slices(0, size)
		if err != nil {
			return m, err
		}
		for run := range runs {
			m.dense = run
		}
	}
	return m, nil
}

// describe says what size bytes of copies of t hold. They take inFile bytes in the file.
func describe(t *datatype.Type, size, inFile int64) string {
	if basic, ok := t.Basic(); ok && size > 0 && size%int64(basic.Size()) == 0 {
		return fmt.Sprintf("%d of %v, which take %d bytes in the file", size/int64(basic.Size()), basic, inFile)
	}
	return fmt.Sprintf("elements that take %d bytes in the file", inFile)
}

// widestElement checks that the view's elements keep their sizes in the
// representation, and returns the largest size.
func (v *View) widestElement(d direction) (widest int64, err error) {
	for basic := range v.typ.BasicCounts() {
		size, err := v.Representation.PackSize(basic, 1)
		if err != nil {
			return 0, err
		}
		if size != basic.Size() {
			return 0, badArgument(d.String(), "the view's %v has %d bytes, but %d in %v: build the view from the file's element type, and give Cast the type in memory first",
				basic, basic.Size(), size, v.Representation)
		}
		widest = max(widest, int64(size))
	}
	return widest, nil
}

// holds reports whether some element of t has a kind that passes the test.
func holds(t *datatype.Type, test func(datatype.Kind) bool) bool {
	if basic, ok := t.Basic(); ok {
		return test(basic.Kind())
	}
	for basic := range t.BasicCounts() {
		if test(basic.Kind()) {
			return true
		}
	}
	return false
}

func isTyped(k datatype.Kind) bool { return k != datatype.KindByte && k != datatype.KindPacked }

func isBool(k datatype.Kind) bool { return k == datatype.KindBool }

// match compares the view's elements with count copies of t, which are as long.
func (v *View) match(d direction, t *datatype.Type, count int) error {
	own, ownCount, err := v.elements(d)
	if err != nil {
		return err
	}
	match := datatype.Match
	if v.Representation != nil {
		match = v.Representation.Match
	}
	if d == writing {
		return match(t, count, own, ownCount)
	}
	return match(own, ownCount, t, count)
}

// elements returns a type and a count with the elements of a view whose size fits an int.
func (v *View) elements(d direction) (*datatype.Type, int, error) {
	size := int64(v.typ.Size())
	if v.first%size == 0 && v.end%size == 0 {
		return &v.typ, int(v.Size() / size), nil
	}
	compact, err := datatype.Compact(&v.typ)
	if err != nil {
		return nil, 0, err
	}
	fields, whole := appendElements(nil, compact, v.first, v.end)
	if !whole {
		return nil, 0, fmt.Errorf("%w: %v: by the section %d:%d", segment.ErrSplitElement, d, v.first, v.end)
	}
	t, err := datatype.Struct(fields...)
	return t, 1, err
}

// appendElements appends fields with the elements in bytes [from, to) of endless
// copies of t, a result of [datatype.Compact]. It reports false if the range splits
// an element.
func appendElements(fields []datatype.Field, t *datatype.Type, from, to int64) (_ []datatype.Field, whole bool) {
	size := int64(t.Size())
	for from < to {
		skip := from % size
		if count := (to - from) / size; skip == 0 && count > 0 {
			fields, from = append(fields, datatype.Field{Count: int(count), Type: t}), from+count*size
			continue
		}
		n, c := min(size-skip, to-from), t.Contents()
		if c.Old != nil {
			c.Fields = []datatype.Field{{Count: c.Count, Type: c.Old}}
		}
		if c.Fields == nil {
			return nil, false
		}
		for _, f := range c.Fields {
			start, length := int64(f.Offset), int64(f.Count*f.Type.Size())
			if fields, whole = appendElements(fields, f.Type, max(skip-start, 0), min(skip+n-start, length)); !whole {
				return nil, false
			}
		}
		from += n
	}
	return fields, true
}
