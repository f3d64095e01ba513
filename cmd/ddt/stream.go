package main

// A chunk passes through up to three forms: as the file has it, the host's, and
// the stream's. Package fileview converts between the first two, and a
// segment.Converter between the last two. Where the three differ only in byte
// order, fileview does all the work, which saves a pass over the data.

import (
	"cmp"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fileview"
	"github.com/ddt/ddt/segment"
)

// A stream is the selected bytes of a file, as pack writes them and unpack reads them.
type stream struct {
	file    dataFile
	fileEnd int64 // the length that the file must keep
	view    *fileview.View
	size    int64
	step    int64 // a chunk best ends at a multiple of it

	representation *datatype.Representation // of the stream; nil if the view gives its bytes
	elements       *datatype.Type           // all of them, end to end; nil if nothing is converted
	native         []byte                   // a chunk in the host's form
}

// newStream returns the stream of a selection in the representation r, which may be nil.
func newStream(f dataFile, sel *selection, r *datatype.Representation) (*stream, error) {
	view, err := sel.fileView()
	if err != nil {
		return nil, err
	}
	s := &stream{file: f, view: view, size: view.Size(), step: stepOf(sel.typ), representation: r}
	if s.size > 0 {
		_, hi, _ := sel.typ.TrueSpan(sel.count) // the view has checked it
		s.fileEnd = sel.origin + int64(hi)
	}
	if err := f.checkLength(s.fileEnd); err != nil {
		return nil, err
	}
	if view.Representation == datatype.Native {
		view.Representation = nil
	}
	if r == nil && view.Representation == nil {
		return s, nil
	}
	one, err := datatype.Compact(sel.typ)
	if err != nil {
		return nil, err
	}
	if s.elements, err = datatype.Contiguous(sel.count, one); err != nil {
		return nil, err
	}
	size, err := cmp.Or(r, datatype.Native).PackSize(s.elements, 1)
	s.size = int64(size)
	if swaps, ok := asByteOrder(r, one); ok {
		fileSwaps := view.Representation != nil
		if s.representation, view.Representation = nil, nil; swaps != fileSwaps {
			view.Representation = datatype.Swapped
		}
	}
	return s, err
}

var hostIsBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// asByteOrder reports whether r does no more to the elements of t than to give them
// a byte order, and if so whether that differs from the host's.
func asByteOrder(r *datatype.Representation, t *datatype.Type) (swaps, ok bool) {
	if r != datatype.External32 {
		return r == datatype.Swapped, r == datatype.Swapped
	}
	for basic := range t.BasicCounts() {
		size, _ := r.PackSize(basic, 1) // 0 if r does not cover it
		if _, err := datatype.Swapped.PackSize(basic, 1); err != nil || size != basic.Size() || basic.Kind() == datatype.KindBool {
			return false, false
		}
	}
	return !hostIsBigEndian, true
}

// stepOf returns the size of a step of t's outermost vector whose steps take at most
// half a chunk. In a transpose, such a step is a column. A chunk that split one would
// have two ragged ends, which are moved number by number.
func stepOf(t *datatype.Type) int64 {
	l := t.Loop()
	for int64(l.Size()) > chunkSize/2 {
		if l.Kind() != dataloop.KindVector {
			return 1
		}
		_, _, l = l.Step(0)
	}
	return int64(max(l.Size(), 1))
}

// A boundary is a place between two elements of a stream.
type boundary struct {
	offset int64 // in the stream
	native int   // in the host's form of the stream
}

// floor returns the last boundary up to offset. In a stream that is not
// converted, every offset is a boundary.
func (s *stream) floor(offset int64) boundary {
	below, _ := s.boundaries(offset)
	return below
}

// boundaries returns the nearest boundaries at or below offset and at or above it.
func (s *stream) boundaries(offset int64) (below, above boundary) {
	if s.elements == nil {
		return boundary{offset, int(offset)}, boundary{offset, int(offset)}
	}
	for parts := partsOf(s.elements); below.offset < offset; {
		part := parts[0]
		size, _ := cmp.Or(s.representation, datatype.Native).PackSize(part.Type, 1) // it worked for all elements
		whole := int(min(int64(part.Count), (offset-below.offset)/int64(size)))
		below = boundary{below.offset + int64(whole*size), below.native + whole*part.Type.Size()}
		if whole == part.Count {
			parts = parts[1:]
		} else if parts = partsOf(part.Type); len(parts) == 0 && below.offset < offset {
			return below, boundary{below.offset + int64(size), below.native + part.Type.Size()}
		}
	}
	return below, below
}

// partsOf returns the parts with data of a type that datatype.Compact has made. A
// basic type has none.
func partsOf(t *datatype.Type) []datatype.Field {
	c := t.Contents()
	if c.Constructor == datatype.ByContiguous {
		return []datatype.Field{{Count: c.Count, Type: c.Old}}
	}
	return slices.DeleteFunc(c.Fields, func(f datatype.Field) bool { return f.Type.Size() == 0 })
}

// cut returns the elements in bytes [first, end) of the compact type t, moved to
// displacement 0. Neither end may split an element.
func cut(t *datatype.Type, first, end int) (*datatype.Type, error) {
	var fields []datatype.Field
	for _, part := range partsOf(t) {
		size := part.Type.Size()
		for at, stop := max(first, part.Offset), min(end, part.Offset+part.Count*size); at < stop; {
			field := datatype.Field{Count: (stop - at) / size, Offset: at - first, Type: part.Type}
			if into := (at - part.Offset) % size; into > 0 || field.Count == 0 {
				piece, err := cut(part.Type, into, into+min(size-into, stop-at))
				if err != nil {
					return nil, err
				}
				field.Count, field.Type = 1, piece
			}
			fields, at = append(fields, field), at+field.Count*field.Type.Size()
		}
	}
	return datatype.Struct(fields...)
}

// A chunk is some whole elements of a stream, in the file and in memory.
type chunk struct {
	first     boundary
	inFile    *fileview.View
	inMemory  *segment.Segment
	converter *segment.Converter // nil if inMemory is the stream's bytes themselves
}

// chunkFor returns the elements that hold p, which is the stream from offset on.
func (s *stream) chunkFor(p []byte, offset int64) (c chunk, err error) {
	c.first = s.floor(offset)
	_, end := s.boundaries(offset + int64(len(p)))
	if c.inFile, err = s.view.Section(int64(c.first.native), int64(end.native)); err != nil {
		return c, err
	}
	if s.elements == nil {
		c.inMemory, err = segment.New(p, len(p), datatype.Byte)
		return c, err
	}
	t, err := cut(s.elements, c.first.native, end.native)
	if err != nil {
		return c, err
	}
	if s.representation == nil && t.Size() == len(p) {
		c.inMemory, err = segment.New(p, 1, t)
		return c, err
	}
	s.native = slices.Grow(s.native[:0], t.Size())[:t.Size()]
	if c.inMemory, err = segment.New(s.native, 1, t); err != nil {
		return c, err
	}
	c.converter, err = c.inMemory.As(cmp.Or(s.representation, datatype.Native))
	return c, err
}

// read fills p with the stream from offset on.
func (s *stream) read(p []byte, offset int64) error {
	c, err := s.chunkFor(p, offset)
	if err != nil {
		return err
	}
	if err := c.inFile.Read(c.inMemory, s.file.File); err != nil || c.converter == nil {
		return cmp.Or(s.file.checkLength(s.fileEnd), err)
	}
	_, err = c.converter.ReadAt(p, offset-c.first.offset)
	return s.inWholeStream(err, c.first)
}

// write stores p as the stream from offset on. Both ends must be boundaries.
func (s *stream) write(p []byte, offset int64) error {
	c, err := s.chunkFor(p, offset)
	if err == nil && c.converter != nil {
		_, err = c.converter.WriteAt(p, 0)
	}
	if err != nil {
		return s.inWholeStream(err, c.first)
	}
	// A view would grow a file that has shrunk, and so hide the loss.
	if err := s.file.checkLength(s.fileEnd); err != nil {
		return err
	}
	return cmp.Or(c.inFile.Write(s.file.File, c.inMemory), s.file.checkLength(s.fileEnd))
}

// inWholeStream makes a conversion error count from the start of the stream,
// instead of from the chunk that begins at first.
func (s *stream) inWholeStream(err error, first boundary) error {
	if e := new(segment.ConversionError); errors.As(err, &e) {
		before, _ := s.elements.Count(first.native) // first lies in the stream
		e.Offset, e.Element = e.Offset+first.offset, e.Element+before.Elements
	}
	return err
}
