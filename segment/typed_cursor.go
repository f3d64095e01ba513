package segment

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/ddt/ddt/internal/elementwise"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/staging"
)

// A typedCursor is a position in a typedStream. It puts whole elements together from
// bytes that come in any cuts, and hands out elements in any cuts.
type typedCursor struct {
	typedStream
	pos   int64
	carry []byte // the bytes of a split element that were written, up to pos
	held  encodedElement

	owner       *typedCursor // the cursor that the buffers and maps belong to; see own
	isCarryLost bool         // c was copied while it had a carry, which the original may have overwritten
}

// An encodedElement is an element of which only some bytes have been read.
type encodedElement struct {
	start int
	bytes []byte
}

// checkFresh refuses a cursor that is a stale copy.
func (c *typedCursor) checkFresh() error {
	if c.bound.lease.isStale() {
		return errStale
	}
	return nil
}

// own must be called before c uses its buffers or changes its maps. A copy made by
// assignment shares both with the original, so own makes the copy let go of them.
func (c *typedCursor) own() {
	if c.owner != c {
		c.owner, c.records, c.reducer = c, nil, reducer{op: c.reducer.op}
		c.carry, c.held, c.isCarryLost = make([]byte, len(c.carry)), encodedElement{}, len(c.carry) > 0
	}
}

func (c *typedCursor) mayOverlap() bool { return c.bound.mayOverlap() }

// reset binds c to s, and puts it at 0. On an error, c stays as it was.
func (c *typedCursor) reset(s *Segment) error {
	if err := s.check(); err != nil {
		return err
	}
	c.own()
	if err := c.bind(s); err != nil {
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

// read encodes the stream from pos on into p, which the stream fills. An element that
// an end of p cuts is encoded into held.
func (s *typedStream) read(held *encodedElement, p []byte, pos int) (int, error) {
	if len(p) > 0 && s.isSimple(p, pos) {
		n, _, err := s.transferSimple(elementwise.Encode, p, pos)
		return n, err
	}
	if !s.mayShareBuffer(p, pos) {
		return s.encode(held, p, pos)
	}
	buffer := staging.Get()
	defer buffer.Release()
	encoded := buffer.Sized(len(p))
	n, err := s.encode(held, encoded, pos)
	return limit.Copy(p, encoded[:n]), err
}

// encode is read for a p that shares no byte with the range.
func (s *typedStream) encode(held *encodedElement, p []byte, pos int) (int, error) {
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
				n, err := s.transfer(elementwise.Encode, 0, p[done:last-pos], here)
				if done += n; err != nil {
					return done, err
				}
				continue
			}
		}
		held.start, held.bytes = start, slices.Grow(held.bytes[:0], end-start)[:end-start]
		if _, err := s.transfer(elementwise.Encode, 0, held.bytes, start); err != nil {
			held.bytes = held.bytes[:0]
			return done, err
		}
	}
	return len(p), nil
}

func (c *typedCursor) write(p []byte) (int, error) {
	start, fits := c.pos, clip(p, c.pos, c.size)
	if len(fits) == len(p) && len(p) > 0 && c.isSimple(p, int(start)) {
		if n, ok, err := c.transferSimple(elementwise.Decode, p, int(start)); ok {
			c.pos, c.held.bytes = start+int64(n), c.held.bytes[:0]
			return n, err
		}
	}
	if c.own(); c.isCarryLost && len(c.carry) > 0 {
		return 0, fmt.Errorf("%w: the value was copied by assignment while it waited for the rest of an element", ErrArgument)
	}
	if len(c.carry) == 0 && !c.isPlainBoundary(int(start)) {
		if err := c.checkBoundary(start); err != nil {
			return 0, err
		}
	}
	if len(fits) > 0 {
		rules, err := c.rules()
		if err != nil {
			return 0, err
		}
		if c.mayShareBuffer(fits, int(start)) {
			buffer := staging.Get()
			defer buffer.Release()
			fits = buffer.Holding(fits)
		}
		if err := c.feed(rules, fits); err != nil {
			return int(max(c.pos-start, 0)), err
		}
	}
	if len(fits) < len(p) {
		return len(fits), truncated(len(p), start, int64(c.size))
	}
	return len(p), nil
}

// feed takes p, which is not empty and fits the stream. After an error, the cursor is
// at the start of the element that failed.
func (c *typedCursor) feed(rules storeRules, p []byte) error {
	c.held.bytes = c.held.bytes[:0]
	if len(c.carry) > 0 {
		start, end := c.boundaries(c.pos)
		n := min(len(p), end-int(c.pos))
		c.keep(p[:n])
		if p = p[n:]; c.pos < int64(end) {
			return nil
		}
		_, err := c.transfer(elementwise.Decode, rules, c.carry, start)
		if c.carry = c.carry[:0]; err != nil {
			c.pos = int64(start)
			return err
		}
	}
	pos, end := int(c.pos), int(c.pos)+len(p)
	if !c.isPlainBoundary(end) {
		end, _ = c.boundaries(int64(end))
	}
	n, err := c.transfer(elementwise.Decode, rules, p[:end-pos], pos)
	if c.pos += int64(n); err == nil && n < len(p) {
		c.keep(p[n:])
	}
	return err
}

func (c *typedCursor) keep(p []byte) {
	c.carry, c.isCarryLost = append(c.carry, p...), false
	c.pos += int64(len(p))
}

func (s *typedStream) writeAt(p []byte, off int64) (n int, err error) {
	if off < 0 {
		return 0, badOffset(nil, off)
	}
	if fits := clip(p, off, s.size); len(fits) > 0 {
		n, err = s.decodeAt(fits, int(off))
	}
	if err == nil && n < len(p) {
		err = truncated(len(p), off, int64(s.size))
	}
	return n, err
}

// decodeAt is writeAt for a p that is not empty and fits the stream.
func (s *typedStream) decodeAt(p []byte, pos int) (int, error) {
	if s.isSimple(p, pos) {
		if n, ok, err := s.transferSimple(elementwise.Decode, p, pos); ok {
			return n, err
		}
	}
	if end := pos + len(p); !s.isPlainBoundary(pos) || !s.isPlainBoundary(end) {
		if err := cmp.Or(s.checkBoundary(int64(pos)), s.checkBoundary(int64(end))); err != nil {
			return 0, err
		}
	}
	rules, err := s.rules()
	if err != nil {
		return 0, err
	}
	if s.mayShareBuffer(p, pos) {
		buffer := staging.Get()
		defer buffer.Release()
		p = buffer.Holding(p)
	}
	return s.transfer(elementwise.Decode, rules, p, pos)
}

// chunkWith returns how many bytes to take at once to or from a reader or writer.
func (s *typedStream) chunkWith(peer holder) int {
	if s.bound.mayShareWithPeer(peer) {
		return s.size
	}
	return s.typedChunkFor(staging.Size)
}

func (c *typedCursor) fill(r io.Reader) (done int64, err error) {
	if r == nil {
		return 0, fmt.Errorf("%w: Fill: nil reader", ErrArgument)
	}
	// Refuse all that can be refused before anything is read.
	if err := checkNotFinished(c.pos, c.size); err != nil {
		return 0, err
	}
	if _, err := c.write(nil); err != nil {
		return 0, err
	}
	if _, err := c.rules(); err != nil {
		return 0, err
	}
	buffer := staging.Get()
	defer buffer.Release()
	peer, _ := r.(holder)
	for size := c.chunkWith(peer); c.pos < int64(c.size) && err == nil; {
		chunk, n := buffer.Sized(restOfChunk(int(c.pos), size, c.size)), 0
		got, readErr := readFull(r, chunk)
		if err = c.checkFresh(); err == nil { // r may have bound a copy of c anew
			n, err = c.write(chunk[:got])
		}
		done, err = done+int64(n), cmp.Or(err, readErr)
	}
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

// close reports the carried part of an element, and drops it.
func (c *typedCursor) close() error {
	err := c.leftover()
	c.pos, c.carry = c.pos-int64(len(c.carry)), c.carry[:0]
	return err
}
