package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// A format is an arith.Format, with its name in those of functions.
type format struct {
	name, kind string
	size       int
}

var (
	uint8s, uint16s, uint32s, uint64s = format{"Uint8", "uint", 1}, format{"Uint16", "uint", 2}, format{"Uint32", "uint", 4}, format{"Uint64", "uint", 8}
	int8s, int16s, int32s, int64s     = format{"Int8", "int", 1}, format{"Int16", "int", 2}, format{"Int32", "int", 4}, format{"Int64", "int", 8}

	uint128s                = format{"Uint128", "uint", 16}
	float16s, bfloat16s     = format{"Float16", "float", 2}, format{"BFloat16", "bfloat", 2}
	complex64s, complex128s = format{"Complex64", "complex", 8}, format{"Complex128", "complex", 16}
	floatPairs, intPairs    = format{"FloatPair", "pair of float", 8}, format{"IntPair", "pair of int", 8} // with an int32
	float32s, float64s      = format{"Float32", "float", 4}, format{"Float64", "float", 8}

	unsigned = []format{uint8s, uint16s, uint32s, uint64s}
	signed   = []format{int8s, int16s, int32s, int64s}
	floats   = []format{float16s, bfloat16s, float32s, float64s}
)

// A row of the table is an arith.Op on some formats. Those of 16 bits are
// computed in float32, and complex64 in complex128.
type row struct {
	op      string
	formats []format
	body    body
	scalar  scalar             // if not nil, does a single integer
	holds   func(size int) Mem // a constant that is worth a register, since loading it would bound the loop
	short   bool               // it is common enough to have loops for the shortest blocks
}

// A scalar sets the integer of that size at x from the one in AX.
type scalar func(size int, x Mem)

// A body computes lanes of that size from x in dst and y in src. That of an
// operation which is not exported from package arith gets no x.
type body func(v vectors, size int, x, y Op) Op

var table = []row{
	{op: "Sum", formats: unsigned, body: bySize(one(VPADDB), one(VPADDW), one(VPADDD), one(VPADDQ)), scalar: inMemory(ADDB, ADDW, ADDL, ADDQ), short: true},
	{op: "Sum", formats: floats[:2], body: one(VADDPS)},
	{op: "Sum", formats: floats[2:], body: bySize(nil, nil, one(VADDPS), one(VADDPD)), short: true},
	{op: "Prod", formats: unsigned, body: bySize(multiplyBytes, one(VPMULLW), one(VPMULLD), byTier(multiplyQuads, one(VPMULLQ))), scalar: multiplyScalars},
	{op: "Prod", formats: floats, body: bySize(nil, nil, one(VMULPS), one(VMULPD))},
	{op: "Prod", formats: []format{complex64s, complex128s}, body: multiplyComplex},
	{op: "Min", formats: unsigned, body: minUnsigned},
	{op: "Min", formats: signed, body: bySize(one(VPMINSB), one(VPMINSW), one(VPMINSD), byTier(pickQuad(lower, 0), one(VPMINSQ)))},
	{op: "Min", formats: floats, body: bySize(nil, nil, minFloat(VMINPS), minFloat(VMINPD))},
	{op: "Max", formats: unsigned, body: bySize(one(VPMAXUB), one(VPMAXUW), one(VPMAXUD), byTier(pickQuad(higher, 1<<63), one(VPMAXUQ)))},
	{op: "Max", formats: signed, body: bySize(one(VPMAXSB), one(VPMAXSW), one(VPMAXSD), byTier(pickQuad(higher, 0), one(VPMAXSQ)))},
	{op: "Max", formats: floats, body: bySize(nil, nil, maxFloat(VMAXPS), maxFloat(VMAXPD))},
	{op: "Min", formats: []format{floatPairs}, body: locate(lower, compareFloats)},
	{op: "Max", formats: []format{floatPairs}, body: locate(higher, compareFloats)},
	{op: "Min", formats: []format{intPairs}, body: locate(lower, compareInts)},
	{op: "Max", formats: []format{intPairs}, body: locate(higher, compareInts)},
	{op: "LogicalAnd", formats: unsigned, body: logical(VANDPS)},
	{op: "LogicalOr", formats: unsigned, body: logicalOr},
	{op: "LogicalXor", formats: unsigned, body: logical(VXORPS)},
	{op: "BitAnd", formats: unsigned, body: one(VANDPS), scalar: inMemory(ANDB, ANDW, ANDL, ANDQ)},
	{op: "BitOr", formats: unsigned, body: one(VORPS), scalar: inMemory(ORB, ORW, ORL, ORQ)},
	{op: "BitXor", formats: unsigned, body: one(VXORPS), scalar: inMemory(XORB, XORW, XORL, XORQ)},
	{op: "replace", formats: unsigned, body: replace, scalar: storeScalar, short: true},
	{op: "reverse", formats: []format{uint16s, uint32s, uint64s, uint128s}, body: reverse, scalar: reverseScalar, holds: reversal, short: true},
	{op: "truth", formats: []format{uint8s}, body: truth},
}

var casting = row{op: "replace", body: replace}

// accumulator returns so many bytes of AX.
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

var minUnsigned = bySize(one(VPMINUB), one(VPMINUW), one(VPMINUD), byTier(pickQuad(lower, 1<<63), one(VPMINUQ)))

// one is a single instruction. Between two NaN, the processor takes x.
func one(i instruction) body {
	return func(v vectors, _ int, x, y Op) Op { return v.do(i, y, x) }
}

func bySize(b, w, d, q body) body {
	return func(v vectors, size int, x, y Op) Op {
		return map[int]body{1: b, 2: w, 4: d, 8: q}[size](v, size, x, y)
	}
}

func byTier(narrow, wide body) body {
	return func(v vectors, size int, x, y Op) Op {
		return map[tier]body{avx2: narrow, avx512: wide}[v.tier](v, size, x, y)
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

// pickQuad compares with a sign, which a bias turns into comparing without.
func pickQuad(wantsHigher bool, bias uint64) body {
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

// The processor's minimum of two zeros, or with a NaN, is its second operand.
// Taken both ways, that yields both numbers, whose bits together are −0 or a NaN.
func minFloat(i instruction) body {
	return func(v vectors, _ int, x, y Op) Op { return v.do(VORPS, v.do(i, x, y), v.do(i, y, x)) }
}

// maxFloat keeps the bits that both have, and sets all for a NaN.
func maxFloat(i instruction) body {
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

// locate takes y where its value wins, or ties with a lower index. Values are the
// low halves of lanes, and a blend looks at the high ones.
func locate(wantsHigher bool, compare func(v vectors, wantsHigher bool, x, y Op) (wins, ties Op)) body {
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

func logical(i instruction) body {
	return func(v vectors, size int, x, y Op) Op { return v.do(i, truth(v, size, nil, x), truth(v, size, nil, y)) }
}

func replace(_ vectors, _ int, _, y Op) Op { return y }

func reverse(v vectors, size int, _, y Op) Op {
	return v.do(VPSHUFB, reversal(size), y)
}

func reversal(size int) Mem { return constant(func(i int) byte { return byte(i ^ (size - 1)) }) }
