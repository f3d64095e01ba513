package segment

import (
	"fmt"
	"io"
	"slices"

	"github.com/ddt/ddt/datatype"
)

// An Accumulator combines a native stream into a segment's memory where
// unpacking would overwrite it, as MPI_Accumulate does. It has a cursor of its
// own. Its elements are basic elements and whole pairs, at any alignment.
//
// An entry that the type names twice is combined twice, in stream order. Gaps
// are never stored to. Nothing is atomic: the rules for goroutines are those of
// a [Segment]. The zero Accumulator is empty.
type Accumulator struct {
	_ noCopy
	inlet
	op     Op
	rules  map[*datatype.Type]*rule
	memory []part  // the inlet's parts with their native loops
	staged []*rule // for each part, its one rule if it is best packed first
}

// A rule is the operation on one kind of element.
type rule struct {
	combine combiner
	scatter scatterer // may be nil
	size    int
}

var errNilAccumulator = fmt.Errorf("segment: nil accumulator: %w", ErrArgument)

// Accumulator returns the accumulator of s for op, with its cursor at 0. It
// shares the memory of s and nothing else. If op does not suit some element of s,
// the error is [ErrUnsuitable].
func (s *Segment) Accumulator(op Op) (*Accumulator, error) {
	if s == nil || op.op == nil {
		return nil, fmt.Errorf("segment: accumulator: nil segment or zero op: %w", ErrArgument)
	}
	a := &Accumulator{op: op, rules: make(map[*datatype.Type]*rule), memory: slices.Clone(s.parts())}
	elements, err := a.describe(&s.layout)
	if err != nil {
		return nil, err
	}
	for _, t := range elements {
		if a.rules[t] = op.rule(t); a.rules[t].combine == nil {
			return nil, fmt.Errorf("segment: %v of %v: %w", op, t, ErrUnsuitable)
		}
	}
	a.staged = make([]*rule, len(a.parts))
	for i := range a.parts {
		if leaf := fineNest(&a.parts[i]); leaf != nil {
			a.staged[i] = a.ruleOf(leaf)
		}
	}
	return a, nil
}

func (op Op) rule(t *datatype.Type) *rule {
	r := &rule{size: t.Size()}
	if r.combine = op.op.combiner(t); r.combine != nil && op.op.scatterer != nil {
		r.scatter = op.op.scatterer(t)
	}
	return r
}

// Size returns the length of the whole stream, wherever the cursor stands.
func (a *Accumulator) Size() int64 {
	if a == nil {
		return 0
	}
	return int64(a.size)
}

// Boundaries returns the nearest offsets at or below off and at or above it
// that lie between elements. For an off outside the stream, both are its
// nearer end.
func (a *Accumulator) Boundaries(off int64) (below, above int64) {
	if a == nil {
		return 0, 0
	}
	lo, hi := a.boundaries(off)
	return int64(lo), int64(hi)
}

// Write combines p from the cursor on. It carries a split element until the rest
// of it comes. If p reaches past the end, it combines what fits and reports
// [ErrTruncated].
func (a *Accumulator) Write(p []byte) (int, error) {
	if a == nil {
		return 0, errNilAccumulator
	}
	return a.write(a, p)
}

// WriteAt combines p as the stream from off on, without the cursor. A range that
// begins or ends inside an element is [ErrSplitElement], and changes nothing. If
// p reaches past the end, it combines what fits and reports [ErrTruncated].
func (a *Accumulator) WriteAt(p []byte, off int64) (int, error) {
	if a == nil {
		return 0, errNilAccumulator
	}
	return a.writeAt(a, p, off)
}

// Fill combines from r exactly the bytes from the cursor to the end, and reads no
// further. If r ends early, the error is [io.ErrUnexpectedEOF]. When r fails, all
// bytes read are combined or carried, and Fill can be called again.
func (a *Accumulator) Fill(r io.Reader) (int64, error) {
	if a == nil {
		return 0, errNilAccumulator
	}
	return a.fill(a, r)
}

// Close reports [ErrSplitElement] if Write is carrying part of an element. It
// drops that part and moves the cursor back to the element's start. An
// accumulator holds nothing that needs closing, and stays usable.
func (a *Accumulator) Close() error {
	if a == nil {
		return errNilAccumulator
	}
	return a.close()
}
