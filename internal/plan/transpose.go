package plan

import (
	"unsafe"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/nest"
)

// A virtual is a virtual axis: real axes that continue each other on its own
// side. In them, Dst is that side. The outermost is taken a part at a time, and
// every part has the same table.
type virtual struct {
	step    int       // on its own side
	inner   int       // elements in one step of last
	last    nest.Axis // the outermost
	part    int       // steps of last in a part
	offsets [2 * maxVirtual]int
}

func (v *virtual) length() int { return v.inner * v.last.Count }

// tabulate extends the table over count steps of the outermost axis.
func (v *virtual) tabulate(count int) {
	for i := v.inner; i < v.inner*count; i++ {
		v.offsets[i] = v.offsets[i-v.inner] + v.last.Src
	}
}

// grow moves the axis of x that continues v into it, and reports whether there
// is one. The destination of x is v's own side.
func (v *virtual) grow(x *nest.Nest) bool {
	for i, a := range x.Axes() {
		if checked.Abs(a.Dst) == uint(v.step*v.length()) {
			if a.Dst < 0 {
				x.Flip(i)
			}
			v.tabulate(v.last.Count)
			v.inner, v.last = v.length(), x.Remove(i)
			return true
		}
	}
	return false
}

// split cuts v into parts of about that length, and returns the loop over them.
func (v *virtual) split(length int) nest.Axis {
	if v.part = v.last.Count; v.length() > length+length/2 {
		v.part = ceilDiv(length, v.inner)
	}
	v.tabulate(v.part)
	return nest.Axis{Count: ceilDiv(v.last.Count, v.part), Dst: v.part * v.last.Dst, Src: v.part * v.last.Src}
}

// partAt returns the length of part i, which has at least least elements, and how
// many steps of the outermost axis it begins early for that.
func (v *virtual) partAt(i, least int) (length, back int) {
	steps := min(v.part, v.last.Count-i*v.part)
	for (steps+back)*v.inner < least {
		back++
	}
	return (steps + back) * v.inner, back
}

// transpose copies the sorted nest x, whose axis near is innermost in the source.
func (p pass) transpose(dst, src unsafe.Pointer, x *nest.Nest, near int) {
	var items, rows virtual // consecutive in the destination, and in the source
	if x.Axes()[near].Src < 0 {
		x.Flip(near)
	}
	a := x.Remove(near)
	rows.step, rows.inner, rows.last = a.Src, 1, nest.Axis{Count: a.Count, Dst: a.Src, Src: a.Dst}
	a = x.Remove(0)
	items.step, items.inner, items.last = a.Dst, 1, a

	// The shorter one grows first, since both may want the same axis.
	length := min(max(virtualBytes/x.Size, minVirtual), maxVirtual)
	for growItems, growRows := true, true; ; {
		growItems, growRows = growItems && items.length() < length, growRows && rows.length() < length
		if growItems && (!growRows || items.length() <= rows.length()) {
			growItems = items.grow(x)
		} else if growRows {
			x.Mirror()
			growRows = rows.grow(x)
			x.Mirror()
		} else {
			break
		}
	}

	// The parts of both join the loops around the block, nearest first.
	var space [nest.MaxAxes]nest.Axis
	itemParts, rowParts := items.split(length), rows.split(length)
	rowParts.Dst, rowParts.Src = rowParts.Src, rowParts.Dst
	outer := append(append(space[:0], itemParts, rowParts), x.Axes()...)
	itemsAt, rowsAt := sortByNearest(outer)

	size := x.Size
	tile, tiled := p.tileFor(size, &items, &rows)
	band := max(bandBytes/size, minBand)
	g := nest.Grid{Items: nest.Dim{Dst: items.step}, Rows: nest.Dim{Src: rows.step, DstList: &rows.offsets[0]}}
	for o, more := (nest.Odometer{}), true; more; more = o.Next(outer) {
		itemCount, itemsBack := items.partAt(o.Index[itemsAt], tile.Items)
		rowCount, rowsBack := rows.partAt(o.Index[rowsAt], tile.Rows)
		dst := unsafe.Add(dst, x.Dst+o.Dst-itemsBack*items.last.Dst-rowsBack*rows.last.Src)
		src := unsafe.Add(src, x.Src+o.Src-itemsBack*items.last.Src-rowsBack*rows.last.Dst)
		for first := 0; first < itemCount; first += g.Items.Count {
			if g.Items.Count = itemCount - first; g.Items.Count >= band+band/2 {
				g.Items.Count = band
			}
			g.Items.SrcList, g.Rows.Count = &items.offsets[first], rowCount
			switch dst := unsafe.Add(dst, first*items.step); {
			case tiled:
				kernel.Tiles(tile, dst, src, size, &g)
			case g.Items.Count < min(rowCount, minBand/2): // the longer loop goes inside
				p.copyBlocks(dst, src, size, &nest.Grid{Items: g.Rows, Rows: g.Items})
			default:
				p.copyBlocks(dst, src, size, &g)
			}
		}
	}
}

// sortByNearest sorts loops by the smaller of their strides, and returns where
// the first two went.
func sortByNearest(loops []nest.Axis) (first, second int) {
	nearest := func(a nest.Axis) uint { return min(checked.Abs(a.Dst), checked.Abs(a.Src)) }
	at := [2]int{0, 1}
	for end := range loops {
		for i := end; i > 0 && nearest(loops[i]) < nearest(loops[i-1]); i-- {
			loops[i], loops[i-1] = loops[i-1], loops[i]
			for k, was := range at {
				if was == i || was == i-1 {
					at[k] = 2*i - 1 - was
				}
			}
		}
	}
	return at[0], at[1]
}

// tileFor returns the widest tile that fits a part of both virtual axes.
func (p pass) tileFor(size int, items, rows *virtual) (kernel.Tile, bool) {
	for width := p.Vector; width >= 16 && items.step == size && rows.step == size; width /= 2 {
		tile, ok := kernel.TileOf(p.Tier, width, size)
		if ok && tile.Items <= items.inner*items.part && tile.Rows <= rows.inner*rows.part {
			return tile, true
		}
	}
	return kernel.Tile{}, false
}
