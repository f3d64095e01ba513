// Package handle names Go values by integers, which can cross into C or
// Fortran where a pointer cannot.
//
// A [Handle] is a slot's index and the slot's generation. A [Table] reuses
// slots but never a handle, so a stale one is refused rather than mistaken for
// the slot's next occupant.
package handle

import (
	"errors"
	"fmt"
)

// A Handle holds a generation in its high 32 bits and an index in its low 32.
// The handles 1 to [MaxBuiltin], of generation 0, are the builtin ones: they
// are the same in every run, so a binding may declare them as constants.
type Handle uint64

const (
	// Null names nothing.
	Null Handle = 0
	// MaxBuiltin is the highest builtin handle.
	MaxBuiltin Handle = blockLen - 1
)

var (
	// ErrInvalid reports a handle or index that names nothing: it is null, was
	// removed, or was never given out.
	ErrInvalid = errors.New("invalid handle")
	// ErrBuiltin reports an attempt to remove a builtin handle.
	ErrBuiltin = errors.New("builtin handle")
	// ErrFull reports a table that has run out of indexes.
	ErrFull = errors.New("handle table is full")
)

// Index returns the handle's slot. No two live handles of a table share an
// index, and those that a table gives out fit a signed 32-bit integer.
func (h Handle) Index() uint32 { return uint32(h) }

// Generation counts the values that the slot has held, this one included. It
// is 0 for a builtin handle.
func (h Handle) Generation() uint32 { return uint32(h >> 32) }

// IsBuiltin reports whether h lies in the range of the builtin handles.
func (h Handle) IsBuiltin() bool { return h != Null && h <= MaxBuiltin }

// String returns "null", or the index and generation as in "1024#1".
func (h Handle) String() string {
	if h == Null {
		return "null"
	}
	return fmt.Sprintf("%d#%d", h.Index(), h.Generation())
}
