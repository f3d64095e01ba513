package segment

import (
	"errors"
	"fmt"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/golayout"
)

// The errors of this package, for [errors.Is]. Where package datatype has an error
// of the same name, the two are the same value.
var (
	// ErrArgument is a nil, zero or negative argument where none is allowed.
	ErrArgument = datatype.ErrArgument
	// ErrOverflow is a size or displacement that does not fit an int.
	ErrOverflow = datatype.ErrOverflow
	// ErrBounds is data that would lie outside the buffer.
	ErrBounds = errors.New("data outside the buffer")
	// ErrElements is a type that does not describe the buffer's elements, as when
	// Float32 is bound to a []float64. To reinterpret memory on purpose, see [Bytes].
	ErrElements = golayout.ErrElements
	// ErrPointers is data that would lie in a pointer, string, slice, map, channel,
	// function or interface. A layout too intricate to check quickly gets it too.
	ErrPointers = golayout.ErrPointers
	// ErrOverlap is an attempt to unpack or copy into a type that names a byte twice.
	ErrOverlap = errors.New("type names a byte twice")
	// ErrTruncated is a message that does not fit the buffer or segment given for it.
	ErrTruncated = datatype.ErrTruncated
	// ErrFinished is a call of Fill with the cursor already at the end of the stream.
	ErrFinished = errors.New("stream is already full")
	// ErrSplitElement is a position inside an element, where a call needs whole elements.
	ErrSplitElement = errors.New("element is split")
	// ErrUnsuitable is an [Op] that is not defined for some element.
	ErrUnsuitable = errors.New("operation does not suit the type")
)

var (
	errNilSegment = fmt.Errorf("%w: nil segment", ErrArgument)
	errNoType     = fmt.Errorf("%w: nil or zero type", ErrArgument)
	errStale      = fmt.Errorf("%w: the value was copied by assignment, and another copy has since been bound anew; use Clone or a pointer", ErrArgument)
)

func truncated(n int, off, size int64) error {
	hint := ""
	if off == size && size > 0 {
		hint = "; if they begin another message, Seek to 0 first"
	}
	return fmt.Errorf("%w: %d bytes at offset %d of a stream of %d%s", ErrTruncated, n, off, size, hint)
}

func splitElement(off int64, below, above int) error {
	return fmt.Errorf("%w: offset %d lies inside the element at [%d, %d)", ErrSplitElement, off, below, above)
}

func checkRange(first, end, size int64) error {
	if first < 0 || end < first || end > size {
		return fmt.Errorf("%w: range [%d, %d) of a stream of %d bytes", ErrArgument, first, end, size)
	}
	return nil
}
