package kernel

import (
	"unsafe"

	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/ptr"
)

// Runs is Count > 0 blocks of any lengths. The assembly reads it.
type Runs struct {
	Count    int
	Longest  int  // no block is longer
	Starts   *int // block i has Starts[i+1] - Starts[i] > 0 bytes
	Dst, Src *int // where each block lies, from any origin
}

// Ragged copies r, whose first block lies at dst and src.
func Ragged(t machine.Tier, dst, src unsafe.Pointer, r *Runs) { ragged(t, dst, src, r) }

func raggedGo(dst, src unsafe.Pointer, r *Runs) {
	to, from, ends := unsafe.Slice(r.Dst, r.Count), unsafe.Slice(r.Src, r.Count), unsafe.Slice(r.Starts, r.Count+1)[1:]
	start, dstOrigin, srcOrigin := *r.Starts, to[0], from[0]
	for i, end := range ends {
		d, s, size := to[i]-dstOrigin, from[i]-srcOrigin, end-start
		switch {
		case size > 32 || size < 4:
			copyBytes(ptr.Add(dst, d), ptr.Add(src, s), size)
		case size >= 16:
			moveWord[[16]byte](dst, d, src, s)
			moveWord[[16]byte](dst, d+size-16, src, s+size-16)
		case size >= 8:
			moveWord[[8]byte](dst, d, src, s)
			moveWord[[8]byte](dst, d+size-8, src, s+size-8)
		default:
			moveWord[[4]byte](dst, d, src, s)
			moveWord[[4]byte](dst, d+size-4, src, s+size-4)
		}
		start = end
	}
}
