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

// join returns the box of steps that follow each other in the stream.
func join(steps []step) box {
	first := steps[0]
	if len(steps) == 1 {
		return box{first.at, first.pos, *first.shape}
	}
	steps = sortSteps(steps)
	l := &list{steps: steps}
	b := box{steps[0].at, first.pos - first.back(), shape{list: l}}
	for i := range steps {
		st := &steps[i]
		st.at, st.pos = st.at-b.at, st.pos-b.pos
		l.gap = max(l.gap, st.at-l.span, st.gap())
		l.span = max(l.span, st.at+st.span)
		l.runs += st.runs()
		if st.list != nil {
			l.depth = max(l.depth, st.list.depth)
		}
		st.end = l.span
		b.item += st.size()
	}
	l.depth++
	b.span = l.span
	return b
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
	lowest, used := slices.MinFunc(steps, byOffset).at, uint64(0)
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
