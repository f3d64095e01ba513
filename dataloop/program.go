package dataloop

import (
	"fmt"
	"math"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/memo"
	"github.com/ddt/ddt/internal/plan"
	"github.com/ddt/ddt/internal/pointers"
)

// A Program is a loop together with its repetition at a given extent, so that
// any count of copies runs on kernels chosen in advance. It is immutable. The
// zero Program is empty.
type Program struct {
	_      incomparable
	one    *Loop
	many   *Loop // the most copies that an int can describe; fewer are a prefix of it
	most   int
	extent int
	plans
	proofs  //nolint:unused // through pointers.In
	derived //nolint:unused // through package memo
}

// plans is how the program's bytes are moved. Embedding it lets [plan.Of] reach
// it, and nothing outside this module.
type plans = plan.Roots

// derived lets package segment keep a program's plan for reductions with it.
type derived = memo.Slot //nolint:unused // embedded

// proofs says where the program's data is known to miss the pointers of Go
// types. Embedding it lets [pointers.In] reach it, and nothing outside this module.
type proofs = pointers.Proofs //nolint:unused // embedded

// NewProgram returns the program for copies of l that lie extent apart.
func NewProgram(l *Loop, extent int) (*Program, error) {
	if l == nil {
		return nil, fmt.Errorf("%w: NewProgram: nil loop", ErrArgument)
	}
	if l.size == 0 {
		return new(Program), nil
	}
	most := math.MaxInt / l.size
	if extent != 0 {
		// The span must fit, and so must its end in the direction of the copies.
		room := uint(math.MaxInt - (l.hi - l.lo))
		if extent > 0 {
			room = min(room, uint(math.MaxInt-(l.offset+l.hi)))
		} else {
			room = min(room, uint(l.offset+l.lo-math.MinInt))
		}
		most = min(most, int(room/checked.Abs(extent))+1)
	}
	p := &Program{one: l, many: vector(0, most, extent, l), most: most, extent: extent}
	p.planRoots()
	return p, nil
}

// Loop returns the loop of one copy.
func (p *Program) Loop() *Loop {
	if p == nil || p.one == nil {
		return empty
	}
	return p.one
}

// A Span says where some copies of a program lie. All is 0 if they have no bytes.
type Span struct {
	Size   int // of the stream
	Offset int // displacement of its first byte
	Lo, Hi int // every byte lies in [Lo, Hi)
}

// Repeat describes count copies of p, without allocating. Their stream is the
// first Size bytes of the loop, with the first of them at the span's Offset,
// whatever the loop's own.
func (p *Program) Repeat(count int) (*Loop, Span, error) {
	l := p.Loop()
	s := Span{l.size, l.offset, l.offset + l.lo, l.offset + l.hi}
	switch {
	case count == 1:
		return l, s, nil
	case count == 0 || count > 0 && l.size == 0:
		return empty, Span{}, nil
	case count < 0 || count > p.most:
		return nil, Span{}, p.badCount(count)
	}
	reach := (count - 1) * p.extent
	return p.many, Span{count * s.Size, s.Offset, s.Lo + min(reach, 0), s.Hi + max(reach, 0)}, nil
}

func (p *Program) badCount(count int) error {
	if count < 0 {
		return fmt.Errorf("%w: count %d", ErrArgument, count)
	}
	return fmt.Errorf("%w: count %d of size %d and extent %d", ErrOverflow, count, p.one.size, p.extent)
}

// NumRuns returns the number of runs in count copies, or 0 for a count that
// [Program.Repeat] refuses.
func (p *Program) NumRuns(count int) int {
	l := p.Loop()
	if l.size == 0 || count <= 0 || count > p.most {
		return 0
	}
	return l.runs + (count-1)*l.runsAdded(p.extent)
}
