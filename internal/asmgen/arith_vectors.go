package main

import (
	"encoding/binary"
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

type instruction func(...Op)

// vectors emits instructions on registers that hold at least the given bytes.
type vectors struct {
	tier  tier
	bytes int
}

func (v vectors) register() Op {
	switch {
	case v.bytes > 32:
		return ZMM()
	case v.bytes > 16:
		return YMM()
	}
	return XMM()
}

// do emits i with a new register for its result, and returns the register.
func (v vectors) do(i instruction, operands ...Op) Op {
	for k, x := range operands {
		if r := inRegisters[x]; r != nil {
			operands[k] = map[uint]Op{16: r.AsX(), 32: r.AsY(), 64: r.AsZ()}[v.register().(reg.Register).Size()]
		}
	}
	r := v.register()
	i(append(operands, r)...)
	return r
}

// inRegisters is the constants that the current function has in registers.
var inRegisters = map[Op]reg.VecVirtual{}

func (v vectors) hold(m Mem) { inRegisters[m] = v.do(VMOVUPS, m).(reg.VecVirtual) }

var constants = map[[16]byte]Mem{}

// constant returns a vector that repeats 16 bytes, of which byte i is byteAt(i).
func constant(byteAt func(i int) byte) Mem {
	var lane [16]byte
	for i := range lane {
		lane[i] = byteAt(i)
	}
	if _, ok := constants[lane]; !ok {
		constants[lane] = GLOBL(fmt.Sprintf("constant%d", len(constants)), RODATA|NOPTR)
		for i := 0; i < int(avx512); i += 8 {
			DATA(i, U64(binary.LittleEndian.Uint64(lane[i%16:])))
		}
	}
	return constants[lane]
}

// each returns a vector with x in every lane of size bytes.
func each(size int, x uint64) Mem {
	return constant(func(i int) byte { return byte(x >> (i % size * 8)) })
}

// lanes is the n numbers that one step takes.
type lanes struct {
	tier tier
	n    int
}

func (l lanes) of(size int) vectors { return vectors{l.tier, l.n * size} }

// load returns the numbers at m. The rest of the register is 0.
func (l lanes) load(f format, m Mem) Op {
	r := l.of(f.size).register()
	switch bytes := l.n * f.size; {
	case bytes < 4:
		map[int]func(_, _ Op){1: MOVBLZX, 2: MOVWLZX}[bytes](m, reg.EAX)
		VMOVD(reg.EAX, r)
	case bytes == 4:
		VMOVD(m, r)
	case bytes == 8:
		VMOVQ(m, r)
	default:
		VMOVUPS(m, r)
	}
	return r
}

// storeBytes stores the first n bytes of r, where n is a power of two.
func storeBytes(n int, r Op, m Mem) {
	switch n {
	case 1:
		VPEXTRB(U8(0), r, m)
	case 2:
		VPEXTRW(U8(0), r, m)
	case 4:
		VMOVD(r, m)
	case 8:
		VMOVQ(r, m)
	default:
		VMOVUPS(r, m)
	}
}

// cast converts floats by way of float32.
func (l lanes) cast(to, from format, x Op) Op {
	if to == from {
		return x
	}
	if parts := (map[format]format{complex64s: float32s, complex128s: float64s}); to.kind == "Complex" {
		return lanes{tier: l.tier, n: 2 * l.n}.cast(parts[to], parts[from], x)
	}
	singles := l.of(4)
	switch from {
	case float16s:
		x = singles.do(VCVTPH2PS, x)
	case bfloat16s:
		x = singles.do(VPSLLD, U8(16), singles.do(VPMOVZXWD, x))
	case float64s:
		if to.size == 2 {
			x = shorten(l.of(8), x)
		}
		x = singles.do(map[int]instruction{1: VCVTPD2PSX, 2: VCVTPD2PSX, 4: VCVTPD2PSY, 8: VCVTPD2PS}[l.n], x)
	}
	switch to {
	case float16s:
		const nearestEven = 0
		return l.of(2).do(VCVTPS2PH, U8(nearestEven), x)
	case bfloat16s:
		return l.packWords(roundToBFloat16(singles, x))
	case float64s:
		return l.of(8).do(VCVTPS2PD, x)
	}
	return x
}

// shorten is number.Shorten without its final conversion to float32.
func shorten(v vectors, x Op) Op {
	const lost = 1<<39 - 1
	sticky := v.do(VPADDQ, each(8, lost), v.do(VANDPS, each(8, lost), x))
	return v.do(VANDPS, each(8, ^uint64(lost)), v.do(VORPS, sticky, x))
}

// roundToBFloat16 is number.ToBFloat16, into the low half of each lane.
func roundToBFloat16(v vectors, x Op) Op {
	isNaN := v.do(VPSRAD, U8(31), v.do(VPADDD, each(4, 1<<23-1), v.do(VANDPS, each(4, 1<<31-1), x)))
	half := v.do(VPADDD, each(4, 0x7fff), v.do(VANDPS, each(4, 1), v.do(VPSRLD, U8(16), x)))
	rounded := v.do(VPADDD, v.do(VANDNPS, half, isNaN), x)
	return v.do(VPSRLD, U8(16), v.do(VORPS, v.do(VANDPS, each(4, 1<<22), isNaN), rounded))
}

// packWords narrows lanes of four bytes, whose high halves are 0, to two bytes.
func (l lanes) packWords(x Op) Op {
	words := l.of(2)
	switch {
	case l.tier == avx512:
		return words.do(VPMOVDW, x)
	case l.n <= 4:
		return words.do(VPACKUSDW, x, x)
	}
	high := words.register()
	VEXTRACTI128(U8(1), x, high)
	return words.do(VPACKUSDW, high, x.(reg.VecVirtual).AsX())
}
