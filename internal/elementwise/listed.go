package elementwise

import (
	"unsafe"

	"github.com/ddt/ddt/internal/nest"
)

// ApplyListed is [Plan.Apply] for a stream of copies of the whole plan, which lie
// at the offsets from first. Those are multiples of unit, or anything if that is 0.
// All of them lie within span bytes.
func (p *Plan) ApplyListed(op Operation, first unsafe.Pointer, offsets []int, unit, span uint, stream []byte, pos int) *Failure {
	if k, size := op.Actions[0].Kernel, p.root.size; k != nil && p.row.block == size {
		r := row{block: size, items: nest.Dim{DstList: &offsets[0], Src: size}, span: span}
		r.apply(k, op.ToStream, first, stream, pos)
		return nil
	}
	var w walk
	w.start(p, op, first, unsafe.Pointer(&stream[0]))
	all := node{steps: nest.Dim{Count: len(offsets), DstList: &offsets[0], Src: p.root.size}, child: p.root, reorderable: 1}
	if columns := p.root.columns; len(columns) == 1 && columns[0].items.Count == 1 || p.root.span > 0 && uint(p.root.span) <= unit {
		all.reorderable = len(offsets)
	}
	w.repeat(&all, 0, -pos, pos, pos+len(stream))
	return w.failure
}
