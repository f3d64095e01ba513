package fileview

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/ddt/ddt/dataloop"
)

// compile returns the box of a view that is not empty. It looks only at the parts
// of the loop that the view's section touches.
func (v *View) compile() box {
	l := v.typ.Loop()
	b := compiler{}.repeated(l, int64(v.typ.Extent()), v.first, v.end)
	b.at, b.pos = b.at+v.origin+int64(l.Offset()), b.pos-v.first
	return b
}

// A compiler turns ranges of loops into boxes. It compiles each range once, so
// what loops share, their boxes share. The place of a result counts from the first
// stream byte of the loop, both in the file and in the stream.
type compiler map[loopRange]*box

// A loopRange is stream bytes [from, to) of a loop, where from < to.
type loopRange struct {
	loop     *dataloop.Loop
	from, to int
}

func (c compiler) box(r loopRange) *box {
	if b := c[r]; b != nil {
		return b
	}
	var b box
	switch l := r.loop; l.Kind() {
	case dataloop.KindContig:
		b = run(int64(r.from), int64(r.from), int64(r.to-r.from))
	case dataloop.KindVector:
		_, _, child := l.Step(0)
		b = c.repeated(child, int64(l.Stride()), int64(r.from), int64(r.to))
	default:
		b = c.listed(r)
	}
	c[r] = &b
	return &b
}

// repeated compiles bytes [from, to) of endless copies of l that lie stride apart:
// the end of one copy, whole copies, and the start of another.
func (c compiler) repeated(l *dataloop.Loop, stride, from, to int64) box {
	size := int64(l.Size())
	if l.Kind() == dataloop.KindContig && stride == size {
		return run(from, from, to-from)
	}
	var steps []step
	for from < to {
		i, skip := from/size, from%size
		n := min(size-skip, to-from)
		b := *c.box(loopRange{l, int(skip), int(skip + n)})
		if count := (to - from) / size; skip == 0 && count > 1 {
			b, n = b.repeat(axis{count, stride, size}), count*size
		}
		steps = append(steps, step{at: b.at + i*stride, pos: b.pos + i*size, shape: &b.shape})
		from += n
	}
	return join(steps)
}

// repeat returns b with one more axis, whose stride may be negative.
func (b box) repeat(a axis) box {
	if a.stride < 0 {
		b.at, b.pos = b.at+a.reach(), b.pos+(a.count-1)*a.pitch
		a.stride, a.pitch = -a.stride, -a.pitch
	}
	b.axes, b.span = append([]axis{a}, b.axes...), b.span+a.reach()
	slices.SortStableFunc(b.axes, byFallingStride)
	return b
}

// listed compiles a range of an irregular loop.
func (c compiler) listed(r loopRange) box {
	first, start := r.loop.Find(r.from)
	last, _ := r.loop.Find(r.to - 1)
	steps := make([]step, 0, last-first+1)
	var known loopRange
	var b *box
	for i := first; i <= last; i++ {
		offset, size, child := r.loop.Step(i)
		if part := (loopRange{child, max(r.from-start, 0), min(size, r.to-start)}); part != known {
			known, b = part, c.box(part)
		}
		steps = append(steps, step{at: int64(offset) + b.at, pos: int64(start) + b.pos, shape: &b.shape})
		start += size
	}
	return join(steps)
}

const (
	// groupSize is the steps in a group of a long list.
	groupSize = 256
	// A hoisted axis makes its list loose, and a loose list is moved step by step. That
	// is fast only if the axis has minHoisted steps or more.
	minHoisted = 64
)

// join returns the box of steps that follow each other in the stream.
func join(steps []step) box {
	first := steps[0]
	if len(steps) == 1 {
		return box{first.at, first.pos, *first.shape}
	}
	steps = sortSteps(steps)
	start := first.pos - first.back()
	common, hoisted := hoist(steps)
	for i, end := 0, steps[0].at; i < len(steps); i++ {
		end = max(end, steps[i].at+steps[i].span)
		steps[i].pos, steps[i].end = steps[i].pos-start, end
	}
	b := box{at: steps[0].at, pos: start}
	if len(steps) <= groupSize {
		b.shape = listOf(steps, hoisted)
	} else {
		groups := make([]step, 0, len(steps)/groupSize+1)
		for group := range slices.Chunk(steps, groupSize) {
			s := listOf(group, hoisted)
			groups = append(groups, step{group[0].at, 0, &s, group[len(group)-1].end})
		}
		b.shape = listOf(groups, hoisted)
		b.list.steps, b.list.groups = steps, groups
	}
	if hoisted {
		return b.repeat(common)
	}
	return b
}

// hoist removes the first axis from sorted steps that all have it and that interleave
// along it, as picked columns of a matrix do. With that axis around the list, each
// row of the file is one item, and a survey need not look at every run.
func hoist(steps []step) (common axis, hoisted bool) {
	if len(steps[0].axes) == 0 || steps[0].axes[0].count < minHoisted {
		return axis{}, false
	}
	common = steps[0].axes[0]
	differs := func(st step) bool { return len(st.axes) == 0 || st.axes[0] != common }
	if steps[len(steps)-1].at-steps[0].at >= common.stride || slices.ContainsFunc(steps, differs) {
		return axis{}, false
	}
	var whole, inner *shape
	for i := range steps {
		if steps[i].shape != whole {
			whole = steps[i].shape
			inner = &shape{whole.axes[1:], whole.item, whole.list, whole.span - common.reach()}
		}
		steps[i].shape = inner
	}
	return common, true
}

// listOf returns the shape of sorted steps.
func listOf(steps []step, loose bool) shape {
	l, size := &list{steps: steps, depth: 1, loose: loose}, int64(0)
	var stepRuns, stepSize int64
	for i := range steps {
		st := &steps[i]
		at := st.at - steps[0].at
		if i == 0 || st.shape != steps[i-1].shape {
			l.gap, stepRuns, stepSize = max(l.gap, st.gap()), st.runs(), st.size()
		}
		l.gap, l.span = max(l.gap, at-l.span), max(l.span, at+st.span)
		l.runs += stepRuns
		if st.list != nil {
			l.depth, l.loose = max(l.depth, st.list.depth+1), l.loose || st.list.loose
		}
		size += stepSize
	}
	return shape{item: size, list: l, span: l.span}
}

// sortSteps returns steps by rising offset, in the same slice or another. For a long
// list of short rows, sorting by comparisons would take a fifth as long as reading
// them, so it uses a radix sort.
func sortSteps(steps []step) []step {
	const digitBits, fewSteps = 8, 64
	byOffset := func(a, b step) int { return cmp.Compare(a.at, b.at) }
	if len(steps) <= fewSteps || slices.IsSortedFunc(steps, byOffset) {
		slices.SortFunc(steps, byOffset)
		return steps
	}
	lowest, used := steps[0].at, uint64(0)
	for i := range steps {
		lowest = min(lowest, steps[i].at)
	}
	for i := range steps {
		used |= uint64(steps[i].at - lowest)
	}
	spare := make([]step, len(steps))
	for shift := bits.TrailingZeros64(used); used>>shift != 0; shift += digitBits {
		digit := func(st *step) uint8 { return uint8((st.at - lowest) >> shift) }
		var starts [1 << digitBits]int
		for i := range steps {
			starts[digit(&steps[i])]++
		}
		sum := 0
		for d, n := range starts {
			starts[d], sum = sum, sum+n
		}
		for i := range steps {
			start := &starts[digit(&steps[i])]
			spare[*start] = steps[i]
			*start++
		}
		steps, spare = spare, steps
	}
	return steps
}
