package segment

import (
	"fmt"

	"github.com/ddt/ddt/internal/kernel"
)

// longRunForCopy is the length from which a run is better copied on its own
// than packed and unpacked along with others.
const longRunForCopy = 512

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
	lead, other, direct := src, dst, kernel.Unpack
	if dst.meanRun() > src.meanRun() {
		lead, other, direct = dst, src, kernel.Pack
	}
	// Kernels for short runs, and transposes most of all, need long ranges.
	long := min(stagingSize, n)
	if other.meanRun() >= longRunForCopy {
		long = longRunForCopy
	}

	var ahead, from, to cursor
	follower := &to
	if other == src {
		follower = &from
	}
	var staging *[stagingSize]byte
	for pos := 0; pos < n; {
		short, run := min(n-pos, stagingSize), []byte(nil)
		if lead.meanRun() >= longRunForCopy || lead.runs == 1 {
			short, run = ahead.scout(lead.parts(), pos, n, short, long)
		}
		if short > 0 {
			if staging == nil {
				staging = stagingBuffers.Get().(*[stagingSize]byte)
			}
			from.transfer(src.parts(), kernel.Pack, staging[:short], pos)
			to.transfer(dst.parts(), kernel.Unpack.Sized(n), staging[:short], pos)
		}
		follower.transfer(other.parts(), direct.Sized(n), run, pos+short)
		pos += short + len(run)
	}
	if staging != nil {
		stagingBuffers.Put(staging)
	}
	ahead.release()
	from.release()
	to.release()
}

func (l *layout) meanRun() int { return l.size / l.runs }
