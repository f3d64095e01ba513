package main

import (
	"fmt"
	"math/bits"

	. "github.com/mmcloughlin/avo/build" //nolint:revive // Reads as assembly.
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// A kernel is one entry of the table, or a cast.
type kernel struct {
	name, op string
	dst, src format
	body     body
}

// tiers returns those that k is written for. Rounding to float16 stays on AVX2
// until wider code can be checked on a processor: Bochs, which checks the rest,
// gets the ties of VCVTPS2PH wrong.
func (k *kernel) tiers() []tier {
	if k.dst == float16s {
		return []tier{avx2}
	}
	return []tier{avx2, avx512}
}

// computed returns the format in which k computes.
func (k *kernel) computed() format {
	switch {
	case k.dst != k.src:
		return k.dst
	case k.dst == float16s || k.dst == bfloat16s:
		return float32s
	}
	return k.dst
}

// width returns the size of the widest lanes that k has on its way.
func (k *kernel) width() int {
	if k.dst != k.src {
		return max(k.dst.size, k.src.size, float32s.size)
	}
	return k.computed().size
}

// The registers that the macros of grid_amd64.h leave to a kernel, beside AX.
var (
	to, from = reg.RDI, reg.RSI // the next step in a block
	left     = reg.RCX          // bytes of dst in the block
	size     = reg.RBX
)

func macro(name string) { Instruction(&ir.Instruction{Opcode: name}) }

// emit writes k as an arith.blockFunc.
func (k *kernel) emit(t tier) {
	TEXT(k.name+t.String(), NOSPLIT, "func(dst, src uintptr, size int, grid uintptr)")
	AllocLocal(16)
	Load(Param("size"), size)
	all := lanes{tier: t, n: int(t) / k.width()}
	if t == avx512 {
		all.mask = k.tailMask(all.n)
	}
	macro("EACH_BLOCK")
	k.block(all)
	macro("NEXT_BLOCK")
	VZEROUPPER()
	RET()
}

// tailMask selects what is left of a block behind its whole vectors of n lanes.
func (k *kernel) tailMask(n int) Op {
	MOVQ(size, left)
	ANDQ(U8(n*k.dst.size-1), left)
	SHRQ(U8(bits.Len(uint(min(k.dst.size, 8)))-1), left)
	MOVQ(I32(-1), reg.RAX)
	BZHIQ(left, reg.RAX, reg.RAX)
	KMOVQ(reg.RAX, reg.K1)
	return reg.K1
}

// block does one block: in fours of vectors, in vectors, and then the tail under
// a mask or in halves of halves. No two steps overlap, since most operations
// must meet each number once.
func (k *kernel) block(tail lanes) {
	whole := lanes{tier: tail.tier, n: tail.n}
	vector := whole.n * k.dst.size
	CMPQ(size, U8(vector))
	JB(LabelRef("tail"))
	MOVQ(size, left)
	unrolled := []int{4, 1}
	if k.computed() != k.src { // a conversion leaves the loop's own work no time to show
		unrolled = []int{1}
	}
	for _, times := range unrolled {
		loop, done := LabelRef(fmt.Sprint("by", times)), LabelRef(fmt.Sprint("by", times, "_done"))
		SUBQ(U32(times*vector), left)
		JB(done)
		Label(string(loop))
		k.steps(whole, times)
		SUBQ(U32(times*vector), left)
		JAE(loop)
		Label(string(done))
		if times > 1 {
			ADDQ(U32(times*vector), left)
		}
	}
	TESTQ(U32(vector-1), size)
	JZ(LabelRef("next"))

	Label("tail")
	if tail.mask != nil {
		k.steps(tail, 1)
	}
	for n := whole.n / 2; n > 0 && tail.mask == nil; n /= 2 {
		skip := LabelRef(fmt.Sprint("below", n))
		TESTQ(U32(n*k.dst.size), size)
		JZ(skip)
		k.steps(lanes{tier: whole.tier, n: n}, 1)
		if n > 2 {
			TESTQ(U32(n*k.dst.size-1), size)
			JZ(LabelRef("next"))
		}
		Label(string(skip))
	}
	Label("next")
}

// steps does l so many times, and moves on. All loads come before the stores,
// which they could otherwise seem to depend on.
func (k *kernel) steps(l lanes, times int) {
	f, results := k.computed(), make([]Op, times)
	for i := range results {
		var x Op
		if k.op[0] < 'a' {
			x = l.cast(f, k.dst, l.load(k.dst, Mem{Base: to, Disp: i * l.n * k.dst.size}))
		}
		y := l.cast(f, k.src, l.load(k.src, Mem{Base: from, Disp: i * l.n * k.src.size}))
		results[i] = l.cast(k.dst, f, k.body(l.of(f.size), f.size, x, y))
	}
	for i, r := range results {
		l.store(k.dst, r, Mem{Base: to, Disp: i * l.n * k.dst.size})
	}
	if l.mask == nil && l.n > 1 { // nothing follows the others
		ADDQ(U32(times*l.n*k.dst.size), to)
		ADDQ(U32(times*l.n*k.src.size), from)
	}
}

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
