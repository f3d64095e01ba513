package elementwise

import (
	"slices"
	"unsafe"

	"github.com/ddt/ddt/internal/arith"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// A packet would spend more time in the walk than in its kernel. So a layout that
// is one row of equal blocks takes the shorter way in this file.

// A row is equal blocks of one kind of element, which has no gap. The blocks fill
// the first size bytes of a stream. A size of 0 means that there is no row.
type row struct {
	size, block int
	items       nest.Dim
	span        uint // the bytes that listed items are spread over
}

// firstRow returns the longest row that the stream of p begins with.
func (p *Plan) firstRow() row {
	n := p.root
	for n.child != nil && n.steps.DstList == nil {
		n = n.child
	}
	if len(p.Elements) > 1 || len(n.columns) != 1 {
		return row{}
	}
	c := &n.columns[0]
	if c.memory != c.stream || c.offset != 0 || c.items.SrcList != nil {
		return row{}
	}
	r := row{size: n.size, block: c.stream, items: c.items}
	if c.items.DstList != nil {
		r.span = uint(slices.Max(listOf(&c.items)) - slices.Min(listOf(&c.items)) + r.block)
	}
	return r
}

// apply is [Plan.apply] for a range of r.
func (r *row) apply(k *arith.Kernel, toStream bool, first unsafe.Pointer, stream []byte, pos int) {
	i := quotient(pos, r.block)
	if into := pos - i*r.block; into > 0 {
		head := min(r.block-into, len(stream))
		r.applyPart(k, toStream, first, stream[:head], i, into)
		i, stream = i+1, stream[head:]
	}
	count := quotient(len(stream), r.block)
	if count > 0 {
		var g nest.Grid
		g.Rows.Count = 1
		offset, _ := g.Items.SetSlice(&r.items, i, count)
		dst, src := ptr.Add(first, offset), unsafe.Pointer(&stream[0])
		if toStream {
			dst, src = src, dst
			g.Items.Flip()
		}
		k.RunWithin(dst, src, r.block, &g, r.span)
	}
	if tail := stream[count*r.block:]; len(tail) > 0 {
		r.applyPart(k, toStream, first, tail, i+count, 0)
	}
}

// applyPart applies k to len(stream) bytes of block i, from byte into of the block on.
func (r *row) applyPart(k *arith.Kernel, toStream bool, first unsafe.Pointer, stream []byte, i, into int) {
	offset, _ := r.items.At(i)
	dst, src := ptr.Add(first, offset+into), unsafe.Pointer(&stream[0])
	if toStream {
		dst, src = src, dst
	}
	k.Block(dst, src, len(stream))
}
