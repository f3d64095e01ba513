package fragment

// This file holds the bytes of an element until all of them have come. The memory
// for that is in proportion to the bytes that have come, not to the element's size.

import (
	"encoding/binary"
	"slices"
)

// An element is one that has come in part.
//
// The first few pieces of a large element are appended to log. Once the log would
// fill half of the element, bytes gets the element's full size, and the pieces move there.
type element struct {
	first, end int64
	missing    int    // bytes that have not come; 0 once it is whole or spare
	log        []byte // for each piece, a header and then its bytes
	bytes      []byte // empty while the log is in use
	next       *element
}

// pieceHeader is the length of a piece's offset in its element, and of its length.
const pieceHeader = 8 + 8

// memory returns the bytes that e has allocated.
func (e *element) memory() int64 { return int64(cap(e.log)) + int64(cap(e.bytes)) }

// add keeps p, which begins offset bytes into e and has not come before.
func (e *element) add(p []byte, offset int) {
	e.missing -= len(p)
	if size := int(e.end - e.first); len(e.bytes) == 0 {
		if len(e.log)+pieceHeader+len(p) < size/2 {
			e.log = binary.NativeEndian.AppendUint64(e.log, uint64(offset))
			e.log = binary.NativeEndian.AppendUint64(e.log, uint64(len(p)))
			e.log = append(e.log, p...)
			return
		}
		e.expand(size)
	}
	copy(e.bytes[offset:], p)
}

// expand moves the pieces from the log to their places in e.bytes.
func (e *element) expand(size int) {
	const anyNumber = 16 // bytes, so that the element can be reused for most numbers
	e.bytes = slices.Grow(e.bytes, max(size, anyNumber))[:size]
	for rest := e.log; len(rest) > 0; {
		offset, n := binary.NativeEndian.Uint64(rest), binary.NativeEndian.Uint64(rest[8:])
		copy(e.bytes[offset:], rest[pieceHeader:pieceHeader+n])
		rest = rest[pieceHeader+n:]
	}
}

// An elementPool makes elements, reuses them, and counts their memory.
type elementPool struct {
	spare  *element // linked by next
	memory int64    // of all elements, in use or spare
}

// get returns an element for the stream's bytes [first, end), none of which has come.
func (s *elementPool) get(first, end int64) *element {
	e := s.spare
	if e == nil {
		e = new(element)
	}
	s.spare = e.next
	e.first, e.end, e.missing = first, end, int(end-first)
	e.log, e.bytes = e.log[:0], e.bytes[:0]
	return e
}

// add gives e the new bytes p, at position pos of the stream. It returns e if e is
// then whole, and otherwise nil.
func (s *elementPool) add(e *element, p []byte, pos int64) *element {
	before := e.memory()
	e.add(p, int(pos-e.first))
	if s.memory += e.memory() - before; e.missing > 0 {
		return nil
	}
	return e
}

// recycle keeps e, which may be nil, for reuse.
func (s *elementPool) recycle(e *element) {
	if e != nil {
		e.missing, e.next, s.spare = 0, s.spare, e
	}
}

// abandon is recycle for an element that several holes may share.
func (s *elementPool) abandon(e *element) {
	if e != nil && e.missing > 0 {
		s.recycle(e)
	}
}

// exceeds reports whether the elements in use take more than limit bytes. It lets
// go of spare elements while the pool is over the limit.
func (s *elementPool) exceeds(limit int64) bool {
	for s.memory > limit && s.spare != nil {
		s.memory, s.spare = s.memory-s.spare.memory(), s.spare.next
	}
	return s.memory > limit
}
