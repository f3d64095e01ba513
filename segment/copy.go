package segment

import (
	"fmt"

	"github.com/ddt/ddt/internal/kernel"
)

// longRunForCopy is the length from which a run is better copied on its own
// than packed and unpacked along with others.
const longRunForCopy = 4 << 10

// Copy moves the whole stream of src to the start of that of dst, in bounded
// memory, and returns the bytes moved. It ignores cursors and signatures. The
// two may lie in one array if they share no byte. Where dst is shorter, Copy
// fills it and reports [ErrTruncated].
//
// It takes one pass where a side is dense or has long runs, and between most
// strided layouts of one shape, such as two faces of a grid. Otherwise it takes two.
func Copy(dst, src *Segment) (int64, error) {
	if dst == nil || src == nil {
		return 0, errNilSegment
	}
	n := min(dst.size, src.size)
	if n > 0 {
		copyPrefix(&dst.layout, &src.layout, n)
	}
	if n < src.size {
		return int64(n), fmt.Errorf("segment: copy: %d bytes into %d: %w", src.size, dst.size, ErrTruncated)
	}
	return int64(n), nil
}

// copyPrefix copies n > 0 bytes. The side with the longer runs leads: each long
// run of it serves as the other side's stream buffer, and the rest is staged.
func copyPrefix(dst, src *layout, n int) {
	lead, other, direct := src, dst, kernel.Unpack.Sized(n)
	if dst.runs < src.runs {
		lead, other, direct = dst, src, kernel.Pack.Sized(n)
	}
	if lead.runs == 1 {
		other.move(direct, lead.parts()[0].bytes(0, n), 0)
		return
	}
	if n <= tinyStaging {
		var staging [tinyStaging]byte
		src.move(kernel.Pack, staging[:n], 0)
		dst.move(kernel.Unpack, staging[:n], 0)
		return
	}
	pos := 0
	if dst.runs == src.runs {
		pos = copyAlike(dst, src, n)
	}
	// A transpose must not be cut into single columns.
	chunk, long := chunkSize, longRunForCopy
	if n > chunkSize && (dst.transposes() || src.transposes()) {
		chunk, long = stagingSize, stagingSize
	}
	if lead.size/longRunForCopy < lead.runs {
		copyStaged(dst, src, pos, n, chunk, n)
		return
	}
	var ahead, follower cursor
	for pos < n {
		short, run := ahead.scout(lead.parts(), pos, n, n, long)
		copyStaged(dst, src, pos, pos+short, chunk, n)
		follower.transfer(other.parts(), direct, run, pos+short)
		pos += short + len(run)
	}
	ahead.release()
	follower.release()
}

// copyAlike copies from memory to memory for as long as both sides have the
// same shape, as two faces of a grid do. It returns how many of n bytes that was.
func copyAlike(dst, src *layout, n int) (pos int) {
	var to, from cursor
	for m := kernel.Unpack.Sized(n); pos < n; {
		source, size := from.steps(src.parts(), pos, n-pos)
		target, _ := to.steps(dst.parts(), pos, size)
		if !kernel.Copy(m, target, source) {
			break
		}
		pos += size
	}
	to.release()
	from.release()
	return pos
}

// copyStaged packs and unpacks bytes [pos, end) of a copy of n bytes, size at a time.
func copyStaged(dst, src *layout, pos, end, size, n int) {
	if pos == end {
		return
	}
	staging := stagingBuffers.Get().(*[stagingSize]byte)
	for ; pos < end; pos += size {
		chunk := staging[:min(size, end-pos)]
		src.move(kernel.Pack, chunk, pos)
		dst.move(kernel.Unpack.Sized(n), chunk, pos)
	}
	stagingBuffers.Put(staging)
}
