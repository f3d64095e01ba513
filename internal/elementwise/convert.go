package elementwise

import (
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/plan"
	"github.com/ddt/ddt/internal/ptr"
	"github.com/ddt/ddt/internal/staging"
)

// A Conversion takes elements between regions of one type and shape, and their wire
// stream. Its positions are in the wire stream. It is immutable.
type Conversion struct {
	*Encoding
	layout  *Layout
	choices [2]choice // by direction

	// For the method direct: the element plan, and by direction an action for each of
	// its elements. They are nil where the method is not possible.
	elements *Plan
	direct   [2][]Action

	swapped swappedLayout // for the method bySwapping
}

// Conversion prepares e for regions of l that have the given shape.
func (l *Layout) Conversion(e *Encoding, shape Shape) *Conversion {
	c := &Conversion{Encoding: e, layout: l}
	if shape != Scattered && e.sameSizes && !e.verbatim && !e.fallible {
		if c.direct = l.directActions(e); c.direct[Encode] != nil {
			c.elements = l.planFor(shape)
		}
		if shape != Indexed && e.swaps[Encode] {
			c.swapped = l.swapped(shape)
		}
	}
	c.choices = [2]choice{c.choose(shape, Encode), c.choose(shape, Decode)}
	return c
}

// directActions returns the kernels that convert each element of l where it lies.
// It returns none if some element needs more than one kernel.
func (l *Layout) directActions(e *Encoding) (actions [2][]Action) {
	for _, t := range l.Elements {
		if t.Kind == element.Pair && t.Value == t.Index {
			t = t.Value
		}
		c := e.codecs[t]
		if c.encode.Kernel == nil {
			return [2][]Action{}
		}
		actions[Encode], actions[Decode] = append(actions[Encode], c.encode), append(actions[Decode], c.decode)
	}
	return actions
}

// ElementSize returns the wire size that all elements have, or 0 if it is not known.
// With wholePairs, a pair is one element, as it is to a reduction.
func (c *Conversion) ElementSize(wholePairs bool) int {
	if len(c.plan.Elements) > 1 || wholePairs && c.layout.hasPairs {
		return 0
	}
	return c.plan.Elements[0].Stream
}

// Boundaries returns the nearest positions between elements that are at most and at
// least pos. With wholePairs, a pair is one element.
func (c *Conversion) Boundaries(pos int, wholePairs bool) (below, above int) {
	below, above = c.basicBoundaries(pos)
	if !wholePairs || !c.layout.hasPairs {
		return below, above
	}
	if c.splitsPair(below) {
		below, _ = c.basicBoundaries(below - 1)
	}
	if c.splitsPair(above) {
		_, above = c.basicBoundaries(above + 1)
	}
	return below, above
}

func (c *Conversion) basicBoundaries(pos int) (below, above int) {
	if size := c.ElementSize(false); size > 0 {
		return roundBothWays(pos, pos, size)
	}
	into := pos % c.Wire
	below, above, _ = c.plan.locate(into)
	return pos - into + below, pos - into + above
}

func (c *Conversion) splitsPair(pos int) bool {
	below, above := c.layout.Boundaries(c.NativePos(pos))
	return below != above
}

// A Failure is the first element of a range that could not be converted.
type Failure struct {
	Done        int // bytes of the range that were converted
	Native, Pos int // where the element lies in the native and in the wire stream
	Element     *element.Type
	Err         error
}

// Convert encodes whole elements of r into p, or decodes them from p into r. The
// range is not empty, and begins at position pos.
func (c *Conversion) Convert(dir Direction, r *plan.Region, p []byte, pos int) *Failure {
	switch c.choices[dir].methodFor(len(p)) {
	case byPacking:
		r.Move(dir.mode().Sized(len(p)), p, pos)
	case bySwapping:
		c.swapped.plan.Move(dir.mode(), p, ptr.Add(r.First, c.swapped.offset), pos)
	case direct:
		c.layout.apply(c.elements, operation{c.direct[dir], dir == Encode}, r, p, pos)
	case asStream:
		native := c.NativePos(pos)
		c.convert(dir, r.Bytes(native, c.NativePos(pos+len(p))-native), native, p, pos)
	case inStream:
		for limit := r.ChunkSize(); len(p) > 0; {
			chunk := p[:c.chunk(pos, len(p), limit, false)]
			r.Move(plan.Pack, chunk, pos)
			c.kernel[Encode].Dense(chunk, chunk)
			p, pos = p[len(chunk):], pos+len(chunk)
		}
	default:
		return c.convertStaged(dir, nil, r, p, pos)
	}
	return nil
}

// Combine decodes whole elements from p, and has into combine them into r.
func (c *Conversion) Combine(into *Combiner, r *plan.Region, p []byte, pos int) *Failure {
	if c.verbatim {
		into.Combine(r, p, pos)
		return nil
	}
	return c.convertStaged(Decode, into, r, p, pos)
}

// chunk returns the length of some whole elements from pos on. That is all n bytes
// if they are within limit, and otherwise about limit, or one element if that is more.
func (c *Conversion) chunk(pos, n, limit int, wholePairs bool) int {
	if n <= limit {
		return n
	}
	below, above := c.Boundaries(pos+limit, wholePairs)
	if below > pos {
		return below - pos
	}
	return above - pos
}

// convertStaged converts through a buffer for the native stream. If into is not nil,
// it combines what was decoded.
func (c *Conversion) convertStaged(dir Direction, into *Combiner, r *plan.Region, p []byte, pos int) *Failure {
	b := staging.Get()
	defer b.Release()
	limit, nativePos := max(r.ChunkSize()/c.shrink, 1), c.NativePos(pos)
	for done := 0; done < len(p); {
		chunk := p[done:][:c.chunk(pos, len(p)-done, limit, into != nil)]
		size := c.NativePos(pos+len(chunk)) - nativePos
		both := b.Sized(size + len(chunk))
		var f *Failure
		if native := both[:size]; dir == Encode {
			r.Move(plan.Pack, native, nativePos)
			f = c.encodeChunk(chunk, pos, native, nativePos, both[size:])
		} else {
			f = c.decodeChunk(into, r, chunk, pos, native, nativePos)
		}
		if f != nil {
			f.Done += done
			return f
		}
		done, pos, nativePos = done+len(chunk), pos+len(chunk), nativePos+size
	}
	return nil
}

// encodeChunk encodes native into p. If a failure could spoil p, it goes by way of spare.
func (c *Conversion) encodeChunk(p []byte, pos int, native []byte, nativePos int, spare []byte) *Failure {
	if !c.fallible {
		c.convert(Encode, native, nativePos, p, pos)
		return nil
	}
	f := c.convert(Encode, native, nativePos, spare, pos).inChunk(nativePos, pos)
	if f != nil {
		spare = spare[:f.Done]
	}
	copy(p, spare)
	return f
}

// decodeChunk decodes p into native, and then stores or combines the good elements.
func (c *Conversion) decodeChunk(into *Combiner, r *plan.Region, p []byte, pos int, native []byte, nativePos int) *Failure {
	f := c.convert(Decode, native, nativePos, p, pos).inChunk(nativePos, pos)
	if f != nil {
		end, _ := c.Boundaries(f.Pos, into != nil) // earlier than f.Pos for the index of a pair
		f.Done, native = end-pos, native[:c.NativePos(end)-nativePos]
	}
	switch {
	case len(native) == 0:
	case into != nil:
		into.Combine(r, native, nativePos)
	default:
		r.Move(plan.Unpack, native, nativePos)
	}
	return f
}

// inChunk returns f, which may be nil, for a chunk that begins at the given positions.
func (f *failure) inChunk(nativePos, pos int) *Failure {
	if f == nil {
		return nil
	}
	return &Failure{f.stream, nativePos + f.memory, pos + f.stream, f.element, f.err}
}
