package plan

import (
	"unsafe"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// A transpose is a nest as two virtual axes, and the loops around the matrices
// that parts of those two span.
type transpose struct {
	pass
	size        int
	items, rows virtual     // consecutive in the destination, and in the source
	tile        kernel.Tile // zero if none fits
	longItems   bool        // they matter more than long rows

	dst, src        int // where the first matrix lies
	outer           [nest.MaxAxes]nest.Axis
	loops           int // in outer
	itemsAt, rowsAt int // which of them go through the parts
	at              nest.Odometer
}

// A matrix is one part of each virtual axis.
type matrix struct {
	dst, src, items, rows int
}

// init makes t the copy of the sorted nest x, whose axis near is innermost in the
// source, in tiles of up to widest bytes. The virtual axes have their tables.
func (t *transpose) init(x *nest.Nest, near, widest int) {
	if x.Axes()[near].Src < 0 {
		x.Flip(near)
	}
	items, rows := &t.items, &t.rows
	a := x.Remove(near)
	rows.step, rows.inner, rows.last = a.Src, 1, nest.Axis{Count: a.Count, Dst: a.Src, Src: a.Dst}
	a = x.Remove(0)
	items.step, items.inner, items.last = a.Dst, 1, a

	// Both may want the same axis. The shorter one gets it, unless the items are
	// wanted longer and the rows already fill a tile.
	for growItems, growRows := true, true; growItems || growRows; {
		growItems, growRows = growItems && items.isShort(), growRows && rows.isShort()
		itemsFirst := items.length() <= rows.length() || t.longItems && rows.length()*rows.step >= minTile
		if growItems && (itemsFirst || !growRows) {
			growItems = items.grow(x)
		} else if growRows {
			x.Mirror()
			growRows = rows.grow(x)
			x.Mirror()
		}
	}
	t.size, t.dst, t.src = x.Size, x.Dst, x.Src
	if !t.longItems {
		items.lengthen(rows)
		rows.lengthen(items)
	}
	t.outer[0], t.outer[1] = items.split(), rows.split()
	t.outer[1].Dst, t.outer[1].Src = t.outer[1].Src, t.outer[1].Dst
	t.loops, t.itemsAt, t.rowsAt = 2+copy(t.outer[2:], x.Axes()), 0, 1

	for width := widest; width >= minTile && items.step == t.size && rows.step == t.size; width /= 2 {
		if tile, ok := kernel.TileOf(t.Tier, width, t.size); ok && tile.Side <= min(items.inner*items.part, rows.inner*rows.part) {
			t.tile = tile
			break
		}
	}
}

// isThin reports whether a virtual axis is too short for tiles that pay.
func (t *transpose) isThin() bool {
	shorter := min(t.items.length(), t.rows.length())
	if t.tile.Side == 0 {
		return shorter < max(minVirtual, minTile/t.size)
	}
	// Narrow tiles spare only half of the moves, which small matrices lose again.
	return shorter < shortAxis && (t.longItems || t.items.wanted == t.rows.wanted)
}

// sortLoops puts the outer loops in ascending order of a stride.
func (t *transpose) sortLoops(stride func(nest.Axis) uint) {
	for end := range t.loops {
		for i := end; i > 0 && stride(t.outer[i]) < stride(t.outer[i-1]); i-- {
			t.outer[i], t.outer[i-1] = t.outer[i-1], t.outer[i]
			for _, at := range [...]*int{&t.itemsAt, &t.rowsAt} {
				if *at == i || *at == i-1 {
					*at = 2*i - 1 - *at
				}
			}
		}
	}
}

// matrix returns the one where t stands.
func (t *transpose) matrix() matrix {
	items, itemsBack := t.items.partAt(t.at.Index[t.itemsAt], t.tile.Side)
	rows, rowsBack := t.rows.partAt(t.at.Index[t.rowsAt], t.tile.Side)
	return matrix{
		t.dst + t.at.Dst - itemsBack*t.items.last.Dst - rowsBack*t.rows.last.Src,
		t.src + t.at.Src - itemsBack*t.items.last.Src - rowsBack*t.rows.last.Dst,
		items, rows,
	}
}

// next moves on to the next matrix, and reports whether there is one.
func (t *transpose) next() bool { return t.at.Next(t.outer[:t.loops]) }

// share returns how many of those that are left to take next: at most usual, and
// never leaving fewer than half of that.
func share(left, usual int) int {
	if left > usual && left < usual+usual/2 {
		return usual / 2
	}
	return min(left, usual)
}

// transposeCached transposes a nest that the caches hold, a band of items at a time.
func (p pass) transposeCached(dst, src unsafe.Pointer, x *nest.Nest, near int) {
	var tables [2][tableRoom * maxVirtual / 2]int
	t := transpose{pass: p}
	length := min(max(virtualBytes/x.Size, minVirtual), maxVirtual)
	t.items, t.rows = virtual{wanted: length, offsets: tables[0][:]}, virtual{wanted: length, offsets: tables[1][:]}
	whole := *x
	if t.init(x, near, widestTile(p.Machine, uintptr(dst), uintptr(src), x)); t.isThin() && p.copyThin(dst, src, &whole, t.tile.Side > 0 || tableBeatsLoops(t.items.length(), t.rows.length())) {
		return
	}
	t.sortLoops(func(a nest.Axis) uint { return checked.Abs(a.Dst) })

	// It goes along the rows, for as many items as have their lines stay in the cache.
	least := minBand
	if t.tile.Side > 0 {
		least = bandBytes / t.size
	}
	items, rows := max(min(t.items.cached(), length), least), max(t.rows.wanted, length)
	if t.items.wanted > length {
		items = t.items.wanted
	}
	byItem := rows > length // they are too many for a table
	g := nest.Grid{Items: nest.Dim{Dst: t.items.step}, Rows: nest.Dim{Src: t.rows.step}}
	for to, from, more := 0, 0, true; more; more = t.next() {
		m := t.matrix()
		for r := 0; r < m.rows; r += g.Rows.Count {
			g.Rows.Count = share(m.rows-r, rows)
			g.Rows.Dst, g.Rows.DstList, to = t.rows.other(r, t.tile.Side > 0 && !byItem && t.items.inner > 1)
			for i := 0; i < m.items; i += g.Items.Count {
				g.Items.Count = share(m.items-i, items)
				g.Items.Src, g.Items.SrcList, from = t.items.other(i, byItem)
				switch dst, src := ptr.Add(dst, m.dst+to+i*t.items.step), ptr.Add(src, m.src+from+r*t.rows.step); {
				case t.tile.Side > 0 && byItem:
					kernel.TilesByItem(t.tile, dst, src, t.size, &g, 0, 0)
				case t.tile.Side > 0:
					kernel.Tiles(t.tile, dst, src, t.size, &g)
				case g.Items.Count < min(g.Rows.Count, minVirtual), g.Items.Count < minBand && rows > length, g.Items.Count > t.items.cached() && g.Rows.Count <= t.rows.cached():
					// The longer loop goes inside, or that whose lines stay in the cache.
					p.copyBlocks(dst, src, t.size, &nest.Grid{Items: g.Rows, Rows: g.Items})
				default:
					p.copyBlocks(dst, src, t.size, &g)
				}
			}
		}
	}
}

// transposeBuffered transposes a nest from main memory, where long runs matter on
// both sides. It takes a cache line, or one longer element, from each of many items
// while the next are prefetched, and makes long rows of them in a buffer. Those are
// copied out whole.
func (p pass) transposeBuffered(dst, src unsafe.Pointer, x *nest.Nest, near int) {
	var (
		itemTable [tableRoom * maxBuffered / 2]int
		rowTable  [tableRoom * maxBuffered / 2]int
		buffer    [cacheLine * (len(itemTable) + 2*cacheLine + 1)]byte
	)
	t := transpose{pass: p, longItems: true}
	size := x.Size
	// Scattered rows gain from going past the caches sooner than a plain copy does.
	streams := p.Mode&streaming != 0 || isFar(p.Machine, uint(x.Bytes()))
	length := max(min(bufferedBytes/size, maxBuffered), minBand)
	t.items, t.rows = virtual{wanted: length, offsets: itemTable[:]}, virtual{wanted: length, offsets: rowTable[:]}
	few := prefetchedItems(p.Machine, uintptr(dst), x)
	wholeLines := streams && few > 0
	if wholeLines {
		t.items.wanted = few
	}
	whole := *x
	if t.init(x, near, widestTile(p.Machine, uintptr(dst), uintptr(src), x)); t.isThin() {
		p.copyCached(dst, src, &whole, near)
		return
	}
	t.sortLoops(func(a nest.Axis) uint { return checked.Abs(a.Src) })

	base := ptr.Add(unsafe.Pointer(&buffer), int(-uintptr(unsafe.Pointer(&buffer))%cacheLine))
	// Rows of the buffer lie an odd number of lines apart, so that they spread over the sets.
	slab, pitch := max(cacheLine/size, 1), (t.items.inner*t.items.longest*size+cacheLine-1)&^(cacheLine-1)|cacheLine
	skew := prefetchSkew(t.items.cached(), t.rows.length()*size)
	in := nest.Grid{Items: nest.Dim{Dst: size}, Rows: nest.Dim{Src: size, Dst: pitch}}
	out := nest.Grid{Items: nest.Dim{Src: pitch}, Rows: nest.Dim{Count: 1}}
	for m, more := t.matrix(), true; more; {
		following := m
		if more = t.next(); more {
			following = t.matrix()
		}
		for r, rows := 0, 0; r < m.rows; r += rows {
			if rows = min(slab, m.rows-r); rows < t.tile.Side {
				r, rows = m.rows-t.tile.Side, t.tile.Side
			}
			dst, src, ahead := ptr.Add(dst, m.dst), ptr.Add(src, m.src+r*size), min(rows+slab, m.rows-r)*size-1
			if r+rows == m.rows {
				next := following.src - (m.src + r*size)
				if ahead = next + max(size, cacheLine) - 1; ahead > (rows+slab)*size || ahead < 0 {
					kernel.Prefetch(p.Tier, uintptr(src)+uintptr(next), 1, itemTable[:following.items])
				}
			}
			// Ask for the lines of the destination that will not go past the caches.
			past := streams && m.items*size >= minStreamed/2
			switch {
			case wholeLines && m.items*size >= kernel.MinStream:
				past = true
			case m.items*size < minStreamed/2:
				kernel.Prefetch(p.Tier, uintptr(dst), m.items*size, rowTable[r:r+rows])
			case past:
				kernel.Prefetch(p.Tier, uintptr(dst), 1, rowTable[r:r+rows])
				kernel.Prefetch(p.Tier, uintptr(dst)+uintptr(m.items*size-1), 1, rowTable[r:r+rows])
			}
			in.Rows.Count = rows
			for i := 0; i < m.items; i += in.Items.Count {
				in.Items.Count, in.Items.SrcList = share(m.items-i, maxCallPages/2), &itemTable[i]
				if t.tile.Side > 0 {
					kernel.TilesByItem(t.tile, ptr.Add(base, i*size), src, size, &in, ahead, skew)
				} else {
					before := max(size-cacheLine, 0)
					kernel.Prefetch(p.Tier, uintptr(src)+uintptr(ahead-before), before+1, itemTable[i:i+in.Items.Count])
					p.copyBlocks(ptr.Add(base, i*size), src, size, &in)
				}
			}
			out.Items.Count, out.Items.DstList = rows, &rowTable[r]
			if past {
				kernel.Stream(p.Tier, dst, base, m.items*size, &out.Items)
			} else {
				p.copyBlocks(dst, base, m.items*size, &out)
			}
		}
		m = following
	}
	kernel.Fence(p.Tier)
}
