//go:build !ddtcheck

package ptr

import "unsafe"

// Add returns p plus offset bytes, which must lie inside the same buffer as p.
func Add(p unsafe.Pointer, offset int) unsafe.Pointer { return unsafe.Add(p, offset) }

// Watch does nothing in this build.
func Watch([]byte) {}

// Forget does nothing in this build.
func Forget([]byte) {}
