package datatype

import "math/rand/v2"

// A recompression compares two sequences of number formats without expanding
// them, by Jeż's method of that name. It holds them as the rules of a grammar.
//
// A [matchWalk] could take exponential time, because equal sequences may be cut
// into parts in ways that never line up: (ab)ⁿ against a(ba)ⁿ⁻¹b.
// Recompression cuts both anew, by a rule that looks only at neighbouring
// letters, so that equal stretches get equal names. In turns it replaces each
// run of one letter, and then about a quarter of all adjacent pairs, by new
// letters, until each sequence is a single letter. It does so on the rules, not
// on what they expand to, and takes O(log length) rounds.
//
// Which pairs are replaced is random. That affects the time, never the answer.
type recompression struct {
	rules   [][]symbol // a rule refers to earlier ones only
	letters []letter   // the number formats first, then in order of creation

	formats   map[format]int     // the letter of each number format
	doublings map[*desc][]symbol // rules for 1, 2, 4, … repetitions of a unit
	weight    int                // of the rules so far
}

const (
	// maxWeight bounds the time and memory of a recompression. A letter weighs 1.
	maxWeight = 1 << 20
	// ruleWeight is for each use of a rule, which sheds letters in every round.
	ruleWeight = 32
)

// A symbol is n repetitions of letter id or, with a negative id, rule ^id once.
// The zero symbol is nothing.
type symbol struct{ id, n int }

func (s symbol) isLetter() bool { return s.id >= 0 }

// A letter stands for a run, for a pair, or if it is zero for a number format.
type letter struct{ first, second symbol }

func (c *recompression) addRule(body []symbol) symbol {
	c.rules = append(c.rules, body)
	return symbol{^(len(c.rules) - 1), 1}
}

// intern returns the letter that ids holds under key, defining it as l if new.
func intern[K comparable](c *recompression, ids map[K]int, key K, l letter) int {
	id, ok := ids[key]
	if !ok {
		id = len(c.letters)
		c.letters, ids[key] = append(c.letters, l), id
	}
	return id
}

// power appends n repetitions of a unit to body, unless the rules are too heavy.
func (c *recompression) power(body []symbol, unit *desc, n int) []symbol {
	if c.weight > maxWeight {
		return body
	}
	if unit.isBasic() {
		c.weight++
		return append(body, symbol{intern(c, c.formats, unit.basic.format(), letter{}), n})
	}
	doublings := c.doublings[unit]
	if doublings == nil {
		var once []symbol
		for part, n := range unit.parts {
			once = c.power(once, part, n)
		}
		doublings = []symbol{c.addRule(once)}
	}
	for bit := 0; n>>bit > 0; bit++ {
		if bit == len(doublings) {
			half := doublings[bit-1]
			doublings = append(doublings, c.addRule([]symbol{half, half}))
			c.weight += 2 * ruleWeight
		}
		if n>>bit&1 != 0 {
			body = append(body, doublings[bit])
			c.weight += ruleWeight
		}
	}
	c.doublings[unit] = doublings
	return body
}

// recompressSequences is like [walkSequences], and gives up only on descriptions
// beyond maxWeight.
func recompressSequences(u, v *desc, n int) (pos int, decided bool) {
	c := &recompression{formats: make(map[format]int), doublings: make(map[*desc][]symbol)}
	a, b := c.power(nil, u, u.cover(n)), c.power(nil, v, v.cover(n))
	if c.weight > maxWeight {
		return 0, false
	}
	c.rules = append(c.rules, a, b)
	roots := c.rules[len(c.rules)-2:]
	isDone := func(body []symbol) bool { return len(body) == 1 && body[0].isLetter() }
	for !isDone(roots[0]) || !isDone(roots[1]) {
		c.compressRuns()
		c.compressPairs()
	}
	return min(c.commonPrefix(roots[0], roots[1]), n), true
}

// compressRuns replaces every longest run of a letter, so that afterwards no
// two neighbours are equal.
func (c *recompression) compressRuns() {
	ids := make(map[symbol]int)
	always := func(symbol) bool { return true }
	c.rewrite(always, always, func(out, body []symbol) []symbol {
		for _, s := range body {
			if s.n > 1 {
				s = symbol{intern(c, ids, s, letter{first: s}), 1}
			}
			out = append(out, s)
		}
		return out
	})
}

// compressPairs divides the letters into left and right ones, and replaces
// every left letter that a right one follows. Such pairs cannot overlap.
func (c *recompression) compressPairs() {
	ids := make(map[[2]int]int)
	mul, add := rand.Uint64(), rand.Uint64()
	side := func(s symbol) uint64 { return (uint64(s.id)*mul + add) >> 63 }
	isLeft := func(s symbol) bool { return s.isLetter() && side(s) == 0 }
	isRight := func(s symbol) bool { return s.isLetter() && side(s) == 1 }
	c.rewrite(isRight, isLeft, func(out, body []symbol) []symbol {
		for i := 0; i < len(body); i++ {
			s := body[i]
			if i+1 < len(body) && isLeft(s) && isRight(body[i+1]) {
				i++
				s = symbol{intern(c, ids, [2]int{s.id, body[i].id}, letter{s, body[i]}), 1}
			}
			out = append(out, s)
		}
		return out
	})
}

// rewrite passes each rule through compress, which appends the result to out.
// What compress replaces must not straddle the edge of a rule, so a first
// letter that popHead selects, and a last one that popTail does, first move out
// of the rule to wherever it is used. The last two rules are used nowhere.
func (c *recompression) rewrite(popHead, popTail func(symbol) bool, compress func(out, body []symbol) []symbol) {
	popped := make([]struct{ head, tail symbol }, len(c.rules))
	var buf []symbol
	for r, old := range c.rules {
		buf = buf[:0]
		for _, s := range old {
			if s.isLetter() {
				buf = appendLetter(buf, s)
				continue
			}
			buf = appendLetter(buf, popped[^s.id].head)
			if len(c.rules[^s.id]) > 0 {
				buf = append(buf, s)
			}
			buf = appendLetter(buf, popped[^s.id].tail)
		}
		body, isUsed := buf, r < len(c.rules)-2
		if isUsed && len(body) > 0 && popHead(body[0]) {
			popped[r].head, body = body[0], body[1:]
		}
		if last := len(body) - 1; isUsed && last >= 0 && popTail(body[last]) {
			popped[r].tail, body = body[last], body[:last]
		}
		c.rules[r] = compress(old[:0], body)
	}
}

// appendLetter appends s to body, lengthening a run where it can.
func appendLetter(body []symbol, s symbol) []symbol {
	switch last := len(body) - 1; {
	case s.n == 0:
	case last >= 0 && body[last].id == s.id:
		body[last].n += s.n
	default:
		body = append(body, s)
	}
	return body
}

// commonPrefix returns for how many elements two stacks of letters agree, top
// first. It skips equal letters whole and opens the younger of two that differ.
// Up to the first difference both sequences were cut alike, so it opens only a
// few letters of each round.
func (c *recompression) commonPrefix(a, b []symbol) (pos int) {
	lengths := make([]int, len(c.letters))
	for id, l := range c.letters {
		lengths[id] = max(l.first.n*lengths[l.first.id]+l.second.n*lengths[l.second.id], 1)
	}
	for len(a) > 0 && len(b) > 0 {
		if a[len(a)-1].id < b[len(b)-1].id {
			a, b = b, a
		}
		x, y := a[len(a)-1], b[len(b)-1]
		switch l := c.letters[x.id]; {
		case x.id == y.id:
			n := min(x.n, y.n)
			pos += n * lengths[x.id]
			a, b = drop(a, n), drop(b, n)
		case l == letter{}:
			return pos
		case l.second.n == 0:
			a = append(drop(a, 1), l.first)
		default:
			a = append(drop(a, 1), l.second, l.first)
		}
	}
	return pos
}

// drop takes n repetitions off the top of a stack.
func drop(stack []symbol, n int) []symbol {
	top := len(stack) - 1
	if stack[top].n -= n; stack[top].n == 0 {
		return stack[:top]
	}
	return stack
}
