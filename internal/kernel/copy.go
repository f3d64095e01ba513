package kernel

import "unsafe"

// Steps is consecutive steps of a loop, as [Move] takes them.
type Steps struct {
	Plan         *Plan
	Mem          unsafe.Pointer // the loop's first byte
	First, Count int
}

// Copy moves src onto dst with no stream between them, if they are equal blocks
// in equal rows that are not crowded. Otherwise it reports false.
func Copy(m Mode, dst, src Steps) bool {
	to, from, n := dst.Plan, src.Plan, src.Count
	if dst.Count != n || to.shape != from.shape || to.nested != from.nested || to.size != from.size ||
		to.nested && to.count != from.count {
		return false
	}
	switch from.shape {
	case shapeContig:
		moveRun(m|Unpack, unsafe.Add(src.Mem, src.First), unsafe.Add(dst.Mem, dst.First), n)
	case shapeStrided:
		if from.crowded() || to.crowded() {
			return false
		}
		loop := nest{n, to.stride, from.stride, 1, 0, 0}
		if from.nested {
			loop = nest{from.count, to.stride, from.stride, n, to.rowStride, from.rowStride}
		}
		strided(from.tier, m, dst.start(), src.start(), from.size, &loop)
	case shapeTransposed, shapePlanar:
		if to.rowStride != from.rowStride {
			return false
		}
		if from.rowStride < 0 { // the same columns from the left
			dst.First, src.First = dst.First+n-1, src.First+n-1
		}
		copyRows(m, dst, src)
	default:
		return false
	}
	return true
}

// start returns the first byte of the first step of a strided loop.
func (s Steps) start() unsafe.Pointer {
	if s.Plan.nested {
		return unsafe.Add(s.Mem, s.First*s.Plan.rowStride)
	}
	return unsafe.Add(s.Mem, s.First*s.Plan.stride)
}

// crowded reports whether the items of p lie so close that two permutations, to
// a stream and back, beat moving each once.
func (p *Plan) crowded() bool { return p.group != nil && p.group.items > 6 }

// copyRows copies neighbouring columns of a matrix, of which the first is the
// leftmost. Two transposes cancel, so it goes along the rows.
func copyRows(m Mode, dst, src Steps) {
	to, from := dst.Plan, src.Plan
	for done, width := 0, src.Count*from.size; done < width; done += burstBytes {
		size := min(width-done, burstBytes)
		for r, most := 0, burstOf(size)/size; r < from.count; r += most {
			loop := nest{min(most, from.count-r), to.stride, from.stride, 1, 0, 0}
			strided(from.tier, m, unsafe.Add(dst.start(), r*to.stride+done), unsafe.Add(src.start(), r*from.stride+done), size, &loop)
		}
	}
}
