// Package staging lends out buffers for work that takes two passes, such as
// packing a chunk and then unpacking it.
package staging

import (
	"sync"

	"github.com/ddt/ddt/internal/limit"
)

// Size is the least that a buffer holds. It fits the second-level cache, and is
// long enough to hide the cost of a system call.
const Size = 256 << 10

// maxKept is the length of the longest buffer that is kept for reuse: a longest
// chunk, in memory's form and in a representation's. Only a whole message is longer.
const maxKept = 32 << 20

// A Buffer grows as needed. It holds whatever its last user left in it.
type Buffer struct{ bytes []byte }

var pool = sync.Pool{New: func() any { return new(Buffer) }}

// Get returns a buffer, which the caller gives back with [Buffer.Release].
func Get() *Buffer { return pool.Get().(*Buffer) }

// Release gives b back. The slices that it returned must no longer be used.
func (b *Buffer) Release() {
	if len(b.bytes) <= maxKept {
		pool.Put(b)
	}
}

// Sized returns the first n bytes of b, which are aligned for any number.
func (b *Buffer) Sized(n int) []byte {
	if len(b.bytes) < n {
		b.bytes = make([]byte, max(n, Size))
	}
	return b.bytes[:n:n]
}

// Holding returns a copy of p in b.
func (b *Buffer) Holding(p []byte) []byte {
	held := b.Sized(len(p))
	limit.Copy(held, p)
	return held
}
