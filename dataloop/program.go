package dataloop

import (
	"fmt"
	"math"

	"github.com/ddt/ddt/internal/checked"
)

// A Program is a loop together with its repetition at a given extent, so that
// any count of copies runs on kernels chosen in advance. It is immutable. The
// zero Program is empty.
type Program struct {
	one    *Loop
	many   *Loop // as many copies as an int can describe; fewer are a prefix of it
	extent int
}

// NewProgram returns the program for copies of l that lie extent apart.
func NewProgram(l *Loop, extent int) (*Program, error) {
	if l == nil {
		return nil, fmt.Errorf("dataloop: program: nil loop: %w", ErrArgument)
	}
	if l.size == 0 {
		return new(Program), nil
	}
	most := math.MaxInt / l.size
	if extent != 0 {
		most = min(most, int(uint(math.MaxInt-(l.hi-l.lo))/checked.Abs(extent))+1)
	}
	return &Program{one: l, many: vector(0, most, extent, l), extent: extent}, nil
}

// Loop returns the loop of one copy.
func (p *Program) Loop() *Loop {
	if p == nil || p.one == nil {
		return empty
	}
	return p.one
}

// A Message is some number of copies of a program.
type Message struct {
	// The stream is the first Size bytes of Loop, with the first of them at
	// displacement Offset, whatever the loop's own.
	Loop         *Loop
	Offset, Size int

	Lo, Hi int // every byte lies in [Lo, Hi); both are 0 where there is none
	Runs   int
}

// Repeat returns count copies of p. It does not allocate.
func (p *Program) Repeat(count int) (Message, error) {
	l := p.Loop()
	if count == 1 {
		return l.message(l), nil
	}
	if count < 0 {
		return Message{}, fmt.Errorf("count %d: %w", count, ErrArgument)
	}
	if l.size == 0 {
		return l.message(l), nil
	}
	var m checked.Math
	s := l.repeated(&m, count, p.extent)
	if !s.fits(&m) {
		return Message{}, fmt.Errorf("count %d of size %d and extent %d: %w", count, l.size, p.extent, ErrOverflow)
	}
	return s.message(p.many), nil
}

func (s *summary) message(l *Loop) Message {
	return Message{Loop: l, Offset: s.offset, Size: s.size, Lo: s.offset + s.lo, Hi: s.offset + s.hi, Runs: s.runs}
}
