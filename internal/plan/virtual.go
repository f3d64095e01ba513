package plan

import (
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/nest"
)

// A virtual is a virtual axis: real axes that continue each other on one side of a copy,
// which is its own side. In its axes, Dst is the stride on its own side and Src that on
// the other. Its outermost real axis is cut into parts, and one offset list serves them all.
//
// This one has real axes of 3 and 5 steps, in parts of 2 steps. The last part takes the
// remainder too:
//
//	element   0 1 2   3 4 5 | 6 7 8   9 10 11   12 13 14
//	          inner         |
//	          part 0        | part 1, the longest
//
// For element e of a part, counted from the part's first element:
//
//	its offset on the own side   = e * step
//	its offset on the other side = offsets[e] = offsets[e%inner] + e/inner * last.Src
type virtual struct {
	step    int       // the stride of its elements on its own side
	inner   int       // the number of elements in one step of last
	last    nest.Axis // the outermost real axis
	parts   int       // the number of parts
	part    int       // the number of steps of last in every part but the final one
	longest int       // the most steps of last in any part
	wanted  int       // the number of elements that a part should have
	offsets []int     // the offset list, with room for listRoom*wanted/2 elements
}

// listRoom is the capacity of an offset list, in halves of the wanted length. A part may be
// half as long again as wanted, so that no short part is left over.
const listRoom = 3

func (v *virtual) length() int { return v.inner * v.last.Count }

func (v *virtual) isShort() bool { return v.length() < v.wanted }

// list extends the offset list over count steps of the outermost axis.
func (v *virtual) list(count int) {
	if v.inner == 1 {
		for i := range v.offsets[:min(count, len(v.offsets))] {
			v.offsets[i] = i * v.last.Src
		}
		return
	}
	for k := 1; k < count; k++ {
		step := v.offsets[k*v.inner:][:v.inner]
		for i, offset := range v.offsets[:len(step)] {
			step[i] = offset + k*v.last.Src
		}
	}
}

// other describes the other side of the elements from element first on: by a stride if v is
// one real axis and listed is false, and else by a list. Their offsets count from origin.
func (v *virtual) other(first int, listed bool) (stride int, list *int, origin int) {
	if v.inner == 1 && !listed {
		return v.last.Src, nil, first * v.last.Src
	}
	return 0, &v.offsets[first], 0
}

// cached returns how many elements of v the first cache is sure to hold the lines of, on
// the other side.
func (v *virtual) cached() int { return linesCached(v.offsets[1]) }

// grow moves the axis of x that continues v into it, and reports whether there
// is one. The destination of x is v's own side.
func (v *virtual) grow(x *nest.Nest) bool {
	for i, a := range x.Axes() {
		if checked.Abs(a.Dst) == uint(v.step*v.length()) {
			if a.Dst < 0 {
				x.Flip(i)
			}
			v.list(v.last.Count)
			v.inner, v.last = v.length(), x.Remove(i)
			return true
		}
	}
	return false
}

// lengthen makes the parts of v longer if the other virtual axis is short, so that a matrix
// is still worth a call. It does so only if v is one real axis, which needs no offset list,
// and if little but the other's elements lies between those of v, which bounds the pages.
func (v *virtual) lengthen(other *virtual) {
	if n := other.length(); v.inner == 1 && n <= maxNarrowAxis && n < v.length() && checked.Abs(v.last.Src) <= uint(2*n*other.step) {
		v.wanted = max(min(limit.Moves, narrowBytes/other.step)/n, v.wanted)
	}
}

// split cuts v into parts of about the wanted length, and returns the loop over them.
func (v *virtual) split() nest.Axis {
	if v.part = v.last.Count; v.length() > listRoom*v.wanted/2 {
		v.part = (v.wanted + v.inner/2) / v.inner
	}
	v.parts, v.longest = v.last.Count/v.part, v.part+v.last.Count%v.part
	if v.longest*v.inner > listRoom*v.wanted/2 {
		v.parts, v.longest = v.parts+1, v.part
	}
	v.list(v.longest)
	return nest.Axis{Count: v.parts, Dst: v.part * v.last.Dst, Src: v.part * v.last.Src}
}

// partAt returns the number of elements in part i. A part with fewer than least elements
// begins back steps of the outermost axis early, and overlaps the part before it.
func (v *virtual) partAt(i, least int) (length, back int) {
	steps := v.part
	if i == v.parts-1 {
		steps = v.last.Count - i*v.part
	}
	for (steps+back)*v.inner < least {
		back++
	}
	return (steps + back) * v.inner, back
}
