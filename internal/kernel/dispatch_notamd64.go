//go:build !amd64 || purego || race

package kernel

import "unsafe"

// Only amd64 has assembly for the primitives that follow lists and masks.

func gather(_ Tier, dst, src unsafe.Pointer, size int, offsets []int32, loop *nest) {
	blocksGo(dst, src, size, nil, offsets, loop)
}

func scatter(_ Tier, dst, src unsafe.Pointer, size int, offsets []int32, loop *nest) {
	blocksGo(dst, src, size, offsets, nil, loop)
}

func ragged(_ Tier, m Mode, dst, src unsafe.Pointer, _ int, offsets, starts []int, loop *nest) {
	raggedGo(m, dst, src, offsets, starts, loop)
}

func permute(_ Tier, m Mode, dst, src unsafe.Pointer, w *window, from int, loop *nest) {
	permuteGo(m, dst, src, w, from, loop)
}
