//go:build !(amd64 || arm64) || purego || race

package kernel

import (
	"unsafe"

	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
)

// This build has no assembly. The race detector is here because it cannot see
// what assembly touches.

func blocks(_ machine.Tier, dst, src unsafe.Pointer, size int, g *nest.Grid) {
	blocksGo(dst, src, size, g)
}

func stream(_ machine.Tier, dst, src unsafe.Pointer, size int, g *nest.Grid) {
	blocksGo(dst, src, size, g)
}

func ragged(_ machine.Tier, dst, src unsafe.Pointer, r *Runs) { raggedGo(dst, src, r) }

func moves(_ machine.Tier, dst, src unsafe.Pointer, table *Table, back bool, d *nest.Dim) {
	movesGo(dst, src, table, back, d)
}

func shuffle(m *machine.Machine, dst, src unsafe.Pointer, windows []Window, g *nest.Grid, backDst, backSrc int) {
	shuffleGo(m, dst, src, windows, g, backDst, backSrc)
}

func tiles(_ Tile, dst, src unsafe.Pointer, size int, g *nest.Grid) { blocksGo(dst, src, size, g) }

func tilesByItem(_ Tile, dst, src unsafe.Pointer, size int, g *nest.Grid, _, _ int) {
	blocksGo(dst, src, size, g)
}

func prefetch(uintptr, int, *int, int) {}

func fence() {}

func vectorOffsets(machine.Tier, []int, unsafe.Pointer, int, uint64, uint64, int) int { return 0 }
