package segment

// This file answers questions about a segment's sequence of basic types. It
// knows nothing of where they lie, and sees a segment through contentAt alone.

import (
	"fmt"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/memo"
	"github.com/ddt/ddt/internal/signature"
)

// A content is a stretch of the stream: count times over, one copy of the type
// of each part in turn. Nothing else about the parts matters to it.
type content struct {
	parts []part
	count int
}

// contentAt returns the content that begins at position pos of the stream, and its size.
func (l *layout) contentAt(pos int) (c content, size int) {
	parts := l.parts()
	i := l.indexAt(pos)
	if c = (content{parts[i : i+1], parts[i].count}); parts[i].zip != nil {
		c.parts = parts[i].zip.columns
	}
	return c, parts[i].size
}

// contents yields the whole stream.
func (l *layout) contents(yield func(content) bool) {
	for pos := 0; pos < l.size; {
		c, size := l.contentAt(pos)
		if !yield(c) {
			return
		}
		pos += size
	}
}

// Signature returns the [datatype.Type.Signature] of a type with the elements of
// the whole stream. It is small enough to send with every message.
func (s *Segment) Signature() uint64 {
	if s == nil {
		return 0
	}
	none := signature.Of(0, 0)
	all := none
	for c := range s.contents {
		once := none
		for i := range c.parts {
			t := &c.parts[i].typ
			once = once.Then(signature.Of(t.Signature(), t.Elements()))
		}
		all = all.Then(once.Times(c.count))
	}
	return all.Sum()
}

// Match checks whether the whole stream of sent may be received into recv, as
// [datatype.Match] does for types. [Copy] moves bytes whatever they are, so call
// Match first where the two sides are described apart. A segment of several
// parts counts as up to two more levels around the mixed structs in them. For
// the stream of a [Converter], see [datatype.Representation.Match].
func Match(sent, recv *Segment) error {
	if sent == nil || recv == nil {
		return errNilSegment
	}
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

// asType returns a type and count with the elements of l. Several types become
// a struct of their hole-free twins, since their own bounds could lie too far
// apart for one type.
func (l *layout) asType() (*datatype.Type, int, error) {
	if l.size == 0 {
		return datatype.Byte, 0, nil
	}
	if c, size := l.contentAt(0); size == l.size && len(c.parts) == 1 {
		return &c.parts[0].typ, c.count, nil
	}
	var fields []datatype.Field
	twins := make(map[datatype.Type]*datatype.Type)
	for c := range l.contents {
		once, err := c.twin(twins)
		if err != nil {
			return nil, 0, err
		}
		fields = append(fields, datatype.Field{Count: c.count, Type: once})
	}
	t, err := datatype.Struct(fields...)
	return t, 1, err
}

// twin returns a type with the elements of one repetition of c. It adds the
// twins of the parts' types to those known.
func (c content) twin(known map[datatype.Type]*datatype.Type) (*datatype.Type, error) {
	fields := make([]datatype.Field, len(c.parts))
	for i := range c.parts {
		t := c.parts[i].typ
		if known[t] == nil {
			twin, err := datatype.Compact(&t)
			if err != nil {
				return nil, err
			}
			known[t] = twin
		}
		fields[i] = datatype.Field{Count: 1, Type: known[t]}
	}
	if len(fields) == 1 {
		return fields[0].Type, nil
	}
	return datatype.Struct(fields...)
}

// Boundaries returns the nearest offsets at or below off and at or above it
// that lie between elements, which are basic elements and whole pairs. For an
// off outside the stream, both are its nearer end.
func (s *Segment) Boundaries(off int64) (below, above int64) {
	if off <= 0 || off >= s.Size() {
		off = min(max(off, 0), s.Size())
		return off, off
	}
	pt := s.partAt(int(off))
	t, pos := &pt.typ, int(off)-pt.start
	if z := pt.zip; z != nil {
		i := len(z.columns) - 1
		for pos %= z.plan.Record; pos < z.columns[i].start; {
			i--
		}
		t, pos = &z.columns[i].typ, pos-z.columns[i].start
	}
	e := memo.Load[elementPlan](t.TypedProgram()) // this runs for every fragment
	if e == nil {
		var err error
		if e, err = elementPlanOf(t); err != nil { // a basic type was overwritten, so its size is lost
			return off, off
		}
	}
	lo, hi := e.Boundaries(pos)
	return off + int64(lo-pos), off + int64(hi-pos)
}
