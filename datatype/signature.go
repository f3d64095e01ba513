package datatype

import (
	"fmt"
	"hash/fnv"
	"math/bits"
)

// Signatures travel between programs, so nothing in this file may change what
// it computes. docs/formats.md has the definition.
const (
	hashPrime = 1<<61 - 1
	// hashBase is a primitive root, so its powers repeat as late as they can.
	hashBase = 0x13C6EF372FE94F8E
)

// Signature returns a hash of the sequence of number formats in one copy of t.
// It does not depend on displacements, on how the type was built, or on which
// name a format goes by: MPI_DOUBLE equals float64, and byte differs from
// uint8. It is the same on every platform and in every version, and 0 for a
// type with no data.
//
// The hash catches mistakes, not forgeries. [Match] is exact.
func (t *Type) Signature() uint64 {
	d := t.view()
	if d.size == 0 {
		return 0
	}
	return d.unit.hash().times(d.repeats()).sum
}

// A hash of the codes c₀ … cₙ₋₁ is the polynomial Σ cᵢ·baseⁱ, with the baseⁿ
// that it takes to append to it.
type hash struct{ sum, power uint64 }

func (h hash) then(next hash) hash {
	return hash{(h.sum + mulMod(h.power, next.sum)) % hashPrime, mulMod(h.power, next.power)}
}

// times returns the hash of n repetitions, by doubling.
func (h hash) times(n int) hash {
	all := hash{power: 1}
	for ; n > 0; n >>= 1 {
		if n&1 != 0 {
			all = all.then(h)
		}
		h = h.then(h)
	}
	return all
}

// mulMod folds the product's high bits onto its low ones, as 2^61 ≡ 1.
func mulMod(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return ((hi<<3 | lo>>61) + lo&hashPrime) % hashPrime
}

// hash returns the hash of a unit.
func (d *desc) hash() hash {
	cache := &d.extras().hash
	if h := cache.Load(); h != nil {
		return *h
	}
	h := hash{power: 1}
	if d.isBasic() {
		h = hash{d.basic.format().code(), hashBase}
	}
	for unit, n := range d.parts {
		h = h.then(unit.hash().times(n))
	}
	return *publish(cache, &h)
}

// code is never 0, so that no entry can go unnoticed.
func (f format) code() uint64 {
	h := fnv.New64a()
	_, _ = fmt.Fprintf(h, "%v:%d:%s", f.kind, f.size, f.name) // hashes do not fail
	return h.Sum64()%(hashPrime-1) + 1
}
