package plan

import (
	"unsafe"

	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/machine"
)

// The planner's thresholds are in this file, costs_shuffle.go and costs_permute.go.
// Each has one purpose, and names a row of the benchmark. "Set by" means that the value
// was chosen by timing that row. "Check by" means that the timings behind the value were
// not kept, and that the row is one which the threshold governs. To time a row:
//
//	go run ./bench -sections all -rows NAME -tiers all

// Every processor of note has cache lines and pages of at least these sizes.
const cacheLine, page = 64, 4096

// perBatch returns how many steps of footprint bytes each fit half of the first cache.
// If several passes go over a batch of that many, all but the first find it there.
// Check by struct_of_vector.
func perBatch(m *machine.Machine, footprint uint) int {
	return max(int(uint(m.First/2)/footprint), 1)
}

// Messages in main memory.
const (
	// minStreamed is the shortest block that is stored past the caches. The partial
	// lines at its two ends still have to be read. Check by huge_rank2_4B, section tile.
	minStreamed = 512
	// minStreamedPart is the shortest part of a message that is packed past the caches.
	// Check by large_transpose, section pipeline.
	minStreamedPart = 2 << 20
	// maxPrefetched is the most bytes that are prefetched before any of them is moved.
	// They must fit the second cache. Set by the mean of section tile, where half and
	// twice as many took the same time.
	maxPrefetched = 128 << 10
	// prefetchTries is how often a burst asks for each line. A processor may drop a prefetch,
	// and asking for a line that has come costs little. Set by the mean of section tile,
	// where two tries packed 8% faster than one, and three no faster than two.
	prefetchTries = 2
	// maxPrefetchedRun is the longest run that is not left to the hardware's prefetcher,
	// which starts anew on each page. Check by large_rank4_8B, section tile.
	maxPrefetchedRun = page - 1
	// minRunGap is the shortest gap that ends a run. The hardware's prefetcher goes on across
	// a shorter one. Set by -type 'hvector(600000, 64, 256, byte)' with other sizes and
	// strides: a burst lost a quarter at a gap of 192 bytes, and won from 384 on.
	minRunGap = 4 * cacheLine
	// minPrefetchedRun is the shortest run that is prefetched. A shorter one shares its
	// lines with the ranges before it. Check by large_transpose, section chunks.
	minPrefetchedRun = cacheLine / 2
)

// outgrowsCaches reports whether the source and the destination of a message of size
// bytes together exceed the last cache. Check by large_rows.
func outgrowsCaches(m *machine.Machine, size int) bool { return size > m.Last/2 }

// Blocks.
const (
	// minCopied is the size from which repeated blocks are left to the runtime's copy,
	// which knows each processor's string instructions. Check by
	// -type 'vector(16, 600, 1000, float64)'.
	minCopied = 4 << 10
	// minAligned is the shortest single block that pays for a kernel which aligns its
	// stores. Check by nas_lu_x, section fragments.
	minAligned = 512
	// maxFewWords is the most blocks of a whole message that a loop in Go copies sooner than
	// the assembly. Set by tiny_column with 4 to 32 elements: at 32 the two were level.
	maxFewWords = 16
	// minInnerLoop is the fewest blocks that make the inner loop of a kernel. A shorter
	// loop spends more time on itself than on its moves. Check by deep_nest on the go tier.
	minInnerLoop = 5
)

// hasSlowCopy reports whether a kernel beats the runtime on a block of minAligned bytes
// or more. On amd64 the runtime moves 2 KiB or more to an aligned place in words. On Ice
// Lake that takes three to four times as long if the words straddle those of the source.
func hasSlowCopy(m *machine.Machine, dst, src unsafe.Pointer, size int) bool {
	return m.SlowStrings || uintptr(src)%8 != 0 && uintptr(dst)%16 == 0 && size >= 2<<10 && m.Tier >= machine.AVX2
}

// blockTier returns the tier that best copies blocks of size bytes. Where one move
// takes a block, AVX-512 has nothing to add. Check by odd_22_of_150 and nas_lu_y.
func blockTier(m *machine.Machine, size int) machine.Tier {
	if m.Tier == machine.AVX512 && (size > m.WideBlocks || size <= 32 && size&(size-1) == 0) {
		return machine.AVX2
	}
	return m.Tier
}

// needsPacing reports whether the blocks of the repeat n each miss the caches in the same
// set, as in a column of a matrix whose rows are whole pages. Set by far_column.
func needsPacing(n *Node) bool {
	return n.stride != 0 && n.stride%page == 0 && n.child.size <= cacheLine && n.machine.Tier >= machine.AVX2
}

// raggedTier returns the tier for blocks of any lengths up to longest. A masked move
// needs no branch, which is worth more than any machine loses on the mask, but only
// while every block fits one such move. Check by ragged and upper_triangle.
func raggedTier(m *machine.Machine, longest int) machine.Tier {
	if m.Tier == machine.AVX512 && longest > max(m.WideBlocks, 32) {
		return machine.AVX2
	}
	return m.Tier
}

// Tables of moves.
const (
	// callMoves is the number of moves that take as long as one call of a kernel.
	// Check by deep_nest.
	callMoves = 24
	// maxTabledRow is the most blocks at a stride that get a table, for use inside a
	// loop. Check by tensor_5d.
	maxTabledRow = 8
	// maxTabledMoves is the most moves in the table of a nest or of one member of a
	// struct. It keeps the tables in proportion to the description. Check by wrf_x.
	maxTabledMoves = 128
	// maxFlattenedMoves is the most moves of a struct with a long member that is
	// planned as plain runs. Check by wide_record.
	maxFlattenedMoves = 128
	// groupSteps is the number of steps of a list that share a table. A range can use
	// all tables but those at its ends, and the passes of one table find the cache
	// warm. Check by ragged on the avx2 tier, sections whole and fragments.
	groupSteps = 128
	// maxMovesPerRun is the most moves that the blocks of a table take on average. For
	// longer blocks the ragged kernel's branch no longer counts, and it aligns its
	// stores. Check by upper_triangle.
	maxMovesPerRun = 4
	// longMoveBytes is the average width of a move from which a node counts as mostly
	// long blocks. Check by wrf_y.
	longMoveBytes = 24
	// maxFewRuns is the most runs of a record whose parts are copied run by run, which
	// takes less time than a search and a kernel. Check by padded_struct, section fragments.
	maxFewRuns = 6
	// minRowRecords is the fewest records that are moved by one record's table. Fewer
	// are flattened into a table of their own. Check by deep_nest.
	minRowRecords = 4
	// maxTabledSteps is the longest list that has tables. Those of a longer one would
	// take more cache than they are worth. Check by indexed_1000000, section build.
	maxTabledSteps = 1 << 16
)

// tablePays reports whether the loops of the repeat n are too short for kernels of
// their own. In Go, only a table of many moves is faster than those kernels.
func tablePays(m *machine.Machine, n *Node) bool {
	switch {
	case m.Tier == machine.Go:
		return n.child.kind != block && n.child.count < callMoves && n.moves >= callMoves
	case n.child.kind == block: // a list costs a load for each block, and a table one for several rows
		return n.count <= maxTabledRow || n.offsets != nil && n.count <= 2*maxTabledRow
	}
	return n.moves < callMoves || n.child.lists != nil && n.count < callMoves
}

// masksBeatTables reports whether a list of count ragged blocks is best left without
// tables. One masked move takes a block for which a table has two. Check by ragged.
func masksBeatTables(m *machine.Machine, count, longest int) bool {
	return count > groupSteps && longest <= min(m.WideBlocks, m.Vector)
}

// masksBeatMoves reports whether the table for runs should have masked moves. One costs
// more than a plain move, but such a table takes its records in order. Check by
// listed_structs.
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
// Check by tensor_5d on an Intel processor.
func blocksBeatTable(n *Node) bool {
	return n.machine.OrderedStores && n.flat && n.offsets == nil && n.count >= minInnerLoop
}

// splitsIntoElements reports whether a list of ranges of elements had better list each
// element. An element that is a block takes a third of the time of a ragged block. A
// range of other elements takes a call of its own. Check by specfem_cm and ragged.
func splitsIntoElements(ranges, elements int, blocks bool) bool {
	if blocks {
		return ranges > groupSteps && elements <= ranges*5/2
	}
	return elements/16 <= ranges
}

// Chunks.
const (
	// MinChunk fits the first cache twice, for work of several passes. Check by section
	// external32.
	MinChunk = 16 << 10
	// PipelineChunk makes the cost of a call and of its cut ends small even beside the
	// fastest kernels. Check by the mean of section chunks.
	PipelineChunk = 64 << 10
	// MaxChunk bounds the memory of whoever pipelines a message. It is not tuned.
	MaxChunk = 16 << 20
)

// Copies between two plans. The rows are those of section copy.
const (
	// minDirect is the number of bytes that take as long to stage as one portion takes
	// to pair. Check by column_of_64.
	minDirect = 2 << 10
	// After maxShortPortions short portions in a row, the two sides are taken not to
	// line up. Then retryBytes are staged before the next try. Check both by wrf_x.
	maxShortPortions, retryBytes = 8, 64 << 10
	// maxPairedRuns is the most runs on each side in the common period of two layouts.
	// It bounds a table on the stack, and is not tuned.
	maxPairedRuns = 48
	// A table for that period is built only if it serves minPairedPeriods periods and
	// minPairedBytes bytes. Check both by pairs_to_triples.
	minPairedPeriods, minPairedBytes = 16, 16 << 10
)

// distance returns how far apart the steps of the repeat n lie, on average.
func (n *Node) distance() uint {
	if n.offsets == nil {
		return checked.Abs(n.stride)
	}
	return (n.span() - n.child.span()) / uint(max(n.count-1, 1))
}
