//go:build !(amd64 || arm64) || purego || race

package kernel

import "unsafe"

// This build has no assembly. The race detector is here because it cannot see
// what assembly touches.

func vectorTiers() []Tier { return nil }

func strided(_ Tier, _ Mode, dst, src unsafe.Pointer, size int, loop *nest) {
	blocksGo(dst, src, size, nil, nil, loop)
}

func shuffle(_ Tier, dst, src unsafe.Pointer, index *byte, _ int, loop *nest) {
	shuffleGo(dst, src, index, loop)
}

func tileFor(Tier, *matrix) tile { return tile{} }

func transposeTiles(_ Tier, _ Mode, dst, src unsafe.Pointer, x *matrix) { transposeGo(dst, src, x) }

func swap(_ Tier, dst, src []byte, width int) { swapGo(dst, src, width) }
