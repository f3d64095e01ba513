package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// castIntegers emits the vector loop of arith.CastIntegers, with a body for each
// pair of sizes. It takes two vectors at a time, and leaves the rest to Go, from the
// first two that have an integer out of range. bias and excess are those of an
// arith.valueRange.
func castIntegers() {
	TEXT("castIntegersAVX2", NOSPLIT, "func(dst, src uintptr, count, dstSize, srcSize int, signed bool, bias, excess uint64) (done int)")
	sizes := []class{{most: 1}, {most: 2}, {most: 4}, {most: 8}}
	bySize(param("srcSize"), sizes, func(from class) {
		bySize(param("dstSize"), sizes, func(to class) {
			if to.most > from.most {
				withoutSign := label("unsigned")
				CMPB(argument("signed"), U8(0))
				JEQ(withoutSign)
				castIntegerLoop(to.most, from.most, signExtensions)
				define(withoutSign)
			}
			castIntegerLoop(to.most, from.most, zeroExtensions)
		})
	})
}

// castIntegerLoop emits the rest of the function for one pair of sizes. It works in
// lanes of the larger size.
func castIntegerLoop(dstSize, srcSize int, widen extensions) {
	const turn = 2
	size := max(dstSize, srcSize)
	lanes, v := int(avx2)/size, vectors{avx2, int(avx2)}
	broadcast := func(name string) Op {
		x := XMM()
		VMOVQ(param(name), x)
		return v.do(map[int]instruction{1: VPBROADCASTB, 2: VPBROADCASTW, 4: VPBROADCASTD, 8: VPBROADCASTQ}[size], x)
	}
	bias, excess := broadcast("bias"), broadcast("excess")
	dst, src, end, i := param("dst"), param("src"), param("count"), load(U32(0))
	top, done := label("integers"), label("done")
	ANDQ(I8(-turn*lanes), end)
	JZ(done)

	defineAligned(top)
	var integers, sums [turn]Op
	for k := range turn {
		fetch := instruction(VMOVUPS)
		if srcSize < size {
			fetch = widen[[2]int{srcSize, size}]
		}
		integers[k] = v.do(fetch, Mem{Base: src, Index: i, Scale: uint8(srcSize), Disp: k * lanes * srcSize})
		sums[k] = addIntegers(v, size, integers[k], bias)
	}
	VPTEST(excess, v.do(VORPS, sums[0], sums[1]))
	JNZ(done)
	for k, x := range integers {
		if dstSize < size {
			x = truncate(x, dstSize, size)
		}
		storeBytes(lanes*dstSize, x, Mem{Base: dst, Index: i, Scale: uint8(dstSize), Disp: k * lanes * dstSize})
	}
	ADDQ(U8(turn*lanes), i)
	CMPQ(i, end)
	JB(top)
	define(done)
	Store(i, Return("done"))
	leave()
}

// extensions are the instructions that widen integers, by their old and new size.
type extensions map[[2]int]instruction

var (
	signExtensions = extensions{{1, 2}: VPMOVSXBW, {1, 4}: VPMOVSXBD, {1, 8}: VPMOVSXBQ, {2, 4}: VPMOVSXWD, {2, 8}: VPMOVSXWQ, {4, 8}: VPMOVSXDQ}
	zeroExtensions = extensions{{1, 2}: VPMOVZXBW, {1, 4}: VPMOVZXBD, {1, 8}: VPMOVZXBQ, {2, 4}: VPMOVZXWD, {2, 8}: VPMOVZXWQ, {4, 8}: VPMOVZXDQ}
)

// truncate returns the low dstSize bytes of each lane of x, side by side in 16 bytes.
// Each half of x shuffles its own into place, and the halves are then joined.
func truncate(x Op, dstSize, size int) Op {
	const zero = 0x80
	half, perHalf := vectors{avx2, 16}, 16/size*dstSize
	pick := func(from Op, first int) Op {
		return half.do(VPSHUFB, constant(func(i int) byte {
			if i -= first; i < 0 || i >= perHalf {
				return zero
			}
			return byte(i/dstSize*size + i%dstSize)
		}), from)
	}
	high := XMM()
	VEXTRACTI128(U8(1), x, high)
	return half.do(VORPS, pick(x.(reg.VecVirtual).AsX(), 0), pick(high, perHalf))
}
