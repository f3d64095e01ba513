package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// permute writes the assembly of arith.Permutation. Each 16 bytes are picked
// from the two halves of the 32 around them. An index with its high bit set
// picks 0, and one of the two for each byte has that.
func permute() {
	TEXT("permuteAVX2", NOSPLIT, "func(dst, src uintptr, vectors int, moves, limits uintptr, phase, period int)")
	param := func(name string, r reg.Register) reg.Register { return Load(Param(name), r) }
	param("dst", to)
	param("src", from)
	param("vectors", left)
	moves, limits, phase, period := param("moves", reg.R8), param("limits", reg.R9), param("phase", reg.R10), param("period", reg.R11)
	v := vectors{avx2, int(avx2)}
	inFirst := v.do(VMOVUPS, constant(func(i int) byte { return byte(i + 8 + 0x70) }))
	inSecond := v.do(VMOVUPS, constant(func(i int) byte { return byte(i - 8) }))

	Label("vector")
	distances := v.do(VMOVUPS, Mem{Base: moves, Index: phase, Scale: 1})
	first := v.do(VPSHUFB, v.do(VPADDB, inFirst, distances), v.do(VMOVUPS, Mem{Base: from, Disp: -8}))
	second := v.do(VPSHUFB, v.do(VPADDB, inSecond, distances), v.do(VMOVUPS, Mem{Base: from, Disp: 8}))
	VMOVUPS(v.do(VPMINUB, Mem{Base: limits, Index: phase, Scale: 1}, v.do(VORPS, first, second)), Mem{Base: to})
	for _, r := range []reg.Register{to, from, phase} {
		ADDQ(U8(v.bytes), r)
	}
	CMPQ(phase, period)
	JAE(LabelRef("wrap"))
	Label("wrapped")
	DECQ(left)
	JNZ(LabelRef("vector"))
	VZEROUPPER()
	RET()

	Label("wrap")
	SUBQ(period, phase)
	JMP(LabelRef("wrapped"))
}
