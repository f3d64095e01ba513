package elementwise

import (
	"unsafe"

	"github.com/ddt/ddt/internal/nest"
)

// applyListed is [Plan.apply] for a stream of copies of the whole plan, which lie
// at the given offsets from first. The offsets are multiples of unit, and all copies lie
// within span bytes.
func (p *Plan) applyListed(op operation, first unsafe.Pointer, offsets []int, unit, span uint, stream []byte, pos int) {
	if k, size := op.actions[0].Kernel, p.root.size; k != nil && p.row.block == size {
		r := row{block: size, items: nest.Dim{DstList: &offsets[0], Src: size}, span: span}
		r.apply(k, op.toStream, first, stream, pos)
		return
	}
	var w walk
	w.start(p, op)
	w.memory, w.stream = first, unsafe.Pointer(&stream[0])
	all := node{steps: nest.Dim{Count: len(offsets), DstList: &offsets[0], Src: p.root.size}, child: p.root, reorderable: 1}
	if columns := p.root.columns; len(columns) == 1 && columns[0].items.Count == 1 || p.root.span > 0 && uint(p.root.span) <= unit {
		all.reorderable = len(offsets)
	}
	w.repeat(&all, 0, -pos, pos, pos+len(stream))
}
