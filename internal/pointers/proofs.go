package pointers

import "sync/atomic"

// maxProofs bounds the search in a list of proofs, and its memory. Few types
// meet more element types or origins; they are then proved anew each time.
const maxProofs = 16

// Proofs remembers where the data of one datatype was shown to touch no
// pointer. A dataloop.Program embeds it, so it lasts as long as the datatype.
// It is safe for concurrent use, and the zero Proofs is empty.
type Proofs struct{ newest atomic.Pointer[proof] }

// A proof is about up to count copies from an origin in the first element.
type proof struct {
	elem   *Map
	origin int64
	count  atomic.Int64
	older  *proof
}

// In returns the proofs that a program embeds.
func In(program interface{ proofs() *Proofs }) *Proofs { return program.proofs() }

func (s *Proofs) proofs() *Proofs { return s }

// Holds reports whether s has a proof for count copies from origin, among
// elements that elem maps. It is no method, or programs would have it too.
func Holds(s *Proofs, elem *Map, origin int64, count int) bool {
	for p := s.newest.Load(); p != nil; p = p.older {
		if p.origin == origin && p.elem == elem {
			return int64(count) <= p.count.Load()
		}
	}
	return false
}

// Remember adds to s what [Holds] asks for. It may forget, as when two
// goroutines race, which costs no more than another proof.
func Remember(s *Proofs, elem *Map, origin int64, count int) {
	newest, n := s.newest.Load(), 0
	for p := newest; p != nil; p, n = p.older, n+1 {
		if p.origin == origin && p.elem == elem {
			p.count.Store(int64(count))
			return
		}
	}
	if n < maxProofs {
		p := &proof{elem: elem, origin: origin, older: newest}
		p.count.Store(int64(count))
		s.newest.CompareAndSwap(newest, p)
	}
}
