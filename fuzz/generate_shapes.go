package fuzz

import (
	"slices"

	"github.com/ddt/ddt/datatype"
)

// The shapes in this file are those that kernels and optimiser rules look for,
// and their near misses. Chance alone would hardly ever nest constructors so.

// many returns a count that is often long enough for an unrolled kernel, and
// now and then for more than one call of it.
func (g *generator) many() int {
	return g.between(2, pick(g.source, 8, 20, 40, 80, 150, 300, 600, 6000))
}

// blockSize returns a size from any of the kernels' classes.
func (g *generator) blockSize(room int) int {
	size := 1 << g.intn(7)
	if g.oneIn(2) {
		size = g.between(1, pick(g.source, 4, 8, 16, 32, 70, 140, 300, 1200))
	}
	return max(min(size, room), 1)
}

// block returns size consecutive bytes, of any basic type that divides them.
func (g *generator) block(size int) part {
	i := g.intn(len(common))
	for size%common[i].Size() != 0 {
		i--
	}
	return plain(datatype.Must(datatype.Contiguous(size/common[i].Size(), common[i])))
}

// item returns what a long shape repeats.
func (g *generator) item(room int) part {
	switch g.intn(8) {
	case 4, 5, 6:
		return g.record(room)
	case 7:
		return g.child(room)
	}
	return g.block(g.blockSize(room))
}

// record returns a struct of blocks, of one size or several.
func (g *generator) record(room int) part {
	n := g.between(2, pick(g.source, 2, 3, 4, 6, 10, 20, 40, 150))
	longest, gap := pick(g.source, 1, 2, 4, 8, 8, 16, 40, 200), pick(g.source, 1, 2, 4, 8, 40, 150)
	equal, random := g.oneIn(3), g.random()
	var s fieldList
	for at := 0; len(s.fields) < 2 || len(s.fields) < n && s.weight+longest <= room; {
		size := longest
		if !equal {
			size -= random.IntN(longest)
		}
		old := common[random.IntN(len(common))]
		if size%old.Size() != 0 {
			old = datatype.Byte
		}
		s.add(size/old.Size(), at, plain(old))
		at += size + random.IntN(gap+1)
	}
	if g.oneIn(4) {
		random.Shuffle(len(s.fields), func(i, j int) { s.fields[i], s.fields[j] = s.fields[j], s.fields[i] })
	}
	return s.part()
}

// step returns a stride for copies of p: touching, a little or far apart, or
// overlapping, in either direction.
func (g *generator) step(p part) int {
	span := p.TrueExtent()
	return g.signed(pick(g.source, span+g.between(1, 4), span*g.between(2, 4), span, -span, span+g.intn(200), g.near(span)))
}

// repeat returns up to n copies of old that lie stride apart, in one of the
// ways to say so.
func (g *generator) repeat(n, stride int, old part, room int) part {
	n = min(old.fit(n, room), maxReach/2/max(stride, -stride, 1)+1)
	if g.oneIn(3) {
		old = old.remarked(1)(datatype.Resized(old.Type, 0, stride))
		return old.times(n)(datatype.Contiguous(n, old.Type))
	}
	return old.times(n)(datatype.HVector(n, 1, stride, old.Type))
}

func (g *generator) strided(room int) part {
	n := g.many()
	old := g.item(max(room/n, room/16))
	return g.repeat(n, g.step(old), old, room)
}

// rows returns a few copies of a long shape.
func (g *generator) rows(room int) part {
	n := g.between(2, pick(g.source, 2, 4, 12))
	old := pick(g.source, g.strided, g.longList, g.transpose)(room / n)
	if !old.modest() {
		return old
	}
	return g.repeat(n, g.step(old), old, room)
}

// transpose returns a matrix column by column. With few columns it splits an
// image into its channels, and with few rows it interleaves them.
func (g *generator) transpose(room int) part {
	size := pick(g.source, 1, 2, 4, 8, 16, 1, 2, 4, 8, g.between(1, 32), g.between(1, 70))
	rows, cols := g.between(2, 80), g.between(2, 80)
	switch g.intn(6) {
	case 3:
		rows, cols = g.many(), g.between(2, 5)
	case 4, 5:
		rows, cols = g.between(2, 5), g.many()
	}
	for rows*cols*size > room && max(rows, cols) > 2 {
		if rows > cols {
			rows -= (rows + 3) / 4
		} else {
			cols -= (cols + 3) / 4
		}
	}
	pitch := g.signed(cols*size + pick(g.source, 0, 0, size, g.between(-size, 70)))
	column := g.repeat(rows, pitch, g.block(size), maxWeight)
	return g.repeat(cols, g.signed(size), column, maxWeight)
}

// permutation returns an array of up to seven axes in any order, some of them
// flipped, cut short or stepped through.
func (g *generator) permutation(room int) part {
	size := pick(g.source, 1, 2, 4, 8, 16, g.between(1, 40))
	rank, stride := g.between(3, 7), size
	var counts, strides []int
	for left := room / size; len(counts) < rank && left >= 2 && stride < maxReach/256; left /= counts[len(counts)-1] {
		count := min(g.between(2, pick(g.source, 3, 5, 12, 40)), left)
		stride *= pick(g.source, 1, 1, 1, 1, 1, 1, 1, 2)
		counts, strides = append(counts, count), append(strides, g.signed(stride))
		stride *= count + pick(g.source, 0, 0, 0, 1)
	}
	p := g.block(size)
	for _, axis := range g.random().Perm(len(counts)) {
		p = p.times(counts[axis])(datatype.HVector(counts[axis], 1, strides[axis], p.Type))
	}
	return p
}

// listedColumns returns some columns of a matrix of blocks or records.
func (g *generator) listedColumns(room int) part {
	item, picked := g.item(min(room/64, 40)), g.between(3, 12)
	size := max(item.TrueExtent(), 1)
	column := g.repeat(g.between(2, 60), g.signed(2*picked*size+g.intn(9)), item, room/picked)
	if !column.modest() || size > maxReach/64 {
		return column
	}
	offsets := g.random().Perm(2 * picked)[:picked]
	for i := range offsets {
		offsets[i] *= size
	}
	return column.times(picked)(datatype.HIndexedBlock(1, offsets, column.Type))
}

// longRuns returns runs long enough to be moved in place, among other parts.
func (g *generator) longRuns(room int) part {
	var s fieldList
	at := 0
	for range g.between(1, 3) {
		run, other := plain(datatype.Complex128), g.child(room/64)
		n := room/4/run.weight + g.between(-2, 200)
		s.add(n, at, run)
		at += n*run.weight + g.intn(4)
		s.add(1, at-other.TrueLB(), other)
		at += other.TrueExtent() + g.intn(4)
	}
	return s.part()
}

// writtenOut returns an array of structs as one struct of all their members,
// perhaps with one of them out of place.
func (g *generator) writtenOut(room int) part {
	n := g.between(2, 20)
	members := make([]part, g.between(1, 3))
	offsets, stride, weight := make([]int, len(members)), 0, 0
	for i := range members {
		members[i] = g.item(room / n / len(members))
		offsets[i] = stride
		stride += members[i].TrueExtent() + g.intn(4)
		weight += members[i].weight
	}
	var s fieldList
	for i := range min(n, max(room/weight, 2)) {
		for j, p := range members {
			s.add(1, i*stride+offsets[j], p)
		}
	}
	if g.oneIn(3) {
		s.fields[g.intn(len(s.fields))].Offset += g.signed(1)
	}
	return s.part()
}

// deep returns a nest that the optimiser cannot flatten, with more levels than
// the planner takes as one.
func (g *generator) deep(room int) part {
	p := g.block(g.between(1, 2))
	mixed := g.oneIn(2)
	for range g.between(9, 20) {
		next := p.TrueExtent() + g.between(1, 2)
		if 2*p.weight <= room && (!mixed || !g.oneIn(3)) {
			p = p.times(2)(datatype.HVector(2, 1, g.signed(next), p.Type))
		} else if mixed {
			var s fieldList
			s.add(1, -p.TrueLB(), p)
			s.add(1, next, g.leaf())
			p = s.part()
		}
	}
	return p
}

// lookalikes returns a struct of two parts that are built apart but alike, or alike
// in all but one choice: the optimiser must tell which.
func (g *generator) lookalikes(room int) part {
	return g.twinsOf(pick(g.source, g.derived, g.longList, g.record, g.deep), room)
}

// deepTwins are alike for more levels than the optimiser compares.
func (g *generator) deepTwins(room int) part {
	return g.twinsOf(func(int) part {
		p := plain(datatype.Byte)
		for i := range 16 {
			p = p.times(2)(datatype.HVector(2, 1, 4*i+g.between(2, 3), p.Type))
		}
		return p
	}, room)
}

func (g *generator) twinsOf(shape func(room int) part, room int) part {
	differ, before, started := g.oneIn(2), g.data, g.started
	first := shape(room / 2)
	after := g.data

	again := slices.Clone(before[:len(before)-len(after)])
	if differ && len(again) > 0 {
		again[g.intn(len(again))]++
	}
	g.data, g.started = again, started
	second := shape(room / 2)
	g.data = after

	if !first.modest() || !second.modest() {
		return first
	}
	var s fieldList
	s.add(1, 0, first)
	s.add(1, g.step(first), second)
	if g.oneIn(2) {
		s.add(1, g.near(0), first)
	}
	return s.part()
}
