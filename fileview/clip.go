package fileview

import (
	"math"
	"sort"

	"github.com/ddt/ddt/segment"
)

// A window is file offsets [lo, hi).
type window struct{ lo, hi int64 }

// from returns the window of up to n bytes from lo on that stays inside w.
func (w window) from(lo, n int64) window { return window{lo, lo + min(n, w.hi-lo)} }

// noMoreData stands for the offset of the next data where there is none.
const noMoreData = math.MaxInt64

// A clipper finds the data of a window. Where elements are converted, each belongs
// whole to the window that holds its first byte, and so may end beyond it.
type clipper struct {
	converter *segment.Converter // knows where the elements begin; nil if any byte may be cut
	stack     axisStack

	window
	visit func(box) bool
	next  int64
}

// clip calls visit with boxes that hold the data of root in w, each byte of the
// stream once. A box is valid only during its call.
// clip stops if visit returns false, and otherwise returns the offset of the
// next data after w.
func (c *clipper) clip(root box, w window, visit func(box) bool) (next int64, finished bool) {
	c.window, c.visit, c.next, c.stack = w, visit, noMoreData, c.stack[:0]
	finished = c.box(root)
	return c.next, finished
}

func (c *clipper) box(b box) bool {
	switch {
	case b.at >= c.hi:
		c.next = min(c.next, b.at)
		return true
	case b.end() <= c.lo:
		return true
	case b.at >= c.lo && b.end() <= c.hi:
		return c.visit(b)
	case b.isRun():
		return c.run(b)
	case len(b.axes) == 0:
		return c.list(b)
	case b.list != nil && b.list.span/int64(len(b.list.steps)) > b.axes[0].stride:
		// An edge of the window would cut more repeats of the list than it has steps.
		return c.list(b)
	}
	return c.axis(b)
}

func (c *clipper) run(b box) bool {
	from, to := c.cut(b, c.lo), c.cut(b, c.hi)
	if to < b.item {
		c.next = min(c.next, b.at+to)
	}
	return from == to || c.visit(run(b.at+from, b.pos+from, to-from))
}

// cut returns how many bytes of the run b belong to windows before offset.
func (c *clipper) cut(b box, offset int64) int64 {
	n := min(max(offset-b.at, 0), b.item)
	if c.converter != nil && n > 0 && n < b.item {
		_, above := c.converter.Boundaries(b.pos + n)
		n = min(above-b.pos, b.item)
	}
	return n
}

// axis keeps the steps of the first axis that lie inside the window together, and
// clips each step that crosses an edge.
func (c *clipper) axis(b box) bool {
	a := b.axes[0]
	// below returns the number of steps that begin before offset.
	below := func(offset int64) int64 {
		switch {
		case offset <= b.at:
			return 0
		case offset > b.at+a.reach():
			return a.count
		}
		return (offset-b.at-1)/a.stride + 1
	}
	span := b.span - a.reach() // of one step
	firstInside, endInside, end := below(c.lo), below(c.hi-span+1), below(c.hi)
	if end < a.count {
		c.next = min(c.next, b.at+end*a.stride)
	}
	for i, top := below(c.lo-span+1), len(c.stack); i < end; c.stack = c.stack[:top] {
		to := i + 1
		if i == firstInside {
			to = max(to, endInside)
		}
		if !c.box(c.stack.steps(b, 0, i, to)) {
			return false
		}
		i = to
	}
	return true
}

func (c *clipper) list(b box) bool {
	steps, reach, top := b.list.steps, b.span-b.list.span, len(c.stack)
	if b.list.groups != nil && len(b.axes) == 0 {
		steps = b.list.groups
	}
	base := b.at - steps[0].at
	first := sort.Search(len(steps), func(i int) bool { return base+steps[i].end > c.lo-reach })
	for i := first; i < len(steps); i++ {
		st := &steps[i]
		switch at := base + st.at; {
		case at >= c.hi:
			c.next = min(c.next, at)
			return true
		case len(b.axes) == 0 && at >= c.lo && at+st.span <= c.hi: // the usual case, in short
			if !c.visit(box{at, b.pos + st.pos, *st.shape}) {
				return false
			}
		case !c.box(c.stack.member(&b, st)):
			return false
		}
		c.stack = c.stack[:top]
	}
	return true
}
