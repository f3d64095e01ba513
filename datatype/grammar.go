package datatype

import "math/rand/v2"

// A grammar compares two sequences of number formats without expanding them,
// by Jeż's recompression.
//
// Walking two types side by side can take exponential time, because equal
// sequences may be cut into parts in ways that never line up: (ab)ⁿ against
// a(ba)ⁿ⁻¹b. Recompression cuts both anew, by a rule that looks only at
// neighbouring letters, so that equal stretches get equal names. In turns it
// replaces each run of one letter, and then about a quarter of all adjacent
// pairs, by new letters, until each sequence is a single letter. It does so on
// the rules, not on what they expand to, and takes O(log length) rounds.
//
// Which pairs are replaced is random. That affects the time, never the answer.
type grammar struct {
	rules   [][]symbol // a rule refers to earlier ones only
	letters []letter   // the number formats first, then in order of creation

	formats   map[format]int     // the letter of each number format
	doublings map[*desc][]symbol // rules for 1, 2, 4, … repetitions of a unit
}

// A symbol is n repetitions of letter id or, with a negative id, rule ^id once.
// The zero symbol is nothing.
type symbol struct{ id, n int }

func (s symbol) isLetter() bool { return s.id >= 0 }

// A letter stands for a run, for a pair, or if it is zero for a number format.
type letter struct{ first, second symbol }

func newGrammar() *grammar {
	return &grammar{formats: make(map[format]int), doublings: make(map[*desc][]symbol)}
}

func (g *grammar) addRule(body []symbol) symbol {
	g.rules = append(g.rules, body)
	return symbol{^(len(g.rules) - 1), 1}
}

// intern returns the letter that ids holds under key, defining it as l if new.
func intern[K comparable](g *grammar, ids map[K]int, key K, l letter) int {
	id, ok := ids[key]
	if !ok {
		id = len(g.letters)
		g.letters, ids[key] = append(g.letters, l), id
	}
	return id
}

// power appends n repetitions of a unit to body.
func (g *grammar) power(body []symbol, unit *desc, n int) []symbol {
	if unit.isBasic() {
		return append(body, symbol{intern(g, g.formats, unit.basic.format(), letter{}), n})
	}
	doublings := g.doublings[unit]
	if doublings == nil {
		var once []symbol
		for part, n := range unit.parts {
			once = g.power(once, part, n)
		}
		doublings = []symbol{g.addRule(once)}
	}
	for bit := 0; n>>bit > 0; bit++ {
		if bit == len(doublings) {
			half := doublings[bit-1]
			doublings = append(doublings, g.addRule([]symbol{half, half}))
		}
		if n>>bit&1 != 0 {
			body = append(body, doublings[bit])
		}
	}
	g.doublings[unit] = doublings
	return body
}

// firstDifference returns the first position at which two sequences, neither
// of them empty, have different formats. It uses up the grammar.
func (g *grammar) firstDifference(a, b []symbol) (int, bool) {
	g.rules = append(g.rules, a, b)
	roots := g.rules[len(g.rules)-2:]
	isDone := func(body []symbol) bool { return len(body) == 1 && body[0].isLetter() }
	for !isDone(roots[0]) || !isDone(roots[1]) {
		g.compressRuns()
		g.compressPairs()
	}
	return g.walk(roots[0], roots[1])
}

// compressRuns replaces every longest run of a letter, so that afterwards no
// two neighbours are equal.
func (g *grammar) compressRuns() {
	ids := make(map[symbol]int)
	always := func(symbol) bool { return true }
	g.rewrite(always, always, func(out, body []symbol) []symbol {
		for _, s := range body {
			if s.n > 1 {
				s = symbol{intern(g, ids, s, letter{first: s}), 1}
			}
			out = append(out, s)
		}
		return out
	})
}

// compressPairs divides the letters into left and right ones, and replaces
// every left letter that a right one follows. Such pairs cannot overlap.
func (g *grammar) compressPairs() {
	ids := make(map[[2]int]int)
	mul, add := rand.Uint64(), rand.Uint64()
	side := func(s symbol) uint64 { return (uint64(s.id)*mul + add) >> 63 }
	isLeft := func(s symbol) bool { return s.isLetter() && side(s) == 0 }
	isRight := func(s symbol) bool { return s.isLetter() && side(s) == 1 }
	g.rewrite(isRight, isLeft, func(out, body []symbol) []symbol {
		for i := 0; i < len(body); i++ {
			s := body[i]
			if i+1 < len(body) && isLeft(s) && isRight(body[i+1]) {
				i++
				s = symbol{intern(g, ids, [2]int{s.id, body[i].id}, letter{s, body[i]}), 1}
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
func (g *grammar) rewrite(popHead, popTail func(symbol) bool, compress func(out, body []symbol) []symbol) {
	popped := make([]struct{ head, tail symbol }, len(g.rules))
	var buf []symbol
	for r, old := range g.rules {
		buf = buf[:0]
		for _, s := range old {
			if s.isLetter() {
				buf = appendLetter(buf, s)
				continue
			}
			buf = appendLetter(buf, popped[^s.id].head)
			if len(g.rules[^s.id]) > 0 {
				buf = append(buf, s)
			}
			buf = appendLetter(buf, popped[^s.id].tail)
		}
		body, isUsed := buf, r < len(g.rules)-2
		if isUsed && len(body) > 0 && popHead(body[0]) {
			popped[r].head, body = body[0], body[1:]
		}
		if last := len(body) - 1; isUsed && last >= 0 && popTail(body[last]) {
			popped[r].tail, body = body[last], body[:last]
		}
		g.rules[r] = compress(old[:0], body)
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

// walk compares two stacks of letters, top first. It skips equal letters whole
// and opens the younger of two that differ. Up to the first difference both
// sequences were cut alike, so it opens only a few letters of each round.
func (g *grammar) walk(a, b []symbol) (pos int, differ bool) {
	lengths := make([]int, len(g.letters))
	for id, l := range g.letters {
		lengths[id] = max(l.first.n*lengths[l.first.id]+l.second.n*lengths[l.second.id], 1)
	}
	for len(a) > 0 && len(b) > 0 {
		if a[len(a)-1].id < b[len(b)-1].id {
			a, b = b, a
		}
		x, y := a[len(a)-1], b[len(b)-1]
		switch l := g.letters[x.id]; {
		case x.id == y.id:
			n := min(x.n, y.n)
			pos += n * lengths[x.id]
			a, b = drop(a, n), drop(b, n)
		case l == letter{}:
			return pos, true
		case l.second.n == 0:
			a = append(drop(a, 1), l.first)
		default:
			a = append(drop(a, 1), l.second, l.first)
		}
	}
	return 0, false
}

// drop takes n repetitions off the top of a stack.
func drop(stack []symbol, n int) []symbol {
	top := len(stack) - 1
	if stack[top].n -= n; stack[top].n == 0 {
		return stack[:top]
	}
	return stack
}
