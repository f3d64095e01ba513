package segment

import (
	"fmt"
	"math"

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
		if width := c.plans[i].Width; width > 0 {
			c.swap(&at.native, m, q, &c.memory[i], into, width)
		} else if err := c.recode(at, m, q, i, pos+done); err != nil {
			return int(err.Offset) - pos, err
		}
		done += len(q)
	}
	return len(p), nil
}

// longRunForSwap is the mean length from which runs are swapped one by one,
// straight from or to memory.
const longRunForSwap = 512

// swap converts p, which lies that far into a part whose words all have one width.
func (c *Converter) swap(native *cursor, m kernel.Mode, p []byte, pt *part, into, width int) {
	pos := pt.start + into
	switch {
	case width == 1:
		native.transfer(c.memory, m.Sized(len(p)), p, pos)
	case pt.loop.Size()/pt.loop.NumRuns() >= longRunForSwap:
		for native.at(c.memory, pos); len(p) > 0; {
			pc, size := native.next(len(p), byRun)
			if run := pt.bytes(pc.base+pc.first, size); m == encoding {
				kernel.Swap(p[:size], run, width)
			} else {
				kernel.Swap(run, p[:size], width)
			}
			p = p[size:]
		}
	case m == encoding:
		for size := swapChunk(pt.loop); len(p) > 0; {
			chunk := p[:min(len(p), size)]
			native.transfer(c.memory, m, chunk, pos)
			kernel.Swap(chunk, chunk, width)
			p, pos = p[len(chunk):], pos+len(chunk)
		}
	default:
		staging := stagingBuffers.Get().(*[stagingSize]byte)
		for size := swapChunk(pt.loop); len(p) > 0; {
			chunk := staging[:min(len(p), size)]
			kernel.Swap(chunk, p[:len(chunk)], width)
			native.transfer(c.memory, m, chunk, pos)
			p, pos = p[len(chunk):], pos+len(chunk)
		}
		stagingBuffers.Put(staging)
	}
}

// swapChunk returns the bytes to move between two swaps. A transpose, whose
// kernel alone takes any number, needs many columns at once for whole tiles.
func swapChunk(l *dataloop.Loop) int {
	for range maxRowDepth {
		if kernel.Burst(l.Kernel()) == math.MaxInt {
			return stagingSize
		}
		if _, _, l = l.Step(0); l == nil {
			break
		}
	}
	return chunkSize
}

// recode converts p, which lies in part i from stream position pos on, batch by
// batch.
func (c *Converter) recode(at *place, m kernel.Mode, p []byte, i, pos int) *ConversionError {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	var b batch
	limit := max(chunkSize/c.plans[i].Shrink, 1)
	for at.typed.at(c.parts, pos); len(p) > 0; p, pos = p[b.size:], pos+b.size {
		at.typed.nextBatch(&b, min(len(p), limit))
		last := b.columns[b.width-1]
		codec := last.leaf.Element().(*wire.Codec)
		nativeRow := last.offset + last.size/codec.Wire*codec.Native // the native stream has no gaps
		native, encoded := s.native.sized(b.rows*nativeRow), s.wire.sized(b.size)
		nativePos := c.memory[i].start + b.rowOffset(0)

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
			cells = strip{cells.src, cells.dst, cells.srcStep, cells.dstStep, cells.n}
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
