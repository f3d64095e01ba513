package segment

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/elementwise"
	"github.com/ddt/ddt/internal/wire"
)

// ErrSplitElement is a position inside an element where only whole ones will do.
var ErrSplitElement = errors.New("element is split")

// A typedStream is a segment's stream as elements, with a representation, an
// operation or both. It is the engine of converters and accumulators, and takes
// only ranges of whole elements.
type typedStream struct {
	representation *datatype.Representation // nil for the native stream
	op             Op                       // zero to store what comes
	chosen         choices

	parts   []typedPart
	size    int
	each    int   // the size of all elements if that is one power of two, or else 0
	store   store // for parts
	columns []typedPart
	actions []elementwise.Action // for the parts' encode and decode
	records []recordType
	trial   typedPart // for bind, which would otherwise allocate it
}

// A typedPart is a part with the plans for a typedStream.
type typedPart struct {
	memory      part
	start, size int // in the typedStream

	wire *wire.Plan // nil without a representation
	// These convert between memory and the stream in one pass, where that wins.
	encode, decode []elementwise.Action
	// So do these, for long ranges.
	encodeSwapped, decodeSwapped *swappedLayout

	elements *elementPlan // nil unless those or op need it
	actions  []elementwise.Action
	// staged says that op does better on packed bytes, which are then unpacked.
	staged bool

	columns []typedPart // of a zipped part, for op
	inOrder bool        // they may share bytes
}

// bind makes s the stream of l. On an error, s stays as it was.
func (s *typedStream) bind(l *layout) error {
	var parts []part
	if l.size > 0 {
		parts = l.parts()
	}
	s.chosen.forgetBeyond(len(parts) + len(s.columns))
	if len(s.records) > len(parts)+maxSpareRecords {
		s.records = nil
	}
	// Plans are kept with their types, so finding them twice costs less than
	// room for a second set of parts would.
	size := 0
	for i := range parts {
		var m checked.Math
		if err := s.bindPart(&s.trial, &parts[i]); err != nil {
			return err
		}
		if size = m.Add(size, s.trial.size); m.Overflow {
			return s.tooLong(l.size)
		}
	}
	clear(s.parts)
	s.store.reset()
	release(&s.columns)
	release(&s.actions)
	s.parts, s.size = slices.Grow(s.parts[:0], len(parts))[:len(parts)], 0
	s.each = 0
	for i := range parts {
		pt := &s.parts[i]
		if *pt = s.trial; i < len(parts)-1 {
			_ = s.bindPart(pt, &parts[i]) // as above
		}
		pt.start, s.size = s.size, s.size+pt.size
		typ := pt.memory.typ
		s.store.own(&pt.memory)
		if pt.memory.typ = typ; pt.memory.zip != nil && s.op.op != nil {
			s.planColumns(pt)
		}
		if s.op.op == nil {
			s.planDirect(pt)
		}
		if size := pt.elementSize(); i == 0 && size&(size-1) == 0 {
			s.each = size
		} else if size != s.each {
			s.each = 0
		}
	}
	s.trial = typedPart{}
	return nil
}

func (s *typedStream) bindPart(pt *typedPart, memory *part) error {
	*pt = typedPart{memory: *memory, size: memory.size}
	if memory.zip != nil {
		record, err := s.recordOf(memory.zip)
		if err != nil {
			return err
		}
		pt.memory.typ = *record
	}
	if s.representation != nil {
		if err := s.planConversion(pt); err != nil {
			return err
		}
	}
	if s.op.op == nil {
		return nil
	}
	return pt.planReduction(s.op, &s.chosen)
}

func (s *typedStream) tooLong(native int) error {
	return fmt.Errorf("%w: size of %d bytes in %v", ErrOverflow, native, s.representation)
}

// partAt returns the part that holds position pos.
func (s *typedStream) partAt(pos int) *typedPart {
	i := 0
	for n := len(s.parts); n > 1; n -= n / 2 {
		if s.parts[i+n/2].start <= pos {
			i += n / 2
		}
	}
	return &s.parts[i]
}

// boundaries returns the nearest positions between elements that are at most
// and at least off, within the stream.
func (s *typedStream) boundaries(off int64) (below, above int) {
	pos := int(min(max(off, 0), int64(s.size)))
	if s.each > 0 {
		return pos &^ (s.each - 1), (pos + s.each - 1) &^ (s.each - 1)
	}
	return s.findBoundaries(pos)
}

func (s *typedStream) findBoundaries(pos int) (below, above int) {
	if pos == 0 || pos == s.size {
		return pos, pos
	}
	pt := s.partAt(pos)
	below, above = pt.boundaries(pos - pt.start)
	return pt.start + below, pt.start + above
}

// boundaries is that of typedStream, for a position inside the part.
func (pt *typedPart) boundaries(pos int) (below, above int) {
	if pt.wire == nil {
		return pt.elementBoundaries(pos)
	}
	below, above = pt.wire.Boundaries(pos)
	if pt.actions == nil {
		return below, above
	}
	// A representation knows only the members of a pair, and an operation the whole.
	if pt.splitsPair(below) {
		below, _ = pt.wire.Boundaries(below - 1)
	}
	if above < pt.size && pt.splitsPair(above) {
		_, above = pt.wire.Boundaries(above + 1)
	}
	return below, above
}

// elementSize returns that of all elements of the part, or 0 if it is not known.
func (pt *typedPart) elementSize() int {
	switch {
	case pt.wire == nil:
		return pt.elements.ElementSize()
	case pt.actions != nil && (len(pt.elements.types) > 1 || pt.elements.types[0].Kind() == datatype.KindPair):
		return 0
	}
	return pt.wire.ElementSize()
}

// elementBoundaries is boundaries in the native stream.
func (pt *typedPart) elementBoundaries(pos int) (below, above int) {
	start := 0
	if pt.memory.list != nil { // it may have more copies than could lie one extent apart
		start = pos - pos%pt.memory.typ.Size()
	}
	below, above = pt.elements.Boundaries(pos - start)
	return start + below, start + above
}

func (pt *typedPart) splitsPair(pos int) bool {
	below, above := pt.elementBoundaries(pt.wire.NativePos(pos))
	return below != above
}

// checkBoundary refuses a position that lies inside an element.
func (s *typedStream) checkBoundary(off int64) error {
	if int(off)&(s.each-1) == 0 && s.each > 0 {
		return nil
	}
	return s.checkAnyBoundary(off)
}

func (s *typedStream) checkAnyBoundary(off int64) error {
	below, above := s.boundaries(off)
	if below == above {
		return nil
	}
	return fmt.Errorf("%w: offset %d lies inside the element at [%d, %d)", ErrSplitElement, off, below, above)
}

// chunk returns the length of some whole elements from pos on: all n bytes if
// they are within limit, and otherwise about limit, or one element if that is more.
func (pt *typedPart) chunk(pos, n, limit int) int {
	if n <= limit {
		return n
	}
	below, above := pt.boundaries(pos + limit)
	if below > pos {
		return below - pos
	}
	return above - pos
}

// transfer encodes whole elements into p or takes them from it, from pos on.
// With an error, it returns the bytes before the element that failed.
func (s *typedStream) transfer(encode bool, p []byte, pos int) (int, error) {
	for done := 0; done < len(p); {
		pt := s.partAt(pos + done)
		into := pos + done - pt.start
		q := p[done:][:min(len(p)-done, pt.size-into)]
		if pt.wire == nil {
			pt.combine(q, into)
		} else if f := pt.convert(encode, q, into); f != nil {
			return done + f.good, s.conversionError(pt, f)
		}
		done += len(q)
	}
	return len(p), nil
}

// chunkSize returns how many bytes to read or write at once.
func (s *typedStream) chunkSize() int {
	size := 1
	for i := range s.parts {
		size = max(size, s.parts[i].memory.stagedChunk())
	}
	return min(roundUp(stagingSize, size), s.size)
}
