package fuzz

import (
	"math"
	"math/big"
	"slices"

	"github.com/ddt/ddt/datatype"
)

// A num is an immutable integer of any size.
type num struct{ v *big.Int }

func numOf(n int) num { return num{big.NewInt(int64(n))} }

var zero, one = numOf(0), numOf(1)

func (a num) add(b num) num   { return num{new(big.Int).Add(a.v, b.v)} }
func (a num) sub(b num) num   { return num{new(big.Int).Sub(a.v, b.v)} }
func (a num) mul(b num) num   { return num{new(big.Int).Mul(a.v, b.v)} }
func (a num) div(b num) num   { return num{new(big.Int).Div(a.v, b.v)} }
func (a num) mod(b num) num   { return num{new(big.Int).Mod(a.v, b.v)} }
func (a num) less(b num) bool { return a.v.Cmp(b.v) < 0 }
func (a num) is(b num) bool   { return a.v.Cmp(b.v) == 0 }
func (a num) int() int        { return int(a.v.Int64()) }

func (a num) fits() bool {
	return a.v.IsInt64() && a.v.Int64() >= math.MinInt && a.v.Int64() <= math.MaxInt
}

func allFit(nums ...num) bool {
	return !slices.ContainsFunc(nums, func(n num) bool { return !n.fits() })
}

// An interval is the hull of some displacements, or nil around none.
type interval struct{ lo, hi num }

// with returns the hull of s and of o moved by offset.
func (s *interval) with(o *interval, offset num) *interval {
	if o == nil {
		return s
	}
	out := &interval{o.lo.add(offset), o.hi.add(offset)}
	if s != nil && s.lo.less(out.lo) {
		out.lo = s.lo
	}
	if s != nil && out.hi.less(s.hi) {
		out.hi = s.hi
	}
	return out
}

func (s *interval) fits() bool { return s == nil || allFit(s.lo, s.hi) }

// A bigMap is the exact model of a type too large to expand. It computes without
// overflow, and finds any one byte of the stream.
type bigMap struct {
	blocks []bigBlock     // those with data
	basic  *datatype.Type // in place of blocks

	size, elements, runs num
	first, last          num // the displacements of the stream's first and last byte
	align                int
	data, lower, upper   *interval
	lb, ub               num

	// strained says that some number on the way here does not fit an int, so
	// that a constructor may refuse, even if the results do fit.
	strained bool
}

// A bigBlock is count copies of a child that lie stride apart.
type bigBlock struct {
	count, offset, stride num
	*bigMap
}

func (x *bigMap) extent() num { return x.ub.sub(x.lb) }

// copies returns n copies of x, one extent apart, from offset on.
func (x *bigMap) copies(n int, offset num) bigBlock {
	return bigBlock{numOf(n), offset, x.extent(), x}
}

func sequence(blocks ...bigBlock) *bigMap {
	x := &bigMap{size: zero, elements: zero, runs: zero, align: 1}
	for _, b := range blocks {
		if b.count.is(zero) {
			continue
		}
		reach := b.count.sub(one).mul(b.stride)
		for _, at := range []num{b.offset, b.offset.add(reach)} {
			x.data, x.lower, x.upper = x.data.with(b.data, at), x.lower.with(b.lower, at), x.upper.with(b.upper, at)
		}
		x.strained = x.strained || b.strained || !allFit(b.offset, b.stride, reach, b.offset.add(reach))
		for _, s := range []*interval{b.data, b.lower, b.upper} {
			x.strained = x.strained || !s.with(s, reach).fits()
		}
		if b.size.is(zero) {
			continue
		}
		x.runs = x.runs.add(b.runs.mul(b.count))
		if b.first.add(b.stride).is(b.last.add(one)) {
			x.runs = x.runs.sub(b.count.sub(one))
		}
		if first := b.offset.add(b.first); x.blocks == nil {
			x.first = first
		} else if first.is(x.last.add(one)) {
			x.runs = x.runs.sub(one)
		}
		x.last = b.offset.add(reach).add(b.last)
		x.size, x.elements = x.size.add(b.size.mul(b.count)), x.elements.add(b.elements.mul(b.count))
		x.align, x.blocks = max(x.align, b.align), append(x.blocks, b)
	}
	x.strained = x.strained || !x.dataFits() || !x.lower.fits() || !x.upper.fits()
	return x.bound()
}

// bound applies the standard's formulas.
func (x *bigMap) bound() *bigMap {
	x.lb, x.ub = zero, zero
	if all := x.data.with(x.lower, zero).with(x.upper, zero); all != nil {
		x.lb, x.ub = all.lo, all.hi
	}
	if x.lower != nil {
		x.lb = x.lower.lo
	}
	if x.upper != nil {
		x.ub = x.upper.hi
	} else {
		x.ub = x.ub.add(x.lb.sub(x.ub).mod(numOf(x.align)))
	}
	return x
}

// marked returns x with one new marker of each kind.
func (x *bigMap) marked(lb, ub num) *bigMap {
	y := *x
	y.lower, y.upper = &interval{lb, lb}, &interval{ub, ub}
	return y.bound()
}

func (x *bigMap) spanFits() bool {
	return x.data == nil || x.data.fits() && x.data.hi.sub(x.data.lo).fits()
}
func (x *bigMap) dataFits() bool { return x.size.fits() && x.spanFits() }

// fits reports whether every query of x has an answer.
func (x *bigMap) fits() bool { return x.dataFits() && allFit(x.lb, x.ub, x.extent()) }

func (x *bigMap) measures() measures {
	m := measures{
		Size: x.size.int(), Elements: x.elements.int(), Align: x.align,
		LB: x.lb.int(), UB: x.ub.int(), Extent: x.extent().int(), StickyLB: x.lower != nil, StickyUB: x.upper != nil,
	}
	if x.data != nil {
		m.TrueLB, m.TrueExtent = x.data.lo.int(), x.data.hi.sub(x.data.lo).int()
	}
	return m
}

// A location is where a byte of the stream lies.
type location struct {
	displacement int
	basic        *datatype.Type
	before, into int // the elements before its own, and the bytes of that
}

// displacements returns those of n stream bytes from first on.
func (x *bigMap) displacements(first, n int) []int {
	out := make([]int, n)
	for i := range out {
		out[i] = x.locate(first + i).displacement
	}
	return out
}

func (x *bigMap) locate(pos int) location {
	rest, at, before := numOf(pos), zero, zero
	for x.blocks != nil {
		for _, b := range x.blocks {
			if all := b.count.mul(b.size); !rest.less(all) {
				rest, before = rest.sub(all), before.add(b.count.mul(b.elements))
				continue
			}
			i := rest.div(b.size)
			at, before = at.add(b.offset).add(i.mul(b.stride)), before.add(i.mul(b.elements))
			x, rest = b.bigMap, rest.mod(b.size)
			break
		}
	}
	return location{at.add(rest).int(), x.basic, before.int(), rest.int()}
}

// bigMaps holds the models made so far.
type bigMaps map[*datatype.Type]*bigMap

func (done bigMaps) of(t *datatype.Type) *bigMap {
	if done[t] != nil {
		return done[t]
	}
	switch c := t.Contents(); {
	case t == datatype.LB:
		done[t] = sequence().marked(zero, zero)
		done[t].upper = nil
	case t == datatype.UB:
		done[t] = sequence().marked(zero, zero)
		done[t].lower = nil
	case t.Kind() != datatype.KindDerived && t.Kind() != datatype.KindPair:
		size := numOf(t.Size())
		x := &bigMap{
			basic: t, size: size, elements: one, runs: one,
			first: zero, last: size.sub(one), align: t.Align(), data: &interval{zero, size},
		}
		done[t] = x.bound()
	default:
		done[t] = done.call(&c)
		done[t].strained = false // the type exists
	}
	return done[t]
}

// call returns the model of a constructor's result, for valid arguments.
func (done bigMaps) call(c *datatype.Contents) *bigMap {
	var blocks []bigBlock
	if c.Old == nil {
		for _, f := range c.Fields {
			blocks = append(blocks, done.of(f.Type).copies(f.Count, numOf(f.Offset)))
		}
		return sequence(blocks...)
	}
	old, unit := done.of(c.Old), one
	if c.Constructor == datatype.ByVector || c.Constructor == datatype.ByIndexed || c.Constructor == datatype.ByIndexedBlock {
		unit = old.extent()
	}
	switch c.Constructor {
	case datatype.ByDup:
		return sequence(old.copies(1, zero))
	case datatype.ByResized:
		return old.marked(numOf(c.LB), numOf(c.LB).add(numOf(c.Extent)))
	case datatype.ByContiguous:
		return sequence(old.copies(c.Count, zero))
	case datatype.ByVector, datatype.ByHVector:
		return sequence(bigBlock{numOf(c.Count), zero, numOf(c.Stride).mul(unit), sequence(old.copies(c.BlockLen, zero))})
	case datatype.BySubarray, datatype.ByDarray:
		return exactArray(c, old)
	}
	for i, displ := range c.Displs {
		n := c.BlockLen
		if len(c.BlockLens) > 0 {
			n = c.BlockLens[i]
		}
		blocks = append(blocks, old.copies(n, numOf(displ).mul(unit)))
	}
	return sequence(blocks...)
}

// exactArray builds an array as the standard does, a dimension at a time.
func exactArray(c *datatype.Contents, x *bigMap) *bigMap {
	dims := make([]func(row *bigMap) *bigMap, max(len(c.Sizes), len(c.Dims)))
	for i, size := range c.Sizes {
		dims[i] = func(row *bigMap) *bigMap {
			selected := sequence(row.copies(c.Subsizes[i], numOf(c.Starts[i]).mul(row.extent())))
			return selected.marked(zero, numOf(size).mul(row.extent()))
		}
	}
	rank := c.Rank
	for i, d := range slices.Backward(c.Dims) {
		coord := rank % d.Procs
		rank /= d.Procs
		dims[i] = func(row *bigMap) *bigMap { return exactShare(d, coord, row) }
	}
	if c.Order == datatype.RowMajor {
		slices.Reverse(dims)
	}
	x = x.marked(zero, x.extent())
	strained := false
	for _, dim := range dims {
		x = dim(x)
		strained = strained || x.strained || !x.ub.fits()
	}
	x.strained = strained
	return x
}

// exactShare deals rows out in rounds, and keeps those of one process.
func exactShare(d datatype.Dim, coord int, row *bigMap) *bigMap {
	size, procs, blockLen := numOf(d.Size), numOf(d.Procs), numOf(max(d.BlockLen, 1))
	if d.Size > 0 && (d.Dist == datatype.None || d.Dist == datatype.Block && d.BlockLen == 0) {
		blockLen = size.add(procs).sub(one).div(procs)
	}
	round, start := blockLen.mul(procs), blockLen.mul(numOf(coord))
	rounds, left := size.div(round), size.mod(round).sub(start) // left for this process and later ones
	tail := 0
	if zero.less(left) {
		tail = min(left.int(), blockLen.int())
	}
	return sequence(
		bigBlock{rounds, start.mul(row.extent()), round.mul(row.extent()), sequence(row.copies(blockLen.int(), zero))},
		row.copies(tail, rounds.mul(round).add(start).mul(row.extent())),
	).marked(zero, size.mul(row.extent()))
}
