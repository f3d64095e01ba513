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

// Tiles is [Blocks] for a transpose, and that is its twin. The items of g are
// consecutive in the destination and listed in the source, its rows the other
// way round, and there are at least as many of both as in a tile. The items may
// have a stride instead of their list, and if they do, so may the rows.
func Tiles(t Tile, dst, src unsafe.Pointer, size int, g *nest.Grid) { tiles(t, dst, src, size, g) }

// TilesByItem is [Tiles] in the other order, which uses up each line that it loads.
// The items have a list and the rows a stride. It prefetches the line that lies
// ahead bytes beyond each item, and for some of them up to three times skew more.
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
