package main

import (
	"fmt"
	"log"

	. "github.com/mmcloughlin/avo/build" //nolint:revive // Reads as assembly.
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// A tier is an instruction set, named by the bytes in its vectors.
type tier int

const (
	avx2   tier = 32
	avx512 tier = 64
)

func (t tier) String() string {
	if t == avx512 {
		return "AVX512"
	}
	return "AVX2"
}

// function starts a function whose first arguments are dst and src.
func function(name, params string) {
	TEXT(name, NOSPLIT, "func(dst, src uintptr, "+params+")")
	labels = 0
}

func param(name string) reg.Register { return Load(Param(name), GP64()) }

// argument returns a parameter where it lies, for one that gets no register.
func argument(name string) Mem {
	b, err := Param(name).Resolve()
	if err != nil {
		log.Fatal(err)
	}
	return b.Addr
}

var labels int

// label returns a new label of the current function.
func label(name string) LabelRef {
	labels++
	return LabelRef(fmt.Sprintf("%s_%d", name, labels))
}

func define(l LabelRef) { Label(string(l)) }

func at(base reg.Register) Mem { return Mem{Base: base} }

func indexed(base, index reg.Register) Mem { return Mem{Base: base, Index: index, Scale: 1} }

// entry returns element i of the list of ints at base.
func entry(base, i reg.Register) Mem { return Mem{Base: base, Index: i, Scale: 8} }

// field returns the field of the struct at base that go_asm.h calls name.
func field(base reg.Register, name string) Mem { return Mem{Symbol: Symbol{Name: name}, Base: base} }

// load returns a new register that holds x.
func load(x Op) reg.GPVirtual {
	r := GP64()
	MOVQ(x, r)
	return r
}

// local returns a new variable on the stack that holds x.
func local(x Op) Mem {
	m := AllocLocal(8)
	MOVQ(load(x), m)
	return m
}

// countdown repeats body n > 0 times, and uses n up.
func countdown(name string, n Op, body func()) {
	loop := label(name)
	define(loop)
	body()
	DECQ(n)
	JNZ(loop)
}

// unrolled emits step(many) for as long as that many of n are left, which is 4 or 8,
// and smaller steps for the rest. It uses n up.
func unrolled(n Op, many int, step func(items int)) {
	loop, rest, done := label("many"), label("rest"), label("done")
	SUBQ(U8(many), n)
	JB(rest)
	define(loop)
	step(many)
	SUBQ(U8(many), n)
	JAE(loop)
	define(rest)
	if many > 4 { // single steps would undo the gain
		for few := many / 2; few > 0; few /= 2 {
			fewer := label("fewer")
			TESTQ(U32(few), n)
			JZ(fewer)
			step(few)
			define(fewer)
		}
		return
	}
	ANDQ(U8(3), n)
	JZ(done)
	countdown("one", n, func() { step(1) })
	define(done)
}

// leave returns to Go code, which runs slowly while upper vector halves are dirty.
func leave() {
	VZEROUPPER()
	RET()
}

// raw emits an instruction that avo does not know. Its operands are only read,
// as far as the allocation of registers is concerned.
func raw(opcode string, operands ...Op) {
	Instruction(&ir.Instruction{Opcode: opcode, Operands: operands, Inputs: operands})
}

// defineAligned defines l at the start of a 32-byte line, for the top of a short
// loop. No other label may come directly before it, or the assembler hangs.
func defineAligned(l LabelRef) {
	raw("PCALIGN $32")
	define(l)
}

// add adds x to sum. Both may lie in memory.
func add(x, sum Op) {
	if IsMem(x) && IsMem(sum) {
		x = load(x)
	}
	ADDQ(x, sum)
}
