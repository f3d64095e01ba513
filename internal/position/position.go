// Package position finds the step at a stream position, in a list of steps whose
// lengths differ.
package position

import "math/bits"

// Starts holds the stream position at which each step begins. In a long list each
// probe of a binary search would wait for the one before. So [Starts.Index] cuts the
// stream into equal buckets, and [Starts.Find] then searches only one bucket.
type Starts struct {
	At     []int // ascending, and one more than the steps: the last is the size
	shift  uint8 // a bucket has 1<<shift bytes
	before []int // for each bucket, and for the end, the last step that begins before it
}

// A list of at least minIndexed steps has a bucket for every stepsPerBucket to
// twice as many of them.
const minIndexed, stepsPerBucket = 32, 4

// Index builds the index, once At is complete. Find also works without it.
func (s *Starts) Index() {
	count := len(s.At) - 1
	if count < minIndexed {
		return
	}
	size := s.At[count]
	s.shift = uint8(bits.Len(uint(size / (count / stepsPerBucket))))
	s.before = make([]int, size>>s.shift+2)
	for i, start := range s.At[:count] {
		s.before[start>>s.shift+1] = i
	}
	for b := 1; b < len(s.before); b++ {
		s.before[b] = max(s.before[b], s.before[b-1])
	}
}

// Find returns the step that holds stream byte pos.
func (s *Starts) Find(pos int) int {
	first, starts := 0, s.At
	if s.before != nil {
		b := pos >> s.shift
		first = s.before[b]
		starts = starts[first : s.before[b+1]+1]
	}
	return first + LastAtMost(starts, pos)
}

// LastAtMost returns the index of the last element of sorted that is at most
// x. The first element must be at most x. Halving has no branch to mispredict, but its loads wait
// for each other, so the last few elements are scanned.
func LastAtMost(sorted []int, x int) int {
	i := 0
	for n := len(sorted); n > 4*stepsPerBucket; {
		half := n >> 1
		i += half &^ ((x - sorted[i+half]) >> (bits.UintSize - 1))
		n -= half
	}
	for i+1 < len(sorted) && sorted[i+1] <= x {
		i++
	}
	return i
}
