package segment

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/wire"
)

// ErrSplitElement is a position inside an element where only whole ones will do.
var ErrSplitElement = errors.New("element is split")

// An elementStream is the stream of parts whose loops are typed.
type elementStream struct {
	parts []part
	size  int

	// The caller could overwrite the Type that a leaf's tag points to. These are
	// copies, out of the caller's reach.
	types map[*datatype.Type]*datatype.Type
}

// describe makes s the native stream of l, and returns its basic types and
// pairs in order of first appearance.
func (s *elementStream) describe(l *layout) (elements []*datatype.Type, _ error) {
	*s = elementStream{size: l.size, types: make(map[*datatype.Type]*datatype.Type)}
	if l.size == 0 {
		return nil, nil
	}
	for _, pt := range l.parts() {
		pt.loop, _, _ = pt.typ.TypedProgram().Repeat(pt.count) // the same bytes as were checked
		s.parts = append(s.parts, pt)
	}
	for _, loop := range postorder(s.parts...) {
		t, isLeaf := loop.Element().(*datatype.Type)
		if !isLeaf || s.types[t] != nil {
			continue
		}
		kept := *t
		if kept.TypedProgram().Loop().Element() != t {
			return nil, fmt.Errorf("segment: an element's Type was overwritten with %v: %w", t, ErrArgument)
		}
		s.types[t], elements = &kept, append(elements, t)
	}
	return elements, nil
}

// elementSize returns the stream bytes of one element of a leaf.
func (s *elementStream) elementSize(leaf *dataloop.Loop) int {
	if t, ok := leaf.Element().(*datatype.Type); ok {
		return s.types[t].Size()
	}
	return leaf.Element().(*wire.Codec).Wire
}

// boundaries returns the nearest positions between elements that are at most
// and at least off, within the stream.
func (s *elementStream) boundaries(off int64) (below, above int) {
	pos := int(min(max(off, 0), int64(s.size)))
	if pos == 0 || pos == s.size {
		return pos, pos
	}
	pt := &s.parts[partAt(s.parts, pos)]
	l, into := pt.loop, pos-pt.start
	for into > 0 && l.Element() == nil {
		step, start := l.Find(into)
		_, _, l = l.Step(step)
		into -= start
	}
	if into == 0 {
		return pos, pos
	}
	each := s.elementSize(l)
	if into %= each; into == 0 {
		return pos, pos
	}
	return pos - into, pos - into + each
}

// checkBoundary refuses a position that lies inside an element.
func (s *elementStream) checkBoundary(off int64) error {
	if below, above := s.boundaries(off); below != above {
		return fmt.Errorf("segment: offset %d lies inside the element at [%d, %d): %w", off, below, above, ErrSplitElement)
	}
	return nil
}

// A place is the state of a typed operation between two calls.
type place struct {
	typed, native cursor
	back          cursor // unpacks what native has packed
	held          []byte // an encoded element, of which only a part was read
	heldAt        int
}

// places serves the calls that have no cursor.
var places = sync.Pool{New: func() any { return new(place) }}

func (at *place) recycle() {
	for _, c := range [...]*cursor{&at.typed, &at.native, &at.back} {
		c.release()
		c.part, c.size = 0, 0
	}
	at.held = at.held[:0]
	places.Put(at)
}

// A sink is an operation that takes whole elements.
type sink interface {
	// store takes p, from stream position pos on. With an error, it returns the
	// bytes before the element that failed.
	store(at *place, p []byte, pos int) (int, error)
}

// An inlet is the cursor of a typed operation. It makes whole elements of bytes
// that come in any cuts.
type inlet struct {
	elementStream
	pos   int64
	carry []byte // the bytes of a split element, up to pos
	place place
}

func (in *inlet) write(to sink, p []byte) (int, error) {
	if len(in.carry) == 0 {
		if err := in.checkBoundary(in.pos); err != nil {
			return 0, err
		}
	}
	start := in.pos
	n := int(min(int64(len(p)), max(int64(in.size)-start, 0)))
	err := in.feed(to, p[:n])
	if err == nil && n < len(p) {
		err = truncated(len(p), start, int64(in.size))
	}
	return int(max(in.pos-start, 0)), err
}

// feed takes p, which fits the stream. After an error the cursor stands at the
// start of the element that failed.
func (in *inlet) feed(to sink, p []byte) error {
	if len(p) == 0 {
		return nil
	}
	in.place.held = in.place.held[:0]
	if len(in.carry) > 0 {
		start, end := in.boundaries(in.pos)
		n := min(len(p), end-int(in.pos))
		in.keep(p[:n])
		if p = p[n:]; in.pos < int64(end) {
			return nil
		}
		_, err := to.store(&in.place, in.carry, start)
		if in.carry = in.carry[:0]; err != nil {
			in.pos = int64(start)
			return err
		}
	}
	pos := int(in.pos)
	end, _ := in.boundaries(in.pos + int64(len(p)))
	n, err := to.store(&in.place, p[:end-pos], pos)
	if in.pos += int64(n); err == nil {
		in.keep(p[n:])
	}
	return err
}

func (in *inlet) keep(p []byte) {
	in.carry = append(in.carry, p...)
	in.pos += int64(len(p))
}

func (in *inlet) writeAt(to sink, p []byte, off int64) (int, error) {
	if off < 0 {
		return 0, fmt.Errorf("segment: offset %d: %w", off, ErrArgument)
	}
	n := int(min(int64(len(p)), max(int64(in.size)-off, 0)))
	if n > 0 {
		if err := cmp.Or(in.checkBoundary(off), in.checkBoundary(off+int64(n))); err != nil {
			return 0, err
		}
		at := places.Get().(*place)
		done, err := to.store(at, p[:n], int(off))
		if at.recycle(); err != nil {
			return done, err
		}
	}
	if n < len(p) {
		return n, truncated(len(p), off, int64(in.size))
	}
	return n, nil
}

func (in *inlet) fill(to sink, r io.Reader) (done int64, err error) {
	if r == nil {
		return 0, fmt.Errorf("segment: fill: nil reader: %w", ErrArgument)
	}
	staging := stagingBuffers.Get().(*[stagingSize]byte)
	defer stagingBuffers.Put(staging)

	_, err = in.write(to, nil) // refuse a bad position before anything is read
	for err == nil && in.pos < int64(in.size) {
		got, readErr := readFull(r, staging[:min(len(staging), in.size-int(in.pos))])
		var n int
		if n, err = in.write(to, staging[:got]); err == nil {
			err = readErr
		}
		done += int64(n)
	}
	return done, err
}

// leftover returns the error for the carried part of an element, if there is one.
func (in *inlet) leftover() error {
	if len(in.carry) == 0 {
		return nil
	}
	start, end := in.boundaries(in.pos)
	return fmt.Errorf("segment: only %d bytes of the element at [%d, %d) were written: %w", len(in.carry), start, end, ErrSplitElement)
}

// close reports the carried part of an element, and takes it back.
func (in *inlet) close() error {
	err := in.leftover()
	in.pos, in.carry = in.pos-int64(len(in.carry)), in.carry[:0]
	return err
}

// A scratch is the working memory of a typed operation.
type scratch struct {
	native, wire, dst, src buffer
	offsets                [256]int
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// A buffer grows as needed.
type buffer []byte

// sized returns n bytes that are aligned for any number.
func (b *buffer) sized(n int) []byte {
	if len(*b) < n {
		*b = make([]byte, max(n, chunkSize))
	}
	return (*b)[:n:n]
}
