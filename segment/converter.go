package segment

import (
	"cmp"
	"fmt"
	"io"
	"sync"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/signature"
	"github.com/ddt/ddt/internal/staging"
)

// A Converter is the stream of a segment in some representation, such as external32.
// It has a cursor of its own, and its sizes and offsets count bytes of the
// representation. A pair, such as the value and the index of MPI_DOUBLE_INT, counts as
// two elements.
//
// If an element cannot be converted, the call stops with a [*ConversionError]. All
// earlier elements are done and counted, and nothing from that element on is changed.
//
// The rules for goroutines are those of a [Segment]. Keep a converter by its pointer,
// since a copy made by assignment may report [ErrArgument]. The zero Converter is empty.
type Converter struct {
	_ noCopy
	typedCursor
}

// A ConversionError says which element could not be converted.
type ConversionError struct {
	Offset  int64          // of its first byte, in the converter's stream
	Element int            // its index among all elements of the segment
	Type    *datatype.Type // its basic type
	Err     error          // the codec's, such as [datatype.ErrRange]
}

func (e *ConversionError) Error() string {
	return fmt.Sprintf("element %d (%v) at offset %d: %v", e.Element, e.Type, e.Offset, e.Err)
}

// Unwrap returns e.Err.
func (e *ConversionError) Unwrap() error { return e.Err }

var errNilConverter = fmt.Errorf("%w: nil converter", ErrArgument)

// check reports why c cannot be used, if it is nil or a stale copy.
func (c *Converter) check() error {
	if c == nil {
		return errNilConverter
	}
	return c.checkFresh()
}

func (c *Converter) memory() *binding {
	if c == nil {
		return nil
	}
	return &c.bound.binding
}

// As returns the stream of s in the representation r, with its cursor at 0. It uses the
// same memory as s, but later changes to the cursor or binding of s do not affect it.
// If r has no encoding for some element of s, the error is [datatype.ErrNotCovered].
func (s *Segment) As(r *datatype.Representation) (*Converter, error) {
	if s == nil || r == nil || r.String() == "" {
		return nil, fmt.Errorf("%w: As: nil segment, or nil or zero representation", ErrArgument)
	}
	c := new(Converter)
	c.representation = types.Representation(r)
	if err := c.reset(s); err != nil {
		return nil, err
	}
	return c, nil
}

// Reset makes c the stream of s in the same representation, with its cursor at 0. If
// Write has received only a part of an element, Reset drops that part. It does not
// allocate for types that c has met before. On an error, c stays as it was.
//
// The zero Converter has no representation, and cannot be reset.
func (c *Converter) Reset(s *Segment) error {
	if c == nil || c.representation == nil {
		return fmt.Errorf("%w: Reset: nil or zero converter", ErrArgument)
	}
	return c.reset(s)
}

// Size returns the length of the whole stream, wherever the cursor is.
func (c *Converter) Size() int64 {
	if c == nil {
		return 0
	}
	return int64(c.size)
}

// Signature is like [Segment.Signature], but hashes the forms that the elements have in
// the stream, including their byte order. So a float32 that is cast to bfloat16 has the
// signature of a bfloat16, whatever the receiver holds in memory. Under
// [datatype.Native], the result is the segment's own signature.
func (c *Converter) Signature() uint64 {
	if c.check() != nil {
		return 0
	}
	all := signature.Empty()
	for _, pt := range c.typedParts() {
		all = all.Then(pt.conversion.Written.Hash(pt.first, pt.first+pt.size))
	}
	return all.Sum()
}

// Boundaries is [Segment.Boundaries] for the stream of c.
func (c *Converter) Boundaries(off int64) (below, above int64) {
	if c.check() != nil {
		return 0, 0
	}
	lo, hi := c.boundaries(off)
	return int64(lo), int64(hi)
}

// Read encodes up to len(p) bytes from the cursor on, and leaves the rest of p alone.
// It returns [io.EOF] once nothing is left. While Write is waiting for the rest of an
// element, the error is [ErrSplitElement].
func (c *Converter) Read(p []byte) (int, error) {
	if err := c.check(); err != nil {
		return 0, err
	}
	if len(c.carry) > 0 {
		return 0, c.leftover()
	}
	if c.pos >= c.Size() {
		return 0, io.EOF
	}
	c.own()
	n, err := c.read(&c.held, clip(p, c.pos, c.size), int(c.pos))
	c.pos += int64(n)
	return n, err
}

// ReadAt encodes any range of the stream into p, and does not use the cursor. If the
// stream ends before p is full, it returns [io.EOF] and leaves the rest of p alone.
func (c *Converter) ReadAt(p []byte, off int64) (n int, err error) {
	if err := c.check(); err != nil || off < 0 {
		return 0, badOffset(err, off)
	}
	if fits := clip(p, off, c.size); len(fits) > 0 {
		n, err = c.readAt(fits, int(off))
	}
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

// cutElements holds the cut elements of reads that have no cursor.
var cutElements = sync.Pool{New: func() any { return new(encodedElement) }}

func (c *Converter) readAt(p []byte, pos int) (int, error) {
	if c.isSimple(p, pos) {
		return c.read(nil, p, pos) // which cuts no element
	}
	held := cutElements.Get().(*encodedElement)
	held.bytes = held.bytes[:0]
	n, err := c.read(held, p, pos)
	cutElements.Put(held)
	return n, err
}

// Write decodes p from the cursor on. If p ends inside an element, Write keeps those
// bytes until the rest comes. After a Seek into the middle of an element, Write
// reports [ErrSplitElement]. After a [*ConversionError], the cursor is at the start of
// the element that failed. The other errors are those of [Segment.Write].
func (c *Converter) Write(p []byte) (int, error) {
	if err := c.check(); err != nil {
		return 0, err
	}
	return c.write(p)
}

// WriteAt decodes p as the stream from off on, and does not use the cursor. If the
// range begins or ends inside an element, it changes nothing and reports
// [ErrSplitElement]. Its other errors are those of [Segment.Write].
func (c *Converter) WriteAt(p []byte, off int64) (int, error) {
	if err := c.check(); err != nil {
		return 0, err
	}
	return c.writeAt(p, off)
}

// Seek sets the cursor, as [io.Seeker] says. While Write is waiting for the rest of an
// element, the cursor can only go to the start of that element or before it. Doing so
// drops the bytes that were waiting. Any other move is [ErrSplitElement].
func (c *Converter) Seek(offset int64, whence int) (int64, error) {
	if err := c.check(); err != nil {
		return 0, err
	}
	return c.seek(offset, whence)
}

// WriteTo writes the stream from the cursor on to w, in bounded memory. Afterwards the
// cursor is just after the last byte that w accepted, even on an error.
func (c *Converter) WriteTo(w io.Writer) (done int64, err error) {
	if c == nil || w == nil {
		return 0, fmt.Errorf("%w: WriteTo: nil converter or writer", ErrArgument)
	}
	if err := c.check(); err != nil {
		return 0, err
	}
	c.own()
	buffer := staging.Get()
	defer buffer.Release()
	peer, _ := w.(holder)
	chunk := c.chunkWith(peer)
	for err = c.leftover(); c.pos < c.Size() && err == nil; err = cmp.Or(err, c.check()) {
		var n int
		encoded := buffer.Sized(restOfChunk(int(c.pos), chunk, c.size))
		if n, err = c.encode(&c.held, encoded, int(c.pos)); n > 0 {
			accepted, writeErr := writeOnce(w, encoded[:n])
			if c.pos, done = c.pos+int64(accepted), done+int64(accepted); writeErr != nil {
				err, c.held.bytes = writeErr, c.held.bytes[:0] // the held element may lie ahead of the cursor
			}
		}
	}
	return done, err
}

// Fill reads from r exactly the bytes from the cursor to the end of the stream, and
// decodes them. It is otherwise like [Segment.Fill]. After a [*ConversionError], r has
// been read beyond the element that failed.
func (c *Converter) Fill(r io.Reader) (int64, error) {
	if err := c.check(); err != nil {
		return 0, err
	}
	return c.fill(r)
}

// Close reports [ErrSplitElement] if Write is still waiting for the rest of an element.
// It then drops the bytes received so far, and moves the cursor back to the start of
// the element. A converter holds no resources, and can still be used after Close.
func (c *Converter) Close() error {
	if err := c.check(); err != nil {
		return err
	}
	return c.close()
}
