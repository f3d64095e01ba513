package limit

import (
	"slices"
	"unsafe"
)

// The runtime moves a slice in one call of assembly, however long the slice is.
// The functions in this file do the same work in pieces of at most [Bytes].

// perCall returns the number of elements that one call of the runtime may move.
func perCall[E any]() int {
	var e E
	return max(Bytes/max(int(unsafe.Sizeof(e)), 1), 1)
}

// Copy is the built-in copy, for slices that do not overlap.
func Copy[E any](dst, src []E) int {
	n, done := min(len(dst), len(src)), 0
	for n-done > perCall[E]() {
		done += copy(dst[done:], src[done:][:perCall[E]()])
		Yield()
	}
	copy(dst[done:], src[done:])
	return n
}

// Clear is the built-in clear.
func Clear[E any](s []E) {
	for ; len(s) > perCall[E](); s = s[perCall[E]():] {
		clear(s[:perCall[E]()])
		Yield()
	}
	clear(s)
}

// Clone is [slices.Clone].
func Clone[E any](s []E) []E {
	if len(s) <= perCall[E]() {
		return slices.Clone(s)
	}
	return Concat(s, nil)
}

// Concat returns a new slice that holds a and then b.
func Concat[E any](a, b []E) []E {
	both := make([]E, len(a)+len(b))
	Copy(both[Copy(both, a):], b)
	return both
}

// Append is the built-in append of one element.
func Append[E any](s []E, e E) []E {
	if len(s) == cap(s) {
		s = Grow(s, 1)
	}
	return append(s, e)
}

// Grow is [slices.Grow].
func Grow[E any](s []E, n int) []E {
	if n <= cap(s)-len(s) || n <= perCall[E]()-len(s) {
		return slices.Grow(s, n)
	}
	grown := make([]E, len(s), max(len(s)+n, cap(s)+cap(s)/4))
	Copy(grown, s)
	return grown
}
