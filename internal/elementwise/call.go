package elementwise

import (
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/arith"
	"github.com/ddt/ddt/internal/nest"
)

// A function takes only consecutive elements. So the blocks of a grid are
// gathered into batches for it, and its results scattered again.

// A batch is blocks of count elements each that share no byte.
type batch struct {
	count           int
	offsets, starts []int // of the blocks, in memory and in the stream
	hull            area  // of the blocks in memory
	memory, stream  []byte
}

var batches = sync.Pool{New: func() any { return new(batch) }}

// call runs the function of a on the blocks of c.
func (w *walk) call(a *Action, c *column, memory, stream int, g *nest.Grid) {
	e := &w.elements[c.element]
	count, most := c.stream/e.Stream, max(batchSize/max(e.Memory, e.Stream), 1)
	b := batches.Get().(*batch)
	for row := range g.Rows.Count {
		rowOffset, rowStart := g.Rows.At(row)
		for i := range g.Items.Count {
			offset, start := g.Items.At(i)
			for done := 0; done < count; done += most {
				n, at := min(most, count-done), memory+rowOffset+offset+done*e.Memory
				next := area{lo: at, hi: at + n*e.Memory}
				if len(b.offsets) > 0 && (n != b.count || (len(b.offsets)+1)*n > most || next.lo < b.hull.hi && b.hull.lo < next.hi) {
					w.flush(a, e, b)
				}
				if len(b.offsets) == 0 {
					b.count, b.hull = n, next
				}
				b.hull = area{lo: min(b.hull.lo, next.lo), hi: max(b.hull.hi, next.hi)}
				b.offsets, b.starts = append(b.offsets, at), append(b.starts, stream+rowStart+start+done*e.Stream)
			}
		}
	}
	w.flush(a, e, b)
	batches.Put(b)
}

// flush runs the function of a on b, and empties b.
func (w *walk) flush(a *Action, e *Element, b *batch) {
	all := len(b.offsets) * b.count
	to := side{w.memory, b.offsets, b.count, e.Memory - e.Gap, e.Gap, e.GapAt}
	from := side{base: w.stream, blocks: b.starts, count: b.count, size: e.Stream}
	if w.ToStream {
		to, from = from, to
	}
	var n int
	var err error
	if len(b.offsets) == 1 && !a.Foreign && e.Gap == 0 {
		n, err = a.Func(to.only(), from.only())
	} else {
		dst, src := aligned(&b.memory, all*to.size), aligned(&b.stream, all*from.size)
		if from.move(src, gather); a.ReadsDst {
			to.move(dst, gather)
		}
		n, err = a.Func(dst, src)
		to.move(dst, scatter)
	}
	if err == nil && n != all {
		err = fmt.Errorf("%w: codec reports %d of %d elements and no error", dataloop.ErrArgument, n, all)
	}
	if err != nil {
		n = min(max(n, 0), all-1)
		i, within := n/b.count, n%b.count
		if start := b.starts[i] + within*e.Stream; w.failure == nil || start < w.failure.Stream {
			w.failure = &Failure{b.offsets[i] + within*e.Memory, start, e.Tag, err}
		}
	}
	b.offsets, b.starts = b.offsets[:0], b.starts[:0]
}

// aligned returns n bytes of buffer, which it grows, that are aligned for any number.
func aligned(buffer *[]byte, n int) []byte {
	*buffer = slices.Grow((*buffer)[:0], max(n, batchSize))
	return (*buffer)[:n:n]
}

// A side is where the blocks of a batch lie in memory or in the stream.
type side struct {
	base             unsafe.Pointer
	blocks           []int
	count            int
	size, gap, gapAt int // of an element, whose size is without the gap
}

// only returns the one block of s.
func (s *side) only() []byte {
	return unsafe.Slice((*byte)(arith.Unescaped(unsafe.Add(s.base, s.blocks[0]))), s.count*s.size)
}

const gather, scatter = true, false

// move gathers the elements of s into dense, or scatters them from there.
func (s *side) move(dense []byte, gathers bool) {
	copyBytes := func(offset, start, size int, g nest.Grid) {
		dst, src := unsafe.Add(s.base, offset), unsafe.Pointer(&dense[start])
		if gathers {
			g.Items.Flip()
			g.Rows.Flip()
			dst, src = src, dst
		}
		arith.Copy(size).Run(dst, src, size, &g)
	}
	blocks := nest.Dim{Count: len(s.blocks), DstList: &s.blocks[0], Src: s.count * s.size}
	if s.gap == 0 {
		copyBytes(0, 0, blocks.Src, nest.Grid{Items: blocks, Rows: arith.One.Rows})
		return
	}
	pairs := nest.Grid{Items: nest.Dim{Count: s.count, Dst: s.size + s.gap, Src: s.size}, Rows: blocks}
	copyBytes(0, 0, s.gapAt, pairs)
	copyBytes(s.gapAt+s.gap, s.gapAt, s.size-s.gapAt, pairs)
}
