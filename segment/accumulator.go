package segment

import (
	"fmt"
	"io"

	"github.com/ddt/ddt/internal/compiled"
)

// An Accumulator is a writer that combines a stream into a segment's memory instead of
// overwriting it, as MPI_Accumulate does. The stream is the native one, or that of a
// [Converter]. An accumulator has a cursor of its own. A pair, such as the value and the
// index that [MinLoc] combines, counts as one element.
//
// If the type names an element twice, both values are combined into it, in stream
// order. Data may have any alignment, and gaps are never stored to.
//
// The updates are not atomic. The rules for goroutines and for copies by assignment are
// those of a [Converter]. The zero Accumulator is empty.
type Accumulator struct {
	_ noCopy
	typedCursor
}

var errNilAccumulator = fmt.Errorf("%w: nil accumulator", ErrArgument)

// check reports why a cannot be used, if it is nil or a stale copy.
func (a *Accumulator) check() error {
	if a == nil {
		return errNilAccumulator
	}
	return a.checkFresh()
}

func (a *Accumulator) memory() *binding {
	if a == nil {
		return nil
	}
	return &a.bound.binding
}

// Accumulator returns an accumulator that combines into s by op, with its cursor at 0.
// It uses the same memory as s, but later changes to the cursor or binding of s do not
// affect it. If op does not suit some element of s, the error is [ErrUnsuitable].
func (s *Segment) Accumulator(op Op) (*Accumulator, error) {
	if s == nil || op.op == nil {
		return nil, fmt.Errorf("%w: Accumulator: nil segment or zero op", ErrArgument)
	}
	if err := s.check(); err != nil {
		return nil, err
	}
	return newAccumulator(s, nil, op)
}

// Accumulator returns an accumulator that decodes the stream of c, and combines the
// result by op. Its sizes and offsets count bytes of the representation, and an element
// that cannot be decoded stops a call as it does in c. It is otherwise like
// [Segment.Accumulator].
func (c *Converter) Accumulator(op Op) (*Accumulator, error) {
	if c == nil || op.op == nil {
		return nil, fmt.Errorf("%w: Accumulator: nil converter or zero op", ErrArgument)
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	return newAccumulator(&c.bound, c.representation, op)
}

func newAccumulator(s *Segment, r compiled.Representation, op Op) (*Accumulator, error) {
	a := new(Accumulator)
	a.representation, a.reducer.op = r, op
	if err := a.reset(s); err != nil {
		return nil, err
	}
	return a, nil
}

// Reset makes a combine into s, by the same operation and in the same representation.
// It is otherwise like [Converter.Reset].
func (a *Accumulator) Reset(s *Segment) error {
	if a == nil || !a.combines() {
		return fmt.Errorf("%w: Reset: nil or zero accumulator", ErrArgument)
	}
	return a.reset(s)
}

// Seek sets the cursor, as [Converter.Seek] does. Seek to 0 before each further message.
func (a *Accumulator) Seek(offset int64, whence int) (int64, error) {
	if err := a.check(); err != nil {
		return 0, err
	}
	return a.seek(offset, whence)
}

// Size returns the length of the whole stream, wherever the cursor is.
func (a *Accumulator) Size() int64 {
	if a == nil {
		return 0
	}
	return int64(a.size)
}

// Boundaries is [Segment.Boundaries] for the stream that a takes.
func (a *Accumulator) Boundaries(off int64) (below, above int64) {
	if a.check() != nil {
		return 0, 0
	}
	lo, hi := a.boundaries(off)
	return int64(lo), int64(hi)
}

// Write combines p from the cursor on. If p ends inside an element, Write keeps those
// bytes until the rest comes. If p reaches past the end of the stream, it combines what
// fits and reports [ErrTruncated].
func (a *Accumulator) Write(p []byte) (int, error) {
	if err := a.check(); err != nil {
		return 0, err
	}
	return a.write(p)
}

// WriteAt combines p as the stream from off on, and does not use the cursor. If the
// range begins or ends inside an element, it changes nothing and reports
// [ErrSplitElement]. If p reaches past the end of the stream, it combines what fits and
// reports [ErrTruncated].
func (a *Accumulator) WriteAt(p []byte, off int64) (int, error) {
	if err := a.check(); err != nil {
		return 0, err
	}
	return a.writeAt(p, off)
}

// Fill reads from r exactly the bytes from the cursor to the end of the stream, and
// combines them. It is otherwise like [Segment.Fill].
func (a *Accumulator) Fill(r io.Reader) (int64, error) {
	if err := a.check(); err != nil {
		return 0, err
	}
	return a.fill(r)
}

// Close is like [Converter.Close].
func (a *Accumulator) Close() error {
	if err := a.check(); err != nil {
		return err
	}
	return a.close()
}
