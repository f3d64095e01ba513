package datatype

import (
	"slices"

	"github.com/ddt/ddt/internal/checked"
)

// This file measures the indexed types. A pass over the list finds where the
// copies of the old type lie, and only then is that applied to the old layout.
// Products may wrap in the pass: it is enough to check the extreme factors
// afterwards.

// listTotals is what the pass finds out about the blocks that are not empty.
type listTotals struct {
	blocks, longest int
	copies          int  // in all blocks
	isTooMany       bool // copies has overflowed
	joins           int  // blocks whose first copy shares a run with the copy before
	displs          span // as given
	lasts           span // the origins of the blocks' last copies
	first, last     int  // the origins of the first and the last copy of all
}

// blocks returns the blocks of an indexed type. Where blockLens is nil, all
// have the length blockLen.
func (a *arguments) blocks() (blockLen int, blockLens, displs []int) {
	if a.by == ByIndexedBlock || a.by == ByHIndexedBlock {
		return a.nums[0], nil, a.ints
	}
	return 0, a.list(0), a.list(1)
}

func (d *desc) measureIndexed(m *checked.Math) error {
	var (
		totals listTotals
		sums   checked.Math // apart from m, since they do not count for an empty type
		err    error
	)
	switch blockLen, blockLens, displs := d.blocks(); {
	case blockLen < 0:
		return negative(d.by.String(), "blockLen", blockLen)
	case blockLen > 0 && len(displs) > 0:
		totals = d.totalEqual(&sums, blockLen, displs)
	case len(blockLens) > 0:
		totals, err = d.totalUnequal(&sums, blockLens, displs)
	}
	if totals.blocks == 0 || d.isEmpty() {
		d.layout = layout{}
		return err
	}
	m.Overflow = m.Overflow || sums.Overflow || totals.isTooMany && d.size > 0
	longest := d.layout
	longest.repeat(m, totals.longest, d.old.extent)

	inOneRun := d.old.extent == d.abutting()
	d.spread(m, totals.copies, totals.lasts.union(true, totals.displs.times(m, d.scale())))
	if d.size > 0 {
		if inOneRun {
			totals.joins += totals.copies - totals.blocks
		}
		d.runs = d.runs*totals.copies - totals.joins
		d.first += totals.first
		d.last += totals.last
	}
	return nil
}

// abutting returns the distance at which two copies of l share a run.
func (l *layout) abutting() int { return l.last - l.first }

// totalEqual goes through at least one block, each of blockLen > 0 copies.
func (d *desc) totalEqual(m *checked.Math, blockLen int, displs []int) listTotals {
	scale, toLast := d.scale(), (blockLen-1)*d.old.extent
	used, joins := scanDispls(displs, scale, toLast+d.abutting())
	var count checked.Math
	t := listTotals{blocks: len(displs), longest: blockLen, copies: count.Mul(len(displs), blockLen), joins: joins, displs: used}
	t.isTooMany = count.Overflow
	t.lasts = used.times(m, scale).plus(m, span{toLast, toLast})
	t.first, t.last = displs[0]*scale, displs[len(displs)-1]*scale+toLast
	return t
}

// scanDispls returns the span of at least one displacement, and how many of
// them lie distance bytes after the one before.
func scanDispls(displs []int, scale, distance int) (all span, n int) {
	before := displs[0]
	all = span{before, before}
	for _, displ := range displs[1:] {
		if (displ-before)*scale == distance {
			n++
		}
		all, before = all.with(displ), displ
	}
	return all, n
}

// totalUnequal takes the lengths and the positions in a loop each, since the
// variables of both would not fit the registers.
func (d *desc) totalUnequal(m *checked.Math, blockLens, displs []int) (listTotals, error) {
	var count checked.Math
	blocks, copies, longest := 0, 0, 0
	for i, n := range blockLens {
		if n < 0 {
			return listTotals{}, negative(d.by.String(), indexed("blockLens", i), n)
		}
		blocks, copies, longest = blocks+min(n, 1), count.Add(copies, n), max(longest, n)
	}
	t := listTotals{blocks: blocks, longest: longest, copies: copies, isTooMany: count.Overflow}
	if i := slices.IndexFunc(blockLens, func(n int) bool { return n > 0 }); i >= 0 {
		t.locate(m, d, blockLens[i:], displs[i:])
	}
	return t, nil
}

// locate fills in the positions of d's blocks, of which the first is not empty.
func (t *listTotals) locate(m *checked.Math, d *desc, blockLens, displs []int) {
	scale, extent, abutting := d.scale(), d.old.extent, d.abutting()
	t.first = displs[0] * scale
	last, joins := m.Add(t.first, (blockLens[0]-1)*extent), 0
	used, lasts := span{displs[0], displs[0]}, span{last, last}
	for i := 1; i < len(blockLens); i++ {
		if n, displ := blockLens[i], displs[i]; n > 0 {
			if displ*scale-last == abutting {
				joins++
			}
			last = m.Add(displ*scale, (n-1)*extent)
			used, lasts = used.with(displ), lasts.with(last)
		}
	}
	t.joins, t.displs, t.lasts, t.last = joins, used, lasts, last
}
