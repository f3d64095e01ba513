package segment

import (
	"fmt"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/plan"
)

// A Segment is the packed stream of data in memory, with a cursor.
//
// [Segment.ReadAt] may be called from any number of goroutines, and so may
// [Segment.WriteAt] on disjoint ranges. The methods that use the cursor are for
// one goroutine at a time. The zero Segment is empty. A Segment must not be
// copied; see [Segment.Clone].
type Segment struct {
	_ noCopy
	layout
	pos int64
}

// A layout is the immutable half of a segment.
type layout struct {
	single     [1]part
	joined     []part // replaces single; none of them is empty
	size, runs int
}

// parts returns the parts of a layout that is not empty.
func (l *layout) parts() []part {
	if l.joined != nil {
		return l.joined
	}
	return l.single[:]
}

// noCopy has go vet report copies of what holds it.
type noCopy struct{}

func (*noCopy) Lock()   {}
func (*noCopy) Unlock() {}

// New returns the segment of count copies of t, with displacement 0 at the
// start of buf. It reports [ErrBounds] if any data would lie outside len(buf),
// and [ErrPointers] if any would lie in a pointer of E. It commits t.
func New[E any](buf []E, count int, t *datatype.Type) (*Segment, error) {
	return NewAt(buf, 0, count, t)
}

// NewAt is like [New], with displacement 0 at origin, which counts bytes of buf,
// not elements. Only the data has to lie inside buf; the origin itself need not.
func NewAt[E any](buf []E, origin, count int, t *datatype.Type) (*Segment, error) {
	s := new(Segment)
	if err := Reset(s, buf, origin, count, t); err != nil {
		return nil, err
	}
	return s, nil
}

// Reset makes s what [NewAt] would return, without allocating. On an error, s
// stays as it was.
func Reset[E any](s *Segment, buf []E, origin, count int, t *datatype.Type) error {
	if s == nil {
		return errNilSegment
	}
	var typ datatype.Type
	if t != nil {
		typ = *t
	}
	loop, span, err := describe(&typ, count)
	if err != nil {
		return err
	}
	first, err := locate(buf, origin, count, &typ, span)
	if err != nil {
		return err
	}
	p := &s.single[0]
	p.first, p.loop, p.size, p.typ, p.count = first, loop, span.Size, typ, count
	s.joined, s.size, s.runs = nil, span.Size, typ.Program().NumRuns(count)
	p.plan, s.pos = plan.Of(typ.Program(), count), 0
	return nil
}

// Join returns a segment whose stream is the streams of parts, one after the
// other, wherever their cursors stand. It takes the place of MPI_BOTTOM for a
// message from several arrays. It shares the memory of parts and nothing else.
// A run never reaches from one part into the next.
func Join(parts ...*Segment) (*Segment, error) {
	s := new(Segment)
	var m checked.Math
	for i, p := range parts {
		if p == nil {
			return nil, fmt.Errorf("%w: Join: parts[%d] is nil", ErrArgument, i)
		}
		if p.size == 0 {
			continue
		}
		for _, pt := range p.parts() {
			pt.start += s.size
			s.joined = append(s.joined, pt)
		}
		if s.size, s.runs = m.Add(s.size, p.size), s.runs+p.runs; m.Overflow {
			return nil, fmt.Errorf("%w: Join: size up to parts[%d]", ErrOverflow, i)
		}
	}
	return s, nil
}

// Clone returns a segment over the same memory, with a cursor of its own that
// starts where that of s stands.
func (s *Segment) Clone() *Segment {
	if s == nil {
		return nil
	}
	return &Segment{layout: s.layout, pos: s.pos}
}

// Size returns the length of the whole stream, wherever the cursor stands.
func (s *Segment) Size() int64 {
	if s == nil {
		return 0
	}
	return int64(s.size)
}

// NumRuns returns the number of runs in the whole stream: its longest stretches
// whose bytes are consecutive and ascending in memory too.
func (s *Segment) NumRuns() int {
	if s == nil {
		return 0
	}
	return s.runs
}

// KernelTier names the copy loops that types committed from now on will use:
// "avx512", "avx2", "neon" or "go". It is the best tier that the processor and
// the build allow, unless the environment variable DDT_KERNELS named a lower
// one when the program started.
func KernelTier() string { return machine.Current().Tier.String() }
