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

// Errors wrap one of these, for [errors.Is].
var (
	// ErrArgument reports an argument that makes no sense, such as a negative
	// count or a nil type.
	ErrArgument = dataloop.ErrArgument
	// ErrOverflow reports a size, displacement or bound that does not fit an int.
	ErrOverflow = dataloop.ErrOverflow
	// ErrTooDeep reports nesting beyond 4,096 levels. Each constructor is a
	// level, and so is each further dimension of an array.
	ErrTooDeep = dataloop.ErrTooDeep
	// ErrTooLarge reports notation or an encoding beyond 256 MiB, or too long a
	// period in [Redistribution].
	ErrTooLarge = errors.New("description too large")
	// ErrSyntax reports text that is not in the notation.
	ErrSyntax = errors.New("syntax error")
	// ErrCorrupt reports an encoding that is damaged, cut short or no encoding at all.
	ErrCorrupt = errors.New("corrupt type encoding")
	// ErrVersion reports an encoding of a version that this package does not know.
	ErrVersion = errors.New("unknown version of the type encoding")
	// ErrFreed reports a type whose last reference is gone.
	ErrFreed = errors.New("type was freed")
	// ErrMismatch reports a sent element that the receiver takes for another type.
	ErrMismatch = errors.New("type signatures differ")
	// ErrTruncated reports a message that is longer than the room for it.
	ErrTruncated = errors.New("message truncated")
	// ErrUndecided reports a question whose exact answer would take more than the
	// stated amount of work.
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
