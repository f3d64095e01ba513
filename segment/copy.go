package segment

import (
	"fmt"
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
		dst.single[0].CopyFrom(unpacking.Sized(n), 0, &src.single[0].Region, 0, n)
	}
	if n < src.size {
		return int64(n), fmt.Errorf("%w: Copy: %d bytes into %d", ErrTruncated, src.size, dst.size)
	}
	return int64(n), nil
}

// copyPrefix copies n > 0 bytes, part by part.
func copyPrefix(dst, src *layout, n int) {
	mode := unpacking.Sized(n)
	for pos := 0; pos < n; {
		to, from := dst.partAt(pos), src.partAt(pos)
		size := min(n, to.start+to.size, from.start+from.size) - pos
		to.CopyFrom(mode, pos-to.start, &from.Region, pos-from.start, size)
		pos += size
	}
}
