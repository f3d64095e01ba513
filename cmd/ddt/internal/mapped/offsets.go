package mapped

import (
	"sort"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
)

// offsets translates between positions in the native stream and in a
// representation, whose elements may have other sizes.
type offsets struct {
	size       int64 // in the representation
	nativeSize int

	// These are nil where the stream is not converted.
	representation *datatype.Representation
	typed          *dataloop.Loop
	sizes          map[*dataloop.Loop]int64   // of one step of a regular loop, or one element of a tagged one
	starts         map[*dataloop.Loop][]int64 // of each step of an indexed or struct loop
}

func newOffsets(l Layout) (*offsets, error) {
	native, err := l.Type.PackSize(l.Count)
	if err != nil || l.Representation == nil {
		return &offsets{size: int64(native), nativeSize: native}, err
	}
	size, err := l.Representation.PackSize(l.Type, l.Count)
	if err != nil {
		return nil, err
	}
	typed, _, err := l.Type.TypedProgram().Repeat(l.Count)
	return &offsets{
		size: int64(size), nativeSize: native, representation: l.Representation, typed: typed,
		sizes: map[*dataloop.Loop]int64{}, starts: map[*dataloop.Loop][]int64{},
	}, err
}

// external returns where the element that holds native position pos begins.
func (o *offsets) external(pos int) int64 {
	return o.measure(o.typed, pos)
}

// measure returns the length in the stream of the first n bytes of l, which is
// a part of the typed loop if there is one.
func (o *offsets) measure(l *dataloop.Loop, n int) int64 {
	if o.typed == nil {
		return int64(n)
	}
	return o.prefix(l, n)
}

// native returns where the first element that begins at or after off does so.
func (o *offsets) native(off int64) int {
	if o.typed == nil {
		return int(off)
	}
	return sort.Search(o.nativeSize, func(pos int) bool { return o.external(pos) >= off })
}

// floor returns where the element that holds off begins.
func (o *offsets) floor(off int64) int64 {
	pos := o.native(off)
	if o.external(pos) == off {
		return off
	}
	return o.external(pos - 1)
}

// prefix returns the converted size of the whole elements in the first n bytes
// of l.
func (o *offsets) prefix(l *dataloop.Loop, n int) int64 {
	if n == 0 {
		return 0
	}
	if element, ok := l.Element().(*datatype.Type); ok {
		if _, ok := o.sizes[l]; !ok {
			size, _ := o.representation.PackSize(element, 1) // it worked for the whole type
			o.sizes[l] = int64(size)
		}
		return int64(n/element.Size()) * o.sizes[l]
	}
	step, start := l.Find(n)
	_, _, child := l.Step(step)
	return o.stepStart(l, step) + o.prefix(child, n-start)
}

// stepStart returns the converted size of the steps of l before the given one.
func (o *offsets) stepStart(l *dataloop.Loop, step int) int64 {
	if kind := l.Kind(); kind == dataloop.KindVector || kind == dataloop.KindBlockIndexed {
		if _, ok := o.sizes[l]; !ok {
			_, size, child := l.Step(0)
			o.sizes[l] = o.prefix(child, size)
		}
		return int64(step) * o.sizes[l]
	}
	starts, ok := o.starts[l]
	if !ok {
		starts = make([]int64, l.Count()+1)
		for i := range l.Count() {
			_, size, child := l.Step(i)
			starts[i+1] = starts[i] + o.prefix(child, size)
		}
		o.starts[l] = starts
	}
	return starts[step]
}
