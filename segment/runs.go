package segment

import (
	"fmt"
	"iter"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
)

// A Run is Len consecutive bytes of memory from displacement Offset on.
type Run struct{ Offset, Len int }

// A RunPair is Len bytes that are consecutive in two layouts, from displacement
// Dst in one and Src in the other.
type RunPair struct{ Dst, Src, Len int }

// Runs returns the runs that make up stream bytes [first, last) of count copies
// of t, in stream order and fully merged: the iovec of that range. It takes
// constant memory, and the sequence can be used more than once.
func Runs(t *datatype.Type, count, first, last int) (iter.Seq[Run], error) {
	r, err := describeRange(t, count, first, last)
	if err != nil {
		return nil, err
	}
	return r.runs, nil
}

// RunStart returns the stream position where the run of count copies of t with
// that index begins, without passing the runs before it. Given the number of
// runs, it returns the size. With [Runs], it resumes an iovec at an index.
func RunStart(t *datatype.Type, count, index int) (int, error) {
	loop, span, err := describe(t, count)
	if err != nil {
		return 0, err
	}
	if runs := t.Program().NumRuns(count); index < 0 || index > runs {
		return 0, fmt.Errorf("%w: index %d of %d runs", ErrArgument, index, runs)
	}
	return min(loop.RunStart(index), span.Size), nil
}

// RunPairs cuts stream bytes [first, last) of two layouts into the longest
// stretches that are consecutive in both: the transfers of a one-sided put or
// get that needs no packing.
func RunPairs(dst *datatype.Type, dstCount int, src *datatype.Type, srcCount, first, last int) (iter.Seq[RunPair], error) {
	to, err := describeRange(dst, dstCount, first, last)
	if err != nil {
		return nil, fmt.Errorf("dst: %w", err)
	}
	from, err := describeRange(src, srcCount, first, last)
	if err != nil {
		return nil, fmt.Errorf("src: %w", err)
	}
	return func(yield func(RunPair) bool) {
		sources := from
		for d := range to.runs {
			sources.last = sources.first + d.Len
			for s := range sources.runs {
				if !yield(RunPair{d.Offset, s.Offset, s.Len}) {
					return
				}
				d.Offset += s.Len
			}
			sources.first = sources.last
		}
	}, nil
}

// Slices returns the runs of stream bytes [first, last) as slices of the
// segment's memory, with no capacity to spare. It ignores the cursor.
func (s *Segment) Slices(first, last int64) (iter.Seq[[]byte], error) {
	if s == nil {
		return nil, errNilSegment
	}
	if err := checkRange(first, last, s.Size()); err != nil {
		return nil, err
	}
	l := &s.Clone().layout // safe from a later Reset
	return func(yield func([]byte) bool) {
		for pos, end := int(first), int(last); pos < end; {
			pt := l.partAt(pos)
			stop := min(end, pt.start+pt.size)
			if !pt.slices(pos-pt.start, stop-pt.start, yield) {
				return
			}
			pos = stop
		}
	}, nil
}

// slices yields the runs of bytes [from, to) of the part, and reports whether the
// caller wants more.
func (pt *part) slices(from, to int, yield func([]byte) bool) bool {
	var last piece
	r := runMerger{yield: func(r Run) bool { return yield(bytesAt(last.base, r.Offset, r.Len)) }}
	for p := range pt.pieces(from, to) {
		if (p.of != last.of || p.row != last.row) && !r.flush() {
			return false
		}
		if last = p; !r.visit(p.loop(p.of.typ.Program()), p.offset, p.from, p.to) {
			return false
		}
	}
	return r.flush()
}

// A streamRange is bytes [first, last) of a loop whose first byte lies at offset.
type streamRange struct {
	loop                *dataloop.Loop
	offset, first, last int
}

func describeRange(t *datatype.Type, count, first, last int) (streamRange, error) {
	loop, span, err := describe(t, count)
	if err == nil {
		err = checkRange(int64(first), int64(last), int64(span.Size))
	}
	return streamRange{loop, span.Offset, first, last}, err
}

func checkRange(first, last, size int64) error {
	if first < 0 || last < first || last > size {
		return fmt.Errorf("%w: range [%d, %d) of a stream of %d bytes", ErrArgument, first, last, size)
	}
	return nil
}

func (s streamRange) runs(yield func(Run) bool) {
	r := runMerger{yield: yield}
	if s.first < s.last && r.visit(s.loop, s.offset, s.first, s.last) {
		r.flush()
	}
}

// A runMerger joins the contig leaves of a loop into runs.
type runMerger struct {
	open  Run // the one that may still grow
	yield func(Run) bool
}

// flush ends the open run, and reports whether the caller wants more.
func (r *runMerger) flush() bool {
	done := r.open
	r.open = Run{}
	return done.Len == 0 || r.yield(done)
}

// visit adds bytes [from, to) of l, whose first byte lies at offset. It reports
// false when the caller wants no more.
func (r *runMerger) visit(l *dataloop.Loop, offset, from, to int) bool {
	if l.Kind() == dataloop.KindContig {
		if r.open.Len > 0 && r.open.Offset+r.open.Len == offset+from {
			r.open.Len += to - from
			return true
		}
		more := r.flush()
		r.open = Run{offset + from, to - from}
		return more
	}
	for step, start := l.Find(from); start < to; step++ {
		at, size, child := l.Step(step)
		if !r.visit(child, offset+at, max(from-start, 0), min(to-start, size)) {
			return false
		}
		start += size
	}
	return true
}
