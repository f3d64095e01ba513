package kernel

import (
	"math"

	"github.com/ddt/ddt/internal/checked"
)

// A Plan says how to move whole steps of one loop. The zero Plan has no
// kernel, and the interpreter then takes the steps apart.
//
// Plan has no exported method but String, because dataloop.Loop embeds it.
type Plan struct {
	shape  shape
	tier   Tier
	nested bool // a step is a whole row of count items, not one item
	cuts   bool // see Cuts
	burst  int  // see Burst

	size      int // stream bytes of one item; of the longest, in a ragged list
	stride    int // memory bytes from item to item
	count     int // items in a row
	rowStride int // memory bytes from row to row

	group *group // moves several items at once, where that pays
	*lists
}

// Of returns the plan that a loop embeds.
func Of(loop interface{ plan() *Plan }) *Plan { return loop.plan() }

func (p *Plan) plan() *Plan { return p }

// A shape names the items of a plan and the way they lie in memory.
type shape uint8

const (
	noKernel           shape = iota
	shapeContig              // bytes
	shapeStrided             // equal blocks, stride apart
	shapeListed              // equal blocks at the offsets in table
	shapeRagged              // blocks at offsets, with their stream positions in starts
	shapeRecords             // records of a few columns, stride apart
	shapeListedRecords       // records of a few columns at the offsets in table
	shapeTransposed          // strided rows that lie one block apart
	shapePlanar              // the same with rows so short that they are channels
)

var shapeNames = [...]string{
	noKernel:           "none",
	shapeContig:        "copy",
	shapeStrided:       "strided",
	shapeListed:        "gather",
	shapeRagged:        "ragged",
	shapeRecords:       "records",
	shapeListedRecords: "gather records",
	shapeTransposed:    "transpose",
	shapePlanar:        "interleave",
}

// lists is the part of a plan that only irregular shapes need.
type lists struct {
	table   []int32 // the offsets of equal items
	offsets []int   // of ragged blocks
	starts  []int   // one more than offsets: the last is the size of the whole
	columns []column
}

// String names the kernel and its tier.
func (p *Plan) String() string {
	if p == nil || p.shape == noKernel {
		return shapeNames[noKernel]
	}
	name := shapeNames[p.shape]
	if p.shape == shapeContig {
		return name + ", " + Current().String()
	}
	if p.shape != shapeTransposed && p.shape != shapePlanar {
		if p.group != nil || p.lists != nil && hasWindow(p.columns) {
			name += " by permutation"
		}
		if p.nested {
			name += " in rows"
		}
	}
	return name + ", " + p.tier.String()
}

// Assembly cannot be preempted, so one call moves at most burstBytes, which
// take about 25 µs from main memory, in at most burstMoves pieces, which take
// about 40 µs if each misses every cache.
const (
	burstBytes = 256 << 10
	burstMoves = 4096
)

// burstOf returns the burst of a kernel that moves size bytes at a time.
func burstOf(size int) int { return min(size, burstBytes/burstMoves) * burstMoves }

// Burst returns the most stream bytes that one [Move] may be asked for. It is
// 0 for a plan without a kernel.
func Burst(p *Plan) int { return p.burst }

// Contig plans a loop whose steps are consecutive bytes. Such loops are shared
// between types, so the plan follows the current tier.
func Contig() Plan { return Plan{shape: shapeContig, cuts: true, burst: burstBytes} }

// Strided makes the zero plan p one for count blocks of size bytes that lie
// stride apart. Like Nested and Transposed it works in place, because every
// commit calls them, and copying a new plan would take a tenth of its time.
func Strided(p *Plan, count, stride, size int) {
	p.shape, p.tier, p.cuts, p.burst = shapeStrided, Current(), true, burstOf(size)
	p.size, p.stride, p.count = size, stride, count
	if size <= permuteSize/2 {
		p.addGroup([]Block{{0, size}})
	}
}

// Listed plans blocks of size bytes at the given offsets, which it may keep.
func Listed(offsets []int, size int) Plan {
	if table := narrow(offsets); table != nil {
		return Plan{
			shape: shapeListed, tier: Current(), cuts: true, burst: burstOf(size),
			size: size, count: len(offsets), lists: &lists{table: table},
		}
	}
	starts := make([]int, len(offsets)+1)
	for i := range starts {
		starts[i] = i * size
	}
	return Ragged(offsets, starts)
}

// narrow returns offsets in half the cache space, or nil if they do not fit.
func narrow(offsets []int) []int32 {
	table := make([]int32, len(offsets))
	for i, offset := range offsets {
		if table[i] = int32(offset); int(table[i]) != offset {
			return nil
		}
	}
	return table
}

// Ragged plans blocks at the given offsets, where block i is the stream bytes
// from starts[i] to starts[i+1]. It keeps both slices.
func Ragged(offsets, starts []int) Plan {
	shortest, longest := math.MaxInt, 0
	for i := range offsets {
		size := starts[i+1] - starts[i]
		shortest, longest = min(shortest, size), max(longest, size)
	}
	return Plan{
		shape: shapeRagged, tier: Current(), burst: burstOf(shortest),
		size: longest, count: len(offsets), lists: &lists{offsets: offsets, starts: starts},
	}
}

// Nested makes the zero plan p one for a loop whose steps lie stride apart and
// each run all of row, if one call can take that much.
func Nested(p *Plan, stride int, row *Plan) {
	if row.shape != noKernel && !row.nested && row.rowSize() <= row.burst {
		*p = *row
		p.nested, p.cuts, p.rowStride = true, false, stride
	}
}

// rowSize returns the stream bytes of all count items.
func (p *Plan) rowSize() int {
	if p.shape == shapeRagged {
		return p.starts[p.count]
	}
	return p.count * p.size
}

// Transposed is [Nested] for a loop that walks the columns of a matrix, and
// reports whether this one does. Neighbouring steps then share every cache
// line, and must be moved together.
func Transposed(p *Plan, stride int, row *Plan) bool {
	if row.shape != shapeStrided || row.nested || row.size >= cacheLine || checked.Abs(stride) != uint(row.size) {
		return false
	}
	if row.group != nil && checked.Abs(row.stride) < channelBytes(row.tier) {
		return false // channels of one image: a permutation picks out each
	}
	*p = Plan{
		shape: shapeTransposed, tier: row.tier, nested: true, burst: math.MaxInt,
		size: row.size, stride: row.stride, count: row.count, rowStride: stride,
	}
	if pixel := row.rowSize(); stride > 0 && uint(pixel) < channelBytes(p.tier) {
		// The mirror image of the case above: here the stream is what is strided.
		channel := Plan{tier: p.tier, size: row.size, stride: pixel, count: math.MaxInt}
		if channel.addGroup([]Block{{0, row.size}}); channel.group != nil {
			p.shape, p.group, p.burst = shapePlanar, channel.group, burstOf(pixel)
		}
	}
	return true
}

// Transposes reports whether p needs many steps at once, for whole tiles.
func Transposes(p *Plan) bool { return p.shape == shapeTransposed }

const cacheLine = 64

// channelBytes returns the size of a pixel from which tiles beat one
// permutation for each channel.
func channelBytes(t Tier) uint {
	if t == AVX512 {
		return 32
	}
	return 8
}
