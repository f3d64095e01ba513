package segment

// Reductions and conversions see a stream as elements, not bytes. This file is
// all that they know about where a part's data lies.

import (
	"fmt"
	"sync/atomic"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/elementwise"
	"github.com/ddt/ddt/internal/memo"
	"github.com/ddt/ddt/internal/plan"
)

// isRun reports whether the part's stream lies in memory just as it is.
func (pt *part) isRun() bool { return pt.IsBlock() }

// moves returns the time to pack or unpack the first size bytes, in plain moves.
func (pt *part) moves(m plan.Mode, size int) float32 {
	if pt.Node == nil {
		return plan.Of(pt.typ.Program(), pt.stepCopies()).Moves(m, size)
	}
	return pt.Node.Moves(m, size)
}

// isTiled reports whether packing is far quicker than a walk in stream order.
func (pt *part) isTiled() bool { return pt.zip == nil && pt.list == nil && pt.Node.Reorders() }

// holdsAlike reports whether the part begins with the layout of other, which is
// best taken in stream order.
func (pt *part) holdsAlike(other *part) bool {
	return pt.typ == other.typ && other.count <= pt.count && pt.list == nil && other.list == nil && !pt.isTiled()
}

// stagedChunk returns how many bytes to pack or unpack at once, between passes.
func (pt *part) stagedChunk() int { return pt.chunkSize() }

// mayOverlap reports whether a step of the part is not known to name each byte once.
func (pt *part) mayOverlap(e *elementPlan) bool {
	count := pt.stepCopies()
	if int64(count) <= e.apart.Load() {
		return false
	}
	if _, found, err := e.of.Overlap(count); found || err != nil {
		return true
	}
	e.apart.Store(int64(count))
	return false
}

// apply runs op between the part's memory and the whole elements in p, which is
// its stream from pos on. No action of op can fail.
func (pt *part) apply(e *elementPlan, op elementwise.Operation, p []byte, pos int) {
	switch l := pt.list; {
	case l == nil:
		_ = e.Apply(op, pt.First, p, pos)
	case l.Rows != nil:
		for size := pt.period(); len(p) > 0; {
			n := min(len(p), size-pos%size)
			_ = e.Apply(op, l.Rows[pos/size], p[:n], pos%size)
			p, pos = p[n:], pos+n
		}
	default:
		_ = e.single().ApplyListed(op, pt.First, l.Offsets, checked.Abs(pt.typ.Extent()), uint(l.Hi-l.Lo), p, pos)
	}
}

// An elementPlan is where the basic types and pairs of a type lie in memory, for
// any number of copies. A type has one, which all operations share.
type elementPlan struct {
	*elementwise.Plan
	of      datatype.Type
	one     atomic.Pointer[elementwise.Plan] // see single
	swaps   [2]atomic.Pointer[swappedLayout] // of one copy and of several
	apart   atomic.Int64                     // so many copies are known to name no byte twice
	types   []datatype.Type                  // of Elements, out of the reach of the caller, who could overwrite a tag
	actions [numOperandForms][numPredefinedOps]atomic.Pointer[[]elementwise.Action]
}

// elementPlanOf returns the plan of t, which has data.
func elementPlanOf(t *datatype.Type) (*elementPlan, error) {
	program := t.TypedProgram()
	e := memo.Load[elementPlan](program)
	if e == nil {
		loop := elementwise.AllCopies(program)
		types, err := elementTypes(loop)
		if err != nil {
			return nil, err
		}
		e = &elementPlan{of: *t, Plan: elementwise.Compile(loop, func(tag dataloop.Element) (int, int) {
			return types[tag].Size(), types[tag].Size()
		})}
		for _, element := range e.Elements {
			e.types = append(e.types, *types[element.Tag])
		}
		e = memo.Publish(program, e)
	}
	for i := range e.types {
		if tag := e.tag(i); *tag != e.types[i] {
			return nil, overwritten(tag)
		}
	}
	return e, nil
}

// single returns the plan of one copy, for copies that are listed.
func (e *elementPlan) single() *elementwise.Plan {
	if e.one.Load() == nil {
		sizes := make(map[dataloop.Element]int)
		for _, element := range e.Elements {
			sizes[element.Tag] = element.Stream
		}
		e.one.Store(elementwise.Compile(e.of.TypedProgram().Loop(), func(tag dataloop.Element) (int, int) { return sizes[tag], sizes[tag] }))
	}
	return e.one.Load()
}

func (e *elementPlan) tag(i int) *datatype.Type { return e.Elements[i].Tag.(*datatype.Type) }

// elementTypes returns a copy of the type that each tag in a typed loop points to.
func elementTypes(root *dataloop.Loop) (map[dataloop.Element]*datatype.Type, error) {
	types := make(map[dataloop.Element]*datatype.Type)
	for _, l := range elementwise.Postorder(root) {
		if tag, isLeaf := l.Element().(*datatype.Type); isLeaf && types[tag] == nil {
			kept := *tag
			if kept.TypedProgram().Loop().Element() != tag {
				return nil, overwritten(tag)
			}
			types[tag] = &kept
		}
	}
	return types, nil
}

func overwritten(element *datatype.Type) error {
	return fmt.Errorf("%w: an element's Type was overwritten with %v", ErrArgument, element)
}
