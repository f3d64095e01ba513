package arith

import (
	"unsafe"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// The runtime cannot preempt assembly, and any page can fault. So a call has a
// reach of at most maxReach on either side. A gap counts as far as a page, and a
// step of a list as a whole one. Data counts for its time: a block as no less than
// minReach, and each byte several times over.
const (
	pageSize = 4 << 10
	maxReach = 256 * pageSize
	minReach = 256

	byteReach    = 8 // so a call takes 128 KiB
	x87ByteReach = 64
)

// withVector gives k the assembly under key, if there is any.
func (k *Kernel) withVector(key vectorKey) *Kernel {
	k.vector, k.byteReach = vectorKernels[key], byteReach*max(k.srcSize/k.dstSize, 1)
	if key.dst.Kind == element.X87 {
		k.byteReach = x87ByteReach
	}
	k.longest = maxReach / k.byteReach
	return k
}

// reach returns how much one step of d adds to the reach of a call, if what it
// repeats reaches that far.
func reach(d *nest.Dim, inner int) int {
	if d.Listed() {
		return max(inner, pageSize)
	}
	return max(inner, int(min(max(checked.Abs(d.Dst), checked.Abs(d.Src)), pageSize)))
}

// fits reports whether one call may take count steps that each reach that far.
func fits(count, each int) bool {
	return count|each < 2*maxReach && uint64(count)*uint64(each) <= maxReach
}

// runBounded runs f on g in as many calls as maxReach asks for.
func (k *Kernel) runBounded(f blockFunc, dst, src unsafe.Pointer, size int, g *nest.Grid, span uint) {
	item := max(min(size, k.longest+1)*k.byteReach, minReach)
	if !g.Items.Listed() || span > maxReach || g.Rows.Count > 1 {
		item = reach(&g.Items, item)
	}
	if !fits(g.Items.Count, item) {
		k.runByItems(f, dst, src, size, g, item)
		return
	}
	row := reach(&g.Rows, g.Items.Count*item)
	if fits(g.Rows.Count, row) {
		f(dst, src, size, g)
		return
	}
	var part nest.Grid
	part.Items.SetSlice(&g.Items, 0, g.Items.Count)
	for first, rows := 0, maxReach/row; first < g.Rows.Count; first += rows {
		d, s := part.Rows.SetSlice(&g.Rows, first, min(rows, g.Rows.Count-first))
		f(ptr.Add(dst, d), ptr.Add(src, s), size, unescapedGrid(&part))
		limit.Yield()
	}
}

// runByItems cuts the rows of g, and blocks that are too long for a call.
func (k *Kernel) runByItems(f blockFunc, dst, src unsafe.Pointer, size int, g *nest.Grid, item int) {
	part, items := One, max(maxReach/item, 1)
	for row := range g.Rows.Count {
		dstRow, srcRow := g.Rows.At(row)
		for first := 0; first < g.Items.Count; first += items {
			d, s := part.Items.SetSlice(&g.Items, first, min(items, g.Items.Count-first))
			for left := size; left > 0; left -= k.longest {
				size, f := min(left, k.longest), f
				if size < wideBlock { // as the end of a long block can be
					f = k.vector.narrow
				}
				f(ptr.Add(dst, dstRow+d), ptr.Add(src, srcRow+s), size, unescapedGrid(&part))
				limit.Yield()
				if left > k.longest {
					d, s = d+k.longest, s+k.longest/k.dstSize*k.srcSize
				}
			}
		}
	}
}
