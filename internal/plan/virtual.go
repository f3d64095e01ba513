package plan

import (
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/nest"
)

// A virtual is a virtual axis: real axes that continue each other on its own
// side. In them, Dst is that side. The outermost is taken a part at a time, and
// every part has the same table.
type virtual struct {
	step    int       // on its own side
	inner   int       // elements in one step of last
	last    nest.Axis // the outermost
	longest int       // steps of last in the last part, if that takes a short remainder too
	parts   int
	part    int   // steps of last in a part
	wanted  int   // length of a part, which can be half as long again
	offsets []int // of the elements of a part, on the other side
}

// tableRoom is the entries of a table, in halves of the wanted length.
const tableRoom = 3

func (v *virtual) length() int { return v.inner * v.last.Count }

func (v *virtual) isShort() bool { return v.length() < v.wanted }

// tabulate extends the table over count steps of the outermost axis.
func (v *virtual) tabulate(count int) {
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

// other returns the other side of the elements from first on, and their origin. It
// is a stride if one will do, unless it has to be listed.
func (v *virtual) other(first int, listed bool) (stride int, list *int, origin int) {
	if v.inner == 1 && !listed {
		return v.last.Src, nil, first * v.last.Src
	}
	return 0, &v.offsets[first], 0
}

// cached returns how many of its elements' lines on the other side the first
// cache is sure to hold.
func (v *virtual) cached() int { return linesCached(v.offsets[1]) }

// grow moves the axis of x that continues v into it, and reports whether there
// is one. The destination of x is v's own side.
func (v *virtual) grow(x *nest.Nest) bool {
	for i, a := range x.Axes() {
		if checked.Abs(a.Dst) == uint(v.step*v.length()) {
			if a.Dst < 0 {
				x.Flip(i)
			}
			v.tabulate(v.last.Count)
			v.inner, v.last = v.length(), x.Remove(i)
			return true
		}
	}
	return false
}

// lengthen makes the parts of v longer if the other virtual axis is short, so that
// a matrix is still worth a call. That takes no table if v is one real axis, and
// few pages if the other's elements are all that lies between its own.
func (v *virtual) lengthen(other *virtual) {
	if n := other.length(); v.inner == 1 && n <= minBand && n < v.length() && checked.Abs(v.last.Src) <= uint(2*n*other.step) {
		v.wanted = max(min(maxCallMoves, narrowBytes/other.step)/n, v.wanted)
	}
}

// split cuts v into parts of about the wanted length, and returns the loop over them.
func (v *virtual) split() nest.Axis {
	if v.part = v.last.Count; v.length() > tableRoom*v.wanted/2 {
		v.part = (v.wanted + v.inner/2) / v.inner
	}
	v.parts, v.longest = v.last.Count/v.part, v.part+v.last.Count%v.part
	if v.longest*v.inner > tableRoom*v.wanted/2 {
		v.parts, v.longest = v.parts+1, v.part
	}
	v.tabulate(v.longest)
	return nest.Axis{Count: v.parts, Dst: v.part * v.last.Dst, Src: v.part * v.last.Src}
}

// partAt returns the length of part i, which has at least least elements, and how
// many steps of the outermost axis it begins early for that.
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
