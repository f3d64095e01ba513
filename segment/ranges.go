package segment

import (
	"fmt"
	"io"

	"github.com/ddt/ddt/internal/plan"
)

// Read packs up to len(p) bytes from the cursor on, and leaves the rest of p alone.
// It returns [io.EOF] once nothing is left.
func (s *Segment) Read(p []byte) (int, error) {
	if err := s.check(); err != nil {
		return 0, err
	}
	if s.pos >= int64(s.size) {
		return 0, io.EOF
	}
	p = s.clip(p, s.pos)
	if pt := &s.single[0]; s.isSimple(p) {
		pt.Node.Move(plan.Pack.Part(len(p), s.size), p, pt.First, pt.first+int(s.pos))
	} else {
		s.pack(p, int(s.pos))
	}
	s.pos += int64(len(p))
	return len(p), nil
}

// ReadAt packs the stream from off on into p, and does not use the cursor. If the
// stream ends before p is full, it returns [io.EOF] and leaves the rest of p alone.
func (s *Segment) ReadAt(p []byte, off int64) (int, error) {
	if err := s.check(); err != nil || off < 0 {
		return 0, badOffset(err, off)
	}
	fits := s.clip(p, off)
	if pt := &s.single[0]; s.isSimple(fits) {
		pt.Node.Move(plan.Pack.Part(len(fits), s.size), fits, pt.First, pt.first+int(off))
	} else if len(fits) > 0 {
		s.pack(fits, int(off))
	}
	if len(fits) < len(p) {
		return len(fits), io.EOF
	}
	return len(fits), nil
}

// Write unpacks p from the cursor on. If p reaches past the end of the stream, it
// stores what fits and reports [ErrTruncated]. If the segment's type names a byte
// twice, it stores nothing and reports [ErrOverlap].
func (s *Segment) Write(p []byte) (int, error) {
	if s == nil {
		return 0, errNilSegment
	}
	n, err := s.WriteAt(p, s.pos)
	s.pos += int64(n)
	return n, err
}

// WriteAt unpacks p as the stream from off on, and does not use the cursor. Its errors
// are those of [Segment.Write].
func (s *Segment) WriteAt(p []byte, off int64) (int, error) {
	if err := s.check(); err != nil || off < 0 {
		return 0, badOffset(err, off)
	}
	fits := s.clip(p, off)
	if pt := &s.single[0]; s.isSimple(fits) && s.storesFreely() {
		pt.Node.Move(plan.Unpack.Part(len(fits), s.size), fits, pt.First, pt.first+int(off))
	} else if err := s.unpack(fits, int(off)); err != nil {
		return 0, err
	}
	if len(fits) < len(p) {
		return len(fits), truncated(len(p), off, s.Size())
	}
	return len(fits), nil
}

// isSimple reports whether moving p takes nothing but one call of a plan. A short
// message would spend more time on the general way there than in its kernel.
func (b *binding) isSimple(p []byte) bool {
	return len(p) > 0 && b.single[0].Node != nil && !b.span.meets(addressesOf(p))
}

// Seek sets the cursor, as [io.Seeker] says. The cursor may lie beyond the end.
func (s *Segment) Seek(offset int64, whence int) (int64, error) {
	if err := s.check(); err != nil {
		return 0, err
	}
	pos, err := seekTarget(s.pos, s.Size(), offset, whence)
	s.pos = pos
	return pos, err
}

// seekTarget returns where a seek leads from pos, in a stream of size bytes. On an
// error, it returns pos.
func seekTarget(pos, size, offset int64, whence int) (int64, error) {
	var from int64
	switch whence {
	case io.SeekStart:
	case io.SeekCurrent:
		from = pos
	case io.SeekEnd:
		from = size
	default:
		return pos, fmt.Errorf("%w: Seek: whence %d", ErrArgument, whence)
	}
	if from+offset >= 0 {
		return from + offset, nil
	}
	cause := ErrArgument
	if offset > 0 {
		cause = ErrOverflow
	}
	return pos, fmt.Errorf("%w: Seek: offset %d from position %d", cause, offset, from)
}

// badOffset returns err, or if that is nil, the error for the negative offset off.
func badOffset(err error, off int64) error {
	if err != nil {
		return err
	}
	return fmt.Errorf("%w: offset %d", ErrArgument, off)
}

func (b *binding) clip(p []byte, off int64) []byte { return clip(p, off, b.size) }

// clip returns as much of p as a stream of size bytes holds from off >= 0 on.
func clip(p []byte, off int64, size int) []byte {
	return p[:max(min(int64(len(p)), int64(size)-off), 0)]
}
