package dataloop

import "math/bits"

// An index narrows the search for a stream position in a long list, where each
// probe would wait for the one before. It cuts the stream into equal buckets.
type index struct {
	shift  uint8 // a bucket has 1<<shift bytes
	before []int // the last step that begins before each bucket, and before the end
}

// A list of at least minIndexed steps has a bucket for every stepsPerBucket to
// twice as many of them.
const minIndexed, stepsPerBucket = 32, 4

// newIndex returns the index of the steps with the given starts.
func newIndex(starts []int) (x index) {
	count := len(starts) - 1
	if count < minIndexed {
		return x
	}
	size := starts[count]
	x.shift = uint8(bits.Len(uint(size / (count / stepsPerBucket))))
	x.before = make([]int, size>>x.shift+2)
	for i, start := range starts[:count] {
		x.before[start>>x.shift+1] = i
	}
	for b := 1; b < len(x.before); b++ {
		x.before[b] = max(x.before[b], x.before[b-1])
	}
	return x
}

// find returns the step that holds stream byte pos.
func (s *list) find(pos int) int {
	first, starts := 0, s.starts
	if x := &s.index; x.before != nil {
		b := pos >> x.shift
		first = x.before[b]
		starts = starts[first : x.before[b+1]+1]
	}
	return first + lastAtMost(starts, pos)
}

// lastAtMost returns the index of the last element of sorted that is at most
// x. The first one is. Halving has no branch to mispredict, but its loads wait
// for each other, so the last few elements are scanned.
func lastAtMost(sorted []int, x int) int {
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
