package segment

import (
	"slices"

	"github.com/ddt/ddt/datatype"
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
	pos   int64
	store *store // nil until the layout has needed one
}

// A layout is what a segment is bound to.
type layout struct {
	single [1]part
	joined []part // replaces single in a join or zip; none of them is empty
	size   int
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
	_, span, err := describe(&typ, count)
	if err != nil {
		return err
	}
	first, err := locate(buf, origin, count, &typ, span)
	if err != nil {
		return err
	}
	if s.store != nil {
		s.store.reset()
	}
	s.setSingle(&part{Region: plan.Region{Node: plan.Of(typ.Program(), count), First: first}, size: span.Size, typ: typ, count: count})
	return nil
}

func (s *Segment) setSingle(pt *part) { s.single[0], s.joined, s.size, s.pos = *pt, nil, pt.size, 0 }

// Clone returns a segment over the same memory, with a cursor of its own that
// starts where that of s stands.
func (s *Segment) Clone() *Segment {
	if s == nil {
		return nil
	}
	c := &Segment{layout: s.layout, pos: s.pos}
	if s.store != nil {
		st := c.emptyStore()
		c.joined = slices.Clone(s.joined)
		for i := range c.parts() {
			st.own(&c.parts()[i])
		}
	}
	return c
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
func (s *Segment) NumRuns() (n int) {
	if s == nil || s.size == 0 {
		return 0
	}
	for i := range s.parts() {
		n += s.parts()[i].numRuns()
	}
	return n
}

// KernelTier names the copy loops that types committed from now on will use:
// "avx512", "avx2", "neon" or "go". It is the best tier that the processor, the
// system and the build allow. The environment can lower it when the program
// starts: GODEBUG by options such as cpu.avx2=off, and DDT_KERNELS by naming a
// tier or one of the machines "skylake", "icelake", "zen4" and "zen5".
func KernelTier() string { return machine.Current().Tier.String() }
