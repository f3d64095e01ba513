package segment

import (
	"fmt"
	"slices"

	"github.com/ddt/ddt/internal/kernel"
)

// longRunForCopy is the length from which a run is better copied on its own
// than packed and unpacked along with others.
const longRunForCopy = 4 << 10

// Copy moves the whole stream of src to the start of that of dst, in bounded
// memory, and returns the bytes moved. It ignores cursors and signatures. The
// two may lie in one array if they share no byte. Where dst is shorter, Copy
// fills it and reports [ErrTruncated].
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
	switch {
	case lead.runs == 1:
		moveParts(other.parts(), direct, lead.parts()[0].bytes(0, n), 0)
	case lead.size/longRunForCopy < lead.runs:
		copyStaged(dst, src, 0, n, n)
	default:
		// A transpose on the other side must not be cut into single columns.
		long := longRunForCopy
		if slices.ContainsFunc(other.parts(), func(p part) bool { return transposes(p.loop) }) {
			long = stagingSize
		}
		var ahead, follower cursor
		for pos := 0; pos < n; {
			short, run := ahead.scout(lead.parts(), pos, n, n, long)
			copyStaged(dst, src, pos, pos+short, n)
			follower.transfer(other.parts(), direct, run, pos+short)
			pos += short + len(run)
		}
		ahead.release()
		follower.release()
	}
}

// copyStaged packs and unpacks bytes [pos, end) of a copy of n bytes.
func copyStaged(dst, src *layout, pos, end, n int) {
	through := func(staging []byte) {
		for ; pos < end; pos += len(staging) {
			chunk := staging[:min(len(staging), end-pos)]
			moveParts(src.parts(), kernel.Pack, chunk, pos)
			moveParts(dst.parts(), kernel.Unpack.Sized(n), chunk, pos)
		}
	}
	if end-pos <= tinyStaging {
		var staging [tinyStaging]byte
		through(staging[:])
		return
	}
	staging := stagingBuffers.Get().(*[stagingSize]byte)
	through(staging[:])
	stagingBuffers.Put(staging)
}
