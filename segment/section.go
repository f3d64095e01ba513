package segment

import "fmt"

// Section returns stream bytes [first, end) of s as a segment of their own, over the
// same memory. Its offsets count from first, its cursor starts at 0, and its signature
// is that of its own elements. Making it takes about as long as a seek.
//
// Use a section to receive a message that is shorter than its buffer, or to divide
// a [Copy] or [Reduce] among goroutines. It can be joined and cut again, but not zipped.
//
// The checks cover each whole type, including its parts outside the section. So if a type
// names a byte twice, no section of it can be written. The same goes for an operation that
// does not suit one of the type's elements.
//
// Both ends must lie between elements, or the error is [ErrSplitElement];
// [Segment.Boundaries] finds the nearest places. A range that is not inside the stream
// is [ErrArgument]. If end is past the stream, the error also matches [ErrTruncated].
func (s *Segment) Section(first, end int64) (*Segment, error) {
	section := new(Segment)
	if err := ResetSection(section, s, first, end); err != nil {
		return nil, err
	}
	return section, nil
}

// ResetSection binds s anew, to what of.Section(first, end) would return, without
// allocating. of may be s. On an error, s stays as it was.
func ResetSection(s, of *Segment, first, end int64) error {
	if s == nil {
		return errNilSegment
	}
	if err := of.checkSection(first, end); err != nil {
		return err
	}
	if s != of {
		borrowed := of.lease.borrowed()
		s.unbind()
		s.set(&of.binding)
		s.lease = borrowed
	}
	s.size, s.pos, s.isSection = int(end-first), 0, true
	s.version++
	if s.joined != nil {
		s.skip += int(first)
		return nil
	}
	pt := &s.single[0]
	if pt.first, pt.size = pt.first+int(first), s.size; pt.size > 0 && pt.IsBlock() {
		pt.span = addressesOf(pt.Bytes(pt.first, pt.size))
		s.span = pt.span
	}
	return nil
}

func (s *Segment) checkSection(first, end int64) error {
	if err := s.check(); err != nil {
		return err
	}
	if err := checkRange(first, end, s.Size()); err != nil {
		if 0 <= first && first <= end {
			return fmt.Errorf("%w (%w)", err, ErrTruncated)
		}
		return err
	}
	if err := s.checkBoundary(int(first)); err != nil {
		return err
	}
	return s.checkBoundary(int(end))
}

// Boundaries rounds off down and up to a boundary between elements. A pair, such as
// MPI_DOUBLE_INT, counts as one element. If off lies outside the stream, both results
// are the nearer end of the stream.
func (s *Segment) Boundaries(off int64) (below, above int64) {
	if off <= 0 || off >= s.Size() || s.isEmpty() {
		off = min(max(off, 0), s.Size())
		return off, off
	}
	lo, hi := s.boundaries(int(off))
	return int64(lo), int64(hi)
}

// boundaries is [Segment.Boundaries] for a position from 0 to the size.
func (b *binding) boundaries(pos int) (below, above int) {
	if pos == 0 || pos == b.size {
		return pos, pos
	}
	pt, own := &b.single[0], b.single[0].first+pos
	if b.joined != nil {
		pt = &b.joined[b.indexAt(pos)]
		own = pt.first + (b.skip + pos - pt.start)
	}
	below, above = pt.boundaries(own)
	return pos + (below - own), pos + (above - own)
}

func (b *binding) checkBoundary(pos int) error {
	if below, above := b.boundaries(pos); below != above {
		return splitElement(int64(pos), below, above)
	}
	return nil
}
