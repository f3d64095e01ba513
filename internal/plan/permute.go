package plan

import (
	"unsafe"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// In a permutation, the axis that is innermost in the destination is not the one that is
// innermost in the source. So every order of plain loops wastes most of each cache line on
// one side. A permutation of any number of axes is moved as transposes of matrices; see
// transpose.go. This file chooses among the ways to do that, which depend on the range and
// on where the two buffers lie:
//
//	transposeBuffered  long ranges in main memory
//	transposeCached    everything else that has two long virtual axes
//	copyOverhanging    frames of a few channels, shorter than a tile
//	copyThin           a virtual axis stays too short for tiles
//	copyInOrder        sorting the axes has left nothing to transpose

// permute is [Node.moveSteps] for a nest, whose bytes it may move in any order.
func (n *Node) permute(p pass, stream, mem unsafe.Pointer, first, count int) {
	var x nest.Nest
	n.setNest(&x, first, count)
	if p.unpacks() {
		x.Mirror()
	}
	dst, src := p.orient(stream, mem)
	p.copyNest(dst, src, &x)
}

// setNest makes the zero x the nest that packs count steps of n from first on.
func (n *Node) setNest(x *nest.Nest, first, count int) {
	if n.child.kind == block {
		x.Size = n.child.size
	} else {
		n.child.setNest(x, 0, n.child.count)
	}
	x.Wrap(nest.Axis{Count: count, Dst: n.child.size, Src: n.stride})
	x.Src += first * n.stride
}

// copyNest copies x in the order that suits it, and overwrites x.
func (p pass) copyNest(dst, src unsafe.Pointer, x *nest.Nest) {
	x.Sort()
	near, axes := 0, x.Axes()
	for i, a := range axes {
		if a.Src != 0 && checked.Abs(a.Src) < checked.Abs(axes[near].Src) {
			near = i
		}
	}
	switch {
	case near == 0 && len(axes) > 2 && x.Size < cacheLine && x.Bytes()/x.Size >= minThinMoves && axes[0].Count <= maxThinAxis:
		// Both sides have the same short axis innermost, though one may run it backwards.
		if thin := *x; !p.copyThin(dst, src, &thin, axes[0].Count < minLongAxis) {
			p.copyInOrder(dst, src, x)
		}
	case near > 0 && axes[0].Dst == x.Size && checked.Abs(axes[near].Src) == uint(x.Size) && isBuffered(p.Machine, x.Size, x.Bytes(), x.Span()):
		p.transposeBuffered(dst, src, x, near)
	default:
		p.copyCached(dst, src, x, near)
	}
}

// copyCached copies the sorted nest x, whose axis near is innermost in the source,
// without a buffer.
func (p pass) copyCached(dst, src unsafe.Pointer, x *nest.Nest, near int) {
	switch axes := x.Axes(); {
	case near == 0 || max(checked.Abs(axes[near].Src), uint(x.Size)) >= nearStride:
		p.copyInOrder(dst, src, x)
	case p.copyOverhanging(dst, src, x, near):
	case len(axes) == 2 && min(axes[0].Count, axes[1].Count)*x.Size < minTile && x.Bytes()/x.Size < minBuiltWindows*movesPerWindow: // as a fragment of an image is
		p.copyInOrder(dst, src, x)
	default:
		p.transposeCached(dst, src, x, near)
	}
}

// copyInOrder copies x with its axes in their present order. The two innermost make the
// grid of each call of a kernel.
func (p pass) copyInOrder(dst, src unsafe.Pointer, x *nest.Nest) {
	dst, src = ptr.Add(dst, x.Dst), ptr.Add(src, x.Src)
	inner := [2]nest.Axis{{Count: 1}, {Count: 1}}
	outer := x.Axes()[copy(inner[:], x.Axes()):]
	items, rows := inner[0], inner[1]
	if items.Count <= maxSwappedLoop && rows.Count > items.Count && max(checked.Abs(rows.Dst), checked.Abs(rows.Src), uint(x.Size)) <= page {
		items, rows = rows, items // the longer loop goes inside
	}
	jump := func(a nest.Axis) uint { return max(checked.Abs(a.Dst), checked.Abs(a.Src)) }
	moves, pages := kernel.CountMoves(x.Size), x.Size/page+1
	mostItems, mostRows := limit.Steps(moves, pages, jump(items)), 1
	if items != inner[0] {
		mostItems, mostRows = min(mostItems/rows.Count+1, perBatch(p.Machine, 2*jump(items)+1)), rows.Count
	} else if items.Count <= mostItems {
		pages = int(min(uint(items.Count*pages), uint(items.Count)*jump(items)/page+uint(pages)))
		mostRows = limit.Steps(items.Count*moves, pages, jump(rows))
	}
	g := nest.Grid{Items: items.Dim(), Rows: rows.Dim()}
	for o, more := (nest.Odometer{}), true; more; more = o.Next(outer) {
		for r := 0; r < rows.Count; r += mostRows {
			for i := 0; i < items.Count; i += g.Items.Count {
				g.Items.Count, g.Rows.Count = min(mostItems, items.Count-i), min(mostRows, rows.Count-r)
				dst, src := ptr.Add(dst, o.Dst+r*rows.Dst+i*items.Dst), ptr.Add(src, o.Src+r*rows.Src+i*items.Src)
				if g.Items.Count == 1 && g.Rows.Count == 1 {
					p.copyBlock(dst, src, x.Size)
				} else {
					p.copyBlocks(dst, src, x.Size, &g)
				}
			}
		}
	}
}
