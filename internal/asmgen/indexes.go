package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// indexOffsets emits the loop that turns indexes of 4 or 8 bytes into offsets, 16
// at a time. It leaves the rest to Go, from the first 16 that have a bad one.
func indexOffsets() {
	const vectors, lanes = 4, 4
	TEXT("offsetsAVX2", NOSPLIT, "func(dst, src uintptr, count, size int, lowest, last uint64, extent int) (done int)")
	dst, src, end, i := param("dst"), param("src"), param("count"), load(U32(0))
	broadcast := func(name string) reg.VecVirtual {
		v := YMM()
		VMOVQ(param(name), v.AsX())
		VPBROADCASTQ(v.AsX(), v)
		return v
	}
	lowest, last, extent := broadcast("lowest"), broadcast("last"), broadcast("extent")
	ANDQ(I8(-vectors*lanes), end)
	bySize(param("size"), []class{{most: 4}, {most: 8}}, func(c class) {
		loop, done, signs := label("indexes"), label("done"), YMM()
		define(loop)
		VPXOR(last, last, signs)
		for k := range vectors {
			above, room, from := YMM(), YMM(), Mem{Base: src, Index: i, Scale: uint8(c.most), Disp: k * lanes * c.most}
			if c.most == 4 {
				VPMOVSXDQ(from, above)
			} else {
				VMOVDQU(from, above)
			}
			VPSUBQ(lowest, above, above)
			VPSUBQ(above, last, room)
			VPOR(above, room, room) // negative for a bad index
			VPOR(room, signs, signs)
			VPMULUDQ(extent, above, above)
			VMOVDQU(above, entry(dst, i).Offset(k*lanes*8))
		}
		VTESTPD(signs, signs)
		JNZ(done)
		ADDQ(U8(vectors*lanes), i)
		CMPQ(i, end)
		JB(loop)
		define(done)
		Store(i, Return("done"))
		leave()
	})
}
