package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// vector returns a new register of width bytes.
func vector(width int) reg.VecVirtual {
	switch width {
	case 16:
		return XMM()
	case 32:
		return YMM()
	}
	return ZMM()
}

// moveVector loads or stores a whole vector.
func moveVector(width int, from, to Op) {
	if width == 64 {
		VMOVDQU64(from, to)
	} else {
		VMOVDQU(from, to)
	}
}

// move copies width bytes, a power of two up to 64.
func move(width int, dst, src Mem) {
	r := GP64()
	switch width {
	case 1:
		MOVBLZX(src, r.As32())
		MOVB(r.As8L(), dst)
	case 2:
		MOVWLZX(src, r.As32())
		MOVW(r.As16(), dst)
	case 4:
		MOVL(src, r.As32())
		MOVL(r.As32(), dst)
	case 8:
		MOVQ(src, r)
		MOVQ(r, dst)
	default:
		v := vector(width)
		moveVector(width, src, v)
		moveVector(width, v, dst)
	}
}

// moveEnds copies the first and the last width bytes of a block, which covers
// any size up to twice that.
func moveEnds(width int, dst, src, size reg.Register) {
	move(width, at(dst), at(src))
	move(width, indexed(dst, size).Offset(-width), indexed(src, size).Offset(-width))
}

// moveEndPairs is moveEnds for up to four times width.
func moveEndPairs(width int, dst, src, size reg.Register) {
	move(width, at(dst), at(src))
	move(width, at(dst).Offset(width), at(src).Offset(width))
	move(width, indexed(dst, size).Offset(-2*width), indexed(src, size).Offset(-2*width))
	move(width, indexed(dst, size).Offset(-width), indexed(src, size).Offset(-width))
}

// lowMask returns a mask of the low n <= 64 bits.
func lowMask(n reg.Register) reg.OpmaskVirtual {
	bits, k := load(I32(-1)), K()
	BZHIQ(n, bits, bits)
	KMOVQ(bits, k)
	return k
}

// moveMasked copies the bytes of a vector that mask names, and touches no others.
func moveMasked(width int, mask reg.OpmaskVirtual, dst, src Mem) {
	v := vector(width)
	VMOVDQU8_Z(src, mask, v)
	VMOVDQU8(v, mask, dst)
}

// moveLong copies a block of more than one vector. Between its two ends, the
// stores are aligned.
func moveLong(t tier, dst, src, size reg.Register) {
	w := int(t)
	move(w, at(dst), at(src))
	end := load(dst) // of the next vector, from dst: in (w, 2w]
	NOTQ(end)
	ANDQ(U32(w-1), end)
	by4, by1, check, tail := label("by4"), label("by1"), label("check"), label("tail")

	ADDQ(U32(4*w+1), end)
	CMPQ(end, size)
	JAE(tail)
	define(by4)
	for i := -4; i < 0; i++ {
		move(w, indexed(dst, end).Offset(i*w), indexed(src, end).Offset(i*w))
	}
	ADDQ(U32(4*w), end)
	CMPQ(end, size)
	JB(by4)

	define(tail)
	SUBQ(U32(3*w), end)
	JMP(check)
	define(by1)
	move(w, indexed(dst, end).Offset(-w), indexed(src, end).Offset(-w))
	ADDQ(U32(w), end)
	define(check)
	CMPQ(end, size)
	JB(by1)
	move(w, indexed(dst, size).Offset(-w), indexed(src, size).Offset(-w))
}
