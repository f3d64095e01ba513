// Package guard gives tests memory that lies between inaccessible pages, so
// that a stray load or store is a crash.
package guard

// An Arena is memory with a guard page before and after it, where the system
// has such pages.
type Arena []byte

// Flush returns n bytes of a that touch its upper or its lower guard.
func (a Arena) Flush(n int, upper bool) []byte {
	if upper {
		return a[len(a)-n:]
	}
	return a[:n:n]
}
