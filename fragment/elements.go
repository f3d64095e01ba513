package fragment

// This file makes whole elements of the bytes that close a hole, and stores them.
// An element that has come in part lies across an end of some hole, and hangs on
// that end, so finding it takes no search.

import "io"

// A batch is whole elements that follow each other in the stream.
type batch struct {
	pos, end   int64    // what is still to be stored
	head, tail *element // made whole by the fragment's ends, or nil
	body       []byte   // of the fragment
}

// fill closes the part of h that p is, at position first, and puts into b what
// can then be stored.
func (r *Reassembler) fill(b *batch, h *hole, p []byte, first int64) {
	end := first + int64(len(p))
	head, tail := h.head, h.tail
	if first > h.first {
		head = r.elementAt(first, h.first, h.head, h)
	}
	if end < h.end {
		tail = r.elementAt(end, first, head, h)
	}

	switch {
	case first > h.first:
		rest := gap{end, h.end, tail, h.tail}
		if h.end, h.tail = first, head; rest.first < rest.end {
			r.holes.insert(rest)
		}
	case end < h.end:
		h.first, h.head = end, tail
	default:
		r.holes.remove(h)
	}

	if head != nil {
		n := min(end, head.end) - first
		b.head = r.elements.add(head, p[:n], first)
		p, first = p[n:], first+n
	}
	if tail != nil && tail != head {
		n := tail.first - first
		b.tail = r.elements.add(tail, p[n:], tail.first)
		p, end = p[:n], tail.first
	}
	b.pos, b.end, b.body = first, end, p
	if b.head != nil {
		b.pos, b.end = b.head.first, max(end, b.head.end)
	}
	if b.tail != nil {
		b.end = b.tail.end
	}
}

// elementAt returns the element that a cut at pos would split, or nil. The cut
// lies inside h. The nearest cut below it is at from, and splits the element before.
func (r *Reassembler) elementAt(pos, from int64, before *element, h *hole) *element {
	// No byte may go to two elements, even if the target has failed inside one or
	// has moved its boundaries. So a new one keeps within [from, to).
	to := h.end
	if before != nil {
		if from = before.end; pos < from {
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
	return r.elements.get(below, above)
}

// store writes b to the target, and releases r.mu meanwhile. What the target
// does not take, even by a panic, becomes a hole again.
func (r *Reassembler) store(b *batch) (err error) {
	if b.pos == b.end {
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
		r.elements.recycle(b.head)
		r.elements.recycle(b.tail)
		if b.pos < b.end {
			r.holes.reopen(b.pos, b.end)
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
