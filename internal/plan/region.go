package plan

import (
	"unsafe"

	"github.com/ddt/ddt/internal/ptr"
	"github.com/ddt/ddt/internal/staging"
)

// A Region is a plan together with the memory that it was checked against. It is
// what the engine moves: copies of a type, a list of entries, or zipped columns.
type Region struct {
	// The stream is a prefix of Node, whose offsets count from First. Both are nil
	// for a zip, and for entries that are rows or have unequal lengths.
	Node  *Node
	First unsafe.Pointer

	Entries *Entries // nil unless the region is a list
	Zip     *Zip     // nil unless it is zipped
}

// Move packs into stream or unpacks from it, from position pos on. The range is
// not empty, and lies inside r.
func (r *Region) Move(m Mode, stream []byte, pos int) {
	switch {
	case r.Node != nil:
		r.Node.Move(m, stream, r.First, pos)
	case r.Zip != nil:
		r.Zip.move(m, stream, pos)
	default:
		r.Entries.move(m, stream, pos)
	}
}

// IsBlock reports whether the stream lies in memory just as it is.
func (r *Region) IsBlock() bool { return r.Node != nil && r.Node.IsBlock() }

// Bytes returns the memory of stream bytes [pos, pos+size) of a region that is a block.
func (r *Region) Bytes(pos, size int) []byte {
	return unsafe.Slice((*byte)(ptr.Add(r.First, pos)), size)
}

// ChunkSize is [Node.ChunkSize] for r.
func (r *Region) ChunkSize() int {
	switch {
	case r.Node != nil:
		return r.Node.ChunkSize()
	case r.Entries != nil:
		return r.Entries.entry.ChunkSize()
	}
	return MinChunk
}

// LongBlock finds the first run of at least long bytes within stream bytes
// [pos, end), and returns its position and its memory. If none begins before
// position limit, the run is nil.
func (r *Region) LongBlock(pos, limit, end, long int) (at int, run []byte) {
	if r.Node != nil {
		if at, offset, size := r.Node.LongBlock(pos, limit, end, long); size > 0 {
			return at, unsafe.Slice((*byte)(ptr.Add(r.First, offset)), size)
		}
		return 0, nil
	}
	l := r.Entries
	if l == nil || l.Longest < long {
		return 0, nil
	}
	for i, into := l.Find(pos); l.Start(i) < min(limit, end); i, into = i+1, 0 {
		entry, start := Region{Node: l.entry, First: l.At(i)}, l.Start(i)
		if at, run = entry.LongBlock(into, limit-start, min(l.Start(i+1), end)-start, long); run != nil {
			return start + at, run
		}
	}
	return 0, nil
}

// CopyFrom copies size > 0 bytes of the stream of src into that of r, from the given
// positions on. The two share no byte. What the plans cannot pair is staged.
func (r *Region) CopyFrom(m Mode, pos int, src *Region, srcPos, size int) {
	for size > 0 {
		var copied, staged int
		if r.Node != nil && src.Node != nil {
			copied, staged = Copy(m|Unpack, Position{r.Node, r.First, pos}, Position{src.Node, src.First, srcPos}, size)
		} else {
			copied, staged = r.pair(m|Unpack, pos, src, srcPos, size)
		}
		if staged > 0 {
			r.copyStaged(m|Unpack, pos+copied, src, srcPos+copied, staged)
		}
		pos, srcPos, size = pos+copied+staged, srcPos+copied+staged, size-copied-staged
	}
}

// pair is [Copy] for two regions, of which at least one has no node.
func (r *Region) pair(m Mode, pos int, src *Region, srcPos, size int) (copied, stage int) {
	switch {
	case src.IsBlock():
		r.Move(m, src.Bytes(srcPos, size), pos)
		return size, 0
	case r.IsBlock():
		src.Move(m&^Unpack, r.Bytes(pos, size), srcPos)
		return size, 0
	case r.Zip != nil && src.Node != nil:
		return r.Zip.copy(m, pos, Position{src.Node, src.First, srcPos}, size)
	case r.Node != nil && src.Zip != nil:
		return src.Zip.copy(m&^Unpack, srcPos, Position{r.Node, r.First, pos}, size)
	case r.Zip != nil && src.Zip != nil:
		return r.Zip.copyColumns(m, pos, src.Zip, srcPos, size)
	}
	// A long entry is paired on its own.
	if entry, into, n := r.longEntry(pos, size); n > 0 {
		entry.CopyFrom(m, into, src, srcPos, n)
		return n, 0
	}
	if entry, into, n := src.longEntry(srcPos, size); n > 0 {
		r.CopyFrom(m, pos, &entry, into, n)
		return n, 0
	}
	return 0, min(size, stagedCopyChunk)
}

// longEntry returns the entry at position pos of a list that has no node, how far
// into the entry pos lies, and how many of the next size bytes it holds. Where they
// are too few to pair, or r is no such list, n is 0.
func (r *Region) longEntry(pos, size int) (entry Region, into, n int) {
	l := r.Entries
	if r.Node != nil || l == nil || l.Longest < minDirect {
		return Region{}, 0, 0
	}
	i, into := l.Find(pos)
	if l.Start(i+1)-l.Start(i) < minDirect {
		return Region{}, 0, 0
	}
	return Region{Node: l.entry, First: l.At(i)}, into, min(size, l.Start(i+1)-pos)
}

const (
	// stagedOnStack is the longest copy for which clearing a buffer on the stack
	// costs less than fetching one. Check it by tiny_column in the copy section.
	stagedOnStack = 256
	// stagedCopyChunk is the least that a copy stages at once. Shorter chunks lose
	// more at their ends, where the prefetchers start anew, than they gain in a
	// nearer cache. Check it by the copy section's column for 24-byte blocks.
	stagedCopyChunk = 128 << 10
)

// copyStaged packs and unpacks size bytes, a chunk at a time.
func (r *Region) copyStaged(m Mode, pos int, src *Region, srcPos, size int) {
	if size <= stagedOnStack {
		var packed [stagedOnStack]byte
		src.Move(Pack, packed[:size], srcPos)
		r.Move(m, packed[:size], pos)
		return
	}
	chunk := size
	if size > stagedCopyChunk {
		unit := max(r.ChunkSize(), src.ChunkSize())
		chunk = ceilDiv(stagedCopyChunk, unit) * unit
	}
	b := staging.Get()
	defer b.Release()
	for done := 0; done < size; done += min(chunk, size-done) {
		packed := b.Sized(min(chunk, size-done))
		src.Move(m&cold|Pack, packed, srcPos+done)
		r.Move(m, packed, pos+done)
	}
}
