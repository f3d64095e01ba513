package datatype

// This file reads a type as a nest: copies of one item, at the offsets that some
// nested loops give. Tile's order depends on the result, so the rules here are part
// of a format, which docs/formats.md states. For that reason they read the
// constructors' arguments, and not the loops that the optimiser makes of them.

import (
	"encoding/binary"
	"slices"
)

// A nestAxis is one loop: count steps that lie stride bytes apart.
type nestAxis struct{ count, stride int }

// An itemNest is a type map without its markers. It has a copy of item at
//
//	offset + i[0]*axes[0].stride + i[1]*axes[1].stride + ...
//
// for all indexes i, of which i[0] varies fastest. Every axis has at least two
// steps, and none merely continues the axis before it.
type itemNest struct {
	item   *desc
	offset int
	axes   []nestAxis
}

// repeat returns count copies of n that lie stride bytes apart.
func (n itemNest) repeat(count, stride int) itemNest {
	if count == 1 {
		return n
	}
	n.axes = slices.Clone(n.axes)
	if outer := len(n.axes) - 1; outer >= 0 && n.axes[outer].isContinuedBy(stride) {
		n.axes[outer].count *= count
	} else {
		n.axes = append(n.axes, nestAxis{count, stride})
	}
	return n
}

// isContinuedBy reports whether stride is count times the stride of x. It divides,
// since the product can overflow.
func (x nestAxis) isContinuedBy(stride int) bool {
	return stride%x.count == 0 && stride/x.count == x.stride
}

// joinNests returns the nest that has the items of all blocks, in order. It fails
// unless each block is some consecutive steps of one axis of that nest. The blocks
// must have the same item, and are overwritten.
//
// Each round finds the fastest axis that is left, and takes it out of the blocks.
func joinNests(blocks []itemNest) (n itemNest, ok bool) {
	n = itemNest{item: blocks[0].item, offset: blocks[0].offset}
	for len(blocks) > 1 || len(blocks[0].axes) > 0 {
		row := firstRow(blocks)
		if row.count < 2 {
			return n, false
		}
		if blocks, ok = takeRows(blocks, row); !ok {
			return n, false
		}
		n = n.repeat(row.count, row.stride)
	}
	return n, true
}

// stepsAlong returns the number of items of n if they lie in one line, stride bytes
// apart. Otherwise it returns 0.
func (n itemNest) stepsAlong(stride int) int {
	switch {
	case len(n.axes) == 0:
		return 1
	case len(n.axes) == 1 && n.axes[0].stride == stride:
		return n.axes[0].count
	}
	return 0
}

// firstRow returns the evenly spaced items with which the blocks begin.
func firstRow(blocks []itemNest) (row nestAxis) {
	switch first := blocks[0]; len(first.axes) {
	case 0:
		row.stride = blocks[1].offset - first.offset
	case 1:
		row.stride = first.axes[0].stride
	default:
		return first.axes[0]
	}
	for i, b := range blocks {
		steps := b.stepsAlong(row.stride)
		if steps == 0 || i > 0 && !b.continues(blocks[0].offset, row) {
			break
		}
		row.count += steps
	}
	return row
}

// continues reports whether n begins one step after the row that begins at offset.
func (n itemNest) continues(offset int, row nestAxis) bool {
	return row.isContinuedBy(n.offset - offset)
}

// takeRows replaces each row of items in the blocks by its first item. It fails unless
// every block is whole rows, or is a part of one row.
func takeRows(blocks []itemNest, row nestAxis) (_ []itemNest, ok bool) {
	rows, begun := blocks[:0], nestAxis{stride: row.stride}
	for _, b := range blocks {
		steps := b.stepsAlong(row.stride)
		switch {
		case begun.count == 0 && len(b.axes) > 0 && b.axes[0] == row:
			b.axes = b.axes[1:]
			rows = append(rows, b)
			continue
		case steps == 0 || steps > row.count-begun.count:
			return nil, false
		case begun.count == 0:
			rows = append(rows, itemNest{item: b.item, offset: b.offset})
		case !b.continues(rows[len(rows)-1].offset, begun):
			return nil, false
		}
		begun.count = (begun.count + steps) % row.count
	}
	return rows, begun.count == 0
}

// A nestReader finds the nests of types. It reads each description once.
type nestReader struct {
	nests map[*desc]itemNest
	ids   map[*desc]int
	calls map[string]int // the id of each call of a constructor
}

func newNestReader() *nestReader {
	return &nestReader{make(map[*desc]itemNest), make(map[*desc]int), make(map[string]int)}
}

// nestOf returns the nest of d, which has data. If d is irregular, it is the one
// item of its nest.
func (r *nestReader) nestOf(d *desc) itemNest {
	n, ok := r.nests[d]
	if !ok {
		if n, ok = r.read(d); !ok {
			n = itemNest{item: d}
		}
		r.nests[d] = n
	}
	return n
}

func (r *nestReader) read(d *desc) (_ itemNest, ok bool) {
	switch {
	case d.basic != nil:
		return itemNest{}, false
	case d.by == ByStruct:
		return r.readStruct(d)
	}
	n := r.nestOf(d.old)
	switch d.by {
	case ByContiguous:
		n = n.repeat(d.nums[0], d.old.extent)
	case ByVector, ByHVector:
		n = n.repeat(d.nums[1], d.old.extent).repeat(d.nums[0], d.nums[2]*d.scale())
	case ByIndexed, ByHIndexed, ByIndexedBlock, ByHIndexedBlock:
		return r.readIndexed(d)
	case BySubarray, ByDarray:
		stride := d.old.extent
		for _, x := range d.axes(nil) {
			n.offset += x.start * stride
			switch {
			case x.step == x.blockLen: // one process has all blocks
				n = n.repeat(x.blocks*x.blockLen+x.tail, stride)
			case x.tail > 0:
				return n, false
			default:
				n = n.repeat(x.blockLen, stride).repeat(x.blocks, x.step*stride)
			}
			stride *= x.size
		}
	}
	return n, true
}

// block returns the nest of count copies of old, from offset on.
func (r *nestReader) block(offset, count int, old *desc) itemNest {
	n := r.nestOf(old).repeat(count, old.extent)
	n.offset += offset
	return n
}

func (r *nestReader) readIndexed(d *desc) (_ itemNest, ok bool) {
	blockLen, blockLens, displs := d.blocks()
	blocks := make([]itemNest, 0, len(displs))
	for i, displ := range displs {
		if blockLens != nil {
			blockLen = blockLens[i]
		}
		if blockLen > 0 {
			blocks = append(blocks, r.block(displ*d.scale(), blockLen, d.old))
		}
	}
	return joinNests(blocks)
}

func (r *nestReader) readStruct(d *desc) (_ itemNest, ok bool) {
	var blocks []itemNest
	for i, member := range d.members {
		count, offset := d.field(i)
		if count == 0 || member.size == 0 {
			continue
		}
		b := r.block(offset, count, member)
		if len(blocks) > 0 && r.id(b.item) != r.id(blocks[0].item) {
			return itemNest{}, false
		}
		blocks = append(blocks, b)
	}
	return joinNests(blocks)
}

// id returns a number that two descriptions share if they were built by the same
// calls. Comparing pointers would not do: a type that is sent in the notation
// arrives with a separate description for each use of a part.
func (r *nestReader) id(d *desc) int {
	if id, ok := r.ids[d]; ok {
		return id
	}
	numbers := slices.Concat([]int{int(d.by), len(d.ints)}, d.nums[:], d.ints)
	name := ""
	if d.basic != nil && d.members == nil {
		numbers, name = []int{int(ByBasic), int(d.basic.kind), d.size, d.align}, d.basic.name
	} else if d.members == nil {
		numbers = append(numbers, r.id(d.old))
	}
	for _, member := range d.members {
		numbers = append(numbers, r.id(member))
	}
	var call []byte
	for _, n := range numbers {
		call = binary.AppendVarint(call, int64(n))
	}
	key := string(call) + name
	if _, ok := r.calls[key]; !ok {
		r.calls[key] = len(r.calls)
	}
	r.ids[d] = r.calls[key]
	return r.ids[d]
}
