package plan

import (
	"sync/atomic"
	"unsafe"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// In main memory, long runs matter on both sides. So a large matrix goes through a slab
// that stays in the cache. The slab takes one cache line, or one longer element, from every
// item while the next lines are prefetched. Its rows are then long, and are copied out whole.
//
//	source                             slab              destination
//	item 0   [a0 a1] a2 a3 ...         a0 b0 c0 ...      row 0
//	item 1   [b0 b1] b2 b3 ...   --->  a1 b1 c1 ... ---> row 1
//	item 2   [c0 c1] c2 c3 ...
//	          taken  prefetched

// A scratch is the working memory of one such transpose. It is too large for a goroutine's
// stack, and a pool would allocate. So a few lie in static memory, which costs nothing until
// it is touched.
type scratch struct {
	taken       atomic.Bool
	items, rows [farListRoom]int // the offset lists of the two virtual axes
	// The slab has a line for each item, up to two lines of padding for each of up to
	// cacheLine rows, and a line for aligning it.
	slab [cacheLine * (farListRoom + 2*cacheLine + 1)]byte
}

const farListRoom = listRoom * maxFarAxis / 2

// scratches has room for more transposes at once than main memory has bandwidth for.
var scratches [32]scratch

// takeScratch returns a free scratch, or nil if there is none.
func takeScratch() *scratch {
	for i := range scratches {
		if s := &scratches[i]; !s.taken.Load() && s.taken.CompareAndSwap(false, true) {
			return s
		}
	}
	return nil
}

// A buffered is a transpose through a slab.
type buffered struct {
	transpose
	slab       unsafe.Pointer
	pitch      int  // the distance between the rows of the slab
	height     int  // the most rows that the slab takes at once
	skew       int  // see prefetchSkew
	streams    bool // long rows are stored past the caches
	wholeLines bool // the rows are short, but they are whole cache lines
}

// transposeBuffered transposes the sorted nest x, which lies in main memory and whose axis
// near is innermost in the source. It overwrites x.
func (p pass) transposeBuffered(dst, src unsafe.Pointer, x *nest.Nest, near int) {
	work := takeScratch()
	if work == nil {
		p.copyCached(dst, src, x, near)
		return
	}
	defer work.taken.Store(false) // also after a fault in a mapped file

	t := buffered{transpose: transpose{pass: p, longItems: true}}
	length := max(min(farAxisBytes/x.Size, maxFarAxis), minFarAxis)
	t.items, t.rows = virtual{wanted: length, offsets: work.items[:]}, virtual{wanted: length, offsets: work.rows[:]}
	// Scattered rows gain from going past the caches sooner than a plain copy does.
	t.streams = p.Mode&streaming != 0 || isFar(p.Machine, uint(x.Bytes()))
	if few := prefetchedItems(p.Machine, uintptr(dst), x); t.streams && few > 0 {
		t.items.wanted, t.wholeLines = few, true
	}
	whole := *x
	if t.init(x, near, widestTile(p.Machine, uintptr(dst), uintptr(src), x)); t.isThin() {
		p.copyCached(dst, src, &whole, near)
		return
	}
	t.sortLoops(func(a nest.Axis) uint { return checked.Abs(a.Src) })

	t.slab = unsafe.Pointer(&work.slab[-uintptr(unsafe.Pointer(&work.slab))%cacheLine])
	// The rows lie an odd number of lines apart, so that they spread over the cache's sets.
	t.pitch = (t.items.inner*t.items.longest*t.size+cacheLine-1)&^(cacheLine-1) | cacheLine
	t.height, t.skew = max(cacheLine/t.size, 1), prefetchSkew(t.items.cached(), t.rows.length()*t.size)
	for m, more := t.matrix(), true; more; {
		following := m
		if more = t.next(); more {
			following = t.matrix()
		}
		t.copyMatrix(dst, src, m, following)
		m = following
	}
	kernel.Fence(p.Tier)
}

// copyMatrix copies m a slab at a time, and prefetches the start of the following matrix.
func (t *buffered) copyMatrix(dst, src unsafe.Pointer, m, following matrix) {
	dst = ptr.Add(dst, m.dst)
	rowBytes := m.items * t.size
	streams := t.streams && rowBytes >= minStreamedRow || t.wholeLines && rowBytes >= kernel.MinStream
	out := nest.Grid{Items: nest.Dim{Src: t.pitch}, Rows: nest.Dim{Count: 1}}
	for r, rows := 0, 0; r < m.rows; r += rows {
		if rows = min(t.height, m.rows-r); rows < t.tile.Side {
			r, rows = m.rows-t.tile.Side, t.tile.Side
		}
		// In each item, the next slab ends ahead bytes from the start of this one.
		src, ahead := ptr.Add(src, m.src+r*t.size), min(rows+t.height, m.rows-r)*t.size-1
		if r+rows == m.rows {
			next := following.src - (m.src + r*t.size)
			if ahead = next + max(t.size, cacheLine) - 1; ahead > (rows+t.height)*t.size || ahead < 0 {
				kernel.Prefetch(t.Tier, uintptr(src)+uintptr(next), 1, t.items.offsets[:following.items])
			}
		}
		// Ask for the lines of the destination that will be read: all of a short row, and
		// the partial ones at the ends of a long row.
		switch offsets := t.rows.offsets[r : r+rows]; {
		case streams && t.wholeLines:
		case streams:
			kernel.Prefetch(t.Tier, uintptr(dst), 1, offsets)
			kernel.Prefetch(t.Tier, uintptr(dst)+uintptr(rowBytes-1), 1, offsets)
		case rowBytes < minStreamedRow:
			kernel.Prefetch(t.Tier, uintptr(dst), rowBytes, offsets)
		}
		t.fillSlab(src, m.items, rows, ahead)
		if out.Items.Count, out.Items.DstList = rows, &t.rows.offsets[r]; streams {
			kernel.Stream(t.Tier, dst, t.slab, rowBytes, &out.Items)
		} else {
			t.copyBlocks(dst, t.slab, rowBytes, &out)
		}
	}
}

// fillSlab transposes some rows of some items into the slab. In each item, it prefetches
// the line that lies ahead bytes further on.
func (t *buffered) fillSlab(src unsafe.Pointer, items, rows, ahead int) {
	g := nest.Grid{Items: nest.Dim{Dst: t.size}, Rows: nest.Dim{Count: rows, Src: t.size, Dst: t.pitch}}
	for i := 0; i < items; i += g.Items.Count {
		g.Items.Count, g.Items.SrcList = share(items-i, limit.Pages/2), &t.items.offsets[i]
		if t.tile.Side > 0 {
			kernel.TilesByItem(t.tile, ptr.Add(t.slab, i*t.size), src, t.size, &g, ahead, t.skew)
			continue
		}
		before := max(t.size-cacheLine, 0)
		kernel.Prefetch(t.Tier, uintptr(src)+uintptr(ahead-before), before+1, t.items.offsets[i:i+g.Items.Count])
		t.copyBlocks(ptr.Add(t.slab, i*t.size), src, t.size, &g)
	}
}
