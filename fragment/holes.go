package fragment

// The holes are a splay tree (Sleator and Tarjan), which moves the hole last
// used to its root. Fragments that come nearly in order find theirs at once, and
// no order costs more than a logarithm for each.

// A gap is the range [first, end) of the stream, with the elements that its two
// ends split, or nil. They may be the same.
type gap struct {
	first, end int64
	head, tail *element
}

// A hole is a gap that has not come. It is not empty, and touches no other.
type hole struct {
	gap
	left, right *hole
}

type holes struct {
	root  *hole
	count int
	spare *hole // linked by right
}

// from returns the first hole that ends after pos, or nil.
func (s *holes) from(pos int64) *hole {
	if h := s.root; h != nil && h.left == nil && pos < h.end {
		return h
	}
	return s.search(pos)
}

func (s *holes) search(pos int64) *hole {
	h := splay(s.root, pos)
	if s.root = h; h == nil || pos < h.end {
		return h
	}
	h.right = splay(h.right, pos)
	return h.right
}

// reopen makes a hole of whole elements that had come.
func (s *holes) reopen(first, end int64) {
	g := gap{first: first, end: end}
	if h := s.from(first - 1); h != nil && h.end == first {
		g.first, g.head = h.first, h.head
		s.remove(h)
	}
	if h := s.from(end); h != nil && h.first == end {
		g.end, g.tail = h.end, h.tail
		s.remove(h)
	}
	s.insert(g)
}

func (s *holes) insert(g gap) {
	h := s.spare
	if h == nil {
		h = new(hole)
	}
	s.spare = h.right
	*h = hole{gap: g}
	switch near := splay(s.root, g.first); {
	case near == nil:
	case near.first < g.first:
		h.left, h.right, near.right = near, near.right, nil
	default:
		h.left, h.right, near.left = near.left, near, nil
	}
	s.root = h
	s.count++
}

func (s *holes) remove(h *hole) {
	splay(s.root, h.first) // makes h the root
	if s.root = splay(h.left, h.first); s.root == nil {
		s.root = h.right
	} else {
		s.root.right = h.right
	}
	h.right, s.spare = s.spare, h
	s.count--
}

// splay rearranges the tree at h and returns its root: the hole that holds pos,
// or else a nearest one on either side.
func splay(h *hole, pos int64) *hole {
	if h == nil {
		return nil
	}
	// The holes passed on the way down gather in two trees, which grow at the
	// links nearest to pos.
	var before, after *hole
	lastBefore, firstAfter := &before, &after
	for {
		if next := h.left; pos < h.first && next != nil {
			if pos < next.first && next.left != nil { // two steps the same way halve the path
				h.left, next.right = next.right, h
				h = next
			}
			*firstAfter, firstAfter, h = h, &h.left, h.left
		} else if next := h.right; pos >= h.end && next != nil {
			if pos >= next.end && next.right != nil {
				h.right, next.left = next.left, h
				h = next
			}
			*lastBefore, lastBefore, h = h, &h.right, h.right
		} else {
			break
		}
	}
	*lastBefore, *firstAfter = h.left, h.right
	h.left, h.right = before, after
	return h
}
