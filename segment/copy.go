package segment

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/ddt/ddt/internal/plan"
	"github.com/ddt/ddt/internal/staging"
)

// Copy moves the whole stream of src to the start of the stream of dst, and returns the
// number of bytes moved. It does not use their cursors. To copy a range, or to divide
// the work among goroutines, copy between sections.
//
// The elements of the two must match, or Copy changes nothing and returns the error
// of [Match]. A segment that holds only [datatype.Byte], MPI_BYTE or MPI_PACKED matches
// any other. If dst is shorter than src, Copy fills it and reports [ErrTruncated].
//
// The two may share memory. The result is then as if all of src had been read first,
// as with Go's copy. Copy buffers the whole message only then, or for two long lists
// within one array. Otherwise it takes one pass wherever that is faster than two.
func Copy(dst, src *Segment) (int64, error) {
	if dst.check() != nil || src.check() != nil {
		return 0, cmp.Or(dst.check(), src.check())
	}
	n := min(dst.size, src.size)
	to, from := &dst.single[0], &src.single[0]
	switch {
	case n == 0:
	case to.isCopies() && from.isCopies() && dst.storesFreely() &&
		(to.beginsLike(from) || to.holdsOnlyBytes() || from.holdsOnlyBytes()) &&
		(!dst.span.meets(src.span) || !copiesMayShare(to, n, from, n)):
		// The usual case, without the calls that a short message would notice.
		to.CopyFrom(plan.Unpack.Sized(n), to.first, &from.Region, from.first, n)
	default:
		if err := copyChecked(&dst.binding, &src.binding, n); err != nil {
			return 0, err
		}
	}
	if n < src.size {
		return int64(n), fmt.Errorf("%w: Copy: %d bytes into %d", ErrTruncated, src.size, dst.size)
	}
	return int64(n), nil
}

// copyChecked copies the first n > 0 bytes between bindings of any kind.
func copyChecked(dst, src *binding, n int) error {
	if !beginAlike(dst, src, n) && !dst.holdsOnlyBytes() && !src.holdsOnlyBytes() {
		if err := match(src, dst); err != nil && !errors.Is(err, ErrTruncated) {
			return err
		}
	}
	rules, err := dst.rules()
	switch {
	case err != nil:
		return err
	case mayShare(dst, n, src, n):
		copyStaged(dst, src, rules, n, n)
	case rules&storeInOrder != 0:
		copyStaged(dst, src, rules, n, src.chunkFor(staging.Size))
	default:
		copyParts(dst, src, n)
		if rules&storeBools != 0 {
			dst.normaliseBools(0, n)
		}
	}
	return nil
}

// copyParts copies the first n bytes, from each part of src into each part of dst.
func copyParts(dst, src *binding, n int) {
	mode := plan.Unpack.Sized(n)
	for pos := 0; pos < n; {
		to := dst.rangeAt(pos, n)
		from := src.rangeAt(pos, pos+to.len())
		to.CopyFrom(mode, to.from, &from.Region, from.from, from.len())
		pos += from.len()
	}
}

// copyStaged packs and unpacks the first n bytes, a chunk at a time.
func copyStaged(dst, src *binding, rules storeRules, n, chunk int) {
	buffer := staging.Get()
	defer buffer.Release()
	for pos := 0; pos < n; pos += min(chunk, n-pos) {
		packed := buffer.Sized(min(chunk, n-pos))
		src.move(plan.Pack, packed, pos)
		dst.unpackBy(rules, packed, pos)
	}
}
