package arith

import (
	"math"
	"unsafe"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// This file cuts a grid into parts that are within the limits of package limit.

// isShort reports, without a division, that g surely fits one call: it would do so
// even if each block had a page to itself.
func (k *Kernel) isShort(size int, g *nest.Grid) bool {
	return g.Items.Count <= limit.Pages && g.Rows.Count <= limit.Pages &&
		g.Items.Count*g.Rows.Count <= limit.Pages && size <= k.longest/limit.Pages
}

// perCall returns how many items and how many rows of g one call may take. It
// takes several rows only if it can take all their items.
func (k *Kernel) perCall(size int, g *nest.Grid, span uint) (items, rows int) {
	if size > k.longest {
		return 1, 1
	}
	bytes := size * k.weight
	moves, pages := (bytes-1)/limit.MoveBytes+1, bytes/limit.Page+1
	stride := jump(&g.Items)
	if g.Items.Listed() && span <= limit.Pages*limit.Page && g.Rows.Count == 1 {
		stride = max(checked.Abs(g.Items.Dst), checked.Abs(g.Items.Src)) // of a side without a list
	}
	items = limit.Steps(moves, pages, stride)
	if items < g.Items.Count || g.Rows.Count == 1 {
		return items, 1
	}
	n := g.Items.Count
	pages += int(min(stride, uint(pages*limit.Page))) * (n - 1) / limit.Page
	return n, limit.Steps(n*moves, pages, jump(&g.Rows))
}

// runInParts runs k on a grid of any size.
func (k *Kernel) runInParts(dst, src unsafe.Pointer, size int, g *nest.Grid, span uint) {
	items, rows := k.perCall(size, g, span)
	if items >= g.Items.Count && size <= k.longest {
		if rows >= g.Rows.Count {
			k.call(dst, src, size, g)
			return
		}
		for first := 0; first < g.Rows.Count; first += rows {
			part, d, s := g.Rows.Slice(first, min(rows, g.Rows.Count-first))
			k.call(ptr.Add(dst, d), ptr.Add(src, s), size, &nest.Grid{Items: g.Items, Rows: part})
		}
		return
	}
	for row := range g.Rows.Count {
		dstRow, srcRow := g.Rows.At(row)
		for first := 0; first < g.Items.Count; first += items {
			if size > k.longest {
				d, s := g.Items.At(first)
				k.longBlock(ptr.Add(dst, dstRow+d), ptr.Add(src, srcRow+s), size)
				continue
			}
			part, d, s := g.Items.Slice(first, min(items, g.Items.Count-first))
			k.call(ptr.Add(dst, dstRow+d), ptr.Add(src, srcRow+s), size, &nest.Grid{Items: part, Rows: One.Rows})
		}
	}
}

// longBlock runs k on a block that takes several calls.
func (k *Kernel) longBlock(dst, src unsafe.Pointer, size int) {
	for srcStep := k.longest / k.dstSize * k.srcSize; size > k.longest; size -= k.longest {
		k.call(dst, src, k.longest, &One)
		dst, src = ptr.Add(dst, k.longest), ptr.Add(src, srcStep)
	}
	k.call(dst, src, size, &One)
}

// jump returns the longer stride of d. The steps of a list may lie any distance apart.
func jump(d *nest.Dim) uint {
	if d.Listed() {
		return math.MaxUint
	}
	return max(checked.Abs(d.Dst), checked.Abs(d.Src))
}
