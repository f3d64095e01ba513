package plan

import (
	"unsafe"

	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// One operation gives every shape of loop a kernel: move a node once for each step of
// a loop around it. For a block, that is one call of a kernel. A repeat of blocks makes
// a grid with the loop, a record applies its table, and any other node hands the loop
// on to its children.

// steps is a loop around a node.
type steps struct {
	count       int
	stream, mem int  // its strides
	list        *int // its offsets in memory, in place of a stride
}

var once = steps{count: 1}

// at returns where step i lies in memory.
func (s steps) at(i int) int {
	if s.list != nil {
		return unsafe.Slice(s.list, s.count)[i]
	}
	return i * s.mem
}

// set makes the zero d the loop s, in the direction of p.
func (p pass) set(d *nest.Dim, s steps) {
	if d.Count = s.count; p.unpacks() {
		d.Dst, d.DstList, d.Src = s.mem, s.list, s.stream
	} else {
		d.Dst, d.Src, d.SrcList = s.stream, s.mem, s.list
	}
}

// steps returns count steps of the repeat n from step first on, and the pointer from
// which their offsets count. The offsets of n count from mem.
func (n *Node) steps(mem unsafe.Pointer, first, count int) (steps, unsafe.Pointer) {
	if n.offsets != nil {
		return steps{count: count, stream: n.child.size, list: &n.offsets[first]}, mem
	}
	return steps{count: count, stream: n.child.size, mem: n.stride}, ptr.Add(mem, first*n.stride)
}

// moveSteps moves count > 0 whole steps of n, from step first on. The stream pointer
// is at step first, and the offsets of n count from mem.
func (n *Node) moveSteps(p pass, stream, mem unsafe.Pointer, first, count int) {
	switch n.methodFor(p.Mode, count) {
	case byChild:
		n.moveApart(p, stream, mem, first, count, n.child.size)
	case byTable:
		p.moveTable(stream, mem, &n.groups[0].table, once)
	case byShuffle:
		n.shuffle(p, stream, mem, first, count, once)
	case byTranspose:
		n.permute(p, stream, mem, first, count)
	case byBands:
		n.moveBands(p, stream, mem, first, count)
	case byPacedBlocks:
		n.movePaced(p, stream, mem, first, count)
	case byRagged:
		for i, end := first, first+count; i < end; {
			i = n.moveRuns(p, ptr.Add(stream, n.starts.At[i]-n.starts.At[first]), mem, i, end, once)
		}
	default:
		n.moveGroups(p, stream, mem, first, count, once)
	}
}

// moveApart moves steps of the repeat n in stream order, to or from places in
// the stream that lie stride apart.
func (n *Node) moveApart(p pass, stream, mem unsafe.Pointer, first, count, stride int) {
	for done := 0; done < count; done += min(n.most, count-done) {
		s, mem := n.steps(mem, first+done, min(n.most, count-done))
		s.stream = stride
		n.child.across(p, ptr.Add(stream, done*stride), mem, s)
	}
}

// movePaced moves blocks whose cache lines all fall into one set. If too many misses
// wait for that set, they take longer than if they came one by one. So each block is a row
// of its own, which spaces the misses out with the instructions of the kernel's outer loop.
func (n *Node) movePaced(p pass, stream, mem unsafe.Pointer, first, count int) {
	for done := 0; done < count; done += min(n.most, count-done) {
		rows, mem := n.steps(mem, first+done, min(n.most, count-done))
		p.moveBlocks(ptr.Add(stream, done*n.child.size), mem, n.child.size, once, rows)
	}
}

// across moves all of n at each step of s. Either s has one step, or one call of a
// kernel may take all of its steps.
func (n *Node) across(p pass, stream, mem unsafe.Pointer, s steps) {
	if s.count == 1 {
		n.move(p, stream, ptr.Add(mem, s.at(0)), 0, n.size)
		return
	}
	switch how := n.methodInLoop(p.Mode, s.list != nil); {
	case how == byCopy:
		p.moveBlocks(stream, mem, n.size, s, once)
	case how == byBlocks:
		own, _ := n.steps(mem, 0, n.count)
		p.moveBlocks(stream, mem, n.child.size, own, s)
	case how == byTable:
		p.moveTable(stream, mem, &n.groups[0].table, s)
	case how == byShuffle:
		n.shuffle(p, stream, mem, 0, n.count, s)
	case how == byGroups:
		n.moveGroups(p, stream, mem, 0, n.count, s)
	case how == byLongerLoop && n.count < s.count:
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

// moveBands moves neighbouring columns that are not a nest, such as listed columns
// or columns of records. It takes a band of rows through all the columns, so
// that the band's cache lines are used up before they are evicted.
func (n *Node) moveBands(p pass, stream, mem unsafe.Pointer, first, count int) {
	column, item := n.child, n.child.child
	most := limit.Steps(bandRows*item.moves, min(bandRows*item.pages, limit.Pages), 0)
	most = min(most, limit.Pages/2) // each may have a page of the stream to itself
	for row := 0; row < column.count; row += bandRows {
		for done := 0; done < count; done += most {
			columns, mem := n.steps(mem, first+done, min(most, count-done))
			band, mem := column.steps(mem, row, min(bandRows, column.count-row))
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
	if !streams && (size < minCopied || p.SlowStrings && size <= limit.Bytes) {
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
	case size > limit.Bytes:
		for done := 0; done < size; done += min(size-done, limit.Bytes) {
			p.copyBlock(ptr.Add(dst, done), ptr.Add(src, done), min(size-done, limit.Bytes))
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
