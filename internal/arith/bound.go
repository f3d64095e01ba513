package arith

import (
	"unsafe"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/nest"
)

// The runtime cannot preempt assembly, and any page can fault. So a call covers
// at most maxReach bytes on either side, where a gap counts as far as a page.
const (
	pageSize = 4 << 10
	maxReach = 64 * pageSize
)

// reach returns how much one step of d adds to the reach of a call, if what it
// repeats reaches that far. The result is at most a page more.
func reach(d *nest.Dim, inner int) int {
	if d.DstList != nil || d.SrcList != nil {
		return max(inner, pageSize)
	}
	return max(inner, int(min(max(checked.Abs(d.Dst), checked.Abs(d.Src)), pageSize)))
}

// runBounded runs f on g in as many calls as maxReach asks for.
func (k *Kernel) runBounded(f blockFunc, dst, src unsafe.Pointer, size int, g *nest.Grid) {
	block := size
	if k.srcSize > k.dstSize {
		block = size / k.dstSize * k.srcSize
	}
	item := reach(&g.Items, block)
	if block <= maxReach && g.Items.Count <= maxReach && uint64(g.Items.Count)*uint64(item) <= maxReach {
		row := reach(&g.Rows, g.Items.Count*item)
		if g.Rows.Count == 1 {
			f(dst, src, size, g)
			return
		}
		part := *g
		for first, rows := 0, maxReach/row; first < g.Rows.Count; first += rows {
			var d, s int
			part.Rows, d, s = g.Rows.Slice(first, min(rows, g.Rows.Count-first))
			f(unsafe.Add(dst, d), unsafe.Add(src, s), size, unescapedGrid(&part))
		}
		return
	}
	part := One
	for row := range g.Rows.Count {
		dstRow, srcRow := g.Rows.At(row)
		for first, items := 0, max(maxReach/item, 1); first < g.Items.Count; first += items {
			var d, s int
			part.Items, d, s = g.Items.Slice(first, min(items, g.Items.Count-first))
			k.runInStrides(f, unsafe.Add(dst, dstRow+d), unsafe.Add(src, srcRow+s), size, unescapedGrid(&part))
		}
	}
}

// runInStrides cuts the block of g, which is its only one if it is that long.
func (k *Kernel) runInStrides(f blockFunc, dst, src unsafe.Pointer, size int, g *nest.Grid) {
	elements := maxReach / max(k.dstSize, k.srcSize)
	for ; size > elements*k.dstSize; size -= elements * k.dstSize {
		f(dst, src, elements*k.dstSize, g)
		dst, src = unsafe.Add(dst, elements*k.dstSize), unsafe.Add(src, elements*k.srcSize)
	}
	f(dst, src, size, g)
}
