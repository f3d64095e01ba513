package segment

import (
	"fmt"
	"sync/atomic"

	"github.com/ddt/ddt/internal/checked"
)

// Join returns a segment whose stream is the whole streams of parts, one after the
// other. It makes one message of several arrays.
//
// The result uses the same memory as the parts, but later changes to their cursors
// or bindings do not affect it. A run never reaches from one part into the next.
func Join(parts ...*Segment) (*Segment, error) { return newSegment(ResetJoin, parts) }

// Zip returns a segment whose stream is records. The first record is copy 0 of each
// part, the second is copy 1 of each, and so on. So columns that were allocated
// separately can travel as an array of structs would. As with [Join], seeking a part or
// binding it anew later does not affect the result.
//
// The parts must hold equally many copies, and none may be a join, a zip or a
// section. Otherwise the error is [ErrArgument].
func Zip(parts ...*Segment) (*Segment, error) { return newSegment(ResetZip, parts) }

func newSegment(reset func(*Segment, ...*Segment) error, parts []*Segment) (*Segment, error) {
	s := new(Segment)
	if err := reset(s, parts...); err != nil {
		return nil, err
	}
	return s, nil
}

// ResetJoin binds s anew, to what [Join] would return. s may be one of the parts.
// It allocates only to hold more than s has held before, or while a section of an earlier
// binding of s is in use. On an error, s stays as it was.
func ResetJoin(s *Segment, parts ...*Segment) error {
	if _, err := measureParts("Join", s, parts); err != nil {
		return err
	}
	s.bindJoin(parts...)
	s.isComposite, s.pos = true, 0
	return nil
}

// bindCopy makes s a copy of other that does not depend on the store of other.
func (s *Segment) bindCopy(other *Segment) {
	if other.lease.store == nil {
		s.unbind()
		s.set(&other.binding)
		return
	}
	s.bindJoin(other)
	s.storing, s.isSection, s.isComposite = atomic.LoadUint32(&other.storing), other.isSection, other.isComposite
}

// bindJoin makes s the join of some segments, whose sizes together fit an int. One of
// them may be s.
func (s *Segment) bindJoin(segments ...*Segment) {
	count := 0
	for _, of := range segments {
		if of.size > 0 {
			count += of.indexAt(of.size-1) - of.indexAt(0) + 1
		}
	}
	l := s.freshStore(segments...)
	parts, size, span := take(&l.store.parts, max(count, 1))[:0], 0, noAddresses
	for _, of := range segments {
		of.eachPart(0, of.size, func(r partRange) bool {
			parts = append(parts, r.part)
			pt := &parts[len(parts)-1]
			pt.first, pt.size, pt.start = r.from, r.len(), size
			l.store.adopt(pt)
			size, span = size+pt.size, span.with(pt.span)
			return true
		})
	}
	s.unbind()
	if s.single[0] = (part{}); count == 1 {
		s.single[0] = parts[0]
	}
	if s.useSingle(l); count > 1 {
		s.joined, s.size, s.span = parts, size, span
	}
}

// ResetZip binds s anew, to what [Zip] would return. It is otherwise like [ResetJoin].
func ResetZip(s *Segment, parts ...*Segment) error {
	size, err := measureParts("Zip", s, parts)
	if err != nil {
		return err
	}
	count := 0 // of the parts that have data
	for i, p := range parts {
		switch copies, want := p.single[0].count, parts[0].single[0].count; {
		case p.isComposite:
			return fmt.Errorf("%w: Zip: parts[%d] is joined or zipped itself", ErrArgument, i)
		case p.isSection:
			return fmt.Errorf("%w: Zip: parts[%d] is a section", ErrArgument, i)
		case copies != want:
			return fmt.Errorf("%w: Zip: parts[%d] has %d copies, and parts[0] has %d", ErrArgument, i, copies, want)
		case p.size > 0:
			count++
		}
	}
	if count < 2 {
		return ResetJoin(s, parts...)
	}
	l := s.freshStore(parts...)
	columns := take(&l.store.parts, count)[:0]
	for _, p := range parts {
		if p.size > 0 {
			columns = append(columns, p.single[0])
		}
	}
	zipped := part{size: size}
	l.store.zip(&zipped, columns)
	s.unbind()
	s.single[0] = zipped
	s.useSingle(l)
	s.isComposite, s.pos = true, 0
	return nil
}

// measureParts checks the arguments that joins and zips have in common, and returns
// the size of all parts.
func measureParts(op string, s *Segment, parts []*Segment) (size int, err error) {
	if s == nil {
		return 0, errNilSegment
	}
	var m checked.Math
	for i, p := range parts {
		switch {
		case p == nil:
			return 0, fmt.Errorf("%w: %s: parts[%d] is nil", ErrArgument, op, i)
		case p.lease.isStale():
			return 0, fmt.Errorf("%w, in parts[%d]", errStale, i)
		}
		if size = m.Add(size, p.size); m.Overflow {
			return 0, fmt.Errorf("%w: %s: size up to parts[%d]", ErrOverflow, op, i)
		}
	}
	return size, nil
}
