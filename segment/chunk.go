package segment

import "github.com/ddt/ddt/internal/plan"

// ChunkSize returns the smallest chunk in which the stream moves at nearly full speed,
// if each chunk begins at a multiple of that size. Any multiple of it is as good.
//
// It is 64 KiB for most layouts. A transpose or another permutation needs up to 16 MiB,
// because each cache line of its memory holds bytes that lie far apart in the stream.
// If your chunks must be smaller, see [datatype.Tile]. [Segment.WriteTo] and
// [Segment.Fill] use ChunkSize by themselves.
func (s *Segment) ChunkSize() int {
	if s.isEmpty() {
		return plan.PipelineChunk
	}
	return s.chunkFor(plan.PipelineChunk)
}

// ChunkSize is [Segment.ChunkSize] for the stream of c, in bytes of the representation.
func (c *Converter) ChunkSize() int {
	if c.check() != nil {
		return plan.PipelineChunk
	}
	return c.typedChunkFor(plan.PipelineChunk)
}

// ChunkSize is [Segment.ChunkSize] for the stream that a takes.
func (a *Accumulator) ChunkSize() int {
	if a.check() != nil {
		return plan.PipelineChunk
	}
	return a.typedChunkFor(plan.PipelineChunk)
}

// chunkFor returns the smallest good chunk that has at least least bytes.
func (b *binding) chunkFor(least int) int {
	unit := plan.MinChunk
	b.eachPart(0, b.size, func(r partRange) bool {
		unit = max(unit, r.chunkUnit())
		return true
	})
	return roundUp(least, unit)
}

// typedChunkFor is chunkFor in bytes of the typed stream.
func (s *typedStream) typedChunkFor(least int) int {
	if s.size == 0 {
		return least
	}
	unit := 1
	for i, pt := range s.typedParts() {
		own := s.part(i).chunkUnit()
		if c := pt.conversion; c != nil {
			own = int(min(float64(own)*float64(c.Wire)/float64(c.Native), plan.MaxChunk))
		}
		unit = max(unit, own)
	}
	return roundUp(least, unit)
}

// chunkUnit returns the length whose multiples are good chunks of the part.
func (pt *part) chunkUnit() int { return min(pt.ChunkSize(), max(pt.size, plan.MinChunk)) }

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// restOfChunk returns the bytes from pos to the end of its chunk, in a stream of size bytes.
func restOfChunk(pos, chunk, size int) int { return min(chunk-pos%chunk, size-pos) }
