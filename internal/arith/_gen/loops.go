package main

import (
	"cmp"
	"fmt"
	"go/token"
	"math/bits"

	. "github.com/mmcloughlin/avo/build" //nolint:revive // Reads as assembly.
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// A kernel is one row of the table on one format, or a cast.
type kernel struct {
	*row
	name     string
	dst, src format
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
	case k.dst == complex64s:
		return complex128s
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

// The registers of grid_amd64.h, beside AX.
var (
	to, from         = reg.RDI, reg.RSI // the next step in a block
	left             = reg.RCX          // bytes of dst in the block
	size             = reg.RBX
	count            = reg.R8
	dstSide, srcSide = side{"Dst", reg.R9, reg.R10, reg.R11, to}, side{"Src", reg.R12, reg.R13, reg.R14, from}
)

// A side is where the items of a row lie in dst or src.
type side struct {
	name                          string
	base, list, listStep, scratch reg.Register
}

func macro(name string) { Instruction(&ir.Instruction{Opcode: name}) }

// loop defines a label at the start of a line of decoded instructions. No other
// label may come directly before it, or the assembler does not end.
func loop(name string) LabelRef {
	macro("PCALIGN $32")
	Label(name)
	return LabelRef(name)
}

const nextRow = LabelRef("next_row")

// emit writes k as an arith.blockFunc. That for AVX-512 gets only long blocks.
func (k *kernel) emit(t tier) {
	TEXT(k.name+t.String(), NOSPLIT, "func(dst, src uintptr, size int, grid uintptr)")
	AllocLocal(16)
	Load(Param("size"), size)
	all, longest := lanes{tier: t, n: int(t) / k.width()}, 1 // of the blocks with loops of their own
	switch {
	case t == avx512:
		all.mask, longest = k.tailMask(all.n), 0
	case k.short && k.dst.size <= 8:
		longest = 4
	}

	macro("EACH_ROW")
	for n := 1; n <= longest; n++ {
		CMPQ(size, U8(n*k.dst.size))
		JEQ(LabelRef(cmp.Or(map[int]string{1: "singles"}[n], fmt.Sprint("item_of_", n))))
	}
	eachItem("item", func() { k.block(all) })
	Label(string(nextRow))
	macro("NEXT_ROW")
	VZEROUPPER()
	RET()

	for n := 1; n <= longest; n++ {
		if n == 1 {
			Label("singles")
			k.singles()
		}
		eachItem(fmt.Sprint("item_of_", n), func() { k.shortBlock(n, all.n) })
		JMP(nextRow)
	}
}

func eachItem(name string, body func()) {
	top := loop(name)
	macro("NEXT_ITEM")
	body()
	DECQ(count)
	JNZ(top)
}

// shortBlock does n elements in steps of at most so many.
func (k *kernel) shortBlock(n, most int) {
	for done := 0; done < n; {
		step := min(1<<(bits.Len(uint(n-done))-1), most)
		k.step(lanes{tier: avx2, n: step}, Mem{Base: to, Disp: done * k.dst.size}, Mem{Base: from, Disp: done * k.src.size})()
		done += step
	}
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

// block does one block: in pairs of vectors, in vectors, and then the tail under
// a mask or in halves of halves. No two steps overlap, since most operations
// must meet each number once.
func (k *kernel) block(tail lanes) {
	whole := lanes{tier: tail.tier, n: tail.n}
	vector := whole.n * k.dst.size
	CMPQ(size, U8(vector))
	JB(LabelRef("tail"))
	MOVQ(size, left)
	unrolled := []int{2, 1}
	if k.computed() != k.src { // a conversion leaves the loop's own work no time to show
		unrolled = []int{1}
	}
	for _, times := range unrolled {
		top, done := LabelRef(fmt.Sprint("by", times)), LabelRef(fmt.Sprint("by", times, "_done"))
		SUBQ(U32(times*vector), left)
		JB(done)
		Label(string(top))
		k.steps(whole, times)
		SUBQ(U32(times*vector), left)
		JAE(top)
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
	var stores []func()
	for i := range times {
		stores = append(stores, k.step(l, Mem{Base: to, Disp: i * l.n * k.dst.size}, Mem{Base: from, Disp: i * l.n * k.src.size}))
	}
	for _, store := range stores {
		store()
	}
	if l.mask == nil && l.n > 1 { // nothing follows the others
		ADDQ(U32(times*l.n*k.dst.size), to)
		ADDQ(U32(times*l.n*k.src.size), from)
	}
}

// step computes l, and returns what stores the result. That has to come before
// the next step if l is one element.
func (k *kernel) step(l lanes, dst, src Mem) (store func()) {
	if l.n == 1 && k.scalar != nil && k.dst.kind == "uint" && k.dst.size <= 8 {
		map[int]func(_, _ Op){1: MOVBLZX, 2: MOVWLZX, 4: MOVL, 8: MOVQ}[k.src.size](src, accumulator(max(k.src.size, 4)))
		return func() { k.scalar(k.dst.size, dst) }
	}
	f := k.computed()
	var x Op
	if token.IsExported(k.op) {
		x = l.cast(f, k.dst, l.load(k.dst, dst))
	}
	y := l.cast(f, k.src, l.load(k.src, src))
	r := l.cast(k.dst, f, k.body(l.of(f.size), f.size, x, y))
	return func() { l.store(k.dst, r, dst) }
}
