package segment

import (
	"fmt"
	"iter"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/compiled"
)

// A Run is Len consecutive bytes of memory from displacement Offset on.
type Run struct{ Offset, Len int }

// A RunPair is Len bytes that are consecutive in two layouts. They begin at
// displacement Dst in one, and at Src in the other.
type RunPair struct{ Dst, Src, Len int }

// Runs returns the longest runs that make up stream bytes [first, end) of count copies
// of t, in stream order. That is the iovec of the range. The sequence takes constant
// memory, and can be used more than once.
func Runs(t *datatype.Type, count, first, end int) (iter.Seq[Run], error) {
	c, err := compileRange(t, count, first, end)
	if err != nil {
		return nil, err
	}
	return func(yield func(Run) bool) { eachRun(c, count, first, end, yield) }, nil
}

// RunPairs cuts stream bytes [first, end) of two layouts into the longest pieces that
// are consecutive in both. These are the transfers of a one-sided put or get that does
// not pack.
func RunPairs(dst *datatype.Type, dstCount int, src *datatype.Type, srcCount, first, end int) (iter.Seq[RunPair], error) {
	to, err := compileRange(dst, dstCount, first, end)
	if err != nil {
		return nil, fmt.Errorf("dst: %w", err)
	}
	from, err := compileRange(src, srcCount, first, end)
	if err != nil {
		return nil, fmt.Errorf("src: %w", err)
	}
	return func(yield func(RunPair) bool) {
		pos := first
		eachRun(to, dstCount, first, end, func(d Run) bool {
			pos += d.Len
			return eachRun(from, srcCount, pos-d.Len, pos, func(s Run) bool {
				d.Offset += s.Len
				return yield(RunPair{d.Offset - s.Len, s.Offset, s.Len})
			})
		})
	}, nil
}

// Slices returns the runs of stream bytes [first, end) as slices of the segment's
// memory. No slice has spare capacity. It does not use the cursor.
func (s *Segment) Slices(first, end int64) (iter.Seq[[]byte], error) {
	b, err := s.keepRange(first, end)
	if err != nil {
		return nil, err
	}
	return func(yield func([]byte) bool) {
		m := runMerger{visit: func(r run) bool { return yield(r.bytes(r.offset, r.size)) }}
		if b.eachPart(int(first), int(end), func(r partRange) bool {
			return r.eachPiece(func(p piece) bool { return m.walk(p.typ.Loop(p.copies), p.source, p.offset, p.from, p.to) })
		}) {
			m.flush()
		}
	}, nil
}

// keepRange checks a range of s, and returns a binding that later changes to s leave alone.
func (s *Segment) keepRange(first, end int64) (*binding, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	if err := checkRange(first, end, s.Size()); err != nil {
		return nil, err
	}
	return &s.Clone().binding, nil
}

// compileRange is compile, and also checks a range of the stream.
func compileRange(t *datatype.Type, count, first, end int) (*compiled.Type, error) {
	c, err := compile(t, count)
	if err != nil {
		return nil, err
	}
	return c, checkRange(int64(first), int64(end), int64(count*c.Size()))
}

// eachRun visits the runs of stream bytes [from, to) of count copies of c.
func eachRun(c *compiled.Type, count, from, to int, visit func(Run) bool) bool {
	m := runMerger{visit: func(r run) bool { return visit(Run{r.offset, r.size}) }}
	return from == to || m.walk(c.Loop(count), source{}, c.Span(count).Offset, from, to) && m.flush()
}

// A run is size consecutive bytes, at an offset from the base of their source.
type run struct {
	source
	offset, size int
}

// grow appends next to r if it begins where r ends, and reports whether it does.
func (r *run) grow(next run) bool {
	continues := r.size > 0 && r.offset+r.size == next.offset && r.source == next.source
	if continues {
		r.size += next.size
	}
	return continues
}

// A runMerger joins the contig leaves of loops into runs. Its methods report whether
// visit wants more.
type runMerger struct {
	open  run // the run that may still grow
	visit func(run) bool
}

// flush ends the open run.
func (m *runMerger) flush() bool { return m.open.size == 0 || m.visit(m.open) }

// walk adds bytes [from, to) of l, whose first byte lies at an offset in src.
func (m *runMerger) walk(l *dataloop.Loop, src source, offset, from, to int) bool {
	if l.Kind() == dataloop.KindContig {
		next := run{src, offset + from, to - from}
		if m.open.grow(next) {
			return true
		}
		more := m.flush()
		m.open = next
		return more
	}
	for step, start := l.Find(from); start < to; step++ {
		at, size, child := l.Step(step)
		if !m.walk(child, src, offset+at, max(from-start, 0), min(to-start, size)) {
			return false
		}
		start += size
	}
	return true
}
