// Package checked does int arithmetic that notices overflow.
package checked

import (
	"math"
	"math/bits"
)

// Math remembers whether any of its operations overflowed, so that a whole
// formula needs only one check. The zero value is ready for use.
type Math struct {
	// Overflow is set for good by the first result that does not fit an int.
	// Results from then on mean nothing.
	Overflow bool
}

// Add returns a + b.
func (m *Math) Add(a, b int) int {
	sum := a + b
	if (a^sum)&(b^sum) < 0 {
		m.Overflow = true
	}
	return sum
}

// Sub returns a - b.
func (m *Math) Sub(a, b int) int {
	diff := a - b
	if (a^b)&(a^diff) < 0 {
		m.Overflow = true
	}
	return diff
}

// Mul returns a * b.
func (m *Math) Mul(a, b int) int {
	limit := uint(math.MaxInt)
	if a^b < 0 {
		limit++
	}
	if hi, lo := bits.Mul(Abs(a), Abs(b)); hi != 0 || lo > limit {
		m.Overflow = true
	}
	return a * b
}

// Abs returns the magnitude of a, which for math.MinInt only a uint can hold.
func Abs(a int) uint {
	if a < 0 {
		return -uint(a)
	}
	return uint(a)
}
