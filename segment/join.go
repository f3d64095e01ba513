package segment

import (
	"fmt"
	"slices"

	"github.com/ddt/ddt/internal/checked"
)

// Join returns a segment whose stream is the streams of parts, one after the
// other, wherever their cursors stand. It takes the place of MPI_BOTTOM for a
// message from several arrays. It shares the memory of parts and nothing else.
// A run never reaches from one part into the next.
func Join(parts ...*Segment) (*Segment, error) { return newSegment(ResetJoin, parts) }

// Zip returns a segment whose stream is records: copy 0 of each part, then copy 1
// of each, and so on. So columns that were allocated apart can travel as an array
// of structs would. It is otherwise like [Join].
//
// The parts must hold equally many copies, and none may be joined or zipped
// itself. Otherwise the error is [ErrArgument].
func Zip(parts ...*Segment) (*Segment, error) { return newSegment(ResetZip, parts) }

func newSegment(reset func(*Segment, ...*Segment) error, parts []*Segment) (*Segment, error) {
	s := new(Segment)
	if err := reset(s, parts...); err != nil {
		return nil, err
	}
	return s, nil
}

// ResetJoin makes s what [Join] would return. It allocates nothing once s has
// been that large, unless s is one of the parts. On an error, s stays as it was.
func ResetJoin(s *Segment, parts ...*Segment) error {
	size, count, err := measureParts("Join", s, parts)
	if err != nil {
		return err
	}
	st := s.storeApartFrom(parts)
	joined, start := take(&st.parts, count)[:0], 0
	for _, p := range parts {
		for i := 0; p.size > 0 && i < len(p.parts()); i++ {
			joined = append(joined, p.parts()[i])
			pt := &joined[len(joined)-1]
			pt.start, start = start, start+pt.size
			st.own(pt)
		}
	}
	s.setJoined(joined, size)
	return nil
}

// ResetZip makes s what [Zip] would return, in the way of [ResetJoin].
func ResetZip(s *Segment, parts ...*Segment) error {
	size, count, err := measureParts("Zip", s, parts)
	if err != nil {
		return err
	}
	for i, p := range parts {
		if p.joined != nil {
			return fmt.Errorf("%w: Zip: parts[%d] is joined or zipped itself", ErrArgument, i)
		}
		if copies, want := p.single[0].count, parts[0].single[0].count; copies != want {
			return fmt.Errorf("%w: Zip: parts[%d] has %d copies, and parts[0] has %d", ErrArgument, i, copies, want)
		}
	}
	if count < 2 {
		return ResetJoin(s, parts...)
	}
	st := s.storeApartFrom(parts)
	all := take(&st.parts, 1+count)
	columns := all[1:1]
	for _, p := range parts {
		if p.size > 0 {
			columns = append(columns, p.single[0])
		}
	}
	all[0] = st.zipOf(columns, 0)
	s.setJoined(all[:1], size)
	return nil
}

// measureParts checks the arguments that join and zip have in common. It returns
// the size of all, and the number of their parts that are not empty.
func measureParts(op string, s *Segment, parts []*Segment) (size, count int, err error) {
	if s == nil {
		return 0, 0, errNilSegment
	}
	var m checked.Math
	for i, p := range parts {
		if p == nil {
			return 0, 0, fmt.Errorf("%w: %s: parts[%d] is nil", ErrArgument, op, i)
		}
		if size = m.Add(size, p.size); m.Overflow {
			return 0, 0, fmt.Errorf("%w: %s: size up to parts[%d]", ErrOverflow, op, i)
		}
		if p.size > 0 {
			count += len(p.parts())
		}
	}
	return size, count, nil
}

// storeApartFrom is [Segment.emptyStore] that leaves the parts intact.
func (s *Segment) storeApartFrom(parts []*Segment) *store {
	if slices.Contains(parts, s) {
		s.store = nil
	}
	return s.emptyStore()
}

func (s *Segment) setJoined(joined []part, size int) {
	if joined == nil {
		joined = []part{}
	}
	s.layout, s.pos = layout{joined: joined, size: size}, 0
}
