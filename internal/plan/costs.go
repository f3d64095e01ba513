package plan

import (
	"unsafe"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
)

// Every processor of note has cache lines and pages of at least these sizes.
const cacheLine, page = 64, 4096

// The limits of one call of a kernel.
const maxCallMoves, maxCallBytes, maxCallPages = limit.Moves, limit.Bytes, limit.Pages

func perCall(moves, pages int, stride uint) int { return limit.Steps(moves, pages, stride) }

// perBatch returns how many steps of that footprint to take at once where
// several passes go over them, so that all but the first find them in the cache.
func perBatch(m *machine.Machine, footprint uint) int {
	return max(int(uint(m.First/2)/footprint), 1)
}

// outgrowsCaches reports whether the source and destination of a transfer of
// size bytes together exceed the last cache.
func outgrowsCaches(m *machine.Machine, size int) bool { return size > m.Last/2 }

// minStreamed is the shortest block that is stored past the caches. The partial
// lines at both its ends still have to be read.
const minStreamed = 512

// From minCopied bytes on, blocks are left to the runtime's copy, which knows each
// processor's string instructions. So is any single block, unless those are slow and
// the block has minAligned bytes, which pay for aligning its stores.
const minCopied, minAligned = 4 << 10, 512

// hasSlowCopy reports whether a kernel beats the runtime on a block of minAligned bytes
// or more. On amd64 the runtime moves a long block to an aligned place in words, which
// on Ice Lake takes three to four times as long if those straddle the source's.
func hasSlowCopy(m *machine.Machine, dst, src unsafe.Pointer, size int) bool {
	return m.SlowStrings || uintptr(src)%8 != 0 && uintptr(dst)%16 == 0 && size >= 2<<10 && m.Tier >= machine.AVX2
}

// blockTier returns the tier that copies blocks of that size best. Where one
// plain move does it, AVX-512 has nothing to add.
func blockTier(m *machine.Machine, size int) machine.Tier {
	if m.Tier == machine.AVX512 && (size > m.WideBlocks || size <= 32 && size&(size-1) == 0) {
		return machine.AVX2
	}
	return m.Tier
}

// raggedTier returns the tier for blocks of any lengths up to longest. A masked
// move needs no branch, which is worth more than any machine loses on it, but
// only while the blocks fit one.
func raggedTier(m *machine.Machine, longest int) machine.Tier {
	if m.Tier == machine.AVX512 && longest > max(m.WideBlocks, 32) {
		return machine.AVX2
	}
	return m.Tier
}

// masksBeatTables reports whether a list of that many ragged blocks is best left
// without tables. One masked move takes a block for which a table has two.
func masksBeatTables(m *machine.Machine, count, longest int) bool {
	return count > groupSteps && longest <= min(m.WideBlocks, m.Vector)
}

// Tables of moves.
const (
	// A nest gets a table if its kernel calls would be shorter than this, or its
	// rows no longer than that. Each costs about as much as that many moves.
	minCallMoves, maxTabledRow = 24, 8
	// A table for a nest or a member of a struct has at most this many moves. That
	// keeps the tables in proportion to the description.
	maxTabledMoves = 128
	// A list has a table for each group of this many steps, so that a range uses
	// all but those at its ends, and each pass of a table finds the cache warm.
	groupSteps = 128
	// Blocks that take more moves than this on average go to the ragged kernel,
	// whose choice for each no longer counts, and which aligns its stores.
	maxMovesPerRun = 4
	// Part of a record of up to this many runs is copied run by run, in less time
	// than it takes to find them and call a kernel.
	maxFewRuns = 6
	// Beyond this many steps, tables would take more cache than they are worth.
	maxTabledSteps = 1 << 16
)

// tablePays reports whether the loops of the repeat n are too short for kernels of
// their own. In Go, only a table of many moves is faster than those.
func tablePays(m *machine.Machine, n *Node) bool {
	switch {
	case m.Tier == machine.Go:
		return n.child.kind != block && n.child.count < minCallMoves && n.moves >= minCallMoves
	case n.child.kind == block: // a list costs a load for each item, where a table has one for several rows
		return n.count <= maxTabledRow || n.offsets != nil && n.count <= 2*maxTabledRow
	}
	return n.moves < minCallMoves || n.child.lists != nil && n.count < minCallMoves
}

// masksBeatMoves reports whether a table of those runs is better masked. A masked move
// costs more than a plain one, but the table takes its records in order.
func masksBeatMoves(m *machine.Machine, runs []kernel.Run) bool {
	if !m.MaskedStores || len(runs) == 0 || len(runs) > kernel.MaxMasked {
		return false
	}
	masked, plain := kernel.CountMasked(runs), 0
	for _, r := range runs {
		plain += kernel.CountMoves(r.Size)
	}
	return masked <= kernel.MaxMasked && (masked < plain || masked == plain && masked > len(runs) && m.OrderedStores)
}

// blocksBeatTable reports whether a loop around n, which has a table, had better move
// the blocks of n in order. A table takes turns among several steps of the loop.
func blocksBeatTable(n *Node) bool {
	return n.machine.OrderedStores && n.flat && n.offsets == nil && n.count >= minInnerLoop
}

const minInnerLoop, minRowRecords, minRowGroups, bandRows, minPermutedMoves, minTransposedMoves, longMoveBytes = 5, 4, 4, 16, 256, 64, 24

// splitsIntoElements reports whether a list of ranges of elements had better list
// each. An element that is a block takes a third of the time of a ragged block.
// Any other range takes a kernel call of its own.
func splitsIntoElements(ranges, elements int, blocks bool) bool {
	if blocks {
		return ranges > groupSteps && elements <= ranges*5/2
	}
	return elements/16 <= ranges
}

// Shuffles. A cost is a time, in which one plain move takes moveCost.
const (
	moveCost, maskedMoveCost, storeCost, maskedStoreCost = 4, 5, 2, 4
	// A row of a shuffle takes this much beside its vectors, since its ends go singly.
	shuffleRowCost = 48
	// A group of records has at most this many bytes, and a record this many runs.
	// Beyond that, the windows take more cache than the data.
	maxShuffleBytes, maxShuffleRuns = 1024, 128
	// A period of up to this many vectors is taken whole, so that its stores can
	// be aligned. A longer one is cut, and its last vector overlaps.
	maxExactVectors = 4
	// From this many windows on, a call can pay for finding its alignment.
	minAlignedWindows = 256
	// A thin permutation builds a pattern for every call. That pays if each window
	// saves this many moves, and takes room on the stack.
	movesPerWindow, minBuiltWindows, maxBuiltWindows = 512, 6, 96
	// Its record takes at most this many moves, and comes at least this often.
	maxRecordMoves, minRecords = 256, 128
	// The records of an image have up to this many planes.
	maxChannels = 7
)

// blockCost returns that of one of many blocks of that size.
func blockCost(m *machine.Machine, size int) int {
	if size <= m.Vector && blockTier(m, size) == machine.AVX512 {
		return maskedMoveCost
	}
	return moveCost * kernel.CountMoves(size)
}

// shufflePays reports whether a shuffle of that cost beats so many plain moves.
// It has to win clearly, since its wider loads straddle more cache lines.
func shufflePays(cost, moves int) bool { return 5*cost <= 4*moveCost*moves }

// rowPays reports whether pat is worth taking for a row of count records of so many
// moves each. A short row repeats much of its last group, and its slack goes singly.
func (pat *pattern) rowPays(count, moves int) bool {
	count = min(count, maxCallMoves)
	return ceilDiv(count-pat.slack, pat.group)*pat.cost+pat.slack*(moves*moveCost+shuffleRowCost) < count*moves*moveCost
}

// Permutations.
const (
	// Steps that lie nearer than this share cache lines, or pairs of lines that
	// are fetched together, so they are moved together.
	nearStride = 2 * cacheLine
	// Up to this many runs in a step, the prefetchers and the cache keep up with
	// all of them in stream order.
	maxStreams = 8
	// The narrowest tile has this many bytes on both sides.
	minTile = 16
	// Fewer moves than this do not pay for sorting axes and filling tables.
	minTiledMoves = 256
	// A virtual axis grows until it has this many bytes, within these lengths.
	virtualBytes, minVirtual, maxVirtual = 1024, 8, 128
	// A loop of fewer steps than this spends more time on itself than on its moves.
	shortAxis = 4
	// Fewer moves than this do not pay for the table of a thin permutation.
	minThinMoves = 1024
	// Beside a short one, it grows until the two span this many bytes.
	narrowBytes = 8 << 10
	// From main memory they are longer: only whole lines can be stored past the
	// caches, and each row has two partial ones.
	bufferedBytes, maxBuffered = 2048, 512
	// Where few lines stay in the cache, a band of this many bytes, or items without
	// tiles, is moved through a whole matrix before the next.
	bandBytes, minBand = 2 * cacheLine, 16
)

// widestTile returns the bytes in a row of the widest tile for x. Where that costs
// time, a tile as wide as a cache line must not straddle two with every access.
func widestTile(m *machine.Machine, dst, src uintptr, x *nest.Nest) int {
	if m.Vector < cacheLine || !m.AlignedLoads {
		return m.Vector
	}
	if to, from := runsBeginLines(dst, src, x); !to || !from {
		return cacheLine / 2
	}
	return cacheLine
}

// runsBeginLines reports for both sides of x whether each run begins a cache line.
func runsBeginLines(dst, src uintptr, x *nest.Nest) (inDst, inSrc bool) {
	to, from := int(dst)+x.Dst, int(src)+x.Src
	for _, a := range x.Axes() {
		if a.Dst != x.Size {
			to |= a.Dst
		}
		if a.Src != x.Size {
			from |= a.Src
		}
	}
	return to%cacheLine == 0, from%cacheLine == 0
}

// prefetchedItems returns how many items of x to read at once from main memory so that
// the hardware prefetches them, or 0. The short rows that they make can only be
// stored past the caches if those are whole lines.
func prefetchedItems(m *machine.Machine, dst uintptr, x *nest.Nest) int {
	if aligned, _ := runsBeginLines(dst, 0, x); !aligned || m.Streams == 0 || minTile%x.Size != 0 {
		return 0
	}
	return max(min(m.Streams, 4*cacheLine/x.Size), kernel.MinStream/x.Size)
}

// tableBeatsLoops reports whether virtual axes of those lengths are too short for
// two plain loops, which spare the loads of a table.
func tableBeatsLoops(items, rows int) bool {
	return min(items, rows) < shortAxis || min(items, maxVirtual)*min(rows, maxVirtual) < minTiledMoves
}

// recordSteps returns how many steps of axis a should join the record of a thin
// permutation: a divisor of them that keeps it within room moves. None need if
// the axis repeats the record closely on both sides, and often enough for a kernel.
func recordSteps(record *nest.Nest, a nest.Axis, room int) int {
	bytes := record.Bytes()
	if max(checked.Abs(a.Dst), checked.Abs(a.Src)) <= 2*uint(bytes) && a.Count*a.Dst >= 8*cacheLine {
		return 1
	}
	steps := min(a.Count, room/(bytes/record.Size*kernel.CountMoves(record.Size)))
	if steps < a.Count { // then a line of it is enough
		steps = min(steps, cacheLine/int(max(min(checked.Abs(a.Dst), checked.Abs(a.Src)), 1)))
	}
	for steps > 1 && a.Count%steps != 0 {
		steps--
	}
	return max(steps, 1)
}

// linesCached returns how many lines that lie stride apart the first cache holds,
// with room to spare. Its sets span a page, and each has eight lines or more, so a
// stride with many factors of two leaves few.
func linesCached(stride int) int {
	return 8 * page / min(max(stride&-stride, 2*cacheLine), page)
}

// isBuffered reports whether a transpose of so many bytes, in elements of that size
// and spread over that span, gains more from prefetching and long runs than a
// second pass costs. A chunk of a large one comes from main memory too.
func isBuffered(m *machine.Machine, size, bytes int, span uint) bool {
	return m.Tier != machine.Go && size < minStreamed && bytes > m.Second/4 && isFar(m, span)
}

// prefetchSkew returns how much further to prefetch each item than the one before,
// where the first cache holds that many of their lines and each has so many bytes.
// Lines at one offset in their pages also queue for the same parts of the far caches.
func prefetchSkew(cached, bytes int) int {
	if cached > 2*minBand || bytes < bufferedBytes {
		return 0
	}
	return cacheLine
}

// isFar reports whether memory of that span is unlikely to be in a near cache. Beside
// a small second cache, some of the last one is near too.
func isFar(m *machine.Machine, span uint) bool {
	return span > uint(max(8*m.Second, min(m.Last/4, 8<<20)))
}

// isTransposed reports whether a loop whose steps lie that far apart comes back
// to the lines which the nest inside it has just left.
func isTransposed(stride uint, inner *Node) bool {
	return stride < nearStride && stride >= uint(inner.longest) && inner.widest > stride
}

// continuesFarBlocks reports whether the steps of the nest n, which lie that far
// apart, continue the blocks inside it in main memory. Blocks that share no lines
// still come faster from there in long runs.
func continuesFarBlocks(n *Node, stride uint) bool {
	return stride == uint(n.longest) && n.child.widest > stride && n.child.size >= bufferedBytes &&
		isBuffered(n.machine, n.longest, n.child.size*min(n.count, bufferedBytes), n.child.span())
}

// Chunks.
const (
	// MinChunk fits the first-level cache twice, for work of several passes.
	MinChunk = 16 << 10
	// PipelineChunk makes the cost of a call and of its cut ends small even beside
	// the fastest kernels.
	PipelineChunk = 64 << 10
	// MaxChunk bounds the memory of whoever pipelines a message.
	MaxChunk = 16 << 20
	// A chunk of a permutation reaches this far along memory's innermost axes, or as
	// far as a buffered row. It has this many bytes, to pay for sorting its axes.
	chunkReach, minPermutedChunk = 8 * cacheLine, 128 << 10
)

// Direct copies.
const (
	// A piece takes as long to pair as this many bytes take to stage.
	minDirect = 2 << 10
	// After this many short pieces in a row, the two sides are taken not to line
	// up, and this many bytes are staged before the next try.
	maxShortPortions, retryBytes = 8, 64 << 10
	// The period of two layouts has at most this many runs on each side, and its
	// table has to serve this many periods and bytes.
	maxPairedRuns, minPairedPeriods, minPairedBytes = 48, 16, 16 << 10
)

// cutsTiles reports whether a permutation of items of that size is slower than in
// packing, if on one side they lie in blocks of that length. Each block is then an
// axis, and a short one leaves no room for tiles.
func cutsTiles(item, block int) bool { return item < minTile && item < block && block < virtualBytes/4 }

// distance returns how far apart the steps of the repeat n lie, on average.
func (n *Node) distance() uint {
	if n.offsets == nil {
		return checked.Abs(n.stride)
	}
	return (n.span() - n.child.span()) / uint(max(n.count-1, 1))
}
