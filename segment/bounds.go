package segment

import (
	"fmt"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/compiled"
)

// inside reports whether displacements [lo, hi) from origin lie in a buffer.
func inside(lo, hi, origin, length int) bool {
	var m checked.Math
	return m.Add(origin, lo) >= 0 && m.Add(origin, hi) <= length && !m.Overflow
}

func outOfBounds(span compiled.Span, origin, length, count int, t *datatype.Type) error {
	err := fmt.Errorf("%w: displacements [%d, %d) from origin %d, in a buffer of %d bytes",
		ErrBounds, span.Lo, span.Hi, origin, length)
	if count == 1 {
		return err
	}
	return fmt.Errorf("%w; %d copies lie an extent of %d bytes apart%s", err, count, t.Extent(), likelyCause(origin, length, count, t))
}

// likelyCause guesses why several copies of t reach outside a buffer.
func likelyCause(origin, length, count int, t *datatype.Type) string {
	lo, hi := t.TrueLB(), t.TrueLB()+t.TrueExtent()
	if !inside(lo, hi, origin, length) {
		return ", and even the first is outside"
	}
	if t.Extent() < 0 {
		return ", downwards; NewAt can put the first at the buffer's end"
	}
	room := length - (origin + hi) // above the first copy
	switch {
	case t.StickyUB() || t.Size() > length/count: // the extent was chosen, or none would do
		return fmt.Sprintf(", and there is room for %d", 1+room/t.Extent())
	case t.TrueExtent() <= room/(count-1):
		return fmt.Sprintf(", padded from %d; if the buffer has no padding, set the extent with Resized", t.TrueExtent())
	}
	return ", each after all of the one before; to interleave them, as columns are, set the extent with Resized"
}
