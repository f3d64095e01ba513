package elementwise

import "github.com/ddt/ddt/internal/plan"

// This file chooses among the ways to combine and to convert. It does so once for
// each type, shape and operation. All costs are times, and their unit is one plain
// load and store, which is also the time in which a kernel does a single element.

// A method is a way to take elements between memory and a stream.
type method uint8

const (
	// byPacking only packs or unpacks, since the representation changes nothing.
	byPacking method = iota
	// asStream runs kernels straight between the stream and memory that is one block.
	asStream
	// direct takes the elements where they lie, by the element plan.
	direct
	// bySwapping packs or unpacks a layout that lists each number's bytes backwards.
	bySwapping
	// inStream packs into the caller's stream, and encodes the elements there.
	inStream
	// staged packs or unpacks through a buffer, and combines or converts the
	// elements there. It serves every layout and every codec.
	staged
)

// A choice is a method, with exceptions for the shortest and the longest ranges.
type choice struct {
	usual, short, long method
	maxShort, minLong  int
}

func always(m method) choice { return choice{usual: m, short: m, long: m} }

// methodFor returns the method for a range of size bytes.
func (c *choice) methodFor(size int) method {
	switch {
	case size <= c.maxShort:
		return c.short
	case size >= c.minLong:
		return c.long
	}
	return c.usual
}

// Each threshold names the benchmark's section and row to check it by.
const (
	// passBytes is how many bytes a pass over a dense buffer takes in one unit of
	// time. See external32, nas_lu_x.
	passBytes = 24
	// minStagedElements is the fewest elements that make up for the calls of three
	// passes. See accumulate, every third, in packets.
	minStagedElements = 512
	// stagingMargin is the share of the direct time below which a reduction is staged.
	// The estimate of three passes is the less certain one. See accumulate, every third.
	stagingMargin = 0.75
	// minShuffledSwap is the shortest range for which swapping by shuffles makes up for
	// the range's ends, whose bytes are moved one by one. See external32, padded_struct.
	minShuffledSwap = 8 << 10
)

// packingCost returns the time to pack or unpack size bytes of a region of that shape.
func (l *Layout) packingCost(shape Shape, m plan.Mode, size int) float32 {
	return l.bytesFor(shape).Moves(m, size)
}

// bytesFor returns the byte plan of a shape, or of its entries if it has a list.
func (l *Layout) bytesFor(shape Shape) *plan.Node {
	if shape == ManyCopies {
		return l.bytes[ManyCopies]
	}
	return l.bytes[OneCopy]
}

// chooseReduction returns how to combine elements into a region. A choice to stage
// holds only for a region that names no byte twice.
func (l *Layout) chooseReduction(shape Shape, actions []Action) choice {
	if shape > ManyCopies || len(actions) > 1 || l.Elements[0].Gap() > 0 {
		return always(direct)
	}
	bytes, size := l.bytes[shape], l.loops[shape].Size()
	switch {
	case bytes.IsBlock() && actions[0].Kernel != nil:
		return always(asStream)
	case bytes.IsBlock():
		return always(direct)
	case bytes.Reorders():
		return always(staged)
	}
	c := always(direct)
	threePasses := l.packingCost(shape, plan.Pack, size) + l.packingCost(shape, plan.Unpack, size) + float32(size)/passBytes
	if threePasses < stagingMargin*l.plan(shape).cost(size) {
		c.long, c.minLong = staged, minStagedElements*l.elementSize
	}
	return c
}

// choose returns how c converts a region of the given shape in one direction.
func (c *Conversion) choose(shape Shape, dir Direction) choice {
	l, twoPasses := c.layout, staged
	if dir == Encode && c.kernel[Encode] != nil {
		twoPasses = inStream
	}
	switch {
	case c.verbatim:
		return always(byPacking)
	case c.fallible || shape == Scattered:
		return always(twoPasses)
	}

	bytes, size := l.bytesFor(shape), l.loops[OneCopy].Size()
	if shape == ManyCopies {
		size = l.loops[ManyCopies].Size()
	}
	chosen, cost := always(twoPasses), l.packingCost(shape, dir.mode(), size)+float32(size)/passBytes
	switch {
	case shape != Indexed && bytes.IsBlock():
		chosen, cost = always(asStream), 0
	case c.direct[dir] == nil:
		return chosen
	case c.kernel[dir] == nil || !bytes.Reorders() && l.planFor(shape).cost(size) <= cost:
		// Mixed elements would take the same sheets on the way through a buffer.
		chosen, cost = always(direct), l.planFor(shape).cost(size)
	}

	if swapped := c.swapped.plan; swapped != nil && c.swaps[dir] && !bytes.Reorders() {
		// A short range is moved byte by byte sooner than a kernel is called for each
		// kind of element but the first.
		chosen.short, chosen.maxShort = bySwapping, callCost*(len(l.Elements)-1)
		if !swapped.Reorders() && swapped.Moves(dir.mode(), size) < cost {
			chosen.long, chosen.minLong = bySwapping, minShuffledSwap
		}
	}
	return chosen
}

func (d Direction) mode() plan.Mode {
	if d == Encode {
		return plan.Pack
	}
	return plan.Unpack
}
