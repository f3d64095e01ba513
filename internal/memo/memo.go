// Package memo lets a later stage keep what it has derived from a value of an
// earlier one, with nothing added to that value's public API.
package memo

import "sync/atomic"

// A Slot holds one value, which is set once. Embed it under an unexported alias.
type Slot struct{ value atomic.Value }

// A Holder is a pointer to a struct that embeds a Slot.
type Holder interface{ slot() *Slot }

func (s *Slot) slot() *Slot { return s }

// Load returns what h holds, or nil.
func Load[T any](h Holder) *T {
	v, _ := h.slot().value.Load().(*T)
	return v
}

// Publish has h hold v unless another goroutine came first, and returns what it holds.
func Publish[T any](h Holder, v *T) *T {
	h.slot().value.CompareAndSwap(nil, v)
	return Load[T](h)
}
