package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// A format is an element.Format, with the name that it has in the names of functions.
type format struct {
	name, kind string
	size       int
}

var (
	uint8s, uint16s, uint32s, uint64s = format{"Uint8", "Uint", 1}, format{"Uint16", "Uint", 2}, format{"Uint32", "Uint", 4}, format{"Uint64", "Uint", 8}
	int8s, int16s, int32s, int64s     = format{"Int8", "Int", 1}, format{"Int16", "Int", 2}, format{"Int32", "Int", 4}, format{"Int64", "Int", 8}

	uint128s                = format{"Uint128", "Uint", 16}
	float16s, bfloat16s     = format{"Float16", "Float", 2}, format{"BFloat16", "BFloat", 2}
	complex64s, complex128s = format{"Complex64", "Complex", 8}, format{"Complex128", "Complex", 16}
	floatPairs, intPairs    = format{"FloatPair", "Pair", 8}, format{"IntPair", "Pair", 8} // with an int32
	float32s, float64s      = format{"Float32", "Float", 4}, format{"Float64", "Float", 8}

	unsigned = []format{uint8s, uint16s, uint32s, uint64s}
	signed   = []format{int8s, int16s, int32s, int64s}
	floats   = []format{float16s, bfloat16s, float32s, float64s}
)

// An operation is an arith.Op on some formats. Floats of 16 bits are computed in
// float32, and complex64 in complex128.
type operation struct {
	op      string
	formats []format
	formula formula
	scalar  scalar             // if not nil, does a single integer
	holds   func(size int) Mem // a constant that is worth a register, since loading it would bound the loop

	common     bool // it is used enough to have loops for the shortest blocks
	bytewise   bool // it treats each byte alone, so its one routine serves integers of every size
	overwrites bool // it does not read dst
}

// A scalar sets the integer of size bytes at x from itself and the integer in AX.
type scalar func(size int, x Mem)

// A formula computes lanes of size bytes from x in dst and y in src. The formula
// of an operation that overwrites gets no x.
type formula func(v vectors, size int, x, y Op) Op

var operations = []operation{
	{op: "Sum", formats: unsigned, formula: addIntegers, scalar: inMemory(ADDB, ADDW, ADDL, ADDQ), common: true},
	{op: "Sum", formats: floats[:2], formula: one(VADDPS)},
	{op: "Sum", formats: floats[2:], formula: byLaneSize(nil, nil, one(VADDPS), one(VADDPD)), common: true},
	{op: "Prod", formats: unsigned, formula: byLaneSize(multiplyBytes, one(VPMULLW), one(VPMULLD), byTier(multiplyQuads, one(VPMULLQ))), scalar: multiplyScalars},
	{op: "Prod", formats: floats, formula: byLaneSize(nil, nil, one(VMULPS), one(VMULPD))},
	{op: "Prod", formats: []format{complex64s, complex128s}, formula: multiplyComplex},
	{op: "Min", formats: unsigned, formula: minUnsigned},
	{op: "Min", formats: signed, formula: byLaneSize(one(VPMINSB), one(VPMINSW), one(VPMINSD), byTier(pickQuad(lower, 0), one(VPMINSQ)))},
	{op: "Min", formats: floats, formula: byLaneSize(nil, nil, minFloat(VMINPS), minFloat(VMINPD))},
	{op: "Max", formats: unsigned, formula: byLaneSize(one(VPMAXUB), one(VPMAXUW), one(VPMAXUD), byTier(pickQuad(higher, 1<<63), one(VPMAXUQ)))},
	{op: "Max", formats: signed, formula: byLaneSize(one(VPMAXSB), one(VPMAXSW), one(VPMAXSD), byTier(pickQuad(higher, 0), one(VPMAXSQ)))},
	{op: "Max", formats: floats, formula: byLaneSize(nil, nil, maxFloat(VMAXPS), maxFloat(VMAXPD))},
	{op: "Min", formats: []format{floatPairs}, formula: locate(lower, compareFloats)},
	{op: "Max", formats: []format{floatPairs}, formula: locate(higher, compareFloats)},
	{op: "Min", formats: []format{intPairs}, formula: locate(lower, compareInts)},
	{op: "Max", formats: []format{intPairs}, formula: locate(higher, compareInts)},
	{op: "LogicalAnd", formats: unsigned, formula: logical(VANDPS)},
	{op: "LogicalOr", formats: unsigned, formula: logicalOr},
	{op: "LogicalXor", formats: unsigned, formula: logical(VXORPS)},
	{op: "BitAnd", formats: unsigned[:1], formula: one(VANDPS), scalar: inMemory(ANDB, ANDW, ANDL, ANDQ), bytewise: true},
	{op: "BitOr", formats: unsigned[:1], formula: one(VORPS), scalar: inMemory(ORB, ORW, ORL, ORQ), bytewise: true},
	{op: "BitXor", formats: unsigned[:1], formula: one(VXORPS), scalar: inMemory(XORB, XORW, XORL, XORQ), bytewise: true},
	{op: "reverse", formats: []format{uint16s, uint32s, uint64s, uint128s}, formula: reverse, scalar: reverseScalar, holds: reversal, common: true, overwrites: true},
	{op: "truth", formats: unsigned, formula: truth, overwrites: true},
}

var casting = operation{op: "cast", formula: unchanged, overwrites: true}

// accumulator returns the low size bytes of AX.
func accumulator(size int) Op { return map[int]Op{1: reg.AL, 2: reg.AX, 4: reg.EAX, 8: reg.RAX}[size] }

func inMemory(b, w, l, q func(_, _ Op)) scalar {
	return func(size int, x Mem) { map[int]func(_, _ Op){1: b, 2: w, 4: l, 8: q}[size](accumulator(size), x) }
}

var storeScalar = inMemory(MOVB, MOVW, MOVL, MOVQ)

func multiplyScalars(size int, x Mem) {
	if size == 1 {
		MULB(x)
	} else {
		map[int]instruction{2: IMULW, 4: IMULL, 8: IMULQ}[size](x, accumulator(size))
	}
	storeScalar(size, x)
}

func reverseScalar(size int, x Mem) {
	map[int]func(Op){2: func(r Op) { ROLW(U8(8), r) }, 4: BSWAPL, 8: BSWAPQ}[size](accumulator(size))
	storeScalar(size, x)
}

var addIntegers = byLaneSize(one(VPADDB), one(VPADDW), one(VPADDD), one(VPADDQ))

var minUnsigned = byLaneSize(one(VPMINUB), one(VPMINUW), one(VPMINUD), byTier(pickQuad(lower, 1<<63), one(VPMINUQ)))

// one is a single instruction. Between two NaN, the processor takes x.
func one(i instruction) formula {
	return func(v vectors, _ int, x, y Op) Op { return v.do(i, y, x) }
}

func byLaneSize(b, w, d, q formula) formula {
	return func(v vectors, size int, x, y Op) Op {
		return map[int]formula{1: b, 2: w, 4: d, 8: q}[size](v, size, x, y)
	}
}

func byTier(narrow, wide formula) formula {
	return func(v vectors, size int, x, y Op) Op {
		return map[tier]formula{avx2: narrow, avx512: wide}[v.tier](v, size, x, y)
	}
}

// multiplyBytes multiplies the even and the odd bytes as words.
func multiplyBytes(v vectors, _ int, x, y Op) Op {
	even := v.do(VANDPS, each(2, 0x00ff), v.do(VPMULLW, x, y))
	odd := v.do(VPMULLW, v.do(VPSRLW, U8(8), x), v.do(VANDPS, each(2, 0xff00), y))
	return v.do(VORPS, even, odd)
}

// multiplyQuads adds up the products of halves.
func multiplyQuads(v vectors, _ int, x, y Op) Op {
	cross := v.do(VPADDQ, v.do(VPMULUDQ, v.do(VPSRLQ, U8(32), x), y), v.do(VPMULUDQ, v.do(VPSRLQ, U8(32), y), x))
	return v.do(VPADDQ, v.do(VPMULUDQ, x, y), v.do(VPSLLQ, U8(32), cross))
}

const lower, higher = false, true

// pickQuad returns the minimum or maximum of 8-byte integers on AVX2, which can only
// compare them with a sign. Flipping both sign bits by bias compares them without.
func pickQuad(wantsHigher bool, bias uint64) formula {
	return func(v vectors, _ int, x, y Op) Op {
		a, b := x, y
		if bias != 0 {
			a, b = v.do(VXORPS, each(8, bias), x), v.do(VXORPS, each(8, bias), y)
		}
		if wantsHigher {
			a, b = b, a
		}
		r := v.register()
		VBLENDVPD(v.do(VPCMPGTQ, b, a), y, x, r)
		return r
	}
}

// minFloat takes the minimum in both orders of operands, and joins the bits of the
// results. Given two zeros or a NaN, the processor returns its second operand, so the
// results are then x and y, whose joined bits are −0 or a NaN.
func minFloat(i instruction) formula {
	return func(v vectors, _ int, x, y Op) Op { return v.do(VORPS, v.do(i, x, y), v.do(i, y, x)) }
}

// maxFloat is like minFloat, but keeps the bits that both results have, and sets all
// bits for a NaN.
func maxFloat(i instruction) formula {
	return func(v vectors, size int, x, y Op) Op {
		return v.do(VORPS, unordered(v, size, x, y), v.do(VANDPS, v.do(i, x, y), v.do(i, y, x)))
	}
}

// unordered sets all bits of the lanes in which x or y is NaN.
func unordered(v vectors, size int, x, y Op) Op {
	const isUnordered = U8(3)
	compare := map[int]instruction{4: VCMPPS, 8: VCMPPD}[size]
	if v.tier == avx2 {
		return v.do(compare, isUnordered, x, y)
	}
	compare(isUnordered, x, y, reg.K2)
	r := v.register()
	map[int]func(_, _ Op){4: VPMOVM2D, 8: VPMOVM2Q}[size](reg.K2, r)
	return r
}

// multiplyComplex adds (ac, ad) and (−bd, bc).
func multiplyComplex(v vectors, _ int, x, y Op) Op {
	const highOfEach, exchanged = U8(0xff), U8(0x55)
	realSign := constant(func(i int) byte { return map[int]byte{7: 0x80}[i] })
	byImaginary := v.do(VMULPD, v.do(VPERMILPD, highOfEach, x), v.do(VPERMILPD, exchanged, y))
	r := v.do(VADDPD, v.do(VMULPD, v.do(VMOVDDUP, x), y), v.do(VXORPS, realSign, byImaginary))
	return v.do(VORPS, unordered(v, 8, r, r), r)
}

// locate takes y where its value wins, or ties with a lower index. A value is the
// low half of its lane, and a blend looks at the top bit of the high half.
func locate(wantsHigher bool, compare func(v vectors, wantsHigher bool, x, y Op) (wins, ties Op)) formula {
	return func(v vectors, _ int, x, y Op) Op {
		wins, ties := compare(v, wantsHigher, x, y)
		byIndex := v.do(VANDPS, v.do(VPSLLQ, U8(32), ties), v.do(VPCMPGTD, y, x))
		r := v.register()
		VBLENDVPD(v.do(VORPS, v.do(VPSLLQ, U8(32), wins), byIndex), y, x, r)
		return r
	}
}

func compareInts(v vectors, wantsHigher bool, x, y Op) (wins, ties Op) {
	if wantsHigher {
		x, y = y, x
	}
	return v.do(VPCMPGTD, y, x), v.do(VPCMPEQD, x, y)
}

func compareFloats(v vectors, wantsHigher bool, x, y Op) (wins, ties Op) {
	const isEqual, isNotAtMost, isNotAtLeast = U8(0), U8(6), U8(9) // the last two hold for NaN
	xIsNaN := unordered(v, 4, x, x)
	beats := v.do(VCMPPS, map[bool]U8{lower: isNotAtLeast, higher: isNotAtMost}[wantsHigher], x, y)
	return v.do(VANDNPS, beats, xIsNaN), v.do(VORPS, v.do(VCMPPS, isEqual, x, y), v.do(VANDPS, xIsNaN, unordered(v, 4, y, y)))
}

func logicalOr(v vectors, size int, x, y Op) Op { return truth(v, size, nil, v.do(VORPS, x, y)) }

func truth(v vectors, size int, _, y Op) Op {
	if size == 8 && v.tier == avx2 {
		return v.do(VANDNPS, each(8, 1), v.do(VPCMPEQQ, each(8, 0), y))
	}
	return minUnsigned(v, size, y, each(size, 1))
}

func logical(i instruction) formula {
	return func(v vectors, size int, x, y Op) Op { return v.do(i, truth(v, size, nil, x), truth(v, size, nil, y)) }
}

func unchanged(_ vectors, _ int, _, y Op) Op { return y }

func reverse(v vectors, size int, _, y Op) Op {
	return v.do(VPSHUFB, reversal(size), y)
}

func reversal(size int) Mem { return constant(func(i int) byte { return byte(i ^ (size - 1)) }) }
