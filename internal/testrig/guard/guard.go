// Package guard gives tests memory that lies between inaccessible pages, so
// that a stray load or store is a crash.
package guard

import "github.com/ddt/ddt/internal/ptr"

// An Arena is memory with a guard page before and after it, where the system
// has such pages.
type Arena []byte

// Flush returns n bytes of a that touch its upper or its lower guard, and has
// package ptr watch them.
func (a Arena) Flush(n int, upper bool) []byte {
	b := a[:n:n]
	if upper {
		b = a[len(a)-n:]
	}
	ptr.Forget(a)
	ptr.Watch(b)
	return b
}
