package segment

import (
	"fmt"
	"sort"

	"github.com/ddt/ddt/datatype"
)

// RunIndex returns the index of the run of count copies of t that holds stream
// byte pos, without passing the runs before it. Given the size, it returns the
// number of runs. So it counts the whole runs in the first pos bytes, and
// [RunStart] of the result is their length, as in MPIX_Type_iov_len.
func RunIndex(t *datatype.Type, count, pos int) (int, error) {
	loop, span, err := describe(t, count)
	if err != nil {
		return 0, err
	}
	if pos < 0 || pos > span.Size {
		return 0, fmt.Errorf("%w: position %d in a stream of %d bytes", ErrArgument, pos, span.Size)
	}
	runs := t.Program().NumRuns(count)
	if pos == span.Size {
		return runs, nil
	}
	// One descent of the loop for each bit of the number of runs.
	return sort.Search(runs-1, func(i int) bool { return loop.RunStart(i+1) > pos }), nil
}
