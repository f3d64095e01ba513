package segment

import (
	"fmt"
	"io"
	"slices"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/wire"
)

// A Converter is the stream of a segment in some representation, with a cursor
// of its own. Sizes and offsets are those of the representation. Its elements
// are basic elements: a pair is two.
//
// An element that cannot be converted stops a call with a [*ConversionError].
// All before it is done and counted, and nothing from it on is changed.
//
// The rules for goroutines are those of a [Segment]. The zero Converter is empty.
type Converter struct {
	_ noCopy
	inlet
	memory []part       // in step with the inlet's parts
	plans  []*wire.Plan // likewise
}

// A ConversionError says which element could not be converted.
type ConversionError struct {
	Offset  int64          // of its first byte, in the representation
	Element int            // its number among all of the segment's, from 0
	Type    *datatype.Type // its basic type
	Err     error          // the codec's, such as [datatype.ErrRange]
}

func (e *ConversionError) Error() string {
	return fmt.Sprintf("segment: element %d (%v) at offset %d: %v", e.Element, e.Type, e.Offset, e.Err)
}

// Unwrap returns e.Err.
func (e *ConversionError) Unwrap() error { return e.Err }

var errNilConverter = fmt.Errorf("segment: nil converter: %w", ErrArgument)

// As returns the stream of s in r, with its cursor at 0. It shares the memory of
// s and nothing else. If s holds an element that r has no encoding for, the
// error is [datatype.ErrNotCovered].
func (s *Segment) As(r *datatype.Representation) (*Converter, error) {
	if s == nil || r == nil || r.String() == "" {
		return nil, fmt.Errorf("segment: as: nil segment, or nil or zero representation: %w", ErrArgument)
	}
	c := new(Converter)
	if s.size == 0 {
		return c, nil
	}
	c.memory = slices.Clone(s.parts())
	for i := range c.memory {
		pt := &c.memory[i]
		compiled, err := r.Compile(&pt.typ)
		if err != nil {
			return nil, fmt.Errorf("segment: %w", err)
		}
		plan := wire.Open(compiled)
		loop, span, err := plan.Program.Repeat(pt.size / plan.Period)
		c.parts, c.plans = append(c.parts, part{loop: loop, size: span.Size, start: c.size}), append(c.plans, plan)
		var m checked.Math
		if c.size = m.Add(c.size, span.Size); err != nil || m.Overflow {
			return nil, fmt.Errorf("segment: size of %d bytes in %v: %w", s.size, r, ErrOverflow)
		}
	}
	return c, nil
}

// Size returns the length of the whole stream, wherever the cursor stands.
func (c *Converter) Size() int64 {
	if c == nil {
		return 0
	}
	return int64(c.size)
}

// Boundaries returns the nearest offsets at or below off and at or above it
// that lie between elements. For an off outside the stream, both are its
// nearer end.
func (c *Converter) Boundaries(off int64) (below, above int64) {
	if c == nil {
		return 0, 0
	}
	lo, hi := c.boundaries(off)
	return int64(lo), int64(hi)
}

// Read encodes up to len(p) bytes from the cursor on, and leaves p[n:] alone. It
// returns [io.EOF] once nothing is left, and [ErrSplitElement] while Write is
// carrying part of an element.
func (c *Converter) Read(p []byte) (int, error) {
	if c == nil {
		return 0, errNilConverter
	}
	if err := c.leftover(); err != nil {
		return 0, err
	}
	if c.pos >= c.Size() {
		return 0, io.EOF
	}
	n, err := c.read(&c.place, p, int(c.pos))
	c.pos += int64(n)
	return n, err
}

// ReadAt encodes any range of the stream into p, without the cursor. It returns
// [io.EOF] if the stream ends before p does, and leaves p[n:] alone.
func (c *Converter) ReadAt(p []byte, off int64) (n int, err error) {
	switch {
	case c == nil:
		return 0, errNilConverter
	case off < 0:
		return 0, fmt.Errorf("segment: offset %d: %w", off, ErrArgument)
	case c.swapAt(encoding, p, off):
		n = len(p)
	case off < c.Size():
		at := places.Get().(*place)
		n, err = c.read(at, p, int(off))
		at.recycle()
	}
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

// read encodes as much of p as the stream holds from pos on.
func (c *Converter) read(at *place, p []byte, pos int) (int, error) {
	p = p[:min(len(p), c.size-pos)]
	for done := 0; done < len(p); {
		here := pos + done
		if into := here - at.heldAt; into >= 0 && into < len(at.held) {
			done += copy(p[done:], at.held[into:])
			continue
		}
		start, end := c.boundaries(int64(here))
		if start == end {
			last, above := c.boundaries(int64(pos + len(p)))
			if end = above; last > here {
				n, err := c.convert(at, encoding, p[done:last-pos], here)
				if done += n; err != nil {
					return done, err
				}
				continue
			}
		}
		at.held, at.heldAt = slices.Grow(at.held[:0], end-start)[:end-start], start
		if _, err := c.convert(at, encoding, at.held, start); err != nil {
			at.held = at.held[:0]
			return done, err
		}
	}
	return len(p), nil
}

// Write decodes p from the cursor on. It carries a split element until the rest
// of it comes, and refuses with [ErrSplitElement] to begin inside any other. If
// p reaches past the end, it stores what fits and reports [ErrTruncated]. After
// a [*ConversionError], the cursor stands at the start of that element.
func (c *Converter) Write(p []byte) (int, error) {
	if c == nil {
		return 0, errNilConverter
	}
	return c.write(c, p)
}

// WriteAt decodes p as the stream from off on, without the cursor. A range that
// begins or ends inside an element is [ErrSplitElement], and changes nothing. If
// p reaches past the end, it stores what fits and reports [ErrTruncated].
func (c *Converter) WriteAt(p []byte, off int64) (int, error) {
	if c == nil {
		return 0, errNilConverter
	}
	if c.swapAt(decoding, p, off) {
		return len(p), nil
	}
	return c.writeAt(c, p, off)
}

func (c *Converter) store(at *place, p []byte, pos int) (int, error) {
	return c.convert(at, decoding, p, pos)
}

// Seek sets the cursor, as [io.Seeker] says. While Write is carrying part of an
// element, the cursor can only go back to the start of that element or further,
// which drops the part. Any other move is [ErrSplitElement].
func (c *Converter) Seek(offset int64, whence int) (int64, error) {
	if c == nil {
		return 0, errNilConverter
	}
	pos, err := seekTarget(c.pos, c.Size(), offset, whence)
	if pos == c.pos {
		return pos, err
	}
	if len(c.carry) > 0 && pos > c.pos-int64(len(c.carry)) {
		return c.pos, c.leftover()
	}
	c.pos, c.carry, c.place.held = pos, c.carry[:0], c.place.held[:0]
	return pos, nil
}

// WriteTo writes the stream from the cursor on to w, in bounded memory. Whatever
// happens, the cursor ends up behind the last byte that w accepted.
func (c *Converter) WriteTo(w io.Writer) (int64, error) {
	if c == nil || w == nil {
		return 0, fmt.Errorf("segment: write to: nil converter or writer: %w", ErrArgument)
	}
	staging := stagingBuffers.Get().(*[stagingSize]byte)
	defer stagingBuffers.Put(staging)

	start, err := c.pos, c.leftover()
	for err == nil && c.pos < c.Size() {
		var n int
		if n, err = c.read(&c.place, staging[:], int(c.pos)); n > 0 {
			accepted, writeErr := writeOnce(w, staging[:n])
			if c.pos += int64(accepted); writeErr != nil {
				err, c.place.held = writeErr, c.place.held[:0] // it may lie ahead of the cursor
			}
		}
	}
	return c.pos - start, err
}

// Fill decodes from r exactly the bytes from the cursor to the end, and reads no
// further. If r ends early, the error is [io.ErrUnexpectedEOF]. When r fails, all
// bytes read are stored or carried, and Fill can be called again. After a
// [*ConversionError], r has been read beyond that element.
func (c *Converter) Fill(r io.Reader) (int64, error) {
	if c == nil {
		return 0, errNilConverter
	}
	return c.fill(c, r)
}

// Close reports [ErrSplitElement] if Write is carrying part of an element. It
// drops that part and moves the cursor back to the element's start. A converter
// holds nothing that needs closing, and stays usable.
func (c *Converter) Close() error {
	if c == nil {
		return errNilConverter
	}
	return c.close()
}
