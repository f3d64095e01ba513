package segment

import (
	"fmt"
	"io"
	"slices"
)

// A typedCursor is a position in a typedStream. It makes whole elements of bytes
// that come in any cuts, and hands out elements in any cuts.
type typedCursor struct {
	typedStream
	pos   int64
	carry []byte // the bytes of a split element that were written, up to pos
	held  encodedElement
}

// An encodedElement is one of which only a part has been read.
type encodedElement struct {
	start int
	bytes []byte
}

const encoding, storing = true, false

// reset binds c to s, and puts it at 0. On an error, c stays as it was.
func (c *typedCursor) reset(s *Segment) error {
	if s == nil {
		return errNilSegment
	}
	if err := c.bind(&s.layout); err != nil {
		return err
	}
	c.moveTo(0)
	return nil
}

func (c *typedCursor) moveTo(pos int64) {
	c.pos, c.carry, c.held.bytes = pos, c.carry[:0], c.held.bytes[:0]
}

func (c *typedCursor) seek(offset int64, whence int) (int64, error) {
	pos, err := seekTarget(c.pos, int64(c.size), offset, whence)
	if pos == c.pos {
		return pos, err
	}
	if len(c.carry) > 0 && pos > c.pos-int64(len(c.carry)) {
		return c.pos, c.leftover()
	}
	c.moveTo(pos)
	return pos, nil
}

// read encodes p, which fits the stream from pos on. An element that an end of p
// cuts is encoded into held.
func (s *typedStream) read(held *encodedElement, p []byte, pos int) (int, error) {
	for done := 0; done < len(p); {
		here := pos + done
		if into := here - held.start; into >= 0 && into < len(held.bytes) {
			done += copy(p[done:], held.bytes[into:])
			continue
		}
		start, end := s.boundaries(int64(here))
		if start == end {
			last, above := s.boundaries(int64(pos + len(p)))
			if end = above; last > here {
				n, err := s.transfer(encoding, p[done:last-pos], here)
				if done += n; err != nil {
					return done, err
				}
				continue
			}
		}
		held.start, held.bytes = start, slices.Grow(held.bytes[:0], end-start)[:end-start]
		if _, err := s.transfer(encoding, held.bytes, start); err != nil {
			held.bytes = held.bytes[:0]
			return done, err
		}
	}
	return len(p), nil
}

// clip returns as much of p as the stream holds from off >= 0 on.
func (s *typedStream) clip(p []byte, off int64) []byte {
	return p[:max(min(int64(len(p)), int64(s.size)-off), 0)]
}

func (c *typedCursor) write(p []byte) (int, error) {
	if pos := int(c.pos); c.pos <= int64(c.size-len(p)) && c.each > 0 && (pos|len(p))&(c.each-1) == 0 { // whole elements
		n, err := c.transfer(storing, p, pos)
		c.pos, c.held.bytes = c.pos+int64(n), c.held.bytes[:0]
		return n, err
	}
	if len(c.carry) == 0 {
		if err := c.checkBoundary(c.pos); err != nil {
			return 0, err
		}
	}
	start, fits := c.pos, c.clip(p, c.pos)
	err := c.feed(fits)
	if err == nil && len(fits) < len(p) {
		err = truncated(len(p), start, int64(c.size))
	}
	return int(max(c.pos-start, 0)), err
}

// feed takes p, which fits the stream. After an error the cursor stands at the
// start of the element that failed.
func (c *typedCursor) feed(p []byte) error {
	if len(p) == 0 {
		return nil
	}
	c.held.bytes = c.held.bytes[:0]
	if len(c.carry) > 0 {
		start, end := c.boundaries(c.pos)
		n := min(len(p), end-int(c.pos))
		c.keep(p[:n])
		if p = p[n:]; c.pos < int64(end) {
			return nil
		}
		_, err := c.transfer(storing, c.carry, start)
		if c.carry = c.carry[:0]; err != nil {
			c.pos = int64(start)
			return err
		}
	}
	pos := int(c.pos)
	end, _ := c.boundaries(c.pos + int64(len(p)))
	n, err := c.transfer(storing, p[:end-pos], pos)
	if c.pos += int64(n); err == nil && n < len(p) {
		c.keep(p[n:])
	}
	return err
}

func (c *typedCursor) keep(p []byte) {
	c.carry = append(c.carry, p...)
	c.pos += int64(len(p))
}

func (s *typedStream) writeAt(p []byte, off int64) (int, error) {
	if off < 0 {
		return 0, fmt.Errorf("%w: offset %d", ErrArgument, off)
	}
	fits := s.clip(p, off)
	if len(fits) > 0 && len(fits) < s.size {
		if err := s.checkBoundary(off); err != nil {
			return 0, err
		}
		if err := s.checkBoundary(off + int64(len(fits))); err != nil {
			return 0, err
		}
	}
	n, err := s.transfer(storing, fits, int(off))
	if err == nil && n < len(p) {
		err = truncated(len(p), off, int64(s.size))
	}
	return n, err
}

func (c *typedCursor) fill(r io.Reader) (done int64, err error) {
	if r == nil {
		return 0, fmt.Errorf("%w: Fill: nil reader", ErrArgument)
	}
	if _, err = c.write(nil); err != nil { // refuse a bad position before anything is read
		return 0, err
	}
	size := c.chunkSize()
	stage(int(max(int64(c.size)-c.pos, 0)), func(b *buffer, _ int) int {
		chunk, n := c.clip(b.sized(size), c.pos), 0
		got, readErr := readFull(r, chunk)
		if n, err = c.write(chunk[:got]); err == nil {
			err = readErr
		}
		done += int64(n)
		return stopOn(n, err)
	})
	return done, err
}

// leftover returns the error for the carried part of an element, if there is one.
func (c *typedCursor) leftover() error {
	if len(c.carry) == 0 {
		return nil
	}
	start, end := c.boundaries(c.pos)
	return fmt.Errorf("%w: only %d bytes of the element at [%d, %d) were written", ErrSplitElement, len(c.carry), start, end)
}

// close reports the carried part of an element, and takes it back.
func (c *typedCursor) close() error {
	err := c.leftover()
	c.pos, c.carry = c.pos-int64(len(c.carry)), c.carry[:0]
	return err
}
