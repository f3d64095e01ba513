package segment

import "sync"

// A buffer holds a chunk between two passes. It grows as needed.
type buffer struct{ bytes []byte }

var buffers = sync.Pool{New: func() any { return new(buffer) }}

func borrow() *buffer { return buffers.Get().(*buffer) }

func (b *buffer) release() { buffers.Put(b) }

// sized returns n bytes of b.
func (b *buffer) sized(n int) []byte {
	if len(b.bytes) < n {
		b.bytes = make([]byte, max(n, stagingSize))
	}
	return b.bytes[:n:n]
}
