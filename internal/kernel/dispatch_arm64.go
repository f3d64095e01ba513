//go:build !purego && !race

package kernel

import (
	"unsafe"

	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
)

// Where a list gives the addresses, the compiler's loops are as good as any.

func blocks(t machine.Tier, dst, src unsafe.Pointer, size int, g *nest.Grid) {
	if t == machine.Go || g.Items.Listed() || g.Rows.Listed() {
		blocksGo(dst, src, size, g)
		return
	}
	stridedNEON(dst, src, size, g)
}

// Arm processors notice by themselves that whole lines are being overwritten.
func stream(t machine.Tier, dst, src unsafe.Pointer, size int, g *nest.Grid) {
	blocks(t, dst, src, size, g)
}

func ragged(_ machine.Tier, dst, src unsafe.Pointer, r *Runs) { raggedGo(dst, src, r) }

func moves(t machine.Tier, dst, src unsafe.Pointer, table *Table, back bool, d *nest.Dim) {
	if t == machine.Go {
		movesGo(dst, src, table, back, d)
		return
	}
	movesNEON(dst, src, table, back, d)
}

func shuffle(m *machine.Machine, dst, src unsafe.Pointer, windows []Window, g *nest.Grid, backDst, backSrc int) {
	if m.Tier == machine.Go {
		shuffleGo(m, dst, src, windows, g, backDst, backSrc)
		return
	}
	shuffleNEON(dst, src, &windows[0], len(windows), g, backDst, backSrc)
}

func tiles(t Tile, dst, src unsafe.Pointer, size int, g *nest.Grid) {
	if t.Tier == machine.Go {
		blocksGo(dst, src, size, g)
		return
	}
	tilesNEON(dst, src, size, t.Side, g)
}

func tilesByItem(t Tile, dst, src unsafe.Pointer, size int, g *nest.Grid, ahead, _ int) {
	if t.Tier != machine.Go {
		prefetch(uintptr(src)+uintptr(ahead), 1, g.Items.SrcList, g.Items.Count)
	}
	tiles(t, dst, src, size, g)
}

func fence() {}

//go:noescape
func prefetch(base uintptr, size int, offsets *int, count int)

//go:noescape
func stridedNEON(dst, src unsafe.Pointer, size int, loops *nest.Grid)

//go:noescape
func movesNEON(dst, src unsafe.Pointer, t *Table, back bool, d *nest.Dim)

//go:noescape
func shuffleNEON(dst, src unsafe.Pointer, windows *Window, count int, loops *nest.Grid, backDst, backSrc int)

//go:noescape
func tilesNEON(dst, src unsafe.Pointer, size, side int, loops *nest.Grid)

func vectorOffsets(machine.Tier, []int, unsafe.Pointer, int, uint64, uint64, int) int { return 0 }
