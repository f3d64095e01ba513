package kernel

import (
	"math/bits"
	"unsafe"

	"github.com/ddt/ddt/internal/checked"
)

// The most memory and stream bytes that one permutation covers: with
// AVX-512's VPERMT2B, and with the 16-byte table lookups of AVX2 and NEON.
const (
	permuteSpan, permuteSize = 128, 64
	shuffleSpan, shuffleSize = 64, 16
)

// A window is a byte permutation between a short span of memory and a few
// consecutive bytes of the stream. The assembly knows its layout.
type window struct {
	pack    [permuteSize]byte // stream byte i is memory byte pack[i]
	unpack  [permuteSpan]byte // memory byte i, if it is data, is stream byte unpack[i]
	memMask [2]uint64         // the memory bytes that are data

	offset     int // of memory byte 0, from the first byte of the first item
	size, span int
}

// fill sets w to n items that lie stride apart and consist of blocks.
func (w *window) fill(blocks []Block, n, stride int) {
	lo, hi := bounds(blocks)
	reach := (n - 1) * stride
	w.offset, w.span = lo+min(reach, 0), hi-lo+max(reach, -reach)
	size := 0
	for i := range n {
		for _, b := range blocks {
			from := i*stride + b.Offset - w.offset
			mask := uint64(1)<<b.Size - 1
			if from < 64 {
				w.memMask[0] |= mask << from
				w.memMask[1] |= mask >> (64 - from)
			} else {
				w.memMask[1] |= mask << (from - 64)
			}
			for at := from; at < from+b.Size; at++ {
				w.pack[size], w.unpack[at] = byte(at), byte(size)
				size++
			}
		}
	}
	w.size = size
}

// overlaps reports whether w names a memory byte twice. Then unpack does not
// tell which memory bytes a part of the stream has.
func (w *window) overlaps() bool {
	return bits.OnesCount64(w.memMask[0])+bits.OnesCount64(w.memMask[1]) < w.size
}

func bounds(blocks []Block) (lo, hi int) {
	lo, hi = blocks[0].Offset, blocks[0].Offset
	for _, b := range blocks {
		lo, hi = min(lo, b.Offset), max(hi, b.Offset+b.Size)
	}
	return lo, hi
}

// fitWindow returns as many of the first blocks as fit one window, and their size.
func fitWindow(blocks []Block) (fit []Block, size int) {
	lo, hi := blocks[0].Offset, blocks[0].Offset
	for i, b := range blocks {
		if lo, hi = min(lo, b.Offset), max(hi, b.Offset+b.Size); hi-lo > permuteSpan || size+b.Size > permuteSize {
			return blocks[:i], size
		}
		size += b.Size
	}
	return blocks, size
}

// permutePays reports whether one permutation beats moving n items one by one,
// which consist of blocks and have size bytes in all. A full vector always
// does: it halves the stores of even the simplest pair.
func permutePays(n int, blocks []Block, size int) bool {
	pieces := n * len(blocks)
	return pieces >= 3 && n*moves(blocks) >= 4 || pieces >= 2 && size == permuteSize
}

// A group is a window over several whole items.
type group struct {
	window
	items int

	// A shuffle loads and stores whole vectors. So that it stays inside the
	// items that it was asked for, slack more items must follow the last group.
	loads, slack int
}

// addGroup gives p, whose item consists of blocks, a group if one pays.
func (p *Plan) addGroup(blocks []Block) {
	span, size := permuteSpan, permuteSize
	if p.tier != AVX512 {
		span, size = shuffleSpan, shuffleSize
	}
	lo, hi := bounds(blocks)
	if p.tier == Go || p.size > size || hi-lo > span || p.stride == 0 || checked.Abs(p.stride) > uint(span) {
		return
	}
	step := max(p.stride, -p.stride)
	items := min(size/p.size, (span-(hi-lo))/step+1, p.count)
	loads := ((items-1)*step + hi - lo + shuffleSize - 1) / shuffleSize
	if p.tier == AVX512 && (items < 2 || !permutePays(items, blocks, items*p.size)) ||
		p.tier != AVX512 && items*moves(blocks) < 2*loads {
		return
	}

	g := &group{items: items, loads: loads}
	g.fill(blocks, items, p.stride)
	if p.tier == AVX512 {
		if g.overlaps() {
			return
		}
		p.cuts = true
	} else {
		overread := loads*shuffleSize - g.span
		g.slack = max((overread+step-1)/step, (shuffleSize-g.size+p.size-1)/p.size)
		if p.stride < 0 { // later items lie below, so that is where to overread
			g.offset -= overread
			for i := range g.size {
				g.pack[i] += byte(overread)
			}
		}
	}
	p.group, p.burst = g, burstOf(g.size)
}

// permuteGroups moves n stream bytes of each row of loop, from byte from of its
// first group on.
func (p *Plan) permuteGroups(m Mode, stream, mem unsafe.Pointer, from, n int, loop *nest) {
	g := p.group
	loop.setItems(m, n, g.size, g.items*p.stride)
	dst, src := m.orient(stream, mem)
	permute(p.tier, m, dst, src, &g.window, from, loop)
}

// moveGroups moves as many of the first n items in each row of loop as groups
// can, and returns their number. It leaves only the rows of loop as they were.
func (p *Plan) moveGroups(m Mode, stream, mem unsafe.Pointer, n int, loop *nest) int {
	if p.tier == AVX512 {
		p.permuteGroups(m, stream, mem, 0, n*p.size, loop)
		return n
	}
	g := p.group
	index := &g.pack[0]
	if m.unpacks() {
		// Without masked stores, only a window that has no gap can be unpacked.
		if g.memMask[0] != 1<<shuffleSize-1 || g.size != shuffleSize {
			return 0
		}
		index = &g.unpack[0]
	}
	groups, _ := divide(max(n-g.slack, 0), g.items)
	if groups > 0 {
		loop.setItems(m, groups, g.size, g.items*p.stride)
		dst, src := m.orient(stream, unsafe.Add(mem, g.offset))
		shuffle(p.tier, dst, src, index, g.loads, loop)
	}
	return groups * g.items
}
