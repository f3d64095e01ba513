package plan

import (
	"unsafe"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// The real axes that continue each other in the destination act as one virtual axis, whose
// elements are called items. Those that continue each other in the source make another,
// whose elements are called rows. One part of each spans a matrix, which has long runs on
// both sides however short the real axes are. The remaining axes loop around the matrix.
//
//	source                          destination
//	item 0   a0 a1 a2 a3            row 0   a0 b0 c0
//	item 1   b0 b1 b2 b3    --->    row 1   a1 b1 c1
//	item 2   c0 c1 c2 c3            row 2   a2 b2 c2
//	                                row 3   a3 b3 c3
//
// For the element of item i and row r in matrix m:
//
//	source offset      = m.src + items.offsets[i] + r*rows.step
//	destination offset = m.dst + rows.offsets[r]  + i*items.step
//
// The kernels transpose square tiles in registers, which needs both steps to equal the size
// of an element. Every call then has at least tile.Side items and rows. Where fewer are left,
// it steps back and copies some elements again, which is harmless because the source and
// the destination share no byte.

// A transpose is a nest as two virtual axes and the loops around their matrices.
type transpose struct {
	pass
	size        int         // of an element
	items, rows virtual     // their own sides are the destination and the source
	tile        kernel.Tile // zero if no tile fits
	longItems   bool        // a long axis of items matters more than a long axis of rows

	dst, src        int // the offsets of the first matrix
	outer           [nest.MaxAxes]nest.Axis
	loops           int           // the number of axes in outer
	itemsAt, rowsAt int           // the indexes in outer of the loops over the parts
	at              nest.Odometer // the position in outer
}

// A matrix is one part of each virtual axis.
type matrix struct {
	dst, src    int // the offsets of its first element
	items, rows int // how many it has of each
}

// init makes t the copy of the sorted nest x, in tiles up to widest bytes wide, and overwrites
// x. Axis near is innermost in the source. The caller has set the wanted length and the room
// for the offset list of both virtual axes.
func (t *transpose) init(x *nest.Nest, near, widest int) {
	if x.Axes()[near].Src < 0 {
		x.Flip(near)
	}
	items, rows := &t.items, &t.rows
	a := x.Remove(near)
	rows.step, rows.inner, rows.last = a.Src, 1, nest.Axis{Count: a.Count, Dst: a.Src, Src: a.Dst}
	a = x.Remove(0)
	items.step, items.inner, items.last = a.Dst, 1, a

	// Both virtual axes may be continued by the same real axis. The shorter one gets it,
	// unless long items matter more and the rows already fill a tile.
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
	return shorter < minTiledAxis && (t.longItems || t.items.wanted == t.rows.wanted)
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

// matrix returns the matrix at the position of t.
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

// share returns how many of the left elements to take next. It takes at most usual, and never
// leaves fewer than usual/2 behind, so that the last call still fills a tile.
func share(left, usual int) int {
	if left > usual && left < usual+usual/2 {
		return usual / 2
	}
	return min(left, usual)
}

// transposeCached transposes a nest that the caches hold, or that has just been prefetched.
func (p pass) transposeCached(dst, src unsafe.Pointer, x *nest.Nest, near int) {
	var lists [2][listRoom * maxVirtual / 2]int
	t := transpose{pass: p}
	length := min(max(virtualBytes/x.Size, minVirtual), maxVirtual)
	t.items, t.rows = virtual{wanted: length, offsets: lists[0][:]}, virtual{wanted: length, offsets: lists[1][:]}
	whole := *x
	if t.init(x, near, widestTile(p.Machine, uintptr(dst), uintptr(src), x)); t.isThin() && p.copyThin(dst, src, &whole, t.tile.Side > 0 || tableBeatsLoops(t.items.length(), t.rows.length())) {
		return
	}
	t.sortLoops(func(a nest.Axis) uint { return checked.Abs(a.Dst) })

	// A call goes along the rows, for as many items as keep their lines in the cache.
	least := minPlainBand
	if t.tile.Side > 0 {
		least = minTiledBand / t.size
	}
	items, rows := max(min(t.items.cached(), length), least), max(t.rows.wanted, length)
	if t.items.wanted > length {
		items = t.items.wanted
	}
	byItem, ahead := rows > length, 0 // lengthened rows have no offset list
	if p.Mode == prefetched|Pack && t.tile.Side > 0 && t.rows.inner == 1 && max(t.items.wanted, t.rows.wanted) == length {
		// The processor drops some of a burst of prefetches, and nothing is fetched while it
		// transposes. So take a line from every item in turn, and prefetch along their runs.
		byItem, ahead, items, rows = true, tileLookahead, len(t.items.offsets), cacheLine/t.size
	}
	g := nest.Grid{Items: nest.Dim{Dst: t.items.step}, Rows: nest.Dim{Src: t.rows.step}}
	for to, from, more := 0, 0, true; more; more = t.next() {
		m := t.matrix()
		for r := 0; r < m.rows; r += g.Rows.Count {
			if g.Rows.Count = share(m.rows-r, rows); g.Rows.Count < t.tile.Side {
				r, g.Rows.Count = min(r, m.rows-t.tile.Side), t.tile.Side
			}
			g.Rows.Dst, g.Rows.DstList, to = t.rows.other(r, t.tile.Side > 0 && !byItem && t.items.inner > 1)
			for i := 0; i < m.items; i += g.Items.Count {
				g.Items.Count = share(m.items-i, items)
				g.Items.Src, g.Items.SrcList, from = t.items.other(i, byItem)
				switch dst, src := ptr.Add(dst, m.dst+to+i*t.items.step), ptr.Add(src, m.src+from+r*t.rows.step); {
				case t.tile.Side > 0 && byItem:
					kernel.TilesByItem(t.tile, dst, src, t.size, &g, ahead, 0)
				case t.tile.Side > 0:
					kernel.Tiles(t.tile, dst, src, t.size, &g)
				case g.Items.Count < min(g.Rows.Count, minInnerItems), g.Items.Count < maxNarrowAxis && rows > length, g.Items.Count > t.items.cached() && g.Rows.Count <= t.rows.cached():
					// The inner loop is the longer one, or the one whose lines stay in the cache.
					p.copyBlocks(dst, src, t.size, &nest.Grid{Items: g.Rows, Rows: g.Items})
				default:
					p.copyBlocks(dst, src, t.size, &g)
				}
			}
		}
	}
}
