// Package dataloop is the compiled form of a datatype: an immutable tree, with
// shared subtrees, of MPICH's five loops.
//
// A loop stands for a sequence of byte displacements, its stream. A contig
// loop is consecutive bytes. Every other loop is a sequence of steps, each of
// which places a child loop at some offset. All quantities are bytes, and
// offsets inside a loop count from its first stream byte.
//
// The builders optimise as they build. They promise what a loop means, not
// which shape it has.
package dataloop

import (
	"sync/atomic"

	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/position"
)

// A Kind is one of the five kinds of loop.
type Kind uint8

// The kinds of loop.
const (
	KindContig       Kind = iota // consecutive bytes; no steps
	KindVector                   // one child at a constant stride
	KindBlockIndexed             // one child at listed offsets
	KindIndexed                  // listed prefixes of one child at listed offsets
	KindStruct                   // listed children at listed offsets
)

// String returns the kind as listings spell it.
func (k Kind) String() string {
	switch k {
	case KindContig:
		return "contig"
	case KindVector:
		return "vector"
	case KindBlockIndexed:
		return "block-indexed"
	case KindIndexed:
		return "indexed"
	case KindStruct:
		return "struct"
	}
	return "invalid"
}

// A Loop is a node of a compiled datatype. It is immutable, and safe for
// concurrent use. Segments share it, so never assign through a *Loop. The
// zero Loop is empty; a nil *Loop is not a loop.
type Loop struct {
	_      incomparable
	kind   Kind
	depth  int32         // levels below this one
	count  int           // steps
	stride int           // of a vector
	child  *Loop         // nil in a contig loop and in a struct
	list   *list         // nil in a contig loop and in a vector
	elem   *element.Type // see export.Tag
	summary
}

// incomparable keeps == out of the API, so that a struct can gain any field.
type incomparable [0]func()

// A list is the steps of an irregular loop.
type list struct {
	offsets  []int
	starts   position.Starts // empty if every step is the whole child
	children []*Loop         // of a struct
	merges   bool            // some run reaches from one step into the next

	runAt atomic.Pointer[[]int] // made when it is first asked for
}

// Kind returns the kind of l.
func (l *Loop) Kind() Kind { return l.kind }

// Size returns the length of the stream.
func (l *Loop) Size() int { return l.size }

// Offset returns the displacement of the first stream byte. If l is the child
// of another loop, its Offset is ignored: the parent's step says where the byte lies.
func (l *Loop) Offset() int { return l.offset }

// Count returns the number of steps.
func (l *Loop) Count() int { return l.count }

// Stride returns the distance between the steps of a vector, and otherwise 0.
func (l *Loop) Stride() int { return l.stride }

// Span returns the offsets [lo, hi) that all bytes of l lie in. They count from its
// first stream byte, so lo is never positive.
func (l *Loop) Span() (lo, hi int) { return l.lo, l.hi }

// Step returns step i: the first size stream bytes of child, the first of which
// lies offset bytes from the first stream byte of l. Only in an indexed loop can size
// be less than the size of child. Where l has no step i, child is nil.
func (l *Loop) Step(i int) (offset, size int, child *Loop) {
	if uint(i) >= uint(l.count) {
		return 0, 0, nil
	}
	if l.list == nil {
		return i * l.stride, l.child.size, l.child
	}
	return l.list.step(i, l.child)
}

func (s *list) step(i int, child *Loop) (offset, size int, _ *Loop) {
	if s.starts.At == nil {
		return s.offsets[i], child.size, child
	}
	if child == nil {
		child = s.children[i]
	}
	return s.offsets[i], s.starts.At[i+1] - s.starts.At[i], child
}

// Find returns the step that holds stream byte pos, and the position of that
// step's first byte. For a position outside the steps, it returns their count
// and the size. It divides in a regular loop, and searches an irregular one.
func (l *Loop) Find(pos int) (step, start int) {
	if uint(pos) >= uint(l.size) || l.count == 0 {
		return l.count, l.size
	}
	if l.kind < KindIndexed {
		step = int(uint(pos) / uint(l.child.size))
		return step, step * l.child.size
	}
	step = l.list.starts.Find(pos)
	return step, l.list.starts.At[step]
}

// NumRuns returns the number of runs: the longest stretches of the stream
// whose bytes are consecutive and ascending in memory too.
func (l *Loop) NumRuns() int { return l.runs }

// RunStart returns the stream position where run i begins: 0 for any i up to
// the first run, and the size for any past the last.
func (l *Loop) RunStart(i int) int {
	// Descend into the last step that begins in an earlier run. Run i starts
	// inside that step, or else right after it.
	pos, limit := 0, l.size
	for i > 0 {
		if i >= l.runs {
			return limit
		}
		step, before := i-1, i-1
		switch {
		case l.kind == KindVector:
			each := l.child.runsAdded(l.stride)
			step = min((i-1)/each, l.count-1)
			before = step * each
		case l.runs != l.count || l.list.merges:
			runAt := l.runAt()
			step = position.LastAtMost(runAt, i-1)
			before = runAt[step]
		}
		_, size, child := l.Step(step)
		start := step * size
		if l.kind >= KindIndexed {
			start = l.list.starts.At[step]
		}
		if start >= limit-pos {
			return limit
		}
		pos += start
		limit = pos + min(size, limit-pos)
		l, i = child, i-before
	}
	return pos
}

// runAt returns, for each step of a list, the index of the run that holds the
// step's first byte.
func (l *Loop) runAt() []int {
	if known := l.list.runAt.Load(); known != nil {
		return *known
	}
	runAt := make([]int, l.count)
	var all summary
	for i := range runAt {
		offset, size, child := l.Step(i)
		switch {
		case size == child.size:
			runAt[i] = all.add(offset, 1, 0, &child.summary)
		case child.kind == KindContig:
			runAt[i] = all.add(offset, size, 1, &shortContigs[1].summary)
		default:
			runAt[i] = all.add(offset, size/child.child.size, child.stride, &child.child.summary)
		}
	}
	l.list.runAt.Store(&runAt)
	return runAt
}
