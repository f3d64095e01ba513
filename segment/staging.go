package segment

import (
	"slices"
	"sync"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/kernel"
)

// A staging buffer holds packed bytes on their way. It fits the second-level
// cache, and holds enough columns of a large matrix for whole tiles.
const stagingSize = 256 << 10

var stagingBuffers = sync.Pool{New: func() any {
	// A masked move that reaches into a page never touched takes 200 ns, and
	// the last of every chunk would.
	b := new([stagingSize]byte)
	for i := 0; i < len(b); i += 4 << 10 {
		b[i] = 1
	}
	return b
}}

// tinyStaging is the size up to which clearing a buffer on the stack costs less
// than fetching one from the pool.
const tinyStaging = 128

// chunkSize is what an operation of several passes takes at once, so that they
// all work in the first-level cache.
const chunkSize = 16 << 10

// chunkFor returns how many of n bytes of l to pack or unpack at once.
func chunkFor(l *dataloop.Loop, n int) int {
	if n > chunkSize && transposes(l) {
		return stagingSize
	}
	return chunkSize
}

// transposes reports whether some part of l begins with a transpose.
func (l *layout) transposes() bool {
	return slices.ContainsFunc(l.parts(), func(p part) bool { return transposes(p.loop) })
}

// transposes reports whether l begins with a transpose.
func transposes(l *dataloop.Loop) bool {
	for depth := 0; l != nil && depth < 4; depth++ {
		if kernel.Transposes(kernel.Of(l)) {
			return true
		}
		_, _, l = l.Step(0)
	}
	return false
}
