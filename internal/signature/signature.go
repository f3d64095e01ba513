// Package signature is the arithmetic of type signatures, by which the signature
// of a long sequence is made from the signatures of its parts.
//
// Signatures travel between programs, so nothing here may change what it
// computes. docs/formats.md has the definition.
package signature

import "math/bits"

const (
	// Prime is the modulus.
	Prime = 1<<61 - 1
	// Base is a primitive root, so its powers repeat as late as they can.
	Base = 0x13C6EF372FE94F8E
)

// A Hash of the codes c₀ … cₙ₋₁ is the polynomial Σ cᵢ·Baseⁱ, with the Baseⁿ
// that it takes to append to it.
type Hash struct{ sum, power uint64 }

// Of returns the hash of n codes whose polynomial is sum. The polynomial of one code
// is the code itself.
func Of(sum uint64, n int) Hash { return Hash{sum, Hash{power: Base}.Times(n).power} }

// Empty returns the hash of no codes.
func Empty() Hash { return Hash{power: 1} }

// Sum returns the polynomial, which is the signature.
func (h Hash) Sum() uint64 { return h.sum }

// Then returns the hash of the codes of h followed by those of next.
func (h Hash) Then(next Hash) Hash {
	return Hash{reduce(h.sum + mulMod(h.power, next.sum)), mulMod(h.power, next.power)}
}

// Times returns the hash of n repetitions, by doubling.
func (h Hash) Times(n int) Hash {
	all := Empty()
	for ; n > 1; n >>= 1 {
		if n&1 != 0 {
			all = all.Then(h)
		}
		h = h.Then(h)
	}
	if n == 1 {
		all = all.Then(h)
	}
	return all
}

// mulMod folds the product's high bits onto its low ones, as 2^61 ≡ 1.
func mulMod(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return reduce((hi<<3 | lo>>61) + lo&Prime)
}

// reduce returns x modulo Prime, for an x below twice Prime.
func reduce(x uint64) uint64 { return min(x, x-Prime) }
