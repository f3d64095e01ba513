package plan

import (
	"unsafe"

	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// A short message would spend more time in the walk than in its kernel. So Move takes a
// shorter way for a range that needs only one call of a kernel and a few plain copies.
// The walk hands such ranges back to the functions in this file.

// Move packs into stream or unpacks from it, from position pos on. The offsets
// of n count from mem. The range is not empty, and lies inside n.
func (n *Node) Move(m Mode, stream []byte, mem unsafe.Pointer, pos int) {
	p, at, size := pass{n.machine, m}, unsafe.Pointer(unsafe.SliceData(stream)), len(stream)
	switch {
	case size == n.fewWords && n.shuffles == nil:
		if m.unpacks() {
			kernel.FewWords(mem, at, n.child.size, n.count, n.stride, n.child.size)
		} else {
			kernel.FewWords(at, mem, n.child.size, n.count, n.child.size, n.stride)
		}
		return
	case m > Unpack: // the message outgrows the caches
	case size <= n.longestRow:
		if size < n.size || !n.flat || n.shuffles != nil {
			n.moveRow(p, at, mem, pos, size)
			return
		}
		var g nest.Grid
		p.set(&g.Items, steps{n.count, n.child.size, n.stride, unsafe.SliceData(n.offsets)})
		g.Rows.Count = 1
		dst, src := p.orient(at, mem)
		kernel.Blocks(blockTier(n.machine, n.child.size), dst, src, n.child.size, &g)
		return
	case size > limit.Bytes:
	case n.method == byCopy:
		if dst, src := p.orient(at, ptr.Add(mem, pos)); size < minAligned || !hasSlowCopy(machine.Current(), dst, src, size) {
			copy(unsafe.Slice((*byte)(dst), size), unsafe.Slice((*byte)(src), size))
			return
		}
	case size < n.size || n.shuffles != nil:
	case n.method == byTable:
		dst, src := p.orient(at, mem)
		kernel.Moves(p.Tier, dst, src, &n.groups[0].table, p.unpacks(), &oneItem.Items)
		return
	case n.method == byRagged && n.count <= groupSteps:
		n.moveRuns(p, at, mem, 0, n.count, once)
		return
	}
	p.Machine = n.Machine()
	n.move(p, at, mem, pos, size)
	p.finish()
}

// moveRow is [Node.move] for a range of at most n.longestRow bytes, through the
// caches. It moves the end of one step, whole steps and the start of another, in
// that order.
func (n *Node) moveRow(p pass, stream, mem unsafe.Pointer, pos, size int) {
	each := n.child.size
	first, into := divide(pos, each)
	if into > 0 {
		head := min(each-into, size)
		if mem := ptr.Add(mem, n.offset(first)); n.flat {
			p.moveShort(stream, ptr.Add(mem, into), head)
		} else {
			n.child.moveFewRuns(p, stream, mem, into, head)
		}
		if head == size {
			return // no pointer may step past the end of the stream
		}
		first, stream, size = first+1, ptr.Add(stream, head), size-head
	}
	count, tail := divide(size, each)
	var pat *pattern
	if n.shuffles != nil {
		// A record that the range cuts serves as slack. Without one, the last record does.
		if pat = n.pattern(p.Mode, count); pat != nil && pat.slack > 0 && tail == 0 {
			count, tail = count-1, each
		}
	}
	if count > 0 {
		var g nest.Grid
		s, mem := n.steps(mem, first, count)
		p.set(&g.Items, s)
		g.Rows.Count = 1
		switch dst, src := p.orient(stream, mem); {
		case pat != nil:
			pat.move(p.Machine, dst, src, &g)
		case n.flat:
			kernel.Blocks(blockTier(p.Machine, each), dst, src, each, &g)
		default:
			kernel.Moves(p.Tier, dst, src, &n.child.groups[0].table, p.unpacks(), &g.Items)
		}
	}
	if tail > 0 {
		if stream, mem := ptr.Add(stream, size-tail), ptr.Add(mem, n.offset(first+count)); n.flat {
			p.moveShort(stream, mem, tail)
		} else {
			n.child.moveFewRuns(p, stream, mem, 0, tail)
		}
	}
}

// moveFewRuns is [Node.move] for a part of a record. Most records have so few runs
// that looking at each is faster than a search. Any other is handed to the walk.
func (n *Node) moveFewRuns(p pass, stream, mem unsafe.Pointer, pos, size int) {
	if !n.hasFewRuns(size) {
		n.move(p, stream, mem, pos, size)
		return
	}
	starts, end := n.starts.At[:len(n.offsets)+1], pos+size
	for i, offset := range n.offsets {
		if to := min(starts[i+1], end); pos < to {
			p.moveShort(stream, ptr.Add(mem, offset+pos-starts[i]), to-pos)
			if to == end {
				return
			}
			stream, pos = ptr.Add(stream, to-pos), to
		}
	}
}

// hasFewRuns reports whether size bytes of n are best copied run by run.
func (n *Node) hasFewRuns(size int) bool {
	return n.kind == runs && n.count <= maxFewRuns && size < minStreamed
}

// offset returns the offset of step i of the repeat n.
func (n *Node) offset(i int) int {
	if n.offsets != nil {
		return n.offsets[i]
	}
	return i * n.stride
}

// moveShort moves size bytes of one block by the runtime's copy.
func (p pass) moveShort(stream, mem unsafe.Pointer, size int) {
	dst, src := p.orient(stream, mem)
	copy(unsafe.Slice((*byte)(dst), size), unsafe.Slice((*byte)(src), size))
}
