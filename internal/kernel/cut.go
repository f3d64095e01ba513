package kernel

import "unsafe"

// Cuts reports whether p can begin and end inside a step, with [MoveBytes].
func Cuts(p *Plan) bool { return p.cuts }

// MoveBytes is [Move] for the n > 0 stream bytes from pos on. In a range as short
// as a packet, taking the first and last step apart costs more than moving all.
func MoveBytes(p *Plan, m Mode, stream, mem unsafe.Pointer, pos, n int) {
	switch g := p.group; {
	case p.shape == shapeContig:
		moveRun(m, stream, unsafe.Add(mem, pos), n)
	case g != nil && p.tier == AVX512:
		var loop nest
		loop.rows = 1
		first, into := divide(pos, g.size)
		p.permuteGroups(m, stream, unsafe.Add(mem, first*g.items*p.stride), into, n, &loop)
	default:
		p.cutBlocks(m, stream, mem, pos, n)
	}
}

// cutBlocks is [MoveBytes] for equal blocks.
func (p *Plan) cutBlocks(m Mode, stream, mem unsafe.Pointer, pos, n int) {
	first, into := divide(pos, p.size)
	end, tail := divide(pos+n, p.size)
	if into > 0 {
		moveRun(m, stream, unsafe.Add(mem, p.offset(first)+into), min(p.size-into, n))
		first++
	}
	if first < end {
		Move(p, m, unsafe.Add(stream, first*p.size-pos), mem, first, end-first)
	}
	if tail > 0 && first <= end {
		moveRun(m, unsafe.Add(stream, n-tail), unsafe.Add(mem, p.offset(end)), tail)
	}
}

// offset returns where item i of a row lies.
func (p *Plan) offset(i int) int {
	if p.shape == shapeListed {
		return int(p.table[i])
	}
	return i * p.stride
}

// divide takes numbers that are not negative, for which division is faster.
func divide(a, b int) (quotient, rest int) { return int(uint(a) / uint(b)), int(uint(a) % uint(b)) }
