package datatype

import (
	"fmt"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/overlap"
)

// An overlapAnswer is what Overlap found out about so many copies.
type overlapAnswer struct {
	count, displ int
	verdict      overlap.Verdict
}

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
	d, copies := t.d, count
	if checked.Abs(d.extent) >= uint(t.TrueExtent()) {
		copies = 1 // they lie apart
	}
	if copies == 1 && d.runs == 1 {
		return 0, false, nil
	}

	cache := &d.extras().overlap
	answer := cache.Load()
	if answer == nil || answer.count != copies {
		answer = &overlapAnswer{count: copies}
		answer.displ, answer.verdict = overlap.Find(lowering{}.loop(d), copies, d.extent)
		cache.Store(answer)
	}
	if answer.verdict == overlap.Undecided {
		return 0, false, fmt.Errorf("%w: Overlap: %d copies of %s interleave too irregularly", ErrUndecided, count, d.brief())
	}
	return answer.displ, answer.verdict == overlap.Found, nil
}
