package segment

import (
	"fmt"
	"unsafe"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/wire"
)

// A conversion leaves the layout to the native kernels, and works between the
// native stream and the representation's, a chunk at a time.

const encoding, decoding = kernel.Pack, kernel.Unpack

// convert encodes into p or decodes from it: whole elements, from pos on. With
// an error, it returns the bytes before the element that failed.
func (c *Converter) convert(at *place, m kernel.Mode, p []byte, pos int) (int, error) {
	for done := 0; done < len(p); {
		i := partAt(c.parts, pos+done)
		into := pos + done - c.parts[i].start
		q := p[done:][:min(len(p)-done, c.parts[i].size-into)]
		plan := c.plans[i]
		shuffles := plan.Shuffle != nil && len(q) >= minShuffled*plan.Period
		switch {
		case plan.Width > 0:
			c.memory[i].swap(m, q, into, plan.Width)
		case shuffles && into%plan.Period == 0:
			q = q[:len(q)-len(q)%plan.Period]
			c.shuffle(&at.native, m, q, c.memory[i].start+into, plan)
		default:
			if shuffles {
				q = q[:plan.Period-into%plan.Period]
			}
			if err := c.recode(at, m, q, i, pos+done); err != nil {
				return int(err.Offset) - pos, err
			}
		}
		done += len(q)
	}
	return len(p), nil
}

// swapAt converts p at once, if it is whole periods of a single part that only
// needs swapping. Such a range cannot fail and splits no element, so a small
// message is spared the state that the general way takes from a pool.
func (c *Converter) swapAt(m kernel.Mode, p []byte, off int64) bool {
	if len(c.plans) != 1 || len(p) == 0 || off < 0 || off > int64(c.size-len(p)) {
		return false
	}
	plan := c.plans[0]
	if plan.Width == 0 || uint(off)%uint(plan.Period) != 0 || uint(len(p))%uint(plan.Period) != 0 {
		return false
	}
	c.memory[0].swap(m, p, int(off), plan.Width)
	return true
}

// swap converts p, which lies at pos in a part whose words all have one width.
func (pt *part) swap(m kernel.Mode, p []byte, pos, width int) {
	switch {
	case width == 1:
		moveRange(m.Sized(len(p)), pt.loop, pt.first, p, pos)
	case pt.loop.Kind() == dataloop.KindContig:
		swapRun(m, p, pt.bytes(pos, len(p)), width)
	case len(p) >= shortSwap && swapsByRun(pt.loop):
		var w walker
		w.seek(pt.loop, pt.size, pos)
		w.swapRuns(m, pt, p, width)
		w.release()
	case m == encoding:
		for size := chunkFor(pt.loop, len(p)); len(p) > 0; {
			chunk := p[:min(len(p), size)]
			moveRange(m, pt.loop, pt.first, chunk, pos)
			kernel.Swap(chunk, chunk, width)
			p, pos = p[len(chunk):], pos+len(chunk)
		}
	case len(p) <= tinyStaging:
		var staging [tinyStaging]byte
		kernel.Swap(staging[:len(p)], p, width)
		moveRange(m, pt.loop, pt.first, staging[:len(p)], pos)
	default:
		staging := stagingBuffers.Get().(*[stagingSize]byte)
		for size, m := chunkFor(pt.loop, len(p)), m.Sized(len(p)); len(p) > 0; {
			chunk := staging[:min(len(p), size)]
			kernel.Swap(chunk, p[:len(chunk)], width)
			moveRange(m, pt.loop, pt.first, chunk, pos)
			p, pos = p[len(chunk):], pos+len(chunk)
		}
		stagingBuffers.Put(staging)
	}
}

func swapRun(m kernel.Mode, p, run []byte, width int) {
	if m == encoding {
		kernel.Swap(p, run, width)
	} else {
		kernel.Swap(run, p, width)
	}
}

// shortSwap is the length below which a range has no run worth looking for.
const shortSwap = 512

// swapsByRun reports whether the runs of l are best swapped one by one, straight
// from or to memory: long ones, and shorter ones that are whole cache lines.
func swapsByRun(l *dataloop.Loop) bool {
	mean := l.Size() / l.NumRuns()
	return mean >= 2<<10 || mean >= 512 && mean%64 == 0 && mean*l.NumRuns() == l.Size()
}

// swapRuns converts p from where w stands in pt.
func (w *walker) swapRuns(m kernel.Mode, pt *part, p []byte, width int) {
	for len(p) > 0 {
		pc, size := w.next(len(p), byRun)
		runs := strip{unsafe.Pointer(&p[0]), unsafe.Add(pt.first, pc.base+pc.first), size, 0, 1}
		if more, stride := w.takeSiblings(size, len(p)-size); more > 0 {
			runs.srcStep, runs.n = stride, 1+more
		}
		if p = p[runs.n*size:]; m == decoding {
			runs = runs.reversed()
		}
		runs.swap(size, width)
	}
}

// takeSiblings follows a piece of size bytes. If that was a whole step of a
// vector, it takes as many further steps as fit room.
func (w *walker) takeSiblings(size, room int) (steps, stride int) {
	if w.top == 0 || w.frame().loop.Size() != size {
		return 0, 0
	}
	w.top-- // the step is finished
	f := w.frame()
	if f.loop.Kind() == dataloop.KindVector {
		steps, _ = f.loop.Fit(f.step, min(room, f.end-w.pos))
	}
	f.step += steps
	w.pos += steps * size
	return steps, f.loop.Stride()
}

// minShuffled is the fewest periods that pay for going to the start of one.
const minShuffled = 4

// shuffle converts p, which is whole periods from native position pos on.
func (c *Converter) shuffle(native *cursor, m kernel.Mode, p []byte, pos int, plan *wire.Plan) {
	s := scratches.Get().(*scratch)
	for len(p) > 0 {
		periods := min(len(p), chunkSize) / plan.Period
		loop, span, _ := plan.Shuffle.Repeat(periods) // a chunk cannot overflow
		chunk, staged := p[:span.Size], s.native.sized(span.Size)
		if m == encoding {
			native.transfer(c.memory, m, staged, pos)
			moveRange(kernel.Pack, loop, unsafe.Pointer(&staged[span.Offset]), chunk, 0)
		} else {
			moveRange(kernel.Pack, loop, unsafe.Pointer(&chunk[span.Offset]), staged, 0)
			native.transfer(c.memory, m, staged, pos)
		}
		p, pos = p[span.Size:], pos+span.Size
	}
	scratches.Put(s)
}

// recode converts p, which lies in part i from stream position pos on, batch by
// batch.
func (c *Converter) recode(at *place, m kernel.Mode, p []byte, i, pos int) *ConversionError {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	var b batch
	limit := max(chunkSize/c.plans[i].Shrink, 1)
	for at.typed.at(c.parts, pos); len(p) > 0; p, pos = p[b.size:], pos+b.size {
		at.typed.nextBatch(&b, &c.elementStream, min(len(p), limit))
		last := b.columns[b.width-1]
		codec := last.leaf.Element().(*wire.Codec)
		nativeRow := last.offset + last.size/codec.Wire*codec.Native // the native stream has no gaps
		native, encoded := s.native.sized(b.rows*nativeRow), s.wire.sized(b.size)
		offset, _ := b.row(0)
		nativePos := c.memory[i].start + offset

		var f failure
		if m == encoding {
			at.native.transfer(c.memory, m, native, nativePos)
			f = s.recode(m, &b, native, encoded)
			copy(p, encoded[:f.wire])
		} else {
			copy(encoded, p) // keeps p from the codecs, and aligns it
			f = s.recode(m, &b, native, encoded)
			at.native.transfer(c.memory, m, native[:f.native], nativePos)
		}
		if f.err != nil {
			return &ConversionError{int64(pos + f.wire), c.elementsBefore(nativePos + f.native), f.codec.Basic.(*datatype.Type), f.err}
		}
	}
	return nil
}

// A failure is how far a batch was converted in either stream, and why no further.
type failure struct {
	native, wire int
	codec        *wire.Codec
	err          error
}

// recode converts a batch between its two forms, column by column.
func (s *scratch) recode(m kernel.Mode, b *batch, native, encoded []byte) failure {
	first := failure{native: len(native), wire: len(encoded)}
	nativeRow := len(native) / b.rows
	for _, col := range b.columns[:b.width] {
		codec := col.leaf.Element().(*wire.Codec)
		each := col.size / codec.Wire // elements in a row
		cells := stripOf(encoded[col.pos:], native[col.offset:], b.rowSize, nativeRow, b.rows)
		call, dstSize, srcSize := codec.Encode, col.size, each*codec.Native
		if m == decoding {
			cells = cells.reversed()
			call, dstSize, srcSize = codec.Decode, srcSize, dstSize
		}
		if codec.Width > 0 {
			cells.swap(col.size, codec.Width)
			continue
		}

		all := b.rows * each
		n, err := s.call(call, cells, dstSize, srcSize)
		if err == nil && n != all {
			err = fmt.Errorf("codec reports %d of %d elements and no error: %w", n, all, ErrArgument)
		}
		if err != nil {
			n = min(max(n, 0), all-1)
			row, within := n/each, n%each
			if pos := row*b.rowSize + col.pos + within*codec.Wire; pos < first.wire {
				first = failure{row*nativeRow + col.offset + within*codec.Native, pos, codec, err}
			}
		}
	}
	return first
}

// call gives a codec's function the cells of a column, one after the other.
func (s *scratch) call(f func(dst, src []byte) (int, error), cells strip, dstSize, srcSize int) (int, error) {
	if cells.dstStep == dstSize {
		return f(bytesAt(cells.dst, cells.n*dstSize), bytesAt(cells.src, cells.n*srcSize)) // the only column
	}
	dst := s.dst.sized(cells.n * dstSize)
	n, err := f(dst, s.src.gathered(cells.src, cells.srcStep, cells.n, srcSize))
	cells.scatter(dst, dstSize)
	return n, err
}

// elementsBefore counts the elements before a position in the native stream.
func (c *Converter) elementsBefore(pos int) (n int) {
	for _, pt := range c.memory[:partAt(c.memory, pos)+1] {
		count, _ := pt.typ.Count(min(pos-pt.start, pt.size)) // a part has a type with data
		n += count.Elements
	}
	return n
}
