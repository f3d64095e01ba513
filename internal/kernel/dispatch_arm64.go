//go:build !purego && !race

package kernel

import "unsafe"

// There is no feature to detect: the Go runtime itself needs NEON.
func vectorTiers() []Tier { return []Tier{NEON} }

func strided(t Tier, _ Mode, dst, src unsafe.Pointer, size int, loop *nest) {
	if t == Go {
		blocksGo(dst, src, size, nil, nil, loop)
		return
	}
	stridedNEON(dst, src, size, loop)
}

func shuffle(t Tier, dst, src unsafe.Pointer, index *byte, loads int, loop *nest) {
	if t == Go {
		shuffleGo(dst, src, index, loop)
		return
	}
	shuffleNEON(dst, src, index, loads, loop)
}

// tileSides is the side of the assembly's square tile for each element size.
var tileSides = [...]int{1: 16, 2: 8, 4: 4, 8: 4, 16: 2}

// tileFor returns the tile of tier t, if x has room for it.
func tileFor(t Tier, x *matrix) tile {
	if t == Go || x.size >= len(tileSides) {
		return tile{}
	}
	side := tileSides[x.size]
	if side == 0 || min(x.rows, x.cols) < side {
		return tile{}
	}
	return tile{NEON, side, side}
}

func transposeTiles(t Tier, _ Mode, dst, src unsafe.Pointer, x *matrix) {
	if t == Go {
		transposeGo(dst, src, x)
		return
	}
	transposeNEON(dst, src, x, tileSides[x.size])
}

func swap(t Tier, dst, src []byte, width int) {
	done := 0
	if t != Go && len(src) >= 32 {
		swapNEON(&dst[0], &src[0], len(src)/32, width)
		done = len(src) &^ 31
	}
	swapGo(dst[done:], src[done:], width)
}

//go:noescape
func stridedNEON(dst, src unsafe.Pointer, size int, loop *nest)

//go:noescape
func shuffleNEON(dst, src unsafe.Pointer, index *byte, loads int, loop *nest)

//go:noescape
func transposeNEON(dst, src unsafe.Pointer, x *matrix, side int)

//go:noescape
func swapNEON(dst, src *byte, pairs, width int)
