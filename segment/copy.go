package segment

import (
	"fmt"
	"slices"

	"github.com/ddt/ddt/internal/plan"
)

// Copy moves the whole stream of src to the start of that of dst, in bounded
// memory, and returns the bytes moved. It ignores cursors and signatures. The
// two may lie in one array if they share no byte. Where dst is shorter, Copy
// fills it and reports [ErrTruncated].
//
// It takes one pass wherever that is faster than packing and unpacking: between
// regular layouts, lists of equal blocks, records and columns, and long runs.
func Copy(dst, src *Segment) (int64, error) {
	if dst == nil || src == nil {
		return 0, errNilSegment
	}
	n := min(dst.size, src.size)
	switch {
	case n == 0:
	case dst.joined != nil || src.joined != nil:
		copyPrefix(&dst.layout, &src.layout, n)
	default:
		copyPlain(unpacking.Sized(n), &dst.single[0], &src.single[0], n)
	}
	if n < src.size {
		return int64(n), fmt.Errorf("%w: Copy: %d bytes into %d", ErrTruncated, src.size, dst.size)
	}
	return int64(n), nil
}

// copyPlain is copyPrefix for two parts that are not zipped. A block is the other
// side's stream, which spares a short message the calls that would find that out.
func copyPlain(mode plan.Mode, dst, src *part, n int) {
	switch {
	case src.plan.IsBlock():
		dst.plan.Move(mode, src.bytes(0, n), dst.first, 0)
	case dst.plan.IsBlock():
		src.plan.Move(mode&^unpacking, dst.bytes(0, n), src.first, 0)
	default:
		copyParts(mode, dst, src, 0, 0, n)
	}
}

// copyPrefix copies n > 0 bytes, part by part.
func copyPrefix(dst, src *layout, n int) {
	mode := unpacking.Sized(n)
	for pos := 0; pos < n; {
		to, from := dst.partAt(pos), src.partAt(pos)
		size := min(n, to.start+to.size, from.start+from.size) - pos
		copyParts(mode, to, from, pos-to.start, pos-from.start, size)
		pos += size
	}
}

// copyParts copies size bytes, from those positions in the parts' own streams on.
// It stages what the plans cannot pair.
func copyParts(mode plan.Mode, dst, src *part, dstPos, srcPos, size int) {
	for size > 0 {
		to, from := plan.Position{Node: dst.plan, Mem: dst.first, Pos: dstPos}, plan.Position{Node: src.plan, Mem: src.first, Pos: srcPos}
		var copied, staged int
		switch {
		case dst.zip == nil && src.zip == nil:
			copied, staged = plan.Copy(mode, to, from, size)
		case src.zip == nil:
			copied, staged = dst.zip.plan.Copy(mode, dstPos, from, size)
		case dst.zip == nil:
			copied, staged = src.zip.plan.Copy(mode&^unpacking, srcPos, to, size)
		default:
			copied, staged = copyColumns(mode, dst.zip, src.zip, dstPos, srcPos, size)
		}
		if staged > 0 {
			copyStaged(mode, dst, src, dstPos+copied, srcPos+copied, staged)
		}
		dstPos, srcPos, size = dstPos+copied+staged, srcPos+copied+staged, size-copied-staged
	}
}

// copyColumns is [plan.Copy] for two zips. It pairs them if their fields are
// equally long.
func copyColumns(mode plan.Mode, dst, src *zip, dstPos, srcPos, size int) (copied, staged int) {
	record := src.plan.Record
	if size < record || dstPos%record != 0 || srcPos%record != 0 ||
		!slices.EqualFunc(dst.columns, src.columns, func(a, b part) bool { return a.typ.Size() == b.typ.Size() }) {
		return 0, size
	}
	for i := range src.columns {
		field := src.columns[i].typ.Size()
		copyParts(mode, &dst.columns[i], &src.columns[i], dstPos/record*field, srcPos/record*field, size/record*field)
	}
	return size - size%record, size % record
}

// Up to tinyStaging bytes, clearing a buffer on the stack costs less than to fetch
// one. Shorter chunks than copyStaging would lose more at their ends, where the
// prefetchers start anew, than they gain in a nearer cache.
const tinyStaging, copyStaging = 256, 128 << 10

// copyStaged packs and unpacks size bytes, a chunk at a time.
func copyStaged(mode plan.Mode, dst, src *part, dstPos, srcPos, size int) {
	if size <= tinyStaging {
		var packed [tinyStaging]byte
		src.move(packing, packed[:size], srcPos)
		dst.move(mode, packed[:size], dstPos)
		return
	}
	chunk := size
	if size > copyStaging {
		chunk = roundUp(copyStaging, max(dst.chunkSize(), src.chunkSize()))
	}
	stage(size, func(b *buffer, done int) int {
		packed := b.sized(min(chunk, size-done))
		src.move(packing, packed, srcPos+done)
		dst.move(mode, packed, dstPos+done)
		return len(packed)
	})
}
