//go:build !amd64 || purego || race

package kernel

import "unsafe"

// This build has no assembly. The race detector is here because it cannot see
// what assembly touches.

func vectorTiers() []Tier { return nil }

func strided(_ Tier, _ Mode, dst, src unsafe.Pointer, size int, loop *nest) {
	blocksGo(dst, src, size, nil, nil, loop)
}

func gather(_ Tier, dst, src unsafe.Pointer, size int, offsets []int32, loop *nest) {
	blocksGo(dst, src, size, nil, offsets, loop)
}

func scatter(_ Tier, dst, src unsafe.Pointer, size int, offsets []int32, loop *nest) {
	blocksGo(dst, src, size, offsets, nil, loop)
}

func ragged(_ Tier, m Mode, dst, src unsafe.Pointer, _ int, offsets, starts []int, loop *nest) {
	raggedGo(m, dst, src, offsets, starts, loop)
}

func permute(_ Tier, m Mode, dst, src unsafe.Pointer, w *window, loop *nest) {
	permuteGo(m, dst, src, w, loop)
}

func shuffle(_ Tier, dst, src unsafe.Pointer, index *byte, _ int, loop *nest) {
	shuffleGo(dst, src, index, loop)
}

func tileFor(Tier, *matrix) tile { return tile{} }

func transposeTiles(_ Tier, _ Mode, dst, src unsafe.Pointer, x *matrix) { transposeGo(dst, src, x) }

func swap(_ Tier, dst, src []byte, width int) { swapGo(dst, src, width) }
