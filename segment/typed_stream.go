package segment

import (
	"fmt"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/compiled"
	"github.com/ddt/ddt/internal/elementwise"
)

// A typedStream is a segment's stream as elements, with a representation, an operation
// or both. Converters and accumulators rest on it. It takes only ranges of whole
// elements. Its positions count bytes of the representation, if it has one.
type typedStream struct {
	representation compiled.Representation // nil for the native stream
	reducer        reducer                 // its op is zero if what comes is stored
	records        recordTypes

	bound Segment // a copy of the segment's binding, in which no section skips any part
	// There is a typedPart for each part. As with those, one lies in single, or all in the store.
	single [1]typedPart
	joined []typedPart

	size int
	mask int // the size of all elements minus 1 if that size is one power of two, or else -1
}

// A typedPart is what a typedStream knows of a part.
type typedPart struct {
	conversion *compiled.Conversion // nil without a representation
	combiner   elementwise.Combiner // zero without an operation

	start, size int // in the typedStream
	first       int // the position of its first byte in the typed stream of the part's region
}

func (s *typedStream) typedParts() []typedPart {
	if s.joined != nil {
		return s.joined
	}
	return s.single[:min(s.size, 1)]
}

// part returns the part that typedPart i is about.
func (s *typedStream) part(i int) *part {
	if s.joined != nil {
		return &s.bound.joined[i]
	}
	return &s.bound.single[0]
}

func (s *typedStream) combines() bool { return s.reducer.op.op != nil }

// bind makes s the stream of the segment of. On an error, s stays as it was.
func (s *typedStream) bind(of *Segment) error {
	if s.bound.isLike(&of.binding) { // only the buffer is new
		s.bound.set(&of.binding)
		return nil
	}
	// Conversions are remembered, so the parts of a join are simply looked up twice:
	// here to check them, and again once there is room for the results.
	var last typedPart
	b := &of.binding
	size, err := s.measure(b, &last)
	if err == nil && s.combines() {
		err = s.reducer.check(b)
	}
	if err != nil {
		return err
	}
	s.bound.bindCopy(of)
	s.single[0], s.joined, s.size, s.mask = last, nil, size, -1
	if s.bound.joined != nil {
		s.joined = take(&s.bound.lease.store.typed, len(s.bound.joined))
	}
	parts, start := s.typedParts(), 0
	for i := range parts {
		pt, memory := &parts[i], s.part(i)
		if s.bound.lease.store != nil { // copying has moved the ranges of lists
			_ = s.describe(pt, memory, memory.first, memory.first+memory.size)
		}
		if pt.start, start = start, start+pt.size; s.combines() {
			var columns []elementwise.Combiner
			if memory.Zip != nil {
				columns = take(&s.bound.lease.store.combiners, len(memory.columns))
			}
			pt.combiner = s.reducer.combiner(memory, columns)
		}
		if each := s.elementSize(pt, memory); i == 0 && each&(each-1) == 0 {
			s.mask = each - 1
		} else if each-1 != s.mask {
			s.mask = -1
		}
	}
	return nil
}

// isLike reports whether two bindings are the same range of the same copies of a type,
// with no list, wherever those lie.
func (b *binding) isLike(other *binding) bool {
	x, y := &b.single[0], &other.single[0]
	return x.typ == y.typ && x.count == y.count && x.first == y.first && x.size == y.size && b.lease.store == nil && other.lease.store == nil
}

// measure returns the size of the typed stream of b. It leaves the last part in last.
func (s *typedStream) measure(b *binding, last *typedPart) (size int, err error) {
	s.records.forgetBeyond(len(b.joined))
	if b.joined == nil {
		if b.size > 0 {
			err = s.describe(last, &b.single[0], b.single[0].first, b.single[0].first+b.size)
		}
		return last.size, err
	}
	var m checked.Math
	b.eachPart(0, b.size, func(r partRange) bool {
		if err = s.describe(last, &r.part, r.from, r.to); err == nil {
			if size = m.Add(size, last.size); m.Overflow {
				err = s.tooLong(b.size)
			}
		}
		return err == nil
	})
	return size, err
}

// describe makes pt the typedPart for bytes [from, to) of the region of memory.
func (s *typedStream) describe(pt *typedPart, memory *part, from, to int) (err error) {
	if s.representation == nil {
		pt.first, pt.size = from, to-from
		return nil
	}
	typ := memory.typ
	if memory.Zip != nil {
		if typ, err = s.records.of(memory.columns); err != nil {
			return err
		}
	}
	if pt.conversion, err = typ.Conversion(s.representation, elementwise.ShapeOf(&memory.Region, memory.count)); err != nil {
		return err
	}
	end, ok := pt.conversion.WirePos(to)
	if !ok {
		return s.tooLong(to)
	}
	pt.first, _ = pt.conversion.WirePos(from)
	pt.size = end - pt.first
	return nil
}

func (s *typedStream) tooLong(native int) error {
	return fmt.Errorf("%w: size of %d bytes in %v", ErrOverflow, native, s.representation)
}

// elementSize returns the size that all elements of a part have, or 0 if it is not known.
func (s *typedStream) elementSize(pt *typedPart, memory *part) int {
	switch {
	case pt.conversion != nil:
		return pt.conversion.ElementSize(s.combines())
	case memory.Zip != nil:
		return 0
	}
	return memory.typ.Layout().ElementSize()
}

// indexAt returns the index of the part that holds position pos.
func (s *typedStream) indexAt(pos int) (i int) {
	for n := len(s.joined); n > 1; n -= n / 2 {
		if s.joined[i+n/2].start <= pos {
			i += n / 2
		}
	}
	return i
}

// boundaries returns the nearest positions between elements that are at most and at
// least off, within the stream.
func (s *typedStream) boundaries(off int64) (below, above int) {
	pos := int(min(max(off, 0), int64(s.size)))
	switch {
	case s.mask >= 0:
		return pos &^ s.mask, (pos + s.mask) &^ s.mask
	case pos == 0 || pos == s.size:
		return pos, pos
	}
	i := s.indexAt(pos)
	pt := &s.typedParts()[i]
	own := pt.first + (pos - pt.start)
	if pt.conversion != nil {
		below, above = pt.conversion.Boundaries(own, s.combines())
	} else {
		below, above = s.part(i).boundaries(own)
	}
	return pos + (below - own), pos + (above - own)
}

// isPlainBoundary reports whether pos is known to lie between elements, without a search.
func (s *typedStream) isPlainBoundary(pos int) bool { return pos&s.mask == 0 || pos == s.size }

// checkBoundary refuses a position that lies inside an element.
func (s *typedStream) checkBoundary(off int64) error {
	if below, above := s.boundaries(off); below != above {
		return splitElement(off, below, above)
	}
	return nil
}

// nativePos returns the position in the segment's stream that corresponds to pos,
// which lies between elements.
func (s *typedStream) nativePos(pos int) int {
	if s.representation == nil {
		return pos
	}
	i := s.indexAt(pos)
	pt, memory := &s.typedParts()[i], s.part(i)
	return memory.start + (pt.conversion.NativePos(pt.first+(pos-pt.start)) - memory.first)
}

// mayShareBuffer reports whether p, which is the stream from pos on, may share a byte
// with the memory of that range.
func (s *typedStream) mayShareBuffer(p []byte, pos int) bool {
	return s.bound.span.meets(addressesOf(p)) && len(p) > 0 && s.searchBuffer(addressesOf(p), pos, pos+len(p))
}

func (s *typedStream) searchBuffer(buffer addresses, pos, end int) bool {
	pos, _ = s.boundaries(int64(pos))
	_, end = s.boundaries(int64(end))
	return s.bound.mayShareBuffer(buffer, s.nativePos(pos), s.nativePos(end))
}

// rules is [binding.rules] for what s stores. Any type can be accumulated into, and a
// combiner keeps the order by itself.
func (s *typedStream) rules() (storeRules, error) {
	if s.combines() {
		return storeFreely, nil
	}
	return s.bound.rules()
}

// isSimple reports whether p, as the stream from pos on, is whole elements of a single
// part, and lies outside the span of that part. It is for a range that is not empty.
func (s *typedStream) isSimple(p []byte, pos int) bool {
	return s.joined == nil && s.isPlainBoundary(pos) && s.isPlainBoundary(pos+len(p)) && !s.bound.span.meets(addressesOf(p))
}

// transferSimple is transfer for a range that [typedStream.isSimple] accepts. A short
// message would spend more time on the general way than in its kernels. It reports false,
// and does nothing, if there are rules to mind.
func (s *typedStream) transferSimple(dir elementwise.Direction, p []byte, pos int) (n int, ok bool, err error) {
	pt, memory := &s.single[0], &s.bound.single[0]
	switch {
	case pt.conversion == nil && !memory.hasBools:
		pt.combiner.Combine(&memory.Region, p, pt.first+pos)
	case s.combines() || dir == elementwise.Decode && !s.bound.storesFreely():
		return 0, false, nil
	default:
		if f := pt.conversion.Convert(dir, &memory.Region, p, pt.first+pos); f != nil {
			return f.Done, true, s.conversionError(0, f)
		}
	}
	return len(p), true, nil
}

// transfer encodes whole elements into p, or decodes them from it, from pos on. Only
// decoding minds the rules. With an error, it returns the bytes before the element
// that failed.
func (s *typedStream) transfer(dir elementwise.Direction, rules storeRules, p []byte, pos int) (done int, err error) {
	parts := s.typedParts()
	for i := s.indexAt(pos); done < len(p) && err == nil; i++ {
		pt, memory := &parts[i], s.part(i)
		into := pos + done - pt.start
		q := p[done:][:min(len(p)-done, pt.size-into)]
		var f *elementwise.Failure
		switch at := pt.first + into; {
		case pt.conversion == nil:
			pt.combiner.Combine(&memory.Region, q, at)
		case s.combines():
			f = pt.conversion.Combine(&pt.combiner, &memory.Region, q, at)
		case rules&storeInOrder != 0:
			f = pt.decodeInOrder(memory, q, at)
		default:
			f = pt.conversion.Convert(dir, &memory.Region, q, at)
		}
		if f != nil {
			q, err = q[:f.Done], s.conversionError(i, f)
		}
		if memory.hasBools && dir == elementwise.Decode && s.reducer.op != NoOp {
			s.bound.normaliseBools(s.nativePos(pos+done), s.nativePos(pos+done+len(q)))
		}
		done += len(q)
	}
	return done, err
}

// decodeInOrder decodes p into memory piece by piece, from position pos of its region.
func (pt *typedPart) decodeInOrder(memory *part, p []byte, pos int) (f *elementwise.Failure) {
	c, done := pt.conversion, 0
	native := c.NativePos(pos)
	r := partRange{*memory, native, c.NativePos(pos + len(p))}
	r.eachPiece(func(x piece) bool {
		native += x.to - x.from
		end, _ := c.WirePos(native)
		if f = c.Convert(elementwise.Decode, &memory.Region, p[done:end-pos], pos+done); f != nil {
			f.Done += done
		}
		done = end - pos
		return f == nil
	})
	return f
}

// conversionError returns the error for a failure in part i.
func (s *typedStream) conversionError(i int, f *elementwise.Failure) error {
	pt, memory := &s.typedParts()[i], s.part(i)
	element := 0
	s.bound.eachLeaf(0, memory.start+(f.Native-memory.first), func(r partRange) bool {
		element += elementsBefore(r.typ, r.to).Elements - elementsBefore(r.typ, r.from).Elements
		return true
	})
	return &ConversionError{int64(pt.start + (f.Pos - pt.first)), element, types.ElementType(f.Element), f.Err}
}

// elementsBefore counts what the first size bytes of the stream of copies of c hold.
func elementsBefore(c *compiled.Type, size int) datatype.Count {
	count, _ := types.TypeOf(c).Count(size) // the type has data
	return count
}
