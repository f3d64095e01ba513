package elementwise

import (
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/arith"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// An action that is no kernel takes only consecutive elements. So the blocks of a grid are
// gathered into batches for it, and its results scattered again.

// A batch is some blocks of count elements each, which share no byte. They ascend in the
// stream. So if a function fails on one element, all earlier elements of the batch are done.
type batch struct {
	count         int
	blocks        nest.Dim
	offset, start int // the origins of blocks, in memory and in the stream

	offsets, starts []int    // room for the lists of blocks
	hull            interval // the span of the listed blocks in memory
	dst, src        []byte
}

var batches = sync.Pool{New: func() any { return new(batch) }}

// call runs the function of a on the blocks of c.
func (w *walk) call(a *Action, c *column, memory, stream int, g *nest.Grid) {
	if a.isNone() {
		return
	}
	e, b := &w.elements[c.element], batches.Get().(*batch)
	count, most := c.stream/e.Stream, max(batchSize/max(e.Memory, e.Stream), 1)
	apart := !g.Items.Listed() && checked.Abs(g.Items.Dst) >= uint(c.memory) && count <= most && g.Items.Count >= shortRow
	for row := range g.Rows.Count {
		rowOffset, rowStart := g.Rows.At(row)
		for i := 0; i < g.Items.Count && apart; i += b.blocks.Count {
			offset, start := g.Items.At(i)
			b.blocks = nest.Dim{Count: min(most/count, g.Items.Count-i), Dst: g.Items.Dst, Src: g.Items.Src}
			b.count, b.offset, b.start = count, memory+rowOffset+offset, stream+rowStart+start
			w.runBatch(a, e, b)
		}
		for i := 0; i < g.Items.Count && !apart; i++ {
			offset, start := g.Items.At(i)
			for done := 0; done < count; done += most {
				n, at, pos := min(most, count-done), memory+rowOffset+offset+done*e.Memory, stream+rowStart+start+done*e.Stream
				next := interval{lo: at, hi: at + n*e.Memory}
				collides := !w.disjoint && next.lo < b.hull.hi && b.hull.lo < next.hi
				if len(b.offsets) > 0 && (n != b.count || (len(b.offsets)+1)*n > most || collides || pos < b.starts[len(b.starts)-1]) {
					w.runListed(a, e, b)
				}
				if len(b.offsets) == 0 {
					b.count, b.hull = n, next
				}
				b.hull.lo, b.hull.hi = min(b.hull.lo, next.lo), max(b.hull.hi, next.hi)
				b.offsets, b.starts = append(b.offsets, at), append(b.starts, pos)
			}
		}
	}
	if !apart {
		w.runListed(a, e, b)
	}
	batches.Put(b)
}

// runListed runs the function of a on the lists of b, and empties them.
func (w *walk) runListed(a *Action, e *Element, b *batch) {
	b.blocks, b.offset, b.start = nest.Dim{Count: len(b.offsets), DstList: &b.offsets[0], SrcList: &b.starts[0]}, 0, 0
	w.runBatch(a, e, b)
	b.offsets, b.starts = b.offsets[:0], b.starts[:0]
}

func (w *walk) runBatch(a *Action, e *Element, b *batch) {
	all, d := b.blocks.Count*b.count, &b.blocks
	to := &side{ptr.Add(w.memory, b.offset), nest.Dim{Count: d.Count, Dst: d.Dst, DstList: d.DstList}, b.count, e.Memory - e.Gap, e.Gap, e.GapAt}
	from := &side{base: ptr.Add(w.stream, b.start), blocks: nest.Dim{Count: d.Count, Dst: d.Src, DstList: d.SrcList}, count: b.count, size: e.Stream}
	if w.toStream {
		to, from = from, to
	}
	var n int
	var err error
	if d.Count == 1 && a.Func == nil && e.Gap == 0 {
		n, err = a.convert(to.only(), from.only(), all)
	} else {
		dst, src := aligned(&b.dst, all*to.size), aligned(&b.src, all*from.size)
		if from.move(src, gather); a.ReadsDst {
			to.move(dst, gather)
		} else {
			clear(dst) // or what a codec leaves unwritten would be an earlier message's
		}
		if a.Func != nil {
			n, err = a.Func(dst, src)
		} else {
			n, err = a.convert(dst, src, all)
		}
		to.move(dst, scatter)
	}
	if err == nil && n != all {
		err = fmt.Errorf("%w: codec reports %d of %d elements and no error", dataloop.ErrArgument, n, all)
	}
	if err != nil {
		n = min(max(n, 0), all-1)
		offset, start := d.At(n / b.count)
		offset, start = b.offset+offset+n%b.count*e.Memory, b.start+start+n%b.count*e.Stream
		if w.failure == nil || start < w.failure.stream {
			w.failure = &failure{offset, start, e.Tag, err}
		}
	}
}

// aligned grows buffer to n bytes and returns them. They are aligned for any number.
func aligned(buffer *[]byte, n int) []byte {
	*buffer = slices.Grow((*buffer)[:0], max(n, batchSize))
	return (*buffer)[:n:n]
}

// A side is where the blocks of a batch lie in memory or in the stream.
type side struct {
	base             unsafe.Pointer
	blocks           nest.Dim // only its Dst side is used
	count            int
	size, gap, gapAt int // an element's size without its gap, and the gap's size and offset
}

// only returns the memory of a side that has one block.
func (s *side) only() []byte {
	offset, _ := s.blocks.At(0)
	return unsafe.Slice((*byte)(ptr.Add(s.base, offset)), s.count*s.size)
}

const gather, scatter = true, false

// move gathers the elements of s into dense, or scatters them from there.
func (s *side) move(dense []byte, gathers bool) {
	copyBytes := func(offset, start, size int, g nest.Grid) {
		dst, src := ptr.Add(s.base, offset), unsafe.Pointer(&dense[start])
		if gathers {
			g.Items.Flip()
			g.Rows.Flip()
			dst, src = src, dst
		}
		arith.Copy().Run(dst, src, size, &g)
	}
	blocks := s.blocks
	if blocks.Src = s.count * s.size; s.gap == 0 && blocks.Dst == blocks.Src { // the blocks touch, as they often do in a stream
		copyBytes(0, 0, len(dense), arith.One)
		return
	}
	if s.gap == 0 {
		copyBytes(0, 0, blocks.Src, nest.Grid{Items: blocks, Rows: arith.One.Rows})
		return
	}
	pairs := nest.Grid{Items: nest.Dim{Count: s.count, Dst: s.size + s.gap, Src: s.size}, Rows: blocks}
	copyBytes(0, 0, s.gapAt, pairs)
	copyBytes(s.gapAt+s.gap, s.gapAt, s.size-s.gapAt, pairs)
}

// applyPacked runs a between two streams of a plan that has one kind of element,
// with no gap in it.
func (p *Plan) applyPacked(a *Action, acc, in []byte) {
	if a.Kernel != nil {
		a.Kernel.Dense(acc, in)
		return
	}
	var w walk
	w.start(p, operation{})
	w.memory, w.stream = unsafe.Pointer(&acc[0]), unsafe.Pointer(&in[0])
	w.call(a, &column{memory: len(acc), stream: len(acc)}, 0, 0, &arith.One)
}
