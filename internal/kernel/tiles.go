package kernel

import (
	"unsafe"

	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
)

// A Tile is the square of a grid that a tier transposes in registers.
type Tile struct {
	Tier machine.Tier
	Side int
}

// TileOf returns the tile of tier t that is width bytes wide, for
// elements of size bytes, and reports whether there is one. It is the same on
// every host.
func TileOf(t machine.Tier, width, size int) (Tile, bool) {
	switch {
	case size > 16 || size&(size-1) != 0 || size == width:
	case width == 64 && t == machine.AVX512 && size >= 4, width == 32 && t >= machine.AVX2, width == 16 && t != machine.Go:
		return Tile{t, width / size}, true
	}
	return Tile{}, false
}

// Tiles is [Blocks] for a transpose, and Blocks is its twin. The items of g are consecutive
// in the destination, and its rows are consecutive in the source. There are at least t.Side
// of each. On their other side, items and rows have a list or a stride, but if the items
// have a list then so do the rows. It takes a few rows through all items at a time.
func Tiles(t Tile, dst, src unsafe.Pointer, size int, g *nest.Grid) { tiles(t, dst, src, size, g) }

// TilesByItem is [Tiles], but takes a few items through all rows at a time, which uses up
// each line that it loads. The items have a list and the rows a stride. For item i, it
// prefetches the line that lies ahead + i%4*skew bytes further on in the source.
func TilesByItem(t Tile, dst, src unsafe.Pointer, size int, g *nest.Grid, ahead, skew int) {
	tilesByItem(t, dst, src, size, g, ahead, skew)
}

// Prefetch asks for the cache lines of blocks of size bytes at some offsets from
// base, where the tier can. It is a hint, and has no effect but on time.
func Prefetch(t machine.Tier, base uintptr, size int, offsets []int) {
	if t != machine.Go {
		prefetch(base, size, &offsets[0], len(offsets))
	}
}
