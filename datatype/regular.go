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

// repeatAt returns a copy of n at each of the offsets, if those form a nest.
func (n itemNest) repeatAt(offsets []int) (_ itemNest, ok bool) {
	n.offset += offsets[0]
	// Each round finds the innermost axis of the offsets that lie step apart in the list.
	for step := 1; step < len(offsets); {
		count, stride := 2, offsets[step]-offsets[0]
		for count*step < len(offsets) && offsets[count*step]-offsets[(count-1)*step] == stride {
			count++
		}
		if len(offsets)%(count*step) != 0 {
			return n, false
		}
		for i := step; i < len(offsets); i += step {
			if i%(count*step) != 0 && offsets[i]-offsets[i-step] != stride {
				return n, false
			}
		}
		n, step = n.repeat(count, stride), count*step
	}
	return n, true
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
		blockLen, blockLens, displs := d.blocks()
		var blocks []nestBlock
		for i, displ := range displs {
			if blockLens != nil {
				blockLen = blockLens[i]
			}
			blocks = appendBlock(blocks, nestBlock{displ * d.scale(), blockLen, d.old})
		}
		return r.readBlocks(blocks)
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

// A nestBlock is one block of a list or struct: count copies of old from offset on.
type nestBlock struct {
	offset, count int
	old           *desc
}

// appendBlock appends b unless it has no data.
func appendBlock(blocks []nestBlock, b nestBlock) []nestBlock {
	if b.count == 0 || b.old.size == 0 {
		return blocks
	}
	return append(blocks, b)
}

func (r *nestReader) readStruct(d *desc) (_ itemNest, ok bool) {
	var blocks []nestBlock
	for i, member := range d.members {
		count, offset := d.field(i)
		blocks = appendBlock(blocks, nestBlock{offset, count, member})
	}
	return r.readBlocks(blocks)
}

// readBlocks returns the nest of a list or struct. It has one if all blocks are
// copies of one nest, or else if they are once those that adjoin are joined.
func (r *nestReader) readBlocks(blocks []nestBlock) (_ itemNest, ok bool) {
	if n, ok := r.readEqualBlocks(blocks); ok {
		return n, true
	}
	joined := blocks[:1]
	for _, b := range blocks[1:] {
		if before := &joined[len(joined)-1]; b.offset-before.offset == before.count*b.old.extent && r.id(b.old) == r.id(before.old) {
			before.count += b.count
		} else {
			joined = append(joined, b)
		}
	}
	return r.readEqualBlocks(joined)
}

func (r *nestReader) readEqualBlocks(blocks []nestBlock) (_ itemNest, ok bool) {
	nestOf := func(b nestBlock) itemNest { return r.nestOf(b.old).repeat(b.count, b.old.extent) }
	first, offsets := nestOf(blocks[0]), make([]int, len(blocks))
	for i, b := range blocks {
		n := first
		if b.old != blocks[0].old || b.count != blocks[0].count {
			if n = nestOf(b); !slices.Equal(n.axes, first.axes) || r.id(n.item) != r.id(first.item) {
				return n, false
			}
		}
		offsets[i] = b.offset + n.offset - first.offset
	}
	return first.repeatAt(offsets)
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
