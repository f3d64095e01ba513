package segment

import (
	"fmt"
	"io"
	"sync"

	"github.com/ddt/ddt/datatype"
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
	typedCursor
}

// A ConversionError says which element could not be converted.
type ConversionError struct {
	Offset  int64          // of its first byte, in the representation
	Element int            // its number among all of the segment's, from 0
	Type    *datatype.Type // its basic type
	Err     error          // the codec's, such as [datatype.ErrRange]
}

func (e *ConversionError) Error() string {
	return fmt.Sprintf("element %d (%v) at offset %d: %v", e.Element, e.Type, e.Offset, e.Err)
}

// Unwrap returns e.Err.
func (e *ConversionError) Unwrap() error { return e.Err }

var errNilConverter = fmt.Errorf("%w: nil converter", ErrArgument)

// As returns the stream of s in r, with its cursor at 0. It shares the memory of
// s and nothing else. If s holds an element that r has no encoding for, the
// error is [datatype.ErrNotCovered].
func (s *Segment) As(r *datatype.Representation) (*Converter, error) {
	if s == nil || r == nil || r.String() == "" {
		return nil, fmt.Errorf("%w: As: nil segment, or nil or zero representation", ErrArgument)
	}
	c := new(Converter)
	c.representation = r
	if err := c.reset(s); err != nil {
		return nil, err
	}
	return c, nil
}

// Reset makes c the stream of s in the same representation, with its cursor at
// 0. It drops the part of an element that Write is carrying. For types that c
// has met, it does not allocate. On an error, c stays as it was. The zero
// Converter has no representation to keep, and is an error.
func (c *Converter) Reset(s *Segment) error {
	if c == nil || c.representation == nil {
		return fmt.Errorf("%w: Reset: nil or zero converter", ErrArgument)
	}
	return c.reset(s)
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
	n, err := c.read(&c.held, c.clip(p, c.pos), int(c.pos))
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
		return 0, fmt.Errorf("%w: offset %d", ErrArgument, off)
	default:
		n, err = c.readAt(c.clip(p, off), off)
	}
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

// cutElements serves the reads that have no cursor to hold one.
var cutElements = sync.Pool{New: func() any { return new(encodedElement) }}

func (c *Converter) readAt(p []byte, off int64) (int, error) {
	if len(p) == c.size || len(p) == 0 || c.isBoundary(off) && c.isBoundary(off+int64(len(p))) {
		return c.transfer(encoding, p, int(off))
	}
	held := cutElements.Get().(*encodedElement)
	held.bytes = held.bytes[:0]
	n, err := c.read(held, p, int(off))
	cutElements.Put(held)
	return n, err
}

func (c *Converter) isBoundary(off int64) bool {
	below, above := c.boundaries(off)
	return below == above
}

// Write decodes p from the cursor on. It carries a split element until the rest
// of it comes, and refuses with [ErrSplitElement] to begin inside any other. If
// p reaches past the end, it stores what fits and reports [ErrTruncated]. After
// a [*ConversionError], the cursor stands at the start of that element.
func (c *Converter) Write(p []byte) (int, error) {
	if c == nil {
		return 0, errNilConverter
	}
	return c.write(p)
}

// WriteAt decodes p as the stream from off on, without the cursor. A range that
// begins or ends inside an element is [ErrSplitElement], and changes nothing. If
// p reaches past the end, it stores what fits and reports [ErrTruncated].
func (c *Converter) WriteAt(p []byte, off int64) (int, error) {
	if c == nil {
		return 0, errNilConverter
	}
	return c.writeAt(p, off)
}

// Seek sets the cursor, as [io.Seeker] says. While Write is carrying part of an
// element, the cursor can only go back to the start of that element or further,
// which drops the part. Any other move is [ErrSplitElement].
func (c *Converter) Seek(offset int64, whence int) (int64, error) {
	if c == nil {
		return 0, errNilConverter
	}
	return c.seek(offset, whence)
}

// WriteTo writes the stream from the cursor on to w, in bounded memory. Whatever
// happens, the cursor ends up behind the last byte that w accepted.
func (c *Converter) WriteTo(w io.Writer) (int64, error) {
	if c == nil || w == nil {
		return 0, fmt.Errorf("%w: WriteTo: nil converter or writer", ErrArgument)
	}
	start, err := c.pos, c.leftover()
	if err != nil {
		return 0, err
	}
	chunk := c.chunkSize()
	stage(int(max(c.Size()-c.pos, 0)), func(b *buffer, _ int) int {
		var n int
		encoded := c.clip(b.sized(chunk), c.pos)
		if n, err = c.read(&c.held, encoded, int(c.pos)); n > 0 {
			accepted, writeErr := writeOnce(w, encoded[:n])
			if c.pos += int64(accepted); writeErr != nil {
				err, c.held.bytes = writeErr, c.held.bytes[:0] // it may lie ahead of the cursor
			}
		}
		return stopOn(n, err)
	})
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
	return c.fill(r)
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
