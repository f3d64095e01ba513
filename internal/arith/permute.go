package arith

import (
	"math"
	"unsafe"

	"github.com/ddt/ddt/internal/machine"
)

// A Permutation reverses the bytes of words whose sizes differ, and repeat with
// some period. No byte moves further than 7, so a vector is made from two loads
// around it, wherever the words lie in it. It is immutable.
type Permutation struct {
	period int    // at least a vector; the tables have one vector more
	moves  []int8 // how far from each byte its source lies
	limits []byte // the greatest value of each byte
}

// A Word is one of those that a [Permutation] reverses.
type Word struct {
	Size  int  // up to MaxWord
	Truth bool // it has one byte, which becomes 1 unless it is 0
}

const (
	// MaxWord is the size of the largest word in a [Permutation].
	MaxWord = 8

	permuteVector = 32
	// minPeriod keeps the tables' wrapping around rare.
	minPeriod = 8 * permuteVector
)

// A permuteFunc does whole vectors. It loads MaxWord bytes on both sides of them.
type permuteFunc func(dst, src unsafe.Pointer, vectors int, moves *int8, limits *byte, phase, period int)

// NewPermutation returns the permutation whose period is those words.
func NewPermutation(words []Word) *Permutation {
	p := new(Permutation)
	for len(p.moves) < minPeriod {
		for _, w := range words {
			limit := byte(math.MaxUint8)
			if w.Truth {
				limit = 1
			}
			for i := range w.Size {
				p.moves, p.limits = append(p.moves, int8(w.Size-1-2*i)), append(p.limits, limit)
			}
		}
	}
	p.period = len(p.moves)
	p.moves, p.limits = append(p.moves, p.moves[:permuteVector]...), append(p.limits, p.limits[:permuteVector]...)
	return p
}

// HasVectors reports whether a permutation runs on vectors. Its twin goes byte by byte.
func HasVectors() bool { return permuteVectors != nil && machine.Current().Tier != machine.Go }

// Run fills dst from src, which is as long and lies elsewhere. They are whole
// words, from position pos of the periods on.
func (p *Permutation) Run(dst, src []byte, pos int) {
	n := len(dst)
	if n < permuteVector+2*MaxWord || !HasVectors() {
		p.bytewise(dst, src, 0, n, pos)
		return
	}
	run := func(at, vectors int) {
		permuteVectors(Unescaped(unsafe.Pointer(&dst[at])), Unescaped(unsafe.Pointer(&src[at])), vectors, &p.moves[0], &p.limits[0], (pos+at)%p.period, p.period)
	}
	p.bytewise(dst, src, 0, MaxWord, pos)
	last := n - MaxWord - permuteVector
	for at := MaxWord; at < last; at += maxReach {
		run(at, min((last-at+permuteVector-1)/permuteVector, maxReach/permuteVector))
	}
	run(last, 1)
	p.bytewise(dst, src, n-MaxWord, n, pos)
}

// bytewise is the twin, for dst[from:to].
func (p *Permutation) bytewise(dst, src []byte, from, to, pos int) {
	phase := (pos + from) % p.period
	for i := from; i < to; i++ {
		dst[i] = min(src[i+int(p.moves[phase])], p.limits[phase])
		if phase++; phase == p.period {
			phase = 0
		}
	}
}
