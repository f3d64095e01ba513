package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
)

// A format is an arith.Format, with its name in those of functions.
type format struct {
	name, kind string
	size       int
}

var (
	uint8s, uint16s, uint32s, uint64s = format{"Uint8", "uint", 1}, format{"Uint16", "uint", 2}, format{"Uint32", "uint", 4}, format{"Uint64", "uint", 8}
	int8s, int16s, int32s, int64s     = format{"Int8", "int", 1}, format{"Int16", "int", 2}, format{"Int32", "int", 4}, format{"Int64", "int", 8}

	uint128s            = format{"Uint128", "uint", 16}
	float16s, bfloat16s = format{"Float16", "float", 2}, format{"BFloat16", "bfloat", 2}
	float32s, float64s  = format{"Float32", "float", 4}, format{"Float64", "float", 8}

	unsigned = []format{uint8s, uint16s, uint32s, uint64s}
	signed   = []format{int8s, int16s, int32s, int64s}
	floats   = []format{float16s, bfloat16s, float32s, float64s}
)

// A row of the table is an arith.Op on some formats. Those of 16 bits are
// computed in float32.
type row struct {
	op      string
	formats []format
	body    body
}

// A body computes lanes of that size from x in dst and y in src. That of an
// operation which is not exported from package arith gets no x.
type body func(v vectors, size int, x, y Op) Op

var table = []row{
	{"Sum", unsigned, bySize(one(VPADDB), one(VPADDW), one(VPADDD), one(VPADDQ))},
	{"Sum", floats, bySize(nil, nil, one(VADDPS), one(VADDPD))},
	{"Prod", unsigned, bySize(multiplyBytes, one(VPMULLW), one(VPMULLD), byTier(multiplyQuads, one(VPMULLQ)))},
	{"Prod", floats, bySize(nil, nil, one(VMULPS), one(VMULPD))},
	{"Min", unsigned, minUnsigned},
	{"Min", signed, bySize(one(VPMINSB), one(VPMINSW), one(VPMINSD), byTier(pickQuad(lower, 0), one(VPMINSQ)))},
	{"Min", floats, bySize(nil, nil, minFloat(VMINPS), minFloat(VMINPD))},
	{"Max", unsigned, bySize(one(VPMAXUB), one(VPMAXUW), one(VPMAXUD), byTier(pickQuad(higher, 1<<63), one(VPMAXUQ)))},
	{"Max", signed, bySize(one(VPMAXSB), one(VPMAXSW), one(VPMAXSD), byTier(pickQuad(higher, 0), one(VPMAXSQ)))},
	{"Max", floats, bySize(nil, nil, maxFloat(VMAXPS), maxFloat(VMAXPD))},
	{"LogicalAnd", unsigned, logical(VANDPS)},
	{"LogicalOr", unsigned, func(v vectors, size int, x, y Op) Op { return truth(v, size, nil, v.do(VORPS, x, y)) }},
	{"LogicalXor", unsigned, logical(VXORPS)},
	{"BitAnd", unsigned[:1], one(VANDPS)},
	{"BitOr", unsigned[:1], one(VORPS)},
	{"BitXor", unsigned[:1], one(VXORPS)},
	{"replace", unsigned[:1], replace},
	{"reverse", []format{uint16s, uint32s, uint64s, uint128s}, reverse},
	{"truth", unsigned, truth},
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

// maxFloat is minFloat, but keeps a sign only if both have it.
func maxFloat(i instruction) body {
	return func(v vectors, size int, x, y Op) Op {
		a, b := v.do(i, x, y), v.do(i, y, x)
		return v.do(VXORPS, v.do(VORPS, a, b), v.do(VANDPS, each(size, 1<<(8*size-1)), v.do(VXORPS, a, b)))
	}
}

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
	return v.do(VPSHUFB, constant(func(i int) byte { return byte(i ^ (size - 1)) }), y)
}
