package plan

import (
	"unsafe"

	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// One operation gives every shape of loop a kernel: move a node once for each
// step of a dimension around it. For a block that is one kernel call. A row of
// blocks makes a grid with the dimension, a record applies its table, and any
// other node hands the dimension on to its parts.

// steps is a dimension around a node. In memory it has a stride or a list.
type steps struct {
	count, stream, mem int
	list               *int
}

var once = steps{count: 1}

// at returns where step i lies in memory.
func (s steps) at(i int) int {
	if s.list != nil {
		return unsafe.Slice(s.list, s.count)[i]
	}
	return i * s.mem
}

// set makes the zero d the dimension s, in the direction of p.
func (p pass) set(d *nest.Dim, s steps) {
	if d.Count = s.count; p.unpacks() {
		d.Dst, d.DstList, d.Src = s.mem, s.list, s.stream
	} else {
		d.Dst, d.Src, d.SrcList = s.stream, s.mem, s.list
	}
}

// steps returns some steps of the repeat n, whose offsets count from mem, and
// where theirs count from.
func (n *Node) steps(mem unsafe.Pointer, first, count int) (steps, unsafe.Pointer) {
	if n.offsets != nil {
		return steps{count: count, stream: n.child.size, list: &n.offsets[first]}, mem
	}
	return steps{count: count, stream: n.child.size, mem: n.stride}, ptr.Add(mem, first*n.stride)
}

// moveSteps moves count > 0 whole steps from step first on. The stream pointer
// is that of the first, and mem that of n.
func (n *Node) moveSteps(p pass, stream, mem unsafe.Pointer, first, count int) {
	if n.shuffles != nil {
		if pat := n.pattern(p.Mode, count); pat != nil {
			n.shuffle(p, pat, stream, mem, first, count, once)
			return
		}
	}
	switch {
	case n.isTable() && count == n.count:
		p.moveTable(stream, mem, &n.groups[0].table, once)
	case n.kind != repeat:
		n.moveGroups(p, stream, mem, first, count, once)
	case n.order == inTiles && count > 1 && count*n.child.moves >= minTiledMoves:
		n.permute(p, stream, mem, first, count)
	case n.order == inBands && count > 1:
		n.moveBands(p, stream, mem, first, count)
	case count <= n.most:
		s, mem := n.steps(mem, first, count)
		n.child.across(p, stream, mem, s)
	default:
		n.moveApart(p, stream, mem, first, count, n.child.size)
	}
}

// moveApart moves steps of the repeat n in stream order, to or from places in
// the stream that lie stride apart.
func (n *Node) moveApart(p pass, stream, mem unsafe.Pointer, first, count, stride int) {
	for done := 0; done < count; done += min(n.most, count-done) {
		s, mem := n.steps(mem, first+done, min(n.most, count-done))
		if s.stream = stride; n.flat {
			p.moveBlocks(ptr.Add(stream, done*stride), mem, n.child.size, s, once)
		} else {
			n.child.across(p, ptr.Add(stream, done*stride), mem, s)
		}
	}
}

// across moves all of n at each step of s. Either there is one step, or one
// call of a kernel may take them all.
func (n *Node) across(p pass, stream, mem unsafe.Pointer, s steps) {
	var pat *pattern
	if n.shuffles != nil {
		pat = n.pattern(p.Mode, n.count)
	}
	switch {
	case n.kind == block && s.count > 1:
		p.moveBlocks(stream, mem, n.size, s, once)
	case s.count == 1:
		n.move(p, stream, ptr.Add(mem, s.at(0)), 0, n.size)
	case pat != nil && s.list == nil:
		n.shuffle(p, pat, stream, mem, 0, n.count, s)
	case n.isTable() && !rowsBeatTable(n, s.count):
		p.moveTable(stream, mem, &n.groups[0].table, s)
	case n.kind != repeat:
		n.moveGroups(p, stream, mem, 0, n.count, s)
	case n.child.kind == block && pat == nil && (n.count > maxTabledRow/2 || s.count < minBand):
		own, _ := n.steps(mem, 0, n.count)
		p.moveBlocks(stream, mem, n.child.size, own, s)
	case n.count < s.count && n.order == inStream && pat == nil:
		// The longer loop goes inside.
		for i := range n.count {
			offset, size, child := n.step(i)
			child.across(p, ptr.Add(stream, i*size), ptr.Add(mem, offset), s)
		}
	default:
		for i := range s.count {
			n.moveSteps(p, ptr.Add(stream, i*s.stream), ptr.Add(mem, s.at(i)), 0, n.count)
		}
	}
}

// moveBands moves neighbouring columns that are no plain nest, such as listed
// ones or columns of records. It takes a band of rows through all of them, so
// that the band's cache lines are used up before they are evicted.
func (n *Node) moveBands(p pass, stream, mem unsafe.Pointer, first, count int) {
	column, item := n.child, n.child.child
	most := perCall(minBand*item.moves, min(minBand*item.pages, maxCallPages), 0)
	most = min(most, maxCallPages/2) // each may have a page of the stream to itself
	for row := 0; row < column.count; row += minBand {
		for done := 0; done < count; done += most {
			columns, mem := n.steps(mem, first+done, min(most, count-done))
			band, mem := column.steps(mem, row, min(minBand, column.count-row))
			stream := ptr.Add(stream, done*column.size+row*item.size)
			if item.kind == block {
				p.moveBlocks(stream, mem, item.size, band, columns)
				continue
			}
			for i := range columns.count {
				item.across(p, ptr.Add(stream, i*column.size), ptr.Add(mem, columns.at(i)), band)
			}
		}
	}
}

// moveBlocks moves rows of blocks of size bytes.
func (p pass) moveBlocks(stream, mem unsafe.Pointer, size int, items, rows steps) {
	var g nest.Grid
	p.set(&g.Items, items)
	p.set(&g.Rows, rows)
	dst, src := p.orient(stream, mem)
	p.copyBlocks(dst, src, size, &g)
}

// copyBlocks copies a grid that one call of a kernel may take.
func (p pass) copyBlocks(dst, src unsafe.Pointer, size int, g *nest.Grid) {
	streams := p.Mode&streaming != 0 && size >= minStreamed
	if !streams && (size < minCopied || p.SlowStrings && size <= maxCallBytes) {
		kernel.Blocks(blockTier(p.Machine, size), dst, src, size, g)
		return
	}
	for r := range g.Rows.Count {
		d, s := g.Rows.At(r)
		dst, src := ptr.Add(dst, d), ptr.Add(src, s)
		if streams {
			kernel.Stream(p.Tier, dst, src, size, &g.Items)
			continue
		}
		for i := range g.Items.Count {
			d, s = g.Items.At(i)
			p.copyBlock(ptr.Add(dst, d), ptr.Add(src, s), size)
		}
	}
}

// copyBlock copies one block of any size.
func (p pass) copyBlock(dst, src unsafe.Pointer, size int) {
	switch {
	case size > maxCallBytes:
		for done := 0; done < size; done += min(size-done, maxCallBytes) {
			p.copyBlock(ptr.Add(dst, done), ptr.Add(src, done), min(size-done, maxCallBytes))
		}
	case size >= minStreamed && p.Mode&streaming != 0:
		kernel.Stream(p.Tier, dst, src, size, &oneItem.Items)
	case size >= minAligned && hasSlowCopy(p.Machine, dst, src, size):
		kernel.Blocks(blockTier(p.Machine, size), dst, src, size, &oneItem)
	default:
		copy(unsafe.Slice((*byte)(dst), size), unsafe.Slice((*byte)(src), size))
	}
}

var oneItem = nest.Grid{Items: nest.Dim{Count: 1}, Rows: nest.Dim{Count: 1}}
