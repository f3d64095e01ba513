package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
)

// This file emits minloc and maxloc for the pairs that have padding in memory. A
// vector would store to the padding, so they are settled one by one.

// A paddedPair is a value followed by an int32 index, at dstIndex in dst and at
// srcIndex in src.
type paddedPair struct {
	value              format
	dstIndex, srcIndex int
}

const indexSize = 4

// In a stream, the index of a short follows it directly.
var paddedPairs = []paddedPair{{float64s, 8, 8}, {int64s, 8, 8}, {int16s, 4, 4}, {int16s, 4, 2}}

// emit emits the routine of op, which is Min or Max.
func (p paddedPair) emit(op string) emitted {
	dstSize, srcSize := p.dstIndex+indexSize, p.srcIndex+indexSize
	name := functionName(op, fmt.Sprint(p.value.name, "PairOf", srcSize))
	function(name, "size int, loops uintptr")
	eachRowOfItems(func(row itemLoop) {
		settle := func(x, y Mem) { p.settle(row, op == "Max", x, y) }
		singles, blocks := label("singles"), label("blocks")
		CMPQ(argument("size"), U8(dstSize))
		JNE(blocks)
		row.short(singles, addressings[:1], 4, settle)
		JMP(row.done)
		row.eachElement(blocks, dstSize, srcSize, []int{4, 1}, settle)
	}, RET)
	return emitted{op, format{kind: "Pair", size: srcSize}, p.value, []string{name}}
}

// settle replaces the pair x by y if y's value wins, or ties with a lower index.
func (p paddedPair) settle(row itemLoop, wantsHigher bool, x, y Mem) {
	tie, done := label("tie"), label("done")
	take := row.outOfLine("take", func() {
		move(p.value.size, x, y)
		move(indexSize, x.Offset(p.dstIndex), y.Offset(p.srcIndex))
		JMP(done)
	})
	greater, lesser := y, x // if x stays
	if wantsHigher {
		greater, lesser = x, y
	}
	switch p.value {
	case float64s:
		v := XMM()
		VMOVSD(greater, v)
		VUCOMISD(lesser, v)
		JHI(done)
		JPS(row.outOfLine("nan", func() { // a NaN beats every number, and ties with a NaN
			jumpIfNumber(x, take)
			jumpIfNumber(y, done)
			JMP(tie)
		}))
	case int64s:
		CMPQ(load(greater), lesser)
		JGT(done)
	default: // a short fits one register with its index, which spares a branch that is hard to predict
		difference, term := GP64(), GP64()
		MOVWQSX(greater, difference)
		MOVWQSX(lesser, term)
		SUBQ(term, difference)
		SHLQ(U8(32), difference)
		MOVLQSX(y.Offset(p.srcIndex), term)
		ADDQ(term, difference)
		MOVLQSX(x.Offset(p.dstIndex), term)
		CMPQ(difference, term)
		JLT(take)
		define(done)
		return
	}
	JNE(take)
	define(tie)
	index := GP32()
	MOVL(y.Offset(p.srcIndex), index)
	CMPL(index, x.Offset(p.dstIndex))
	JLT(take)
	define(done)
}

// jumpIfNumber jumps unless the float64 at m is NaN.
func jumpIfNumber(m Mem, to LabelRef) {
	v := XMM()
	VMOVSD(m, v)
	VUCOMISD(v, v)
	JPC(to)
}
