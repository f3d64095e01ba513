package plan

import (
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
)

// minTile is the width in bytes of the narrowest tile that the kernels have.
const minTile = 16

// Which nests are reordered.
const (
	// nearStride is the stride below which steps share cache lines, or pairs of lines
	// that are fetched together. Check by split_heads.
	nearStride = 2 * cacheLine
	// maxStreams is the most runs in a step that the prefetchers and the cache keep up
	// with in stream order. Check by planar_to_rgb.
	maxStreams = 8
	// minTransposedMoves is the fewest moves of a nest that counts as a transpose, so
	// that the loops around it do too. Check by short_axes_of_bytes.
	minTransposedMoves = 64
	// minPermutedMoves is the fewest moves that pay for sorting axes and filling offset
	// lists. Check by transpose, section fragments.
	minPermutedMoves = 256
	// bandRows is the number of rows in a band of columns that are not a nest. No row of
	// the benchmark has those; check by -count 64 -type
	// 'resized(hvector(64, 1, 999, struct([1, 1], [0, 8], [int8, int16])), 0, 12)'.
	bandRows = 16
	// minUncutBlock is the shortest block that leaves room for tiles when a copy makes
	// it an axis. Set by structs_to_six_columns with other sizes: from 32 bytes on, one pass
	// was 1.3 to 2 times as fast as staging, and at 24 bytes it was sometimes slower.
	minUncutBlock = 32
)

// isTransposed reports whether a loop whose steps lie stride apart comes back to the
// cache lines that the nest inside it has just left.
func isTransposed(stride uint, inner *Node) bool {
	return stride < nearStride && stride >= uint(inner.longest) && inner.widest > stride
}

// continuesFarBlocks reports whether the steps of the nest n, which lie stride apart,
// continue the blocks inside it in main memory. Blocks that share no cache lines still
// come faster from there in long runs. Check by huge_rank4_4B.
func continuesFarBlocks(n *Node, stride uint) bool {
	return stride == uint(n.longest) && n.child.widest > stride && n.child.size >= farAxisBytes &&
		isBuffered(n.machine, n.longest, n.child.size*min(n.count, farAxisBytes), n.child.span())
}

// cutsTiles reports whether a copy transposes items of item bytes more slowly than
// packing would, if on one side they lie in blocks of block bytes.
func cutsTiles(item, block int) bool { return item < minTile && item < block && block < minUncutBlock }

// Transposes in the caches.
const (
	// A virtual axis grows until it has virtualBytes bytes, but to between minVirtual
	// and maxVirtual elements. Check the three by the small_rank rows of section tensors.
	virtualBytes, minVirtual, maxVirtual = 1024, 8, 128
	// maxNarrowAxis is the longest virtual axis beside which the other one is lengthened,
	// until a matrix has narrowBytes bytes. Check both by oihw_to_hwio.
	maxNarrowAxis, narrowBytes = 16, 8 << 10
	// Where few lines stay in the cache, the items are taken through all rows a few at a
	// time: minTiledBand bytes of them with tiles, and minPlainBand items without. Check
	// by transpose and by transpose_12.
	minTiledBand, minPlainBand = 2 * cacheLine, 16
	// minInnerItems is the fewest items that stay the inner loop where there are no tiles
	// and the rows are longer. Check by small_rank6_8B on the go tier.
	minInnerItems = 8
	// tileLookahead is how far ahead in each run of the source a transpose into a chunk
	// prefetches. Set by the mean of section tile.
	tileLookahead = 5*cacheLine - 1
)

// widestTile returns the bytes in a row of the widest tile for x. On some machines, a tile
// as wide as a cache line must not straddle two lines with every access. Check by
// transpose_8.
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

// linesCached returns how many lines that lie stride apart the first cache holds, with
// room to spare. Its sets span a page and have eight lines or more each, so a stride
// with many factors of two leaves few. Check by transpose.
func linesCached(stride int) int {
	return 8 * page / min(max(stride&-stride, 2*cacheLine), page)
}

// Transposes from main memory.
const (
	// A virtual axis grows until it has farAxisBytes bytes, but to between minFarAxis and
	// maxFarAxis elements. Only whole lines can be stored past the caches, and each row has
	// two partial ones. Set by the huge rows of section tensors: 1,024 bytes took the
	// same time, and 256 a quarter longer.
	farAxisBytes, minFarAxis, maxFarAxis = 2048, 16, 512
	// maxBufferedItem is the longest element that goes through a slab. It bounds the size
	// of a [scratch]. Check by huge_rank4_4B.
	maxBufferedItem = 511
	// minStreamedRow is the shortest row of a slab that is stored past the caches. Check by
	// huge_rank6_4B.
	minStreamedRow = 256
	// maxSkewedLines is the most lines of the items that the first cache may hold for
	// their prefetches to be skewed. Check by large_transpose.
	maxSkewedLines = 32
)

// isBuffered reports whether a transpose gains more from prefetching and long runs than
// a second pass costs. It has bytes bytes in elements of size bytes, spread over span. A
// chunk of a large transpose comes from main memory too. Check by fft_pencils.
func isBuffered(m *machine.Machine, size, bytes int, span uint) bool {
	return m.Tier != machine.Go && size <= maxBufferedItem && bytes > m.Second/4 && isFar(m, span)
}

// isFar reports whether memory of the given span is unlikely to be in a near cache. Beside
// a small second cache, some of the last cache is near too. Check by nchw_to_nhwc.
func isFar(m *machine.Machine, span uint) bool {
	return span > uint(max(8*m.Second, min(m.Last/4, 8<<20)))
}

// prefetchedItems returns how many items of x to read at once from main memory so that the
// hardware prefetches them all, or 0 if that does not matter. So few items make short rows,
// which can be stored past the caches only if they are whole lines. Check by
// large_transpose on an Intel processor.
func prefetchedItems(m *machine.Machine, dst uintptr, x *nest.Nest) int {
	if aligned, _ := runsBeginLines(dst, 0, x); !aligned || m.Streams == 0 || minTile%x.Size != 0 {
		return 0
	}
	return max(min(m.Streams, 4*cacheLine/x.Size), kernel.MinStream/x.Size)
}

// prefetchSkew returns how much further ahead to prefetch each item than the one before.
// The first cache holds cached lines of the items, and each item has bytes bytes. Lines at
// the same offset in their pages also queue for the same parts of the far caches.
func prefetchSkew(cached, bytes int) int {
	if cached > maxSkewedLines || bytes < farAxisBytes {
		return 0
	}
	return cacheLine
}

// Thin permutations.
const (
	// minTiledAxis is the shortest virtual axis for which narrow tiles beat a record.
	// Check by pixel_shuffle.
	minTiledAxis = 4
	// minThinMoves is the fewest moves that pay for building the table of a record.
	// Check by image_patches.
	minThinMoves = 1024
	// maxThinAxis is the longest axis that may join a record when it is innermost on both
	// sides. Check by image_patches.
	maxThinAxis = 127
	// minLongAxis is the shortest axis that repeats a record. Check by short_axes_of_bytes.
	minLongAxis = 8
	// A record takes at most maxRecordMoves moves, and comes at least minRecords times.
	// Check both by short_axes_of_bytes.
	maxRecordMoves, minRecords = 256, 128
	// minSpreadLines is the fewest lines that the first cache must hold along the axis that
	// repeats a record. Check by pixel_shuffle.
	minSpreadLines = 32
	// A pattern is built anew for every call, so each of its windows must save
	// movesPerWindow moves. None is tried with room for fewer than minBuiltWindows. Check
	// both by rgb_to_planar, section chunks.
	movesPerWindow, minBuiltWindows = 512, 6
	// maxBuiltWindows bounds the pattern's room on the stack, and is not tuned.
	maxBuiltWindows = 96
	// Two plain loops beat a table if each has minLoopedAxis steps, and together they have
	// minLoopedMatrix. Check both by small_rank6_1B.
	minLoopedAxis, minLoopedMatrix = 4, 256
	// minOverhangBytes is the fewest bytes that pay for setting up tiles that overhang. Set
	// by -type 'view([N, 3], c, [], [1, 0], float32)', which lost at N = 90 and won at 200.
	minOverhangBytes = 2 << 10
	// maxSwappedLoop is the longest inner loop that changes places with a longer one
	// around it. Check by rgb_to_planar, section fragments.
	maxSwappedLoop = 4
)

// overhangPays reports whether tiles of the given side, or 0 for none, are the fastest way
// to transpose bytes bytes in frames of a few channels. A shuffle wins once it has enough
// bytes to pay for its pattern, if it has wide lanes or the frames fill under half a tile.
// Set by channels_of_packets, and by -type 'view([N, C], c, [], [1, 0], int16)' with 2 to 15
// channels of 1 to 4 bytes, on AVX2.
func overhangPays(m *machine.Machine, channels, frames, side, bytes int) bool {
	shuffleWins := bytes >= MinChunk && (2*channels < side || m.Lane > minTile && channels <= maxChannels)
	fitsTiles := channels >= max(min(side-1, minTiledAxis), 3) && channels < side && frames > 2*side
	return fitsTiles && bytes >= minOverhangBytes && !shuffleWins
}

// tableBeatsLoops reports whether virtual axes of the given lengths are too short for two
// plain loops, which spare the loads of a table.
func tableBeatsLoops(items, rows int) bool {
	return min(items, rows) < minLoopedAxis || min(items, maxVirtual)*min(rows, maxVirtual) < minLoopedMatrix
}

// recordSteps returns how many steps of axis a should join the record of a thin
// permutation: a divisor of a.Count that keeps the record within room moves. It returns 1
// if a already repeats the record closely on both sides, and often enough for a kernel.
func recordSteps(record *nest.Nest, a nest.Axis, room int) int {
	bytes := record.Bytes()
	if max(checked.Abs(a.Dst), checked.Abs(a.Src)) <= 2*uint(bytes) && a.Count*a.Dst >= 8*cacheLine {
		return 1
	}
	steps := min(a.Count, room/(bytes/record.Size*kernel.CountMoves(record.Size)))
	if steps < a.Count { // then a cache line of it is enough
		steps = min(steps, cacheLine/int(max(min(checked.Abs(a.Dst), checked.Abs(a.Src)), 1)))
	}
	for steps > 1 && a.Count%steps != 0 {
		steps--
	}
	return max(steps, 1)
}

// Chunks of a permutation. The rows are those of section pipeline.
const (
	// chunkReach is how far a chunk reaches along the innermost axes of cached memory.
	// Check by keys_transposed.
	chunkReach = 8 * cacheLine
	// minPermutedChunk is the fewest bytes that pay for sorting the axes. Check by transpose.
	minPermutedChunk = 128 << 10
	// minRoundedSteps is the fewest steps of a chunk that are rounded down to whole tiles.
	// Check by c_to_fortran.
	minRoundedSteps = 8
)
