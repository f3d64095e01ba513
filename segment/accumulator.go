package segment

import (
	"fmt"
	"io"
)

// An Accumulator combines a stream into a segment's memory where unpacking would
// overwrite it, as MPI_Accumulate does. The stream is the native one, or that of
// a [Converter]. An accumulator has a cursor of its own. Its elements are basic
// elements and whole pairs, at any alignment.
//
// An entry that the type names twice is combined twice, in stream order. Gaps
// are never stored to. Nothing is atomic: the rules for goroutines are those of
// a [Segment]. The zero Accumulator is empty.
type Accumulator struct {
	_ noCopy
	typedCursor
}

var errNilAccumulator = fmt.Errorf("%w: nil accumulator", ErrArgument)

// Accumulator returns the accumulator of s for op, with its cursor at 0. It
// shares the memory of s and nothing else. If op does not suit some element of s,
// the error is [ErrUnsuitable].
func (s *Segment) Accumulator(op Op) (*Accumulator, error) {
	if s == nil || op.op == nil {
		return nil, fmt.Errorf("%w: Accumulator: nil segment or zero op", ErrArgument)
	}
	return newAccumulator(typedStream{op: op}, s)
}

// Accumulator returns an accumulator that decodes the stream of c and combines
// the result, with its cursor at 0. Its sizes and offsets are those of the
// representation, and it shares the memory of c and nothing else. An element
// that cannot be decoded stops a call as it does in c.
func (c *Converter) Accumulator(op Op) (*Accumulator, error) {
	if c == nil || op.op == nil {
		return nil, fmt.Errorf("%w: Accumulator: nil converter or zero op", ErrArgument)
	}
	var s Segment // only lent to the accumulator, which copies what it keeps
	for i := range c.parts {
		s.joined, s.size = append(s.joined, c.parts[i].memory), s.size+c.parts[i].memory.size
	}
	return newAccumulator(typedStream{representation: c.representation, op: op}, &s)
}

func newAccumulator(stream typedStream, s *Segment) (*Accumulator, error) {
	a := &Accumulator{typedCursor: typedCursor{typedStream: stream}}
	if err := a.reset(s); err != nil {
		return nil, err
	}
	return a, nil
}

// Reset makes a the accumulator of s for the same operation and representation,
// with its cursor at 0. It drops the part of an element that Write is carrying.
// For types that a has met, it does not allocate. On an error, a stays as it was.
// The zero Accumulator has no operation to keep, and is an error.
func (a *Accumulator) Reset(s *Segment) error {
	if a == nil || a.op.op == nil {
		return fmt.Errorf("%w: Reset: nil or zero accumulator", ErrArgument)
	}
	return a.reset(s)
}

// Seek sets the cursor, as [Converter.Seek] does. An accumulator that has taken
// one message needs a Seek or Reset before it takes the next.
func (a *Accumulator) Seek(offset int64, whence int) (int64, error) {
	if a == nil {
		return 0, errNilAccumulator
	}
	return a.seek(offset, whence)
}

// Size returns the length of the whole stream, wherever the cursor stands.
func (a *Accumulator) Size() int64 {
	if a == nil {
		return 0
	}
	return int64(a.size)
}

// Boundaries returns the nearest offsets at or below off and at or above it
// that lie between elements. For an off outside the stream, both are its
// nearer end.
func (a *Accumulator) Boundaries(off int64) (below, above int64) {
	if a == nil {
		return 0, 0
	}
	lo, hi := a.boundaries(off)
	return int64(lo), int64(hi)
}

// Write combines p from the cursor on. It carries a split element until the rest
// of it comes. If p reaches past the end, it combines what fits and reports
// [ErrTruncated].
func (a *Accumulator) Write(p []byte) (int, error) {
	if a == nil {
		return 0, errNilAccumulator
	}
	return a.write(p)
}

// WriteAt combines p as the stream from off on, without the cursor. A range that
// begins or ends inside an element is [ErrSplitElement], and changes nothing. If
// p reaches past the end, it combines what fits and reports [ErrTruncated].
func (a *Accumulator) WriteAt(p []byte, off int64) (int, error) {
	if a == nil {
		return 0, errNilAccumulator
	}
	return a.writeAt(p, off)
}

// Fill combines from r exactly the bytes from the cursor to the end, and reads no
// further. If r ends early, the error is [io.ErrUnexpectedEOF]. When r fails, all
// bytes read are combined or carried, and Fill can be called again.
func (a *Accumulator) Fill(r io.Reader) (int64, error) {
	if a == nil {
		return 0, errNilAccumulator
	}
	return a.fill(r)
}

// Close reports [ErrSplitElement] if Write is carrying part of an element. It
// drops that part and moves the cursor back to the element's start. An
// accumulator holds nothing that needs closing, and stays usable.
func (a *Accumulator) Close() error {
	if a == nil {
		return errNilAccumulator
	}
	return a.close()
}
