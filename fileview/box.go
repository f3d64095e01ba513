package fileview

import (
	"cmp"
	"slices"
)

// A box is one item, repeated along any number of axes. A loop is ordered by the
// stream, but a box by the file: each axis ascends there, and says how far a step
// moves in the stream. The item with indexes i[k] lies at
//
//	file offset      at  + Σ i[k]·axes[k].stride
//	stream position  pos + Σ i[k]·axes[k].pitch
//
// No box is empty, and both ends of each run lie between elements, unless a section
// splits one.
type box struct {
	at, pos int64
	shape
}

// A shape is a box without its place.
type shape struct {
	axes []axis // by falling stride; each has at least two steps
	item int64  // the size of the item
	list *list  // nil if the item is a run: consecutive both in the file and in the stream
	span int64  // from the lowest byte in the file to just past the highest
}

type axis struct {
	count  int64
	stride int64 // in the file; never negative
	pitch  int64 // in the stream; negative where the type runs backwards through the file
}

// reach returns the distance in the file between the first step and the last.
func (a axis) reach() int64 { return (a.count - 1) * a.stride }

// A list is an irregular item.
type list struct {
	steps []step // by rising offset
	// A long list has its steps again in groups, each of which is a list. A survey
	// passes over a group as fast as over a step. A group is never repeated along an
	// axis, so it does not matter whether it is loose.
	groups []step

	span  int64
	gap   int64 // no gap between its runs is longer
	runs  int64
	depth int  // lists in lists, this one included
	loose bool // its bytes are not consecutive in the stream
}

// A step is a box in a list. The list's place in the file is that of its first step,
// and only differences between the offsets of steps count. Positions in the stream
// count from the list's.
type step struct {
	at, pos int64
	*shape
	end int64 // the highest end of this step and all before it
}

func run(at, pos, size int64) box { return box{at, pos, shape{item: size, span: size}} }

func (b box) end() int64 { return b.at + b.span }

func (s *shape) isRun() bool { return s.list == nil && len(s.axes) == 0 }

// items returns how often the item is repeated.
func (s *shape) items() int64 {
	n := int64(1)
	for _, a := range s.axes {
		n *= a.count
	}
	return n
}

func (s *shape) size() int64 { return s.items() * s.item }

func (s *shape) runs() int64 {
	if s.list != nil {
		return s.items() * s.list.runs
	}
	return s.items()
}

// gap returns a length that no gap between the runs of s exceeds.
func (s *shape) gap() int64 {
	gap, span := int64(0), s.item
	if s.list != nil {
		gap, span = s.list.gap, s.list.span
	}
	for _, a := range slices.Backward(s.axes) {
		gap, span = max(gap, a.stride-span), span+a.reach()
	}
	return gap
}

// An axisStack is room for the axes of the boxes that a recursion makes on its way
// down. Each caller cuts the stack back to the length that it found.
type axisStack []axis

// steps returns steps [from, to) of axis k of b.
func (s *axisStack) steps(b box, k int, from, to int64) box {
	a := b.axes[k]
	b.at, b.pos, b.span = b.at+from*a.stride, b.pos+from*a.pitch, b.span-a.reach()
	if k == 0 && to-from == 1 {
		b.axes = b.axes[1:]
		return b
	}
	start := len(*s)
	*s = append(*s, b.axes[:k]...)
	if a.count = to - from; a.count > 1 {
		*s = append(*s, a)
		b.span += a.reach()
	}
	*s = append(*s, b.axes[k+1:]...)
	b.axes = (*s)[start:]
	return b
}

// member returns one step of the list of b, repeated along the axes of b.
func (s *axisStack) member(b *box, st *step) box {
	m := box{b.at + st.at - b.list.steps[0].at, b.pos + st.pos, *st.shape}
	if len(b.axes) > 0 {
		start := len(*s)
		*s = append(append(*s, b.axes...), m.axes...)
		m.axes, m.span = (*s)[start:], m.span+b.span-b.list.span
		slices.SortStableFunc(m.axes, byFallingStride)
	}
	return m
}

func byFallingStride(a, b axis) int { return cmp.Compare(b.stride, a.stride) }

// parts cuts b, which is not a run, into the steps of its first axis or else of its
// list, and yields them by rising offset.
func (b box) parts(yield func(box) bool) {
	if len(b.axes) == 0 {
		for i := range b.list.steps {
			if st := &b.list.steps[i]; !yield(box{b.at + st.at - b.list.steps[0].at, b.pos + st.pos, *st.shape}) {
				return
			}
		}
		return
	}
	a := b.axes[0]
	b.axes, b.span = b.axes[1:], b.span-a.reach()
	for i := int64(0); i < a.count && yield(b); i++ {
		b.at, b.pos = b.at+a.stride, b.pos+a.pitch
	}
}

// back returns how far before pos the stream of a box begins.
func (s *shape) back() (n int64) {
	for _, a := range s.axes {
		n -= (a.count - 1) * min(a.pitch, 0)
	}
	return n
}
