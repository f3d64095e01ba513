package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// The offsets of the fields of the Go type window.
const (
	windowPack       = 0
	windowUnpack     = 64
	windowMemMask    = 192
	windowStreamMask = 208
)

// permute emits the AVX-512 byte permutation. Every load and store is masked,
// so it has no edge cases.
func permute(d direction) {
	dst, src := function(fmt.Sprint("permute", d, avx512), "w, loop uintptr")
	w, n := at(param("w")), loadNest()
	streamMask, memMask := K(), []reg.OpmaskVirtual{K(), K()}
	KMOVQ(w.Offset(windowStreamMask), streamMask)
	KMOVQ(w.Offset(windowMemMask), memMask[0])
	KMOVQ(w.Offset(windowMemMask+8), memMask[1])
	index := []reg.VecVirtual{ZMM(), ZMM()}
	if d == pack {
		VMOVDQU64(w.Offset(windowPack), index[0])
	} else {
		VMOVDQU64(w.Offset(windowUnpack), index[0])
		VMOVDQU64(w.Offset(windowUnpack+64), index[1])
	}

	emit := func(vectors int) {
		n.eachItem(dst, src, func(dst, src reg.Register) {
			v, u := ZMM(), ZMM()
			if d == unpack {
				VMOVDQU8_Z(at(src), streamMask, v)
				for i := range vectors {
					VPERMB(v, index[i], u)
					VMOVDQU8(u, memMask[i], at(dst).Offset(64*i))
				}
				return
			}
			VMOVDQU8_Z(at(src), memMask[0], v)
			if vectors == 1 {
				VPERMB(v, index[0], v)
			} else {
				VMOVDQU8_Z(at(src).Offset(64), memMask[1], u)
				VPERMT2B(u, index[0], v)
			}
			VMOVDQU8(v, streamMask, at(dst))
		})
	}
	wide := label("wide")
	KTESTQ(memMask[1], memMask[1])
	JNZ(wide)
	emit(1)
	place(wide)
	emit(2)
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
