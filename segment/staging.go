package segment

import "sync"

// stage is the loop for all that needs a buffer between two passes. It calls chunk
// with the bytes done so far, until they are size. That returns how many more it
// has done, or stop.
func stage(size int, chunk func(b *buffer, done int) int) {
	b := buffers.Get().(*buffer)
	defer buffers.Put(b)
	for done, n := 0, 0; done < size && n != stop; done += n {
		n = chunk(b, done)
	}
}

const stop = -1

// stopOn returns n, or stop if there is an error.
func stopOn(n int, err error) int {
	if err != nil {
		return stop
	}
	return n
}

// A buffer holds one chunk. It grows as needed.
type buffer struct{ bytes []byte }

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// stagingSize is the least that goes to a writer or comes from a reader at once.
// It fits the second-level cache, and hides the cost of a system call.
const stagingSize = 256 << 10

// sized returns n bytes of b.
func (b *buffer) sized(n int) []byte {
	if len(b.bytes) < n {
		b.bytes = make([]byte, max(n, stagingSize))
	}
	return b.bytes[:n:n]
}
