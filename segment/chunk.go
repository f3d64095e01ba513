package segment

import "github.com/ddt/ddt/internal/plan"

// ChunkSize returns the smallest chunk in which the stream moves near full
// speed, if the chunks begin at its multiples. Any multiple of it is as good.
//
// It is 64 KiB for most layouts. A transpose or another permutation needs more,
// up to 16 MiB, because each cache line of its memory holds bytes that lie far
// apart in the stream. [Segment.WriteTo] and [Segment.Fill] use it themselves.
func (s *Segment) ChunkSize() int {
	if s == nil {
		return plan.PipelineChunk
	}
	return s.chunkFor(plan.PipelineChunk)
}

// chunkFor returns the least multiple of the chunk size that has least bytes.
func (l *layout) chunkFor(least int) int {
	size := plan.MinChunk
	if l.size > 0 {
		for i := range l.parts() {
			size = max(size, l.parts()[i].chunkSize())
		}
	}
	return roundUp(least, size)
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

func (pt *part) chunkSize() int {
	return min(pt.ChunkSize(), max(pt.size, plan.MinChunk))
}

// restOfChunk returns the bytes from pos to the end of its chunk of that size.
func (l *layout) restOfChunk(pos, chunk int) int { return min(chunk-pos%chunk, l.size-pos) }
