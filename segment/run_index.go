package segment

import (
	"fmt"
	"sort"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/compiled"
)

// RunStart returns the stream position at which a run of count copies of t begins. The
// first run has index 0, and the number of runs as an index gives the size. RunStart
// does not visit the earlier runs, so with [Runs] it can resume an iovec at any index.
func RunStart(t *datatype.Type, count, index int) (int, error) {
	c, err := compile(t, count)
	if err != nil {
		return 0, err
	}
	if runs := c.NumRuns(count); index < 0 || index > runs {
		return 0, fmt.Errorf("%w: index %d of %d runs", ErrArgument, index, runs)
	}
	return min(c.Loop(count).RunStart(index), count*c.Size()), nil
}

// RunIndex returns the index of the run that holds stream byte pos of count copies of
// t. If pos is the size, it returns the number of runs. So the result is the number of
// whole runs in the first pos bytes, as in MPIX_Type_iov_len. RunIndex does not visit
// those runs.
func RunIndex(t *datatype.Type, count, pos int) (int, error) {
	c, err := compile(t, count)
	switch {
	case err != nil:
		return 0, err
	case pos < 0 || pos > count*c.Size():
		return 0, fmt.Errorf("%w: position %d in a stream of %d bytes", ErrArgument, pos, count*c.Size())
	case pos == count*c.Size():
		return c.NumRuns(count), nil
	}
	return runAt(c, count, pos), nil
}

// runAt returns the index of the run that holds stream byte pos of count copies of c.
func runAt(c *compiled.Type, count, pos int) int {
	switch last := c.NumRuns(count) - 1; pos {
	case 0:
		return 0
	case count*c.Size() - 1:
		return last
	default: // one descent of the loop for each bit of the number of runs
		return sort.Search(last, func(i int) bool { return c.Loop(count).RunStart(i+1) > pos })
	}
}

// runsIn returns the number of runs in bytes [from, to) of count copies of c.
func runsIn(c *compiled.Type, count, from, to int) int {
	return runAt(c, count, to-1) - runAt(c, count, from) + 1
}

// NumRuns returns the number of runs in the whole stream. A run is a longest range of
// the stream whose bytes are also consecutive and ascending in memory.
func (s *Segment) NumRuns() (n int) {
	if s.isEmpty() {
		return 0
	}
	s.eachPart(0, s.size, func(r partRange) bool {
		if r.Zip == nil {
			n += r.numRuns()
			return true
		}
		return r.eachLeaf(func(column partRange) bool {
			n += column.numFieldRuns()
			return true
		})
	})
	return n
}

// numRuns returns the number of runs in a range that is not zipped.
func (r *partRange) numRuns() (n int) {
	var before piece
	r.eachPiece(func(p piece) bool {
		n += runsIn(r.typ, p.copies, p.from, p.to)
		if p.source == before.source && p.offset == before.offset+r.typ.End(before.copies) {
			n--
		}
		before = p
		return true
	})
	return n
}

// numFieldRuns returns the number of runs in a column, where each copy is a field of
// its own record, and so continues no run.
func (r *partRange) numFieldRuns() int {
	size := r.typ.Size()
	first, last := r.from/size, (r.to-1)/size
	return (last-first)*r.typ.NumRuns(1) + runAt(r.typ, 1, (r.to-1)%size) - runAt(r.typ, 1, r.from%size) + 1
}
