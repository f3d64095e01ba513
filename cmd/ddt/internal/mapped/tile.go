package mapped

// A tile is a box of a loop nest: some steps of each of its vectors, around one
// item. Its bytes are spread over both the file and the chunk, and a type for
// each side lets the library move it at once, with its transposing kernels.

import (
	"cmp"
	"slices"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/checked"
)

const (
	// minTiled keeps short nests in pieces, which share their mappings.
	minTiled = 256 << 10
	// A tile has a mapping and two types of its own, and costs about as much as
	// this many pieces.
	piecesPerTile = 16
	// maxTiles bounds the time and memory that go into the tiles of one nest.
	maxTiles = 1 << 14
	// Touching one byte can make a huge page resident: 2 MiB, an eighth of a window.
	hugePagesPerWindow = 8
)

type tile struct {
	at   int   // the offset of its first byte in the file
	pos  int64 // and in the stream
	dims []dim // outermost first
	item item
}

// A dim is the steps of one vector.
type dim struct {
	count        int
	fileStride   int
	streamStride int64
}

// An item is the first size bytes of a loop.
type item struct {
	loop *dataloop.Loop
	size int
}

// tileSteps adds steps of the vector l as tiles, and reports false, having added
// nothing, if pieces would be faster. The first step lies at offset at.
func (s *schedule) tileSteps(l *dataloop.Loop, steps, at int) bool {
	_, size, child := l.Step(0)
	if steps < 2 || steps*size < s.minTiled {
		return false
	}
	before := len(s.tiles)
	whole := tile{at: at, pos: s.offsets.external(s.end)}.repeat(steps, l.Stride(), s.offsets.measure(child, size))
	if s.addTiles(whole, item{child, size}) {
		// Count the pieces of one step, as far as it takes to know.
		trial := schedule{window: s.window, reach: s.reach, limit: (len(s.tiles)-before)*s.tileCost/steps + 1}
		if trial.loop(child, at, 0, 0, size); len(trial.pieces) >= trial.limit {
			s.end += steps * size
			return true
		}
	}
	s.tiles = s.tiles[:before]
	return false
}

// repeat returns t with one more dimension, inside the others.
func (t tile) repeat(count, fileStride int, streamStride int64) tile {
	t.dims = append(slices.Clip(t.dims), dim{count, fileStride, streamStride})
	return t
}

// addTiles adds what the dimensions of t make of an item. It opens vectors into
// dimensions, and a list into its steps if it touches too much of the file. It
// reports false if the tiles would be too many, or an element too large.
func (s *schedule) addTiles(t tile, it item) bool {
	l := it.loop
	isLeaf := l.Kind() == dataloop.KindContig || l.Element() != nil
	if steps, size := l.Find(it.size); !isLeaf && l.Kind() == dataloop.KindVector && size == it.size {
		_, each, child := l.Step(0)
		return s.addTiles(t.repeat(steps, l.Stride(), s.offsets.measure(child, each)), item{child, each})
	}
	if t.item = it; s.resident(tile{item: it}) <= s.window {
		return s.split(t)
	}
	if isLeaf || l.Count() > maxTiles {
		return false
	}
	for i, rest := 0, it.size; rest > 0; i++ {
		offset, size, child := l.Step(i)
		size = min(size, rest)
		if !s.addTiles(tile{at: t.at + offset, pos: t.pos, dims: t.dims}, item{child, size}) {
			return false
		}
		t.pos, rest = t.pos+s.offsets.measure(child, size), rest-size
	}
	return true
}

// split halves t until each part keeps at most two windows resident.
func (s *schedule) split(t tile) bool {
	if s.resident(t) <= 2*s.window {
		s.tiles = append(s.tiles, t)
		return len(s.tiles) <= maxTiles
	}
	// Halves of the outermost dimension stay in one piece in the stream. Where its
	// single step is too large already, the longest in the file is the one to halve.
	i := slices.IndexFunc(t.dims, func(d dim) bool { return d.count > 1 })
	if s.resident(tile{dims: t.dims[i+1:], item: t.item}) > s.window {
		i = slices.Index(t.dims, slices.MaxFunc(t.dims, func(a, b dim) int { return cmp.Compare(a.reach(), b.reach()) }))
	}
	d, half := t.dims[i], t.dims[i].count/2
	low := tile{t.at, t.pos, slices.Clone(t.dims), t.item}
	high := tile{t.at + half*d.fileStride, t.pos + int64(half)*d.streamStride, slices.Clone(t.dims), t.item}
	low.dims[i].count, high.dims[i].count = half, d.count-half
	return s.split(low) && s.split(high)
}

// reach returns the distance in the file between the first step and the last.
func (d dim) reach() int { return (d.count - 1) * int(checked.Abs(d.fileStride)) }

// tileSpan returns the offsets [lo, hi) that t lies in.
func (s *schedule) tileSpan(t tile) (lo, hi int) {
	lo, hi = 0, t.item.size
	if t.item.loop.Kind() != dataloop.KindContig {
		lo, hi = s.reach.Of(t.item.loop)
	}
	for _, d := range t.dims {
		if d.fileStride < 0 {
			lo -= d.reach()
		} else {
			hi += d.reach()
		}
	}
	return t.at + lo, t.at + hi
}

// resident estimates how much of the file moving t makes resident: its span, or
// less if it is a few clusters that lie far apart, as the planes of an image do.
func (s *schedule) resident(t tile) int {
	lo, hi := s.tileSpan(t)
	if s.oneSpan {
		return hi - lo
	}
	// Floating point cannot overflow, and an estimate loses nothing by it.
	clusters, length := float64(t.item.loop.NumRuns()), float64(t.item.size+s.window/hugePagesPerWindow)
	byStride := func(a, b dim) int { return cmp.Compare(checked.Abs(a.fileStride), checked.Abs(b.fileStride)) }
	for _, d := range slices.SortedFunc(slices.Values(t.dims), byStride) {
		if float64(checked.Abs(d.fileStride)) < length {
			length += float64(d.reach())
		} else {
			clusters *= float64(d.count)
		}
	}
	if clusters*length < float64(hi-lo) {
		return int(clusters * length)
	}
	return hi - lo
}
