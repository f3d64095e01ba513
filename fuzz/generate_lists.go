package fuzz

import (
	"slices"

	"github.com/ddt/ddt/datatype"
)

// An indexList is block lengths and displacements, in extents of the old type.
type indexList struct{ lens, displs []int }

func (l *indexList) add(n, displ int) {
	l.lens, l.displs = append(l.lens, n), append(l.displs, displ)
}

func (l *indexList) copies() (sum int) {
	for _, n := range l.lens {
		sum += n
	}
	return sum
}

// end returns the displacement just past the highest block.
func (l *indexList) end() (end int) {
	for i, n := range l.lens {
		end = max(end, l.displs[i]+n)
	}
	return end
}

// tile returns n copies of l, each gap past the end of the one before.
func (l *indexList) tile(n, gap int) (out indexList) {
	stride := l.end() + gap
	for i := range n {
		for j, displ := range l.displs {
			out.add(l.lens[j], i*stride+displ)
		}
	}
	return out
}

func (g *generator) longList(room int) part {
	n := min(g.many(), 600)
	old := g.item(room / n)
	n = old.fit(n, room/2)
	l := pick(g.source, g.regular, g.nestedRegular, g.framed, g.split, g.shuffled, g.shuffled, g.ragged, g.ragged)(n)
	switch i := g.intn(len(l.lens)); g.intn(12) {
	case 8:
		l.displs[i] += g.signed(1)
	case 9:
		l.lens[i] = g.few()
	case 10:
		l.lens, l.displs = slices.Insert(l.lens, i, 0), slices.Insert(l.displs, i, g.near(0))
	case 11:
		slices.Reverse(l.lens)
		slices.Reverse(l.displs)
	}
	return g.spell(l, old, room)
}

// The patterns return about n blocks, and at least one.

func (g *generator) regular(n int) indexList {
	one := indexList{[]int{g.between(1, 3)}, []int{0}}
	return one.tile(n, g.between(-1, 4))
}

func (g *generator) nestedRegular(n int) indexList {
	l := pick(g.source, g.regular, g.ragged)(g.between(2, 5))
	if g.oneIn(2) {
		l = l.tile(g.between(2, 4), g.intn(4))
	}
	return l.tile(max(n/len(l.lens), 2), g.intn(4))
}

// framed is a periodic list with an odd head and tail.
func (g *generator) framed(n int) indexList {
	period := g.ragged(g.between(1, 4))
	l := period.tile(n/len(period.lens)+1, g.intn(3))
	l.lens[0] = g.between(1, 5)
	l.displs[0] -= l.lens[0]
	l.add(g.between(1, 5), l.end()+g.intn(3))
	return l
}

// split is a regular list with some blocks cut in two.
func (g *generator) split(n int) (l indexList) {
	size, gap, random := g.between(2, 4), g.between(1, 3), g.random()
	for i := range n/2 + 1 {
		cut := random.IntN(size)
		if cut > 0 {
			l.add(cut, i*(size+gap))
		}
		l.add(size-cut, i*(size+gap)+cut)
	}
	return l
}

// shuffled is equal blocks in random order, of which a few may touch.
func (g *generator) shuffled(n int) (l indexList) {
	size, gap := pick(g.source, 1, 1, 1, 2, 3), g.intn(2)
	for _, slot := range g.random().Perm(n + g.intn(n))[:n] {
		l.add(size, slot*(size+gap))
	}
	return l
}

func (g *generator) ragged(n int) (l indexList) {
	longest, random := pick(g.source, 2, 3, 4, 8, 20, 70), g.random()
	for at := 0; len(l.lens) < n; {
		size := 1 + random.IntN(longest)
		l.add(size, at)
		at += size + random.IntN(5)
	}
	return l
}

// spell returns as much of l as there is room for, by any of the five
// constructors that can say it.
func (g *generator) spell(l indexList, old part, room int) part {
	left := old.fit(l.copies(), room)
	for i, n := range l.lens {
		if left -= n; left < 0 {
			l.lens[i] += left
			l.lens, l.displs = l.lens[:i+1], l.displs[:i+1]
			break
		}
	}
	made := old.times(l.copies())
	blockLen := 1
	if len(l.lens) > 0 {
		blockLen = l.lens[0]
	}
	uniform := !slices.ContainsFunc(l.lens, func(n int) bool { return n != blockLen })

	unit, shift := old.Extent(), g.near(0)
	if g.oneIn(4) {
		unit = g.near(unit)
	}
	bytes := make([]int, len(l.displs))
	for i := range l.displs {
		// Far blocks fold back, where they would overflow an int of 32 bits.
		l.displs[i] %= 4*maxReach/max(unit, -unit, old.Extent(), -old.Extent(), 1) + 1
		bytes[i] = l.displs[i]*unit + shift
	}

	switch choice := g.intn(5); {
	case choice == 0 && uniform:
		return made(datatype.IndexedBlock(blockLen, l.displs, old.Type))
	case choice == 1 && uniform:
		return made(datatype.HIndexedBlock(blockLen, bytes, old.Type))
	case choice == 0 || choice == 2:
		return made(datatype.Indexed(l.lens, l.displs, old.Type))
	case choice == 1 || choice == 3:
		return made(datatype.HIndexed(l.lens, bytes, old.Type))
	}
	var s fieldList
	for i, n := range l.lens {
		s.add(n, bytes[i], old)
	}
	return s.part()
}
