// Package handle gives Go values integer names, called handles. It is for bindings
// to C or Fortran, which can keep an integer but must not keep a Go pointer.
//
// A [Table] keeps each value in a slot, and reuses the slots of values that were
// removed. A [Handle] consists of the slot's index and a generation, which goes up
// each time the slot is reused. So a handle that is used after its value was
// removed gives an error, and never the slot's next value.
package handle

import (
	"errors"
	"fmt"
)

// A Handle names a value in a [Table]. It has a generation in its high 32 bits and
// the index of a slot in its low 32 bits.
//
// The handles 1 to [MaxBuiltin] have generation 0, and are called builtin. They
// name the values given to [NewTable], and are the same in every run, so a binding
// may declare them as constants.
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

// Index returns the index of the handle's slot. No two handles that are in a table
// at the same time have the same index. Every index that a table gives out fits a
// signed 32-bit integer.
func (h Handle) Index() uint32 { return uint32(h) }

// Generation returns how many values the slot has held, including the one that h
// names. It is 0 for a builtin handle.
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
