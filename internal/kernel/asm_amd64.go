//go:build !purego && !race

package kernel

import (
	"unsafe"

	"github.com/ddt/ddt/internal/nest"
)

//go:generate go run -C ../asmgen . -out ../kernel/asm_amd64.s kernel

//go:noescape
func stridedAVX2(dst, src unsafe.Pointer, size int, loops *nest.Grid)

//go:noescape
func gatherAVX2(dst, src unsafe.Pointer, size int, loops *nest.Grid)

//go:noescape
func scatterAVX2(dst, src unsafe.Pointer, size int, loops *nest.Grid)

//go:noescape
func listedAVX2(dst, src unsafe.Pointer, size int, loops *nest.Grid)

//go:noescape
func streamAVX2(dst, src unsafe.Pointer, size int, loops *nest.Grid)

//go:noescape
func raggedAVX2(dst, src unsafe.Pointer, r *Runs)

//go:noescape
func shuffleAVX2(dst, src unsafe.Pointer, windows *Window, count int, loops *nest.Grid, backDst, backSrc int)

//go:noescape
func stridedAVX512(dst, src unsafe.Pointer, size int, loops *nest.Grid)

//go:noescape
func gatherAVX512(dst, src unsafe.Pointer, size int, loops *nest.Grid)

//go:noescape
func scatterAVX512(dst, src unsafe.Pointer, size int, loops *nest.Grid)

//go:noescape
func listedAVX512(dst, src unsafe.Pointer, size int, loops *nest.Grid)

//go:noescape
func streamAVX512(dst, src unsafe.Pointer, size int, loops *nest.Grid)

//go:noescape
func raggedAVX512(dst, src unsafe.Pointer, r *Runs)

//go:noescape
func shuffleAVX512(dst, src unsafe.Pointer, windows *Window, count int, loops *nest.Grid, backDst, backSrc int)

//go:noescape
func movesAVX2(dst, src unsafe.Pointer, t *Table, d *nest.Dim)

//go:noescape
func movesBackAVX2(dst, src unsafe.Pointer, t *Table, d *nest.Dim)

//go:noescape
func maskedAVX512(dst, src unsafe.Pointer, t *Table, d *nest.Dim)

//go:noescape
func maskedBackAVX512(dst, src unsafe.Pointer, t *Table, d *nest.Dim)

//go:noescape
func tilesByRow16(dst, src unsafe.Pointer, size int, loops *nest.Grid)

//go:noescape
func tilesByItem16(dst, src unsafe.Pointer, size int, loops *nest.Grid, ahead, skew int)

//go:noescape
func tilesByRow32(dst, src unsafe.Pointer, size int, loops *nest.Grid)

//go:noescape
func tilesByItem32(dst, src unsafe.Pointer, size int, loops *nest.Grid, ahead, skew int)

//go:noescape
func tilesByRow64(dst, src unsafe.Pointer, size int, loops *nest.Grid)

//go:noescape
func tilesByItem64(dst, src unsafe.Pointer, size int, loops *nest.Grid, ahead, skew int)

//go:noescape
func offsetsAVX2(dst, src unsafe.Pointer, count, size int, lowest, last uint64, extent int) (done int)

func fence()

//go:noescape
func prefetch(base uintptr, size int, offsets *int, count int)
