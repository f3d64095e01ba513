package segment

// A reduction goes through memory in one pass. The exception is a layout that
// packing takes far faster than element by element, in tiles or by shuffles: if it
// names no byte twice, it is packed, combined and unpacked a chunk at a time.

import (
	"github.com/ddt/ddt/internal/elementwise"
)

func (pt *typedPart) planReduction(op Op, chosen *choices) (err error) {
	if pt.elements, err = elementPlanOf(&pt.memory.typ); err != nil {
		return err
	}
	if pt.actions, err = op.actionsFor(pt.elements, fromStream, chosen); err != nil {
		return err
	}
	pt.staged = !pt.memory.isRun() && len(pt.actions) == 1 && pt.elements.Elements[0].Gap == 0 &&
		(pt.memory.isTiled() || pt.shufflesWin()) && !pt.memory.mayOverlap(pt.elements)
	return nil
}

// minStaged is the fewest elements that make up for the calls of three passes.
const minStaged = 512

// shufflesWin reports whether three passes over the packed bytes take clearly less
// time than one over the elements.
func (pt *typedPart) shufflesWin() bool {
	m := &pt.memory
	if m.zip != nil || m.list != nil || m.size < minStaged*pt.elements.ElementSize() {
		return false
	}
	return m.moves(packing, m.size)+m.moves(unpacking, m.size)+float32(m.size)/passBytes < pt.elements.Cost(m.size)*3/4
}

// combine combines whole elements of the native stream, from pos on.
func (pt *typedPart) combine(p []byte, pos int) {
	switch {
	case len(pt.actions) == 0: // NoOp
	case pt.columns != nil:
		pt.combineColumns(p, pos)
	case pt.staged && (pt.memory.isTiled() || len(p) >= minStaged*pt.elements.ElementSize()):
		pt.combineStaged(p, pos)
	case len(pt.actions) == 1 && pt.actions[0].Kernel != nil && pt.memory.isRun():
		pt.actions[0].Kernel.Dense(pt.memory.bytes(pos, len(p)), p)
	default:
		pt.memory.apply(pt.elements, elementwise.Operation{Actions: pt.actions}, p, pos)
	}
}

func (pt *typedPart) combineStaged(p []byte, pos int) {
	each := pt.elements.Elements[0].Stream
	limit := max(pt.memory.stagedChunk()/each, 1) * each
	stage(len(p), func(b *buffer, done int) int {
		packed := b.sized(min(len(p)-done, limit))
		pt.memory.Move(packing, packed, pos+done)
		pt.elements.ApplyPacked(&pt.actions[0], packed, p[done:][:len(packed)])
		pt.memory.Move(unpacking, packed, pos+done)
		return len(packed)
	})
}
