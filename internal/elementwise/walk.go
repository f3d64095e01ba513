package elementwise

import (
	"math"
	"slices"
	"unsafe"

	"github.com/ddt/ddt/internal/arith"
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// An operation has an action for each of a plan's Elements, or one for all.
type operation struct {
	actions []Action
	// toStream makes the stream the actions' dst, which otherwise is memory.
	toStream bool
}

// A failure is the first element of a range on which a Func failed. Elements
// after it may have been done.
type failure struct {
	memory, stream int // its offsets in the two buffers
	element        *element.Type
	err            error
}

// apply runs op between memory and the whole elements in stream, which is not empty
// and begins at position pos. first is the first stream byte in memory. No action of
// op can fail.
func (p *Plan) apply(op operation, first unsafe.Pointer, stream []byte, pos int) {
	if k := op.actions[0].Kernel; k != nil && pos+len(stream) <= p.row.size {
		p.row.apply(k, op.toStream, first, stream, pos)
		return
	}
	var w walk
	w.start(p, op)
	w.memory, w.stream = first, unsafe.Pointer(&stream[0])
	w.node(p.root, 0, -pos, pos, pos+len(stream))
}

// applyWithin is [Plan.apply] for a plan whose memory is a dense stream. window holds
// only the part of that memory which the range needs, and begins at offset.
func (p *Plan) applyWithin(op operation, window []byte, offset int, stream []byte, pos int) *failure {
	var w walk
	w.start(p, op)
	w.memory, w.stream = unsafe.Pointer(&window[0]), unsafe.Pointer(&stream[0])
	w.lowest = 0
	w.node(p.root, -offset, -pos, pos, pos+len(stream))
	return w.failure
}

// applyAlike runs kernels on stream bytes [from, to), between two
// places in memory that both have the layout of p.
func (p *Plan) applyAlike(actions []Action, dst, src unsafe.Pointer, from, to int) {
	var w walk
	w.start(p, operation{actions: actions})
	w.memory, w.stream = dst, src
	w.alike = true
	w.node(p.root, 0, 0, from, to)
}

// A walk takes a range of a plan apart into grids. It keeps offsets from its two
// pointers, because a node can begin outside the buffers, where no pointer may.
type walk struct {
	operation
	elements       []Element
	memory, stream unsafe.Pointer
	lowest         int  // the lowest offset in memory that lies inside the buffer
	alike          bool // src is no stream, but memory of the same layout
	failure        *failure
	disjoint       bool // the blocks of the next call are known to share no byte
}

// start prepares the zero w, except for its two pointers. A composite literal would
// be built elsewhere and copied, which takes a fifth of a short call. The caller sets
// the pointers, since storing them through w would move their buffers to the heap.
func (w *walk) start(p *Plan, op operation) {
	w.actions, w.toStream, w.elements, w.lowest = op.actions, op.toStream, p.Elements, math.MinInt
}

// node applies the operation to bytes [from, to) of n. In this method and those below,
// memory and stream are the offsets at which the node or column begins.
func (w *walk) node(n *node, memory, stream, from, to int) {
	for n.child != nil && to <= n.child.size && n.steps.DstList == nil { // as for one copy of a type
		n = n.child
	}
	switch {
	case n.child != nil:
		w.repeat(n, memory, stream, from, to)
	case n.members != nil:
		w.sequence(n, memory, stream, from, to)
	default:
		w.disjoint = n.span > 0
		for i := range n.columns {
			c := &n.columns[i]
			switch {
			case c.start >= to:
				return
			case c.items.Count == 1 && c.items.DstList == nil && from <= c.start && c.start+c.stream <= to:
				w.block(c, memory+c.offset, stream+c.start)
			case to-from == n.size:
				w.items(c, memory+c.offset, stream+c.start, 0, c.items.Count)
			default:
				w.column(c, memory+c.offset, stream+c.start, max(from-c.start, 0), to-c.start)
			}
		}
	}
}

func (w *walk) sequence(n *node, memory, stream, from, to int) {
	i, exact := slices.BinarySearchFunc(n.members, from, func(m member, pos int) int { return m.start - pos })
	if !exact {
		i--
	}
	for ; from < to; i++ {
		m, end := &n.members[i], to
		if i+1 < len(n.members) {
			end = min(end, n.members[i+1].start)
		}
		w.node(m.node, memory+m.offset, stream+m.start, from-m.start, end-m.start)
		from = end
	}
}

func (w *walk) repeat(n *node, memory, stream, from, to int) {
	each := n.child.size
	for i := quotient(from, each); from < to; {
		start, whole := i*each, 0
		if from == start && n.child.columns != nil {
			whole = quotient(to-from, each)
		}
		if whole > 1 {
			w.rows(n, memory, stream, i, whole)
		} else {
			whole = 1
			offset, _ := n.steps.At(i)
			w.node(n.child, memory+offset, stream+start, from-start, min(to-start, each))
		}
		i += whole
		from = start + min(whole*each, to-start) // a last step that is a prefix could end beyond the largest int
	}
}

// quotient spares the division in the commonest cases.
func quotient(a, b int) int {
	if a < b {
		return 0
	}
	return int(uint(a) / uint(b))
}

const (
	// batchSize is the stream bytes of a batch of rows that is taken column by column. The
	// batch stays in the first cache from one column to the next. See external32, padded_struct.
	batchSize = 8 << 10
	// shortRow is the number of items below which starting a row costs more than its
	// items do. See external32, particle_fields.
	shortRow = 8
)

// rows takes count whole steps of n, whose child is a sheet, from step first on.
func (w *walk) rows(n *node, memory, stream, first, count int) {
	var g nest.Grid
	columns, batch := n.child.columns, count
	if len(columns) > 1 || columns[0].items.Count < shortRow && n.reorderable > 1 {
		batch = max(min(n.reorderable, batchSize/n.child.size), 1)
	}
	for end := first + count; first < end; first += batch {
		count := min(batch, end-first)
		w.disjoint = n.child.span > 0 && n.steps.Dst != 0 && count <= n.reorderable
		for i := range columns {
			c := &columns[i]
			items, rows := &g.Items, &g.Rows
			if c.items.Count < min(shortRow, count) && count <= n.reorderable {
				items, rows = rows, items
			}
			items.SetSlice(&c.items, 0, c.items.Count)
			offset, start := rows.SetSlice(&n.steps, first, count)
			w.run(c, memory+offset+c.offset, stream+start+c.start, &g)
		}
	}
}

// column takes the blocks of c that lie in stream bytes [from, to), counted from c.start.
func (w *walk) column(c *column, memory, stream, from, to int) {
	first, skipped := c.find(from)
	last, kept := c.find(to)
	if skipped > 0 {
		end := c.stream
		if first == last {
			end, kept = kept, 0
		}
		w.partOfBlock(c, first, memory, stream, skipped, end)
		first++
	}
	if first < last {
		w.items(c, memory, stream, first, last-first)
	}
	if kept > 0 {
		w.partOfBlock(c, last, memory, stream, 0, kept)
	}
}

// find returns the number of blocks that end by pos, and how far pos lies inside the next.
func (c *column) find(pos int) (blocks, into int) {
	d, start := &c.items, 0
	if d.SrcList == nil {
		blocks = min(quotient(pos, d.Src), d.Count-1)
		start = blocks * d.Src
	} else {
		starts := unsafe.Slice(d.SrcList, d.Count)
		for n := len(starts); n > 1; n -= n / 2 {
			if starts[blocks+n/2] <= pos {
				blocks += n / 2
			}
		}
		start = starts[blocks]
	}
	if pos-start >= c.stream {
		return blocks + 1, 0
	}
	return blocks, pos - start
}

// partOfBlock takes stream bytes [from, to) of block i.
func (w *walk) partOfBlock(c *column, i, memory, stream, from, to int) {
	offset, start := c.items.At(i)
	part, skipped := column{element: c.element, memory: to - from, stream: to - from}, from
	if c.memory != c.stream {
		e := &w.elements[c.element]
		part.memory, skipped = part.stream/e.Stream*e.Memory, from/e.Stream*e.Memory
	}
	w.block(&part, memory+offset+skipped, stream+start+from)
}

// items takes count whole blocks of c, from block first on.
func (w *walk) items(c *column, memory, stream, first, count int) {
	if count == 1 {
		offset, start := c.items.At(first)
		w.block(c, memory+offset, stream+start)
		return
	}
	if c.items.SrcList != nil && stream < 0 || c.items.DstList != nil && memory < w.lowest {
		w.rebased(c, memory, stream, first, count)
		return
	}
	var g nest.Grid
	g.Rows.Count = 1
	offset, start := g.Items.SetSlice(&c.items, first, count)
	w.run(c, memory+offset, stream+start, &g)
}

// rebased is [walk.items] for a list whose origin lies outside its buffer. No pointer may
// point there, so it adds the origin to each offset instead.
func (w *walk) rebased(c *column, memory, stream, first, count int) {
	var offsets, starts [32]int
	for end := first + count; first < end; first += len(offsets) {
		n := min(len(offsets), end-first)
		for i := range n {
			offset, start := c.items.At(first + i)
			offsets[i], starts[i] = memory+offset, stream+start
		}
		g := nest.Grid{Items: nest.Dim{Count: n, DstList: &offsets[0], SrcList: &starts[0]}, Rows: arith.One.Rows}
		w.run(c, 0, 0, &g)
	}
}

func (w *walk) action(c *column) *Action { return &w.actions[min(c.element, len(w.actions)-1)] }

// orient returns the arguments of a kernel for the blocks of c.
func (w *walk) orient(c *column, memory, stream int) (dst, src unsafe.Pointer, size int) {
	switch {
	case w.alike:
		stream = memory
	case w.toStream:
		return ptr.Add(w.stream, stream), ptr.Add(w.memory, memory), c.stream
	}
	return ptr.Add(w.memory, memory), ptr.Add(w.stream, stream), c.memory
}

// block takes one block of c.
func (w *walk) block(c *column, memory, stream int) {
	if a := w.action(c); a.Kernel != nil {
		a.Kernel.Block(w.orient(c, memory, stream))
	} else {
		w.call(a, c, memory, stream, &arith.One)
	}
}

// run takes the blocks of c on g, which it may change.
func (w *walk) run(c *column, memory, stream int, g *nest.Grid) {
	a := w.action(c)
	switch {
	case a.Kernel == nil:
		w.call(a, c, memory, stream, g)
		return
	case w.alike:
		g.Items.Src, g.Items.SrcList, g.Rows.Src, g.Rows.SrcList = g.Items.Dst, g.Items.DstList, g.Rows.Dst, g.Rows.DstList
	case w.toStream:
		g.Items.Flip()
		g.Rows.Flip()
	}
	dst, src, size := w.orient(c, memory, stream)
	a.Kernel.Run(dst, src, size, g)
}
