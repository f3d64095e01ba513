//go:build !linux && !darwin

package guard

import "testing"

// New returns an arena of size bytes. This system gives it no guards.
func New(_ testing.TB, size int) Arena { return make(Arena, size) }
