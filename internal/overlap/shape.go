package overlap

import (
	"cmp"
	"slices"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/few"
)

// A shape is copies of an item along any number of dimensions. Its offsets
// count from its lowest byte.
type shape struct {
	item
	dims    []dim // by ascending stride
	span    int
	checked bool // it has been searched, or is being
}

// An item is a block of consecutive bytes, or a list.
type item struct {
	width int   // from the lowest byte to the end of the highest
	list  *list // nil for a block
}

// A list is parts that name no byte twice, unless the search has two sides.
type list struct {
	parts []part
	hull  *shape // has no list, has the same span, and holds all their bytes
}

// A dim is count copies, stride apart. In a shape the stride is positive.
type dim struct{ count, stride int }

// reach returns the distance from the first copy to the last.
func (d dim) reach() int { return (d.count - 1) * d.stride }

// A part is a shape whose lowest byte lies at a given offset.
type part struct {
	*shape
	at    int
	start uint  // set by sortParts
	side  uint8 // 0 or 1; see search.twoSides
}

func newShape(it item, dims ...dim) *shape {
	s := &shape{item: it, span: it.width}
	for _, d := range dims {
		if d.count > 1 {
			s.dims, s.span = append(s.dims, d), s.span+d.reach()
		}
	}
	few.Sort(s.dims, func(a, b dim) int { return cmp.Compare(a.stride, b.stride) })
	return s
}

// repeated returns s with more dimensions.
func (s *shape) repeated(dims ...dim) *shape {
	if len(dims) == 0 {
		return s
	}
	return newShape(s.item, slices.Concat(s.dims, dims)...)
}

// copies returns how often s repeats its item.
func (s *shape) copies() int {
	n := 1
	for _, d := range s.dims {
		n *= d.count
	}
	return n
}

// hull returns a shape without a list that holds all bytes of s.
func (s *shape) hull() *shape {
	if s.list == nil {
		return s
	}
	return s.list.hull.repeated(s.dims...)
}

// spanModulo returns a length such that each offset of s lies within it from a
// multiple of m. For an m of 0 that is the span.
func (s *shape) spanModulo(m int) int {
	span := s.span
	if m == 0 {
		return span
	}
	if s.list != nil {
		span -= s.width - s.list.hull.spanModulo(m)
	}
	for _, d := range s.dims {
		if d.stride%m == 0 {
			span -= d.reach()
		}
	}
	return min(span, m)
}

// sortParts sorts parts by where they start, counted from the lowest of them,
// and modulo m unless that is 0.
func sortParts(parts []part, m int) {
	lowest := slices.MinFunc(parts, func(a, b part) int { return cmp.Compare(a.at, b.at) }).at
	for i := range parts {
		p := &parts[i]
		if p.start = uint(p.at - lowest); m > 0 {
			p.start %= uint(m)
		}
	}
	slices.SortFunc(parts, func(a, b part) int { return cmp.Compare(a.start, b.start) })
}

// end returns where p ends, after sortParts with the same m.
func (p part) end(m int) uint { return p.start + uint(p.spanModulo(m)) }

// A prefix is the first size bytes of a loop's stream.
type prefix struct {
	loop *dataloop.Loop
	size int
}

// reduce returns the first size bytes of l as a part, if the first of them lies
// at displacement at. It searches each list as it meets it first.
func (s *search) reduce(l *dataloop.Loop, size, at int) part {
	key := prefix{l, size}
	if l.Kind() == dataloop.KindContig {
		key.loop = nil // all blocks of one size share a shape
	}
	p, ok := s.parts[key]
	if !ok {
		p = s.reduceSteps(l, size, at)
		p.at -= at
		s.parts[key] = p
	}
	p.at += at
	return p
}

// appendRange appends the parts of stream bytes [from, to) of l, whose stream byte
// 0 lies at at.
func (s *search) appendRange(parts []part, l *dataloop.Loop, from, to, at int) []part {
	switch {
	case from >= to:
		return parts
	case from == 0:
		return append(parts, s.reduce(l, to, at))
	case l.Kind() == dataloop.KindContig:
		return append(parts, s.reduce(l, to-from, at+from))
	}
	for i, start := l.Find(from); start < to; {
		offset, size, child := l.Step(i)
		steps := 1
		if l.Kind() == dataloop.KindVector && start >= from && to-start >= size {
			steps = (to - start) / size
			parts = append(parts, s.repeat(s.reduce(child, size, at+offset), steps, l.Stride()))
		} else {
			parts = s.appendRange(parts, child, max(from-start, 0), min(to-start, size), at+offset)
		}
		s.steps += s.perEntry
		i, start = i+steps, start+steps*size
	}
	return parts
}

func (s *search) reduceSteps(l *dataloop.Loop, size, at int) part {
	if l.Kind() == dataloop.KindContig || s.verdict != None {
		return part{shape: newShape(item{width: size}), at: at}
	}
	var parts []part
	if l.Kind() != dataloop.KindVector {
		steps, _ := l.Find(size)
		parts = make([]part, 0, steps+1)
	}
	for i := 0; size > 0; {
		offset, each, child := l.Step(i)
		each = min(each, size)
		p, steps := s.reduce(child, each, at+offset), 1
		if l.Kind() == dataloop.KindVector {
			steps = size / each
			p = s.repeat(p, steps, l.Stride())
		}
		parts, i, size = append(parts, p), i+steps, size-steps*each
	}
	if len(parts) == 1 {
		return parts[0]
	}
	s.steps += int64(len(parts)) * s.perEntry
	if s.among(parts); s.verdict != None {
		return parts[0]
	}
	return newList(parts)
}

// repeat returns count copies of p, for a stride of any sign.
func (s *search) repeat(p part, count, stride int) part {
	switch {
	case count == 1:
		return p
	case stride == 0:
		if !s.twoSides {
			s.found(p.at)
		}
		return p
	case stride < 0:
		p.at, stride = p.at+(count-1)*stride, -stride
	}
	return part{shape: p.repeated(dim{count, stride}), at: p.at}
}

// newList makes one part of several.
func newList(parts []part) part {
	lo, hi := parts[0].at, parts[0].at
	for _, p := range parts {
		lo, hi = min(lo, p.at), max(hi, p.at+p.span)
	}
	for i := range parts {
		parts[i].at -= lo
	}
	return part{shape: newShape(item{hi - lo, &list{parts, hullOf(parts, hi-lo)}}), at: lo}
}

// hullOf returns a vector that holds parts, if they are short blocks at multiples
// of one period as some cells of a column are, and otherwise one block.
func hullOf(parts []part, span int) *shape {
	var ofOffsets, ofStrides uint64
	for _, p := range parts {
		ofOffsets = gcd(uint64(p.at), ofOffsets)
		if len(p.dims) > 0 {
			ofStrides = gcd(uint64(p.dims[len(p.dims)-1].stride), ofStrides)
		}
	}
	hull, fullness := newShape(item{width: span}), 1.0
	for _, period := range []int{int(ofOffsets), int(gcd(ofOffsets, ofStrides))} {
		width := 0
		for _, p := range parts {
			width = max(width, p.spanModulo(period))
		}
		if f := float64(width) / float64(period); f < fullness && width < period && (span-width)%period == 0 {
			hull, fullness = newShape(item{width: width}, dim{(span-width)/period + 1, period}), f
		}
	}
	return hull
}
