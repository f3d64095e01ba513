package fragment

// This file makes whole elements of the bytes that close a hole, and stores them.
// An element that has come in part lies across an end of some hole, and hangs on
// that end, so finding it takes no search.

import "io"

// An element is one that has come in part.
type element struct {
	first   int64
	bytes   []byte
	missing int // of the bytes; 0 once it is whole or spare
	next    *element
}

func (e *element) last() int64 { return e.first + int64(len(e.bytes)) }

// splitAt reports whether pos lies strictly inside e, which may be nil.
func (e *element) splitAt(pos int64) bool { return e != nil && e.first < pos && pos < e.last() }

// take copies p, which is new, to position pos. It returns e if e is then whole.
func (e *element) take(p []byte, pos int64) *element {
	if e.missing -= copy(e.bytes[pos-e.first:], p); e.missing > 0 {
		return nil
	}
	return e
}

// A batch is whole elements that follow each other in the stream.
type batch struct {
	pos, last  int64    // what is still to be stored
	head, tail *element // made whole by the fragment's ends, or nil
	body       []byte   // of the fragment
}

// fill closes the part of h that p is, at position first, and puts into b what
// can then be stored.
func (r *Reassembler) fill(b *batch, h *hole, p []byte, first int64) {
	last := first + int64(len(p))
	head := r.elementAt(first, &h.gap)
	tail := head
	if !head.splitAt(last) {
		tail = r.elementAt(last, &gap{first, h.last, head, h.tail})
	}
	r.holes.close(h, gap{first, last, head, tail})

	if head != nil {
		n := min(last, head.last()) - first
		b.head = head.take(p[:n], first)
		p, first = p[n:], first+n
	}
	if tail != nil && tail != head {
		n := tail.first - first
		b.tail = tail.take(p[n:], tail.first)
		p, last = p[:n], tail.first
	}
	b.pos, b.last, b.body = first, last, p
	if b.head != nil {
		b.pos, b.last = b.head.first, max(last, b.head.last())
	}
	if b.tail != nil {
		b.last = b.tail.last()
	}
}

// elementAt returns the element that a cut at pos would split, or nil. The cut
// lies in h or at one of its ends.
func (r *Reassembler) elementAt(pos int64, h *gap) *element {
	switch {
	case pos == h.first || h.head.splitAt(pos):
		return h.head
	case pos == h.last || h.tail.splitAt(pos):
		return h.tail
	}
	below, above := r.target.Boundaries(pos)
	if below >= pos || above <= pos {
		return nil
	}
	// No byte may go to two elements, even if the target has failed inside one
	// or been rebound.
	first, last := h.untouched()
	below, above = max(below, first), min(above, last)

	e := r.spare
	if e == nil {
		e = new(element)
	}
	r.spare = e.next
	e.first, e.missing = below, int(above-below)
	if cap(e.bytes) < e.missing {
		e.bytes = make([]byte, max(e.missing, 16)) // then it suits most numbers
	}
	e.bytes = e.bytes[:e.missing]
	return e
}

// recycle keeps e, which may be nil, for elementAt.
func (r *Reassembler) recycle(e *element) {
	if e != nil {
		e.missing, e.next, r.spare = 0, r.spare, e
	}
}

// abandon is recycle for an element that several holes may share.
func (r *Reassembler) abandon(e *element) {
	if e != nil && e.missing > 0 {
		r.recycle(e)
	}
}

// store writes b to the target, and releases r.mu meanwhile. What the target
// does not take, even by a panic, becomes a hole again.
func (r *Reassembler) store(b *batch) (err error) {
	if b.pos == b.last {
		return nil
	}
	target := r.target
	r.storing++
	r.mu.Unlock()
	defer func() {
		r.mu.Lock()
		r.storing--
		r.stored.Broadcast()
		r.recycle(b.head)
		r.recycle(b.tail)
		if b.pos < b.last {
			r.holes.reopen(b.pos, b.last)
		}
	}()

	if b.head != nil {
		err = b.write(target, b.head.bytes)
	}
	if err == nil && len(b.body) > 0 {
		err = b.write(target, b.body)
	}
	if err == nil && b.tail != nil {
		err = b.write(target, b.tail.bytes)
	}
	return err
}

func (b *batch) write(t Target, p []byte) error {
	n, err := t.WriteAt(p, b.pos)
	b.pos += int64(min(max(n, 0), len(p)))
	if err == nil && n < len(p) {
		return io.ErrShortWrite
	}
	return err
}
