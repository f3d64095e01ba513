package plan

import (
	"unsafe"

	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
)

// A short message would spend more time in the walk than in its kernel. So a second
// engine stands before the walk, and takes what is a single call of a kernel.

// Move packs into stream or unpacks from it, from position pos on. The offsets
// of n count from mem. The range is not empty, and lies inside n.
func (n *Node) Move(m Mode, stream []byte, mem unsafe.Pointer, pos int) {
	p, at, size := pass{n.machine, m}, unsafe.Pointer(unsafe.SliceData(stream)), len(stream)
	switch {
	case m&streaming != 0:
	case n.kind == block && size <= maxCallBytes && (size < minAligned || !machine.Current().SlowStrings):
		dst, src := p.orient(at, unsafe.Add(mem, pos))
		copy(unsafe.Slice((*byte)(dst), size), unsafe.Slice((*byte)(src), size))
		return
	case size < n.size || n.shuffles != nil:
	case n.flat && n.count <= n.most:
		var g nest.Grid
		p.set(&g.Items, steps{n.count, n.child.size, n.stride, unsafe.SliceData(n.offsets)})
		g.Rows.Count = 1
		dst, src := p.orient(at, mem)
		kernel.Blocks(blockTier(n.machine, n.child.size), dst, src, n.child.size, &g)
		return
	case n.lists != nil && !n.passes:
		dst, src := p.orient(at, mem)
		kernel.Moves(p.Tier, dst, src, &n.groups[0].table, p.unpacks(), &oneItem.Items)
		return
	}
	p.Machine = n.Machine()
	n.move(p, at, mem, pos, size)
	p.finish()
}
