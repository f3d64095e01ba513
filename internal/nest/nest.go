package nest

import (
	"cmp"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/few"
)

// An Axis is a dimension without lists.
type Axis struct{ Count, Dst, Src int }

// Dim returns a as a kernel takes it.
func (a Axis) Dim() Dim { return Dim{Count: a.Count, Dst: a.Dst, Src: a.Src} }

// Mirrored returns a with its two sides exchanged.
func (a Axis) Mirrored() Axis { return Axis{a.Count, a.Src, a.Dst} }

// MaxAxes is the room in a [Nest], which lives on a stack. Callers loop over
// any further axes themselves.
const MaxAxes = 16

// A Nest is an item of Size consecutive bytes inside some axes. No axis has
// fewer than two steps, and none continues the one inside it on both sides.
type Nest struct {
	Size     int
	Dst, Src int // where the first item lies
	rank     int
	axes     [MaxAxes]Axis
}

// Axes returns the axes, innermost first.
func (n *Nest) Axes() []Axis { return n.axes[:n.rank] }

// Bytes returns the size of all items.
func (n *Nest) Bytes() int {
	size := n.Size
	for _, a := range n.Axes() {
		size *= a.Count
	}
	return size
}

// Span returns the distance from the lowest byte to just past the highest, on the side
// where that is larger.
func (n *Nest) Span() uint {
	var dst, src uint
	for _, a := range n.Axes() {
		dst, src = dst+uint(a.Count-1)*checked.Abs(a.Dst), src+uint(a.Count-1)*checked.Abs(a.Src)
	}
	return max(dst, src) + uint(n.Size)
}

// Wrap puts a around n. If a continues the outermost axis or the item on both sides, the
// two are fused. Wrap reports false if n has no room for another axis.
func (n *Nest) Wrap(a Axis) bool {
	inner := &n.axes[max(n.rank-1, 0)]
	switch {
	case a.Count == 1:
	case n.rank == 0 && a.Dst == n.Size && a.Src == n.Size:
		n.Size *= a.Count
	case n.rank > 0 && a.Dst == inner.Count*inner.Dst && a.Src == inner.Count*inner.Src:
		inner.Count *= a.Count
	case n.rank == MaxAxes:
		return false
	default:
		n.axes[n.rank] = a
		n.rank++
	}
	return true
}

// Remove takes axis i out of n, and returns it.
func (n *Nest) Remove(i int) Axis {
	a := n.axes[i]
	n.rank--
	for ; i < n.rank; i++ {
		n.axes[i] = n.axes[i+1]
	}
	return a
}

// Mirror exchanges the two sides, which turns packing into unpacking.
func (n *Nest) Mirror() {
	n.Dst, n.Src = n.Src, n.Dst
	for i := range n.Axes() {
		a := &n.axes[i]
		a.Dst, a.Src = a.Src, a.Dst
	}
}

// Flip makes axis i run the other way, over the same items.
func (n *Nest) Flip(i int) {
	a := &n.axes[i]
	n.Dst, n.Src = n.Dst+(a.Count-1)*a.Dst, n.Src+(a.Count-1)*a.Src
	a.Dst, a.Src = -a.Dst, -a.Src
}

// Sort orders and flips the axes so that the destination is written upwards,
// and fuses those that then continue each other.
func (n *Nest) Sort() {
	for i := range n.Axes() {
		if n.axes[i].Dst < 0 {
			n.Flip(i)
		}
		for ; i > 0 && n.axes[i].Dst < n.axes[i-1].Dst; i-- {
			n.axes[i], n.axes[i-1] = n.axes[i-1], n.axes[i]
		}
	}
	sorted := n.Axes()
	n.rank = 0
	for _, a := range sorted {
		n.Wrap(a)
	}
}

// SortByNearest orders the axes by the shorter of their two strides.
func (n *Nest) SortByNearest() {
	nearest := func(a Axis) uint { return min(checked.Abs(a.Dst), checked.Abs(a.Src)) }
	few.Sort(n.Axes(), func(a, b Axis) int { return cmp.Compare(nearest(a), nearest(b)) })
}

// Pair makes the zero nest n the copy from one layout to another, each given as the nest
// that packs it. It splits their axes into common factors. If it meets two axes that have
// none, such as rows of 2 and of 3, it stops, and n is only a prefix of the copy.
func (n *Nest) Pair(dst, src *Nest) {
	n.Size, n.Dst, n.Src = 1, dst.Src, src.Src
	to, from := Axis{Count: dst.Size, Src: 1}, Axis{Count: src.Size, Src: 1}
	for i, j := 0, 0; ; {
		count := min(to.Count, from.Count)
		if !n.Wrap(Axis{count, to.Src, from.Src}) || !dst.divide(&to, &i, count) || !src.divide(&from, &j, count) {
			return
		}
	}
}

// divide takes an inner factor out of a, which is what is left of the axis of n before
// axis *next. If that uses a up, a becomes axis *next. It reports whether pairing can go on.
func (n *Nest) divide(a *Axis, next *int, factor int) bool {
	switch outermost := *next == n.rank; {
	case a.Count > factor:
		// Only an outermost axis can drop a remainder and still be a prefix.
		whole := a.Count%factor == 0
		a.Count, a.Src = a.Count/factor, a.Src*factor
		return whole || outermost
	case outermost:
		return false
	}
	*a = n.axes[*next]
	*next++
	return true
}

// An Odometer counts through the steps of some axes, innermost first. The zero
// Odometer is at the first step.
type Odometer struct {
	Dst, Src int // the offsets of this step from the first one
	Index    [MaxAxes]int
}

// Next moves on to the next step, and reports whether there is one.
func (o *Odometer) Next(axes []Axis) bool {
	for i, a := range axes {
		if o.Index[i]++; o.Index[i] < a.Count {
			o.Dst, o.Src = o.Dst+a.Dst, o.Src+a.Src
			return true
		}
		o.Index[i] = 0
		o.Dst, o.Src = o.Dst-(a.Count-1)*a.Dst, o.Src-(a.Count-1)*a.Src
	}
	return false
}
