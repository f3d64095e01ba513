package segment

import "fmt"

// Reduce combines the whole stream of src into the start of that of dst, as
// MPI_Reduce_local does, in bounded memory. It ignores cursors. The two must
// share no byte.
//
// The elements of src must be a prefix of those of dst, and an error changes
// nothing. It is that of [Match] or [Segment.Accumulator], or [ErrSplitElement]
// where src ends inside a pair of dst.
func Reduce(dst, src *Segment, op Op) error {
	if dst == nil || src == nil || op.op == nil {
		return fmt.Errorf("%w: Reduce: nil segment or zero op", ErrArgument)
	}
	if dst.joined != nil || dst.size == 0 || op.op.choose != nil {
		a, err := dst.Accumulator(op)
		if err != nil {
			return err
		}
		return a.reduce(dst, src)
	}
	if to, from := &dst.single[0], &src.single[0]; src.joined == nil && src.size > 0 && to.holdsAlike(from) {
		return reduceAlike(to, from, op)
	}
	one := [...]typedPart{{memory: dst.single[0], size: dst.size}}
	if err := one[0].planReduction(op, nil); err != nil {
		return err
	}
	stream := typedStream{parts: one[:], size: dst.size}
	return stream.reduce(dst, src)
}

// reduceAlike is [Reduce] with a predefined operation, in one pass and no stream.
func reduceAlike(dst, src *part, op Op) error {
	e, err := elementPlanOf(&dst.typ)
	if err != nil {
		return err
	}
	actions, err := op.actionsFor(e, fromMemory, nil)
	switch {
	case len(actions) == 1 && dst.isRun():
		actions[0].Kernel.Block(dst.First, src.First, src.size)
	case len(actions) > 0:
		e.ApplyAlike(actions, dst.First, src.First, src.size)
	}
	return err
}

// reduce is [Reduce], where s is the native stream of dst.
func (s *typedStream) reduce(dst, src *Segment) error {
	switch {
	case src.size == 0:
		return nil
	case src.size > dst.size:
		return fmt.Errorf("%w: Reduce: %d bytes into %d", ErrTruncated, src.size, dst.size)
	}
	if err := Match(src, dst); err != nil {
		return err
	}
	if err := s.checkBoundary(src.Size()); err != nil {
		return err
	}
	if from := &src.single[0]; src.joined == nil && from.isRun() {
		_, err := s.transfer(storing, from.bytes(0, src.size), 0)
		return err
	}

	limit := 0
	for _, parts := range [...][]part{src.parts(), dst.parts()} {
		for i := range parts {
			limit = max(limit, parts[i].stagedChunk())
		}
	}
	stage(src.size, func(b *buffer, pos int) int {
		pt := s.partAt(pos)
		into := pos - pt.start
		packed := b.sized(pt.chunk(into, min(src.size-pos, pt.size-into), limit))
		src.move(packing, packed, pos)
		pt.combine(packed, into)
		return len(packed)
	})
	return nil
}
