package fuzz

import "math/rand/v2"

// A source turns fuzz input into choices. Each takes as few bytes as it can,
// so that a mutation changes one of them. Once the input is used up, every
// choice is the first or lowest.
type source struct{ data []byte }

// intn returns a number from 0 up to n, which is positive.
func (s *source) intn(n int) int {
	var v uint64
	for rest := n - 1; rest > 0 && len(s.data) > 0; rest >>= 8 {
		v, s.data = v<<8|uint64(s.data[0]), s.data[1:]
	}
	return int(v % uint64(n))
}

// between returns a number from lo to hi, both included.
func (s *source) between(lo, hi int) int { return lo + s.intn(hi-lo+1) }

// oneIn is true about once in n times, and never past the end of the input.
func (s *source) oneIn(n int) bool { return s.intn(n) == n-1 }

// signed returns n, or now and then -n.
func (s *source) signed(n int) int {
	if s.oneIn(4) {
		return -n
	}
	return n
}

// random returns a generator for choices too many to take from the input.
func (s *source) random() *rand.Rand { return rand.New(rand.NewPCG(uint64(s.intn(1<<16)), 0)) }

func pick[T any](s *source, from ...T) T { return from[s.intn(len(from))] }
