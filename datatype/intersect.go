package datatype

import "slices"

// This file intersects what two processes own of one dimension.
//
// Each owns a cycle: one block in every step. The two repeat together with the
// least common multiple of their steps, so one such period is listed, and then
// repeated. To list it, go through the blocks of the cycle with the longer step.
// What the other owns inside such a block is one run of its own local array. In
// the first one's local array it is the end of a block, whole blocks at a fixed
// step, and the start of a block:
//
//	long    ..###############.......
//	short   ###...###...###...###...
//	both    ..#...###...###.........
//
// A block therefore costs the same however many short ones it meets.

// maxPeriod bounds the blocks that are listed for one dimension, and so the
// memory, at some hundreds of MiB. With the longer step s there are fewer than
// 2s of them and at most size/s, so it takes a size beyond 2^39 to reach it.
const maxPeriod = 1 << 20

// A cycle is the indexes from start to start+blockLen in every step, up to the
// size of their dimension. The step is positive, and at least start+blockLen.
type cycle struct{ start, blockLen, step int }

// cycle returns the indexes of the process at coord. Those that form a single
// block get a step that covers the dimension.
func (dim Dim) cycle(coord int) cycle {
	switch x := dim.share(coord); {
	case x.blockLen == 0:
		return cycle{step: 1}
	case dim.Procs == 1:
		return cycle{0, dim.Size, dim.Size}
	case x.blocks == 1 && x.tail == 0:
		return cycle{x.start, x.blockLen, dim.Size}
	default:
		return cycle{x.start, x.blockLen, x.step}
	}
}

// below returns how many of c's indexes are less than i. Where i is one of
// them, that is its local index.
func (c cycle) below(i int) int {
	return i/c.step*c.blockLen + min(max(i%c.step-c.start, 0), c.blockLen)
}

// global returns the index in the whole array for a local one.
func (c cycle) global(local int) int {
	return local/c.blockLen*c.step + c.start + local%c.blockLen
}

// An indexSet is local indexes: from start on, blocks of blockLen that
// lie step apart.
type indexSet struct{ start, blocks, blockLen, step int }

// A selection is local indexes in dimension dim: repeats times the
// period, each advance further on, and then the rest, which is
// likewise advanced.
type selection struct {
	dim              int
	period, rest     []indexSet
	repeats, advance int
}

// intersect returns the indexes that both a and b have, as a's local indexes and
// as b's. It reports false beyond maxPeriod.
func intersect(a, b cycle, size int) (inA, inB selection, ok bool) {
	if a.step < b.step {
		inB, inA, ok = intersect(b, a, size)
		return inA, inB, ok
	}
	if b.blockLen == 0 {
		return inA, inB, true
	}
	steps, period := b.step/gcd(a.step, b.step), size
	if steps <= size/a.step/2 {
		period = steps * a.step
	}
	if period/a.step > maxPeriod {
		return inA, inB, false
	}
	inA = selection{repeats: size / period, advance: a.below(period)}
	inB = selection{repeats: size / period, advance: b.below(period)}
	inA.period, inB.period = common(a, b, period)
	inA.rest, inB.rest = common(a, b, size%period)
	return inA, inB, true
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// common lists the indexes below end that both cycles have, as local ones.
func common(long, short cycle, end int) (inLong, inShort []indexSet) {
	for local, count := 0, long.below(end); local < count; {
		length := min(long.blockLen, count-local)
		lo := long.global(local)
		first, n := short.below(lo), short.below(lo+length)-short.below(lo)
		inShort = appendIndexSet(inShort, indexSet{first, 1, n, 0})

		head := min(n, (short.blockLen-first%short.blockLen)%short.blockLen)
		whole, tail := (n-head)/short.blockLen, (n-head)%short.blockLen
		localOf := func(i int) int { return local + short.global(first+i) - lo }
		inLong = appendIndexSet(inLong, indexSet{localOf(0), 1, head, 0})
		inLong = appendIndexSet(inLong, indexSet{localOf(head), whole, short.blockLen, short.step})
		inLong = appendIndexSet(inLong, indexSet{localOf(n - tail), 1, tail, 0})
		local += length
	}
	return inLong, inShort
}

// appendIndexSet leaves out an empty set, and joins a run to one that it follows.
func appendIndexSet(sets []indexSet, p indexSet) []indexSet {
	if p.blocks == 0 || p.blockLen == 0 {
		return sets
	}
	if len(sets) > 0 && p.blocks == 1 {
		if last := &sets[len(sets)-1]; last.blocks == 1 && last.start+last.blockLen == p.start {
			last.blockLen += p.blockLen
			return sets
		}
	}
	return append(sets, p)
}

// isEmpty need not look at the rest, which is a part of the period.
func (s selection) isEmpty() bool { return len(s.period) == 0 }

// run returns s as a single block, if it is one.
func (s selection) run() (indexSet, bool) {
	p := s.period[0]
	switch {
	case len(s.period) > 1 || p.blocks > 1:
		return p, false
	case p.blockLen < s.advance:
		return p, s.repeats == 1 && len(s.rest) == 0
	}
	p.blockLen *= s.repeats
	for _, rest := range s.rest {
		p.blockLen += rest.blockLen
	}
	return p, true
}

// typeOf returns the selected copies in an array of cell.
func (s selection) typeOf(c *chain, cell *Type) *Type {
	t, advance := typeOfSets(c, s.period, cell), s.advance*cell.Extent()
	if s.repeats > 1 {
		t = c.keep(HVector(s.repeats, 1, advance, t))
	}
	if len(s.rest) > 0 {
		t = c.keep(Struct(Field{1, 0, t}, Field{1, s.repeats * advance, typeOfSets(c, s.rest, cell)}))
	}
	return t
}

func typeOfSets(c *chain, sets []indexSet, cell *Type) *Type {
	if !slices.ContainsFunc(sets, func(p indexSet) bool { return p.blocks > 1 }) {
		blockLens, displs := make([]int, len(sets)), make([]int, len(sets))
		for i, p := range sets {
			blockLens[i], displs[i] = p.blockLen, p.start
		}
		return c.keep(Indexed(blockLens, displs, cell))
	}
	fields := make([]Field, len(sets))
	vectors := make(map[int]*Type) // by their count, the only way in which they differ
	for i, p := range sets {
		fields[i] = Field{p.blockLen, p.start * cell.Extent(), cell}
		if p.blocks > 1 {
			if vectors[p.blocks] == nil {
				vectors[p.blocks] = c.keep(Vector(p.blocks, p.blockLen, p.step, cell))
			}
			fields[i].Count, fields[i].Type = 1, vectors[p.blocks]
		}
	}
	return c.keep(Struct(fields...))
}
