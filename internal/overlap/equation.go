package overlap

// Two shapes without lists share a byte if counting up from the lowest byte of
// one and down from the highest of the other can arrive at the same place:
//
//	Σ stride·index + rest = distance
//
// Each dimension of either shape is a term, and rest is the way into both
// blocks. The search fixes the index of the longest stride first. It tries only
// values that leave the other terms a sum within their reach and of a possible
// remainder. For slices of one array, the equation falls apart into one for each
// axis.
//
// The numbers are unsigned, since two spans together may not fit an int.

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/ddt/ddt/internal/few"
)

// A term is stride times an index from 0 to last.
type term struct {
	stride, last uint64
	lastUp       uint64 // how much of last comes from the shape that counts up
	below        uint64 // the most that all later terms and the rest add up to
}

// commonByte returns a byte of both a and b, which have no lists.
func (s *search) commonByte(a, b part) (displ int, ok bool) {
	if !s.spend(1+len(a.dims)+len(b.dims), 1) || a.at >= b.at+b.span || b.at >= a.at+a.span {
		return 0, false
	}
	terms := make([]term, 0, len(a.dims)+len(b.dims))
	for _, d := range a.dims {
		terms = addTerm(terms, d, uint64(d.count-1))
	}
	for _, d := range b.dims {
		terms = addTerm(terms, d, 0)
	}
	few.Sort(terms, func(x, y term) int { return cmp.Compare(y.stride, x.stride) })
	below := uint64(a.width-1) + uint64(b.width-1)
	for i, t := range slices.Backward(terms) {
		terms[i].below = below
		below += t.stride * t.last
	}
	up, ok := s.solve(terms, uint64(b.at+b.span-1-a.at), uint64(b.width-1))
	return a.at + int(up), ok
}

// addTerm adds a dimension to terms. Equal strides make one term.
func addTerm(terms []term, d dim, lastUp uint64) []term {
	i := slices.IndexFunc(terms, func(t term) bool { return t.stride == uint64(d.stride) })
	if i < 0 {
		i, terms = len(terms), append(terms, term{stride: uint64(d.stride)})
	}
	terms[i].last += uint64(d.count - 1)
	terms[i].lastUp += lastUp
	return terms
}

// solve makes terms and the rest add up to a sum within their reach. It returns
// the share of the shape that counts up; the other's block takes up to restDown.
func (s *search) solve(terms []term, sum, restDown uint64) (up uint64, ok bool) {
	if len(terms) == 0 {
		return sum - min(sum, restDown), true
	}
	// Where the later terms reach less than twice the common divisor of the earlier
	// ones, they must add up to one of two values, whatever the earlier indexes are.
	divisor := terms[0].stride
	for i := 1; i < len(terms)-1; i++ {
		if divisor = gcd(terms[i].stride, divisor); terms[i].below/2 < divisor {
			return s.solveApart(terms[:i+1], terms[i+1:], divisor, sum, restDown)
		}
	}

	t := terms[0]
	var index uint64
	if sum > t.below {
		index = (sum-t.below-1)/t.stride + 1
	}
	for last := min(t.last, sum/t.stride); index <= last && s.spend(len(terms), 1); {
		left := sum - index*t.stride
		skip, possible := skipImpossible(terms, left)
		if !possible {
			break
		}
		if skip == 0 {
			if up, ok := s.solve(terms[1:], left, restDown); ok {
				return up + min(index, t.lastUp)*t.stride, true
			}
		}
		index += max(skip, 1)
	}
	return 0, false
}

// solveApart is solve for outer terms with a common divisor, and then inner ones.
func (s *search) solveApart(outer, inner []term, divisor, sum, restDown uint64) (up uint64, ok bool) {
	innerReach := outer[len(outer)-1].below
	outer = slices.Clone(outer)
	for i := range outer {
		outer[i].below -= innerReach
	}
	for share := sum % divisor; share <= min(sum, innerReach) && s.spend(len(outer), 1); share += divisor {
		if innerUp, ok := s.solve(inner, share, restDown); ok {
			if outerUp, ok := s.solve(outer, sum-share, 0); ok {
				return outerUp + innerUp, true
			}
		}
	}
	return 0, false
}

// skipImpossible returns by how much the first term's index must grow at least,
// if it leaves the others the given sum. The next few terms add a multiple of
// their common divisor, so the remainder must be within reach of those after them.
func skipImpossible(terms []term, sum uint64) (skip uint64, possible bool) {
	var divisor uint64
	for _, t := range terms[1:] {
		divisor = gcd(t.stride, divisor)
		if r := sum % divisor; r > t.below {
			n, ok := firstMultipleIn(terms[0].stride%divisor, divisor, r-t.below, r)
			if !ok {
				return 0, false
			}
			skip = max(skip, n)
		}
	}
	return skip, true
}

// firstMultipleIn returns the least n for which n·a modulo m lies in [lo, hi],
// where a < m and 0 < lo ≤ hi < m. It takes the steps of Euclid's algorithm.
func firstMultipleIn(a, m, lo, hi uint64) (n uint64, ok bool) {
	if a == 0 {
		return 0, false
	}
	if n := (lo-1)/a + 1; n*a <= hi {
		return n, true
	}
	// The multiples of a must pass m some number of times, and that is the same
	// question modulo a.
	passes, ok := firstMultipleIn(m%a, a, a-hi%a, a-lo%a)
	if !ok {
		return 0, false
	}
	high, low := bits.Mul64(passes, m)
	low, carry := bits.Add64(low, lo-1, 0)
	n, _ = bits.Div64(high+carry, low, a)
	return n + 1, true
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
