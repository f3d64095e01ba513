package segment

import (
	"errors"
	"fmt"

	"github.com/ddt/ddt/datatype"
)

// The errors of this package, for [errors.Is]. Those that package datatype has
// too are the same values.
var (
	// ErrArgument is a nil, zero or negative argument where none is allowed.
	ErrArgument = datatype.ErrArgument
	// ErrOverflow is a size or displacement that does not fit an int.
	ErrOverflow = datatype.ErrOverflow
	// ErrBounds is data that would lie outside the buffer.
	ErrBounds = errors.New("data outside the buffer")
	// ErrPointers is data that would lie in a pointer, string, slice, map,
	// channel, function or interface, or that cannot quickly be proved not to.
	ErrPointers = errors.New("element type holds pointers")
	// ErrTruncated is a message that does not fit the buffer or layout given for it.
	ErrTruncated = datatype.ErrTruncated
)

var (
	errNilSegment = fmt.Errorf("%w: nil segment", ErrArgument)
	errNoType     = fmt.Errorf("%w: nil or zero type", ErrArgument)
)
