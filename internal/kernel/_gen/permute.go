package main

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// The offsets of the fields of the Go type window.
const (
	windowPack    = 0
	windowUnpack  = 64
	windowMemMask = 192
	windowOffset  = 208
	windowSize    = 216
)

// A permuter emits the moves of a window that spans one or two vectors of memory.
type permuter struct {
	direction
	window  Mem
	pack    reg.VecVirtual
	unpack  []reg.VecVirtual
	memMask []reg.OpmaskVirtual
}

// permute emits the AVX-512 byte permutation. Every load and store is masked,
// so it can begin and end at any byte.
func permute(d direction) {
	dst, src := function(fmt.Sprint("permute", d, avx512), "w uintptr, from int, loop uintptr")
	w, from, n := at(param("w")), param("from"), loadNest()
	mem := src
	if d == unpack {
		mem = dst
	}
	ADDQ(w.Offset(windowOffset), mem)

	wide := label("wide")
	CMPQ(w.Offset(windowMemMask+8), U8(0))
	JNE(wide)
	newPermuter(d, w, 1).rows(dst, src, load(w.Offset(windowSize)), from, n)
	place(wide)
	newPermuter(d, w, 2).rows(dst, src, load(w.Offset(windowSize)), from, n)
}

func newPermuter(d direction, w Mem, vectors int) permuter {
	p := permuter{direction: d, window: w, pack: ZMM()}
	if d == pack {
		VMOVDQU64(w.Offset(windowPack), p.pack)
	}
	for i := range vectors {
		p.unpack, p.memMask = append(p.unpack, ZMM()), append(p.memMask, K())
		VMOVDQU64(w.Offset(windowUnpack+64*i), p.unpack[i])
		KMOVQ(w.Offset(windowMemMask+8*i), p.memMask[i])
	}
	return p
}

func (p permuter) rows(dst, src, size, from reg.Register, n nest) {
	dstStep, srcStep, streamMask := load(n.dstStep), load(n.srcStep), lowMask(size)
	n.eachRow(dst, src, func(dst, src, left reg.Register) {
		advance := func() {
			ADDQ(dstStep, dst)
			ADDQ(srcStep, src)
		}
		whole, window, tail, done := label("whole"), label("window"), label("tail"), label("done")
		TESTQ(from, from)
		JZ(whole)
		ADDQ(from, left)
		to := load(size)
		CMPQ(left, to)
		CMOVQLT(left, to)
		p.part(dst, src, from, to)
		advance()
		if p.direction == pack {
			SUBQ(from, dst)
		} else {
			SUBQ(from, src)
		}
		SUBQ(to, left)

		place(whole)
		SUBQ(size, left)
		JB(tail)
		place(window)
		p.move(dst, src, streamMask, p.memMask)
		advance()
		SUBQ(size, left)
		JAE(window)

		place(tail)
		ADDQ(size, left)
		JZ(done)
		p.part(dst, src, nil, left)
		place(done)
	})
}

// part moves stream bytes [from, to) of a window. A nil from is 0. The stream
// pointer is that of byte from: a vector that began before the caller's buffer
// could touch an absent page, which is slow even under a mask.
func (p permuter) part(dst, src, from, to reg.Register) {
	const less, notLess = 1, 5
	size, memMask, bound := load(to), make([]reg.OpmaskVirtual, len(p.memMask)), ZMM()
	VPBROADCASTB(size.As32(), bound)
	for i := range memMask {
		memMask[i] = K()
		VPCMPUB(U8(less), bound, p.unpack[i], p.memMask[i], memMask[i])
	}
	if from != nil {
		SUBQ(from, size)
		VPBROADCASTB(from.(reg.GP).As32(), bound)
		p.unpack = slices.Clone(p.unpack)
		for i, index := range p.unpack {
			VPCMPUB(U8(notLess), bound, index, memMask[i], memMask[i])
			if p.direction == unpack {
				p.unpack[i] = ZMM()
				VPSUBB(bound, index, p.unpack[i])
			}
		}
		if p.direction == pack {
			p.pack = ZMM()
			VMOVDQU64(indexed(p.window.Base, from).Offset(windowPack), p.pack)
		}
	}
	p.move(dst, src, lowMask(size), memMask)
}

func (p permuter) move(dst, src reg.Register, streamMask reg.OpmaskVirtual, memMask []reg.OpmaskVirtual) {
	v, u := ZMM(), ZMM()
	if p.direction == unpack {
		VMOVDQU8_Z(at(src), streamMask, v)
		for i := range memMask {
			VPERMB(v, p.unpack[i], u)
			VMOVDQU8(u, memMask[i], at(dst).Offset(64*i))
		}
		return
	}
	VMOVDQU8_Z(at(src), memMask[0], v)
	if len(memMask) == 1 {
		VPERMB(v, p.pack, v)
	} else {
		VMOVDQU8_Z(at(src).Offset(64), memMask[1], u)
		VPERMT2B(u, p.pack, v)
	}
	VMOVDQU8(v, streamMask, at(dst))
}

// broadcastByte returns a register of 16 bytes b.
func broadcastByte(b uint32) reg.VecVirtual {
	r, v := GP32(), XMM()
	MOVL(U32(b), r)
	VMOVD(r, v)
	VPBROADCASTB(v, v)
	return v
}

// shuffle emits the AVX2 lookup of 16 bytes among one to four vectors.
func shuffle() {
	dst, src := function(fmt.Sprint("shuffle", avx2), "index uintptr, loads int, loop uintptr")
	n := loadNest()

	Comment("Give each vector an index of its own, with the sign set on the bytes that lie in another.")
	index, sixteen, bias := XMM(), broadcastByte(16), broadcastByte(0x70)
	VMOVDQU(at(param("index")), index)
	var own [4]reg.VecVirtual
	for i := range own {
		own[i] = XMM()
		VPADDUSB(bias, index, own[i])
		VPSUBB(sixteen, index, index)
	}

	bySize(param("loads"), []class{{most: 1}, {most: 2}, {most: 3}, {most: 4}}, func(c class) {
		n.eachItem(dst, src, func(dst, src reg.Register) {
			all := XMM()
			for i := range c.most {
				v := all
				if i > 0 {
					v = XMM()
				}
				VMOVDQU(at(src).Offset(16*i), v)
				VPSHUFB(own[i], v, v)
				if i > 0 {
					VPOR(v, all, all)
				}
			}
			VMOVDQU(all, at(dst))
		})
	})
}

// swap emits the reversal of words, as the 16 bytes at index say, in a whole
// number of vectors.
func swap(t tier) {
	w := int(t)
	dst, src := function(fmt.Sprint("swap", t), "vectors int, index uintptr")
	index, v := vector(w), vector(w)
	if t == avx512 {
		VBROADCASTI32X4(at(param("index")), index)
	} else {
		VBROADCASTI128(at(param("index")), index)
	}
	byFours(param("vectors"), func(vectors int) {
		for i := range vectors {
			moveVector(w, at(src).Offset(i*w), v)
			VPSHUFB(index, v, v)
			moveVector(w, v, at(dst).Offset(i*w))
		}
		ADDQ(U32(vectors*w), src)
		ADDQ(U32(vectors*w), dst)
	})
	leave()
}
