package datatype

import (
	"fmt"

	"github.com/ddt/ddt/internal/overlap"
)

// Overlap reports whether count copies of t name some byte twice, and returns
// the displacement of one such byte, not always the lowest. MPI allows such a
// type for sending, but not for receiving.
//
// The answer is exact. Slices and permutations of arrays take microseconds at
// any size, and a list takes about as long as sorting it. But the question
// includes subset sum, so after about four million steps, and 32 more for each
// block of a list, the error is [ErrUndecided]. A type remembers its last answer.
func (t *Type) Overlap(count int) (displ int, found bool, err error) {
	if err := t.checkCopies("Overlap", "t", "count", count); err != nil {
		return 0, false, err
	}
	size, err := t.PackSize(count)
	if err == nil {
		_, _, err = t.TrueSpan(count)
	}
	if err != nil || size == 0 {
		return 0, false, err
	}
	displ, verdict := t.compiled().Overlap(count)
	if verdict == overlap.Undecided {
		return 0, false, fmt.Errorf("%w: Overlap: %d copies of %s interleave too irregularly", ErrUndecided, count, t.d.brief())
	}
	return displ, verdict == overlap.Found, nil
}
