package segment

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/kernel"
)

// An accumulation goes in stream order, unless it is sure that no byte is named
// twice. Then it can go down columns, or pack first and unpack the results.

// rowsInCache is the stream bytes of a batch. Its memory, gaps included, should
// stay in the cache from one column to the next.
const rowsInCache = chunkSize / 4

func (a *Accumulator) store(at *place, p []byte, pos int) (int, error) {
	if a.op == NoOp {
		return len(p), nil
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	for done := 0; done < len(p); {
		i := partAt(a.parts, pos+done)
		pt := &a.parts[i]
		q := p[done:][:min(len(p)-done, pt.start+pt.size-pos-done)]
		if r := a.staged[i]; r != nil {
			a.combineStaged(at, r, q, pos+done, chunkFor(a.memory[i].loop, len(p))/r.size)
		} else {
			at.typed.at(a.parts, pos+done)
			a.combineBatches(&at.typed.walker, s, pt.first, q)
		}
		done += len(q)
	}
	return len(p), nil
}

func (a *Accumulator) ruleOf(leaf *dataloop.Loop) *rule {
	return a.rules[leaf.Element().(*datatype.Type)]
}

// fineNest returns the leaf of a part that is several vectors around a short
// block and names no byte twice, and otherwise nil. The native kernels are far
// better at such a part, a transpose for one, than a walk in stream order.
func fineNest(pt *part) *dataloop.Loop {
	type level struct{ count, stride uint }
	var levels []level
	l, size := pt.loop, pt.size
	for l.Kind() == dataloop.KindVector && l.Element() == nil {
		_, each, child := l.Step(0)
		levels = append(levels, level{uint((size-1)/each + 1), checked.Abs(l.Stride())})
		l, size = child, each
	}
	if len(levels) < 2 || l.Kind() != dataloop.KindContig || size >= longItem {
		return nil
	}
	slices.SortFunc(levels, func(a, b level) int { return cmp.Compare(a.stride, b.stride) })
	span := uint(size)
	for _, v := range levels {
		if v.count > 1 && v.stride < span {
			return nil
		}
		span += (v.count - 1) * v.stride
	}
	return l
}

// combineStaged packs that many elements at a time, combines p with them, and
// unpacks them again.
func (a *Accumulator) combineStaged(at *place, r *rule, p []byte, pos, elements int) {
	staging := stagingBuffers.Get().(*[stagingSize]byte)
	defer stagingBuffers.Put(staging)
	for len(p) > 0 {
		acc := staging[:min(len(p), elements*r.size)]
		at.native.transfer(a.memory, kernel.Pack, acc, pos)
		r.combine(stripOf(acc, p, r.size, r.size, len(acc)/r.size))
		at.back.transfer(a.memory, kernel.Unpack, acc, pos)
		p, pos = p[len(acc):], pos+len(acc)
	}
}

// combineBatches combines p into a typed loop whose first byte is mem, from
// where w stands.
func (a *Accumulator) combineBatches(w *walker, s *scratch, mem unsafe.Pointer, p []byte) {
	var b batch
	var rules [maxColumns]*rule
	for ; len(p) > 0; p = p[b.size:] {
		w.nextBatch(&b, &a.elementStream, min(len(p), rowsInCache))
		elements := 0
		for i, c := range b.columns[:b.width] {
			rules[i] = a.ruleOf(c.leaf)
			elements += c.size / rules[i].size
		}
		switch {
		case elements < min(b.rows, longRow)*b.width && b.hasApartRows():
			b.downColumns(&rules, mem, p)
		case b.rows > 1 && b.width == 1 && b.size < b.rows*longRow*rules[0].size && rules[0].scatter != nil:
			b.scattered(rules[0], s.offsets[:0], mem, p)
		default:
			b.alongRows(&rules, s, mem, p)
		}
	}
}

// longRow is the number of consecutive elements that pay for a call.
const longRow = 8

// downColumns combines a batch whose rows lie apart, with one call for each
// element of a row.
func (b *batch) downColumns(rules *[maxColumns]*rule, mem unsafe.Pointer, stream []byte) {
	offset, _ := b.row(0)
	for i, c := range b.columns[:b.width] {
		cells := strip{unsafe.Add(mem, offset+c.offset), unsafe.Pointer(&stream[c.pos]), b.loop.Stride(), b.rowSize, b.rows}
		for k := 0; k < c.size; k += rules[i].size {
			rules[i].combine(cells.from(k))
		}
	}
}

// scattered combines a batch of one column by listing its elements in offsets.
func (b *batch) scattered(r *rule, offsets []int, mem unsafe.Pointer, stream []byte) {
	for row := range b.rows {
		offset, size, _ := b.loop.Step(b.first + row)
		for end := offset + size; offset < end; offset += r.size {
			if len(offsets) == cap(offsets) {
				r.scatter(mem, offsets, unsafe.Pointer(&stream[0]))
				offsets, stream = offsets[:0], stream[len(offsets)*r.size:]
			}
			offsets = append(offsets, b.base+offset)
		}
	}
	r.scatter(mem, offsets, unsafe.Pointer(&stream[0]))
}

// alongRows combines a batch in stream order, with one call for each cell.
func (b *batch) alongRows(rules *[maxColumns]*rule, s *scratch, mem unsafe.Pointer, stream []byte) {
	for row := range b.rows {
		offset, size := b.row(row)
		for i := range b.width {
			c, r := &b.columns[i], rules[i]
			cell := strip{unsafe.Add(mem, offset+c.offset), unsafe.Pointer(&stream[c.pos]), r.size, r.size, 1}
			if n := min(c.size, size); n > r.size {
				cell.n = n / r.size
			}
			if c.leaf.Kind() == dataloop.KindContig {
				r.combine(cell)
				continue
			}
			// A pair with a gap between its members.
			pair, packed := cell.dst, s.native.sized(r.size)
			moveRange(kernel.Pack, c.leaf, pair, packed, 0)
			cell.dst = unsafe.Pointer(&packed[0])
			r.combine(cell)
			moveRange(kernel.Unpack, c.leaf, pair, packed, 0)
		}
		stream = stream[size:]
	}
}
