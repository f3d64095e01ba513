package datatype

import (
	"errors"
	"fmt"

	"github.com/ddt/ddt/dataloop"
)

const (
	// maxDepth bounds the recursion of every walk over a type. A level lowers
	// to a few loops, which stays within what dataloop accepts.
	maxDepth = 4096
	// maxEncoded bounds notation and encodings, in bytes. It leaves room for
	// index lists of ten million blocks.
	maxEncoded = 256 << 20
)

// Test the errors of this package against these with [errors.Is].
var (
	// ErrArgument reports an argument that makes no sense, such as a negative
	// count or a nil type.
	ErrArgument = dataloop.ErrArgument
	// ErrOverflow reports a size, displacement or bound that does not fit an int.
	ErrOverflow = dataloop.ErrOverflow
	// ErrTooDeep reports a type that is nested more than 4,096 levels deep. Each
	// constructor adds one level, except that an array adds one for each dimension.
	ErrTooDeep = dataloop.ErrTooDeep
	// ErrTooLarge reports notation or an encoding of more than 256 MiB, or a
	// [Redistribution] whose pattern is too long.
	ErrTooLarge = errors.New("description too large")
	// ErrSyntax reports text that is not in the notation.
	ErrSyntax = errors.New("syntax error")
	// ErrCorrupt reports an encoding that is damaged, cut short or no encoding at all.
	ErrCorrupt = errors.New("corrupt type encoding")
	// ErrVersion reports an encoding of a version that this package does not know.
	ErrVersion = errors.New("unknown version of the type encoding")
	// ErrFreed reports a type whose last reference has been dropped by [Type.Free].
	ErrFreed = errors.New("type was freed")
	// ErrMismatch reports an element that is sent as one basic type and received as
	// another.
	ErrMismatch = errors.New("type signatures differ")
	// ErrTruncated reports a message that is longer than the room for it.
	ErrTruncated = errors.New("message truncated")
	// ErrUndecided reports that [Match] or [Type.Overlap] gave up, because the exact
	// answer would take too long to find.
	ErrUndecided = errors.New("too hard to decide")
)

// badArgument returns an ErrArgument from the function or constructor op.
func badArgument(op, format string, args ...any) error {
	return fmt.Errorf("%w: %s: %s", ErrArgument, op, fmt.Sprintf(format, args...))
}

func noType(op, arg string) error {
	return badArgument(op, "%s is a nil or zero Type", arg)
}

func negative(op, arg string, value int) error {
	return badArgument(op, "%s is %d, must not be negative", arg, value)
}

// indexed names element i of a slice argument.
func indexed(arg string, i int) string { return fmt.Sprintf("%s[%d]", arg, i) }

func tooDeep(op string, depth int) error {
	return fmt.Errorf("%w: %s: %d levels, the limit is %d", ErrTooDeep, op, depth, maxDepth)
}

func tooLarge(what string) error {
	return fmt.Errorf("%w: %s exceeds %d MiB", ErrTooLarge, what, maxEncoded>>20)
}
