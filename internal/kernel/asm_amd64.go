//go:build !purego && !race

package kernel

import "unsafe"

//go:generate go run -C _gen . -out ../asm_amd64.s

//go:noescape
func stridedAVX2(dst, src unsafe.Pointer, size int, loop *nest)

//go:noescape
func stridedAVX512(dst, src unsafe.Pointer, size int, loop *nest)

//go:noescape
func streamAVX2(dst, src unsafe.Pointer, size int, loop *nest)

//go:noescape
func streamAVX512(dst, src unsafe.Pointer, size int, loop *nest)

//go:noescape
func gatherAVX2(dst, src unsafe.Pointer, size int, offsets *int32, loop *nest)

//go:noescape
func gatherAVX512(dst, src unsafe.Pointer, size int, offsets *int32, loop *nest)

//go:noescape
func scatterAVX2(dst, src unsafe.Pointer, size int, offsets *int32, loop *nest)

//go:noescape
func scatterAVX512(dst, src unsafe.Pointer, size int, offsets *int32, loop *nest)

//go:noescape
func raggedPackAVX2(dst, src unsafe.Pointer, longest int, offsets, starts *int, loop *nest)

//go:noescape
func raggedPackAVX512(dst, src unsafe.Pointer, longest int, offsets, starts *int, loop *nest)

//go:noescape
func raggedUnpackAVX2(dst, src unsafe.Pointer, longest int, offsets, starts *int, loop *nest)

//go:noescape
func raggedUnpackAVX512(dst, src unsafe.Pointer, longest int, offsets, starts *int, loop *nest)

//go:noescape
func permutePackAVX512(dst, src unsafe.Pointer, w *window, from int, loop *nest)

//go:noescape
func permuteUnpackAVX512(dst, src unsafe.Pointer, w *window, from int, loop *nest)

//go:noescape
func shuffleAVX2(dst, src unsafe.Pointer, index *byte, loads int, loop *nest)

//go:noescape
func transposeAVX2(dst, src unsafe.Pointer, x *matrix)

//go:noescape
func transposeAVX512(dst, src unsafe.Pointer, x *matrix, streaming bool)

//go:noescape
func swapAVX2(dst, src *byte, vectors int, index *byte)

//go:noescape
func swapAVX512(dst, src *byte, vectors int, index *byte)
