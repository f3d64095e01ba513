package datatype

import (
	"fmt"

	"github.com/ddt/ddt/internal/overlap"
)

// Overlap reports whether count copies of t name some byte twice. If they do, displ
// is the displacement of one such byte. Such copies can be packed, but not unpacked
// into. Package segment makes this check itself.
//
// The answer is exact, and t remembers it. Slices and permutations of arrays take
// microseconds at any size, and a list takes about as long as sorting it. In
// general, though, the problem is NP-complete. So Overlap gives up with
// [ErrUndecided] after about four million steps, plus 32 for each block of a list.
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
