package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
)

// This file emits the routines on the x87's long double, which lies in 16 bytes.
// avo does not know the x87, so its instructions are raw.

var x87s = format{"X87", "X87", 16}

// x87Operations emit the work on one number x in dst, given y in src.
var x87Operations = []struct {
	op   string
	emit func(row itemLoop, x, y Mem)
}{
	{"Sum", x87Arithmetic("FADDDP")},
	{"Prod", x87Arithmetic("FMULDP")},
	{"Min", x87Pick(JCS, JEQ)},
	{"Max", x87Pick(JHI, JNE)},
}

// x87Top is the top of the x87's stack. avo prints a label as it is.
const x87Top = LabelRef("F0")

// emitX87 emits the function that runs number on every element of a grid. It rounds
// to 64 bits with exceptions masked, which is not every system's setting.
func emitX87(name string, number func(row itemLoop, x, y Mem)) {
	function(name, "size int, loops uintptr")
	theirs, ours := AllocLocal(8), AllocLocal(8)
	raw("FSTCW", theirs)
	MOVW(U16(0x037f), ours)
	raw("FLDCW", ours)
	eachRowOfItems(func(row itemLoop) {
		row.eachElement(label("item"), x87s.size, x87s.size, []int{1}, func(x, y Mem) { number(row, x, y) })
	}, func() {
		raw("FLDCW", theirs)
		RET()
	})
}

func x87Push(m Mem) { raw("FMOVX", m, x87Top) }

// x87Arithmetic stores the result with zeros for padding, and every NaN as the same one.
func x87Arithmetic(opcode string) func(row itemLoop, x, y Mem) {
	return func(row itemLoop, x, y Mem) {
		x87Push(x)
		x87Push(y)
		raw(opcode + " F0, F1")
		raw("FUCOMI F0, F0")
		MOVQ(U32(0), x.Offset(8))
		raw("FMOVXP", x87Top, x)
		done := label("done")
		JPS(row.outOfLine("nan", func() {
			MOVQ(load(U64(0xc000_0000_0000_0000)), x)
			MOVQ(U32(0x7fff), x.Offset(8))
			JMP(done)
		}))
		define(done)
	}
}

// x87Pick keeps x if it is NaN, or if jumpIfKept jumps after comparing x with y. Of
// two equal numbers it keeps x if jumpBySign jumps after testing the sign of y.
func x87Pick(jumpIfKept, jumpBySign func(Op)) func(row itemLoop, x, y Mem) {
	return func(row itemLoop, x, y Mem) {
		take, done := label("take"), label("done")
		x87Push(y)
		x87Push(x)
		raw("FUCOMIP F0, F1")
		raw("FMOVDP F0, F0")
		JPS(row.outOfLine("nan", func() {
			x87Push(x)
			raw("FUCOMIP F0, F0")
			JPS(done)
			JMP(take)
		}))
		jumpIfKept(done)
		JNE(take)
		TESTB(U8(0x80), y.Offset(9))
		jumpBySign(done)
		define(take)
		v := XMM()
		MOVUPS(y, v)
		MOVUPS(v, x)
		define(done)
	}
}
