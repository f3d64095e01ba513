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
	head, tail := h.head, h.tail
	if first > h.first {
		head = r.elementAt(first, h.first, h.head, h)
	}
	if last < h.last {
		tail = r.elementAt(last, first, head, h)
	}

	switch {
	case first > h.first:
		rest := gap{last, h.last, tail, h.tail}
		if h.last, h.tail = first, head; rest.first < rest.last {
			r.holes.insert(rest)
		}
	case last < h.last:
		h.first, h.head = last, tail
	default:
		r.holes.remove(h)
	}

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
// lies inside h. The nearest cut below it is at from, and splits the element before.
func (r *Reassembler) elementAt(pos, from int64, before *element, h *hole) *element {
	// No byte may go to two elements, even if the target has failed inside one or
	// been rebound. So a new one keeps within [from, to).
	to := h.last
	if before != nil {
		if from = before.last(); pos < from {
			return before
		}
	}
	if h.tail != nil {
		if to = h.tail.first; pos > to {
			return h.tail
		}
	}
	below, above := r.target.Boundaries(pos)
	if below, above = max(below, from), min(above, to); below >= pos || above <= pos {
		return nil
	}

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
		if r.storing--; r.waiting > 0 {
			r.stored.Broadcast()
		}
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
