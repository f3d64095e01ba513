package main

import (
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

// tiers returns those that k is written for. Pairs need the blends of AVX2.
func (k *kernel) tiers() []tier {
	if k.dst == floatPairs || k.dst == intPairs {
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
	to, from         = reg.RDI, reg.RSI // the block
	done             = reg.RCX          // bytes of dst in the block
	spare            = reg.RDX          // in place of the grid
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
	all, longest := lanes{t, int(t) / k.width()}, 1 // of the blocks with loops of their own
	switch {
	case t == avx512:
		longest = 0
	case k.short && k.dst.size <= 8:
		longest = 4
	}
	hasHalves := t == avx2 && all.n > longest+1

	macro("EACH_ROW")
	if clear(held); k.holds != nil {
		vectors{t, int(t)}.hold(k.holds(k.dst.size))
	}
	for n := 1; n <= longest; n++ {
		CMPQ(size, U8(n*k.dst.size))
		JEQ(LabelRef(fmt.Sprint("of_", n)))
	}
	if hasHalves {
		CMPQ(size, U8(all.n*k.dst.size))
		JB(LabelRef("short_item"))
	}
	hasTwos := t == avx2 && k.short
	if hasTwos {
		CMPQ(size, U8(2*t))
		JBE(LabelRef("two_vectors"))
	}
	eachItem("item", func() { k.block(all) })
	Label(string(nextRow))
	macro("NEXT_ROW")
	VZEROUPPER()
	RET()

	if hasHalves {
		eachItem("short_item", func() { k.halves(all.n) })
		JMP(nextRow)
	}
	if hasTwos {
		k.shortBlocks("two_vectors", 2, func(dst, src Mem) { k.twoVectors(all, dst, src) })
	}
	for n := 1; n <= longest; n++ {
		times := 2
		if k.short && n == 1 {
			times = 4
		}
		k.shortBlocks(fmt.Sprint("of_", n), times, func(dst, src Mem) { k.fixedBlock(n, all.n, dst, src) })
	}
}

func eachItem(name string, body func()) {
	top := loop(name)
	macro("NEXT_ITEM")
	body()
	DECQ(count)
	JNZ(top)
}

// fixedBlock does n elements in steps of at most so many.
func (k *kernel) fixedBlock(n, most int, dst, src Mem) {
	for done := 0; done < n; {
		step := min(1<<(bits.Len(uint(n-done))-1), most)
		k.step(lanes{tier: avx2, n: step}, dst.Offset(done*k.dst.size), src.Offset(done*k.src.size))()
		done += step
	}
}

// twoVectors does a block of one to two vectors, for a kernel that keeps the size
// of its elements. The two may overlap, so both are computed before they are stored.
func (k *kernel) twoVectors(l lanes, dst, src Mem) {
	end := func(m Mem, scratch reg.Register) Mem {
		if m.Index != nil {
			LEAQ(m, scratch)
			m.Base = scratch
		}
		return Mem{Base: m.Base, Index: size, Scale: 1, Disp: -int(l.tier)}
	}
	first, last := k.step(l, dst, src), k.step(l, end(dst, done), end(src, reg.RAX))
	first()
	last()
}

// block does one block of at least a vector. Its first and last vector are
// computed before the others and stored after them, so they may overlap those.
// That leaves no tail, and lets the others be aligned in dst.
func (k *kernel) block(l lanes) {
	dstStep, srcStep := l.n*k.dst.size, l.n*k.src.size
	first := k.step(l, Mem{Base: to}, Mem{Base: from})
	last := k.step(l, Mem{Base: to, Index: size, Scale: 1, Disp: -dstStep}, k.inSrc(size, -srcStep))
	CMPQ(size, U32(2*dstStep))
	JBE(LabelRef("by1_done"))

	MOVQ(to, done)
	NOTQ(done)
	ANDQ(U8(dstStep-1), done)
	INCQ(done)
	ANDQ(I8(-k.dst.size), done)        // an element itself may lie anywhere
	for _, many := range []int{4, 1} { // a loop of fewer is so short that its speed depends on where it lies
		top, rest := LabelRef(fmt.Sprint("by", many)), LabelRef(fmt.Sprint("by", many, "_done"))
		LEAQ(Mem{Base: size, Disp: -many * dstStep}, reg.RAX)
		CMPQ(done, reg.RAX)
		JGE(rest)
		Label(string(top))
		for i := range many {
			k.step(l, Mem{Base: to, Index: done, Scale: 1, Disp: i * dstStep}, k.inSrc(done, i*srcStep))()
		}
		ADDQ(U32(many*dstStep), done)
		CMPQ(done, reg.RAX)
		JLT(top)
		Label(string(rest))
	}

	first()
	last()
	if k.src.size < k.dst.size {
		Load(Param("grid"), spare)
	}
}

// inSrc returns the address in src that corresponds to an offset in dst.
func (k *kernel) inSrc(offset reg.Register, disp int) Mem {
	if k.src.size >= k.dst.size {
		return Mem{Base: from, Index: offset, Scale: uint8(k.src.size / k.dst.size), Disp: disp}
	}
	MOVQ(offset, spare)
	SHRQ(U8(bits.Len(uint(k.dst.size/k.src.size))-1), spare)
	return Mem{Base: from, Index: spare, Scale: 1, Disp: disp}
}

// halves does a block of fewer than n elements, in halves of halves.
func (k *kernel) halves(n int) {
	for n /= 2; n > 0; n /= 2 {
		skip := LabelRef(fmt.Sprint("below", n))
		TESTQ(U32(n*k.dst.size), size)
		JZ(skip)
		k.step(lanes{avx2, n}, Mem{Base: to}, Mem{Base: from})()
		if n > 1 {
			ADDQ(U8(n*k.dst.size), to)
			ADDQ(U8(n*k.src.size), from)
		}
		Label(string(skip))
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
