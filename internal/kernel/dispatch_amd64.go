//go:build !purego && !race

package kernel

import (
	"unsafe"

	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
)

func blocks(t machine.Tier, dst, src unsafe.Pointer, size int, g *nest.Grid) {
	to, from := g.Items.DstList != nil, g.Items.SrcList != nil
	switch t {
	case machine.AVX2:
		switch {
		case !to && !from:
			stridedAVX2(dst, src, size, g)
		case !to:
			gatherAVX2(dst, src, size, g)
		case !from:
			scatterAVX2(dst, src, size, g)
		default:
			listedAVX2(dst, src, size, g)
		}
	case machine.AVX512:
		switch {
		case !to && !from:
			stridedAVX512(dst, src, size, g)
		case !to:
			gatherAVX512(dst, src, size, g)
		case !from:
			scatterAVX512(dst, src, size, g)
		default:
			listedAVX512(dst, src, size, g)
		}
	default:
		blocksGo(dst, src, size, g)
	}
}

func stream(t machine.Tier, dst, src unsafe.Pointer, size int, g *nest.Grid) {
	switch t {
	case machine.AVX2:
		streamAVX2(dst, src, size, g)
	case machine.AVX512:
		streamAVX512(dst, src, size, g)
	default:
		blocksGo(dst, src, size, g)
	}
}

func ragged(t machine.Tier, dst, src unsafe.Pointer, r *Runs) {
	switch t {
	case machine.AVX2:
		raggedAVX2(dst, src, r)
	case machine.AVX512:
		raggedAVX512(dst, src, r)
	default:
		raggedGo(dst, src, r)
	}
}

func moves(t machine.Tier, dst, src unsafe.Pointer, table *Table, back bool, d *nest.Dim) {
	switch {
	case t == machine.Go:
		movesGo(dst, src, table, back, d)
	case table.isMasked() && back:
		maskedBackAVX512(dst, src, table, d)
	case table.isMasked():
		maskedAVX512(dst, src, table, d)
	case back:
		movesBackAVX2(dst, src, table, d)
	default:
		movesAVX2(dst, src, table, d)
	}
}

func shuffle(m *machine.Machine, dst, src unsafe.Pointer, windows []Window, g *nest.Grid, backDst, backSrc int) {
	switch m.Tier {
	case machine.AVX2:
		shuffleAVX2(dst, src, &windows[0], len(windows), g, backDst, backSrc)
	case machine.AVX512:
		shuffleAVX512(dst, src, &windows[0], len(windows), g, backDst, backSrc)
	default:
		shuffleGo(m, dst, src, windows, g, backDst, backSrc)
	}
}

func tiles(t Tile, dst, src unsafe.Pointer, size int, g *nest.Grid) {
	switch width := t.Side * size; {
	case t.Tier == machine.Go:
		blocksGo(dst, src, size, g)
	case width == 16:
		tilesByRow16(dst, src, size, g)
	case width == 32:
		tilesByRow32(dst, src, size, g)
	default:
		tilesByRow64(dst, src, size, g)
	}
}

func tilesByItem(t Tile, dst, src unsafe.Pointer, size int, g *nest.Grid, ahead, skew int) {
	switch width := t.Side * size; {
	case t.Tier == machine.Go:
		blocksGo(dst, src, size, g)
	case width == 16:
		tilesByItem16(dst, src, size, g, ahead, skew)
	case width == 32:
		tilesByItem32(dst, src, size, g, ahead, skew)
	default:
		tilesByItem64(dst, src, size, g, ahead, skew)
	}
}

func vectorOffsets(t machine.Tier, offsets []int, indexes unsafe.Pointer, size int, lowest, last uint64, extent int) int {
	if t == machine.Go {
		return 0
	}
	return offsetsAVX2(unsafe.Pointer(&offsets[0]), indexes, len(offsets), size, lowest, last, extent)
}
