package segment

import (
	"fmt"
	"io"

	"github.com/ddt/ddt/internal/plan"
)

// Read packs up to len(p) bytes from the cursor on, and leaves p[n:] alone. It
// returns [io.EOF] once nothing is left.
func (s *Segment) Read(p []byte) (int, error) {
	if s == nil {
		return 0, errNilSegment
	}
	if s.pos >= int64(s.size) {
		return 0, io.EOF
	}
	return s.advance(packing, p), nil
}

// Write unpacks p from the cursor on. If p reaches past the end, it stores what
// fits and reports [ErrTruncated].
func (s *Segment) Write(p []byte) (int, error) {
	if s == nil {
		return 0, errNilSegment
	}
	n := s.advance(unpacking, p)
	if n < len(p) {
		return n, truncated(len(p), s.pos-int64(n), s.Size())
	}
	return n, nil
}

// ReadAt packs the stream from off on into p, without the cursor. It returns
// [io.EOF] if the stream ends before p does, and leaves p[n:] alone.
func (s *Segment) ReadAt(p []byte, off int64) (int, error) {
	if s == nil || off < 0 {
		return 0, s.badOffset(off)
	}
	q := s.clip(p, off)
	s.move(s.mode(packing, len(q)), q, int(off))
	if len(q) < len(p) {
		return len(q), io.EOF
	}
	return len(q), nil
}

// WriteAt unpacks p as the stream from off on, without the cursor. If p reaches
// past the end, it stores what fits and reports [ErrTruncated].
func (s *Segment) WriteAt(p []byte, off int64) (int, error) {
	if s == nil || off < 0 {
		return 0, s.badOffset(off)
	}
	q := s.clip(p, off)
	s.move(s.mode(unpacking, len(q)), q, int(off))
	if len(q) < len(p) {
		return len(q), truncated(len(p), off, s.Size())
	}
	return len(q), nil
}

// Seek sets the cursor, as [io.Seeker] says. It may stand beyond the end.
func (s *Segment) Seek(offset int64, whence int) (int64, error) {
	if s == nil {
		return 0, errNilSegment
	}
	pos, err := seekTarget(s.pos, s.Size(), offset, whence)
	s.pos = pos
	return pos, err
}

// seekTarget returns where a seek leads from pos, in a stream of that size. On
// an error, that is pos.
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

func (s *Segment) badOffset(off int64) error {
	if s == nil {
		return errNilSegment
	}
	return fmt.Errorf("%w: offset %d", ErrArgument, off)
}

// advance moves as much of p as the stream holds from the cursor on.
func (s *Segment) advance(m plan.Mode, p []byte) int {
	p = s.clip(p, s.pos)
	s.move(s.mode(m, len(p)), p, int(s.pos))
	s.pos += int64(len(p))
	return len(p)
}

// mode returns the mode for moving n of the stream's bytes.
func (l *layout) mode(m plan.Mode, n int) plan.Mode { return m.Part(n, l.size) }

// clip returns as much of p as the stream holds from off >= 0 on.
func (l *layout) clip(p []byte, off int64) []byte {
	return p[:max(min(int64(len(p)), int64(l.size)-off), 0)]
}

func truncated(n int, off, size int64) error {
	return fmt.Errorf("%w: %d bytes at offset %d of a stream of %d", ErrTruncated, n, off, size)
}
