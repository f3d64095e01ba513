package signature

import "sync"

// A Repeatable is a hash that is prepared for being repeated. [Hash.Times] takes four
// multiplications for each bit of n, and [Repeatable.Times] one for every four bits.
//
// It uses the sum of a geometric series. If a sequence of k codes has the polynomial
// s, then n repetitions of it have s·(Baseᵏⁿ − 1)/(Baseᵏ − 1).
type Repeatable struct {
	Hash
	codes  uint64 // k
	scaled uint64 // s/(Baseᵏ − 1)
}

// NewRepeatable prepares h, which is the hash of the given number of codes.
func NewRepeatable(h Hash, codes int) *Repeatable {
	// By Fermat's little theorem, the inverse of x is x to the power Prime − 2.
	inverse := uint64(1)
	for x, e := h.power-1, uint64(Prime-2); e > 0; x, e = mulMod(x, x), e>>1 {
		if e&1 != 0 {
			inverse = mulMod(inverse, x)
		}
	}
	return &Repeatable{h, uint64(codes), mulMod(h.sum, inverse)}
}

// Times returns the hash of n repetitions, which have fewer than 2^64 codes.
func (r *Repeatable) Times(n int) Hash {
	if n == 1 || r.power == 1 { // the formula cannot divide by Baseᵏ − 1 = 0
		return r.Hash.Times(n)
	}
	power, table := uint64(1), powers()
	for i, e := 0, r.codes*uint64(n); e > 0; i, e = i+1, e>>4 {
		power = mulMod(power, table[i][e&15])
	}
	return Hash{mulMod(r.scaled, power-1), power}
}

// powers returns the table whose entry [i][d] is Base to the power d·16ⁱ.
var powers = sync.OnceValue(func() *[16][16]uint64 {
	var table [16][16]uint64
	step := uint64(Base)
	for i := range table {
		table[i][0] = 1
		for d := 1; d < len(table[i]); d++ {
			table[i][d] = mulMod(table[i][d-1], step)
		}
		step = mulMod(table[i][15], step)
	}
	return &table
})
