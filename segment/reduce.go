package segment

import (
	"cmp"
	"fmt"

	"github.com/ddt/ddt/internal/elementwise"
	"github.com/ddt/ddt/internal/plan"
	"github.com/ddt/ddt/internal/staging"
)

// Reduce combines the whole stream of src into the start of the stream of dst, as
// MPI_Reduce_local does. It does not use their cursors. To combine a range, or to divide
// the work among goroutines, reduce between sections.
//
// The elements of src must be the same as the first elements of dst, and op must suit
// them. Otherwise Reduce changes nothing, and returns the error of [Match] or
// [ErrUnsuitable]. If src ends between the value and the index of a [MinLoc] or [MaxLoc]
// pair in dst, the error is [ErrSplitElement].
//
// The two may share memory. The result is then as if all of src had been read first.
// Reduce buffers the whole message only then, or for two long lists within one array.
func Reduce(dst, src *Segment, op Op) error {
	if dst == nil || src == nil || op.op == nil {
		return fmt.Errorf("%w: Reduce: nil segment or zero op", ErrArgument)
	}
	if err := cmp.Or(dst.check(), src.check()); err != nil {
		return err
	}
	rd, n := reducer{op: op}, src.size
	if to, from := &dst.single[0], &src.single[0]; 0 < n && n <= dst.size && to.hasLayoutOf(from) && !mayShare(&dst.binding, n, &src.binding, n) {
		// Neither side needs to be packed.
		if r, err := rd.reduction(to); err == nil && r.TakesAlike() {
			r.CombineAlike(to.First, to.first, from.First, from.first, n)
			return nil
		}
	}
	if err := rd.check(&dst.binding); err != nil || n == 0 {
		return err
	}
	if n > dst.size {
		return fmt.Errorf("%w: Reduce: %d bytes into %d", ErrTruncated, n, dst.size)
	}
	if !beginAlike(&dst.binding, &src.binding, n) {
		if err := match(&src.binding, &dst.binding); err != nil {
			return err
		}
	}
	if err := dst.checkBoundary(n); err != nil {
		return err
	}
	rd.reduce(&dst.binding, &src.binding)
	return nil
}

// hasLayoutOf reports whether two parts are copies of one type, in which their
// elements lie alike, and pt has no bools to mind.
func (pt *part) hasLayoutOf(other *part) bool {
	return pt.typ == other.typ && pt.isCopies() && other.isCopies() && !pt.hasBools &&
		(pt.first == other.first || pt.IsBlock() && other.IsBlock() && pt.typ.Layout().IsUniform())
}

// reduce is [Reduce], after its checks.
func (rd *reducer) reduce(dst, src *binding) {
	n, pos := src.size, 0
	buffer := staging.Get()
	defer buffer.Release()
	var whole []byte // the stream of src, if it lies in memory or has to be read first
	if from := &src.single[0]; mayShare(dst, n, src, n) {
		whole = buffer.Sized(n)
		src.move(plan.Pack, whole, 0)
	} else if from.IsBlock() {
		whole = from.Bytes(from.first, n)
	}
	chunk := max(src.chunkFor(1), dst.chunkFor(1))
	dst.eachPart(0, n, func(r partRange) bool {
		c := rd.combiner(&r.part, make([]elementwise.Combiner, len(r.columns)))
		for r.len() > 0 {
			var in []byte
			if whole != nil {
				in = whole[pos:][:r.len()]
			} else {
				in = buffer.Sized(r.wholeElements(chunk))
				src.move(plan.Pack, in, pos)
			}
			c.Combine(&r.Region, in, r.from)
			pos, r.from = pos+len(in), r.from+len(in)
		}
		return true
	})
	if rd.op != NoOp {
		dst.normaliseBools(0, n)
	}
}

// wholeElements returns the length of some whole elements at the start of r. That is
// all of r if it is within limit, and otherwise about limit, or one element if that is more.
func (r *partRange) wholeElements(limit int) int {
	if r.len() <= limit {
		return r.len()
	}
	below, above := r.boundaries(r.from + limit)
	if below > r.from {
		return below - r.from
	}
	return above - r.from
}
