package kernel

import (
	"unsafe"

	"github.com/ddt/ddt/internal/checked"
)

// A matrix is the source of a transpose, rows × cols elements of size bytes,
// and the distance between rows on both sides. The assembly knows its layout.
type matrix struct {
	rows, cols           int
	dstStride, srcStride int
	size                 int
	ahead                int // how far beyond each source row to prefetch; a hint, which cannot fault
}

// A tile is the piece of a matrix that a tier transposes in registers. The
// zero tile stands for none.
type tile struct {
	tier       Tier
	rows, cols int
}

// transposed moves n steps that are neighbouring columns of a matrix in memory.
func (p *Plan) transposed(m Mode, stream, mem unsafe.Pointer, n int) {
	line := p.rowSize()
	if p.rowStride < 0 { // the same columns from the left, into a stream that runs backwards
		stream, mem = unsafe.Add(stream, (n-1)*line), unsafe.Add(mem, (n-1)*p.rowStride)
		line = -line
	}
	if m.unpacks() {
		transpose(p.tier, m, mem, stream, matrix{n, p.count, p.stride, line, p.size, 0})
	} else {
		transpose(p.tier, m, stream, mem, matrix{p.count, n, line, p.stride, p.size, 0})
	}
}

// A transpose works through blocks, each one call of the assembly. Two cache
// lines a side keep a block in the first cache even where a stride maps all its
// rows to a few sets. From main memory, long source rows prefetch better, and
// spread the cost of the fence.
const (
	blockSide      = 2 * cacheLine
	streamingWidth = 2048
	prefetchRows   = 32
)

// transpose sets element (c, r) of dst to element (r, c) of src.
func transpose(t Tier, m Mode, dst, src unsafe.Pointer, whole matrix) {
	tl := tileFor(t, &whole)
	if tl.rows == 0 {
		transposeStrips(t, dst, src, &whole)
		return
	}
	blockRows, blockCols := blockSide/whole.size, blockSide/whole.size
	if m&streaming != 0 {
		blockCols = streamingWidth / whole.size
	}
	if whole.cols < blockCols {
		blockRows *= blockCols / whole.cols
	} else if whole.rows < blockRows {
		blockCols *= blockRows / whole.rows
	}
	block := whole
	if m&streaming == 0 && checked.Abs(whole.srcStride) > uint(secondCache/whole.rows) {
		// No hardware prefetcher follows narrow blocks down a tall matrix.
		block.ahead = prefetchRows * whole.srcStride
	}
	for c := 0; c < whole.cols; c += block.cols {
		c, block.cols = nextTiles(c, whole.cols, tl.cols, blockCols)
		for r := 0; r < whole.rows; r += block.rows {
			r, block.rows = nextTiles(r, whole.rows, tl.rows, blockRows)
			transposeTiles(tl.tier, m,
				unsafe.Add(dst, c*whole.dstStride+r*whole.size),
				unsafe.Add(src, r*whole.srcStride+c*whole.size), &block)
		}
	}
}

// nextTiles returns the next stretch, of up to most lines from at on, that is
// a multiple of side, a power of two. A remainder is covered by stepping back.
func nextTiles(at, end, side, most int) (from, n int) {
	if end-at < side {
		return end - side, side
	}
	return at, min(end-at, most) &^ (side - 1)
}

// transposeStrips transposes with strided copies, a few source rows at a time
// so that their cache lines are used up before they are evicted.
func transposeStrips(t Tier, dst, src unsafe.Pointer, x *matrix) {
	const short, long = 16, burstMoves / 16
	stripRows, stripCols := short, long
	if x.cols < short {
		stripRows = long
	}
	for c := 0; c < x.cols; c += stripCols {
		for r := 0; r < x.rows; r += stripRows {
			rows, cols := min(stripRows, x.rows-r), min(stripCols, x.cols-c)
			loop := nest{rows, x.size, x.srcStride, cols, x.dstStride, x.size}
			if rows < short/2 && cols > rows { // keep the inner loop long
				loop = nest{cols, x.dstStride, x.size, rows, x.size, x.srcStride}
			}
			strided(t, Pack, unsafe.Add(dst, c*x.dstStride+r*x.size), unsafe.Add(src, r*x.srcStride+c*x.size), x.size, &loop)
		}
	}
}

// planar moves n pixels whose channels lie in planes of their own in memory.
// Each plane is a dense stream and the stream is strided memory, so the
// strided kernels serve, run the other way round.
func (p *Plan) planar(m Mode, stream, mem unsafe.Pointer, n int) {
	pixel := p.rowSize()
	channel := Plan{shape: shapeStrided, tier: p.tier, size: p.size, stride: pixel, group: p.group}
	batch := firstCache / 4 / pixel
	for done := 0; done < n; done += batch {
		for c := range p.count {
			Move(&channel, m^Unpack,
				unsafe.Add(mem, c*p.stride+done*p.size),
				unsafe.Add(stream, done*pixel+c*p.size), 0, min(batch, n-done))
		}
	}
}
