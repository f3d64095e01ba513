package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// shuffle emits the loop that stores whole vectors, each picked from up to four
// windows of the source. It takes the columns one by one through the whole
// grid, so that all which describes a column stays in registers.
func shuffle(t tier) {
	function(fmt.Sprint("shuffle", t), "c uintptr, columns int, loops uintptr, backDst, backSrc int")
	s := shuffler{c: param("c"), g: loadGrid(), dst: AllocLocal(8), src: AllocLocal(8), rows: AllocLocal(8)}
	countdown("column", local(argument("columns")), func() {
		done := label("stored")
		bySize(load(field(s.c, "Column_Windows")), []class{{most: 1}, {most: 2}, {most: 3}, {most: 4}}, func(c class) {
			if t == avx2 {
				s.byLanes(c.most)
			} else {
				s.byVectors(c.most, done)
			}
			JMP(done)
		})
		define(done)
		LEAQ(field(s.c, "Column__size"), s.c)
	})
	leave()
}

type shuffler struct {
	c              reg.Register
	g              grid
	dst, src, rows Mem // this row, and how many are left
}

// window returns the offset of window w of a lane.
func (s shuffler) window(w, lane int) reg.Register {
	return load(field(s.c, "Column_Src").Offset(8 * (2*w + lane)))
}

// eachGroup runs body on every item of the grid. The last of each row is moved back.
func (s shuffler) eachGroup(body func(dst Mem, src reg.Register)) {
	dst, src := load(argument("dst")), load(argument("src"))
	ADDQ(field(s.c, "Column_Dst"), dst)
	MOVQ(load(s.g.rows.count), s.rows)
	countdown("row", s.rows, func() {
		MOVQ(dst, s.dst)
		MOVQ(src, s.src)
		left, last := load(s.g.items.count), label("last")
		DECQ(left)
		JZ(last)
		countdown("group", left, func() {
			body(at(dst), src)
			ADDQ(s.g.items.dst.stride, dst)
			ADDQ(s.g.items.src.stride, src)
		})
		define(last)
		SUBQ(argument("backDst"), dst)
		SUBQ(argument("backSrc"), src)
		body(at(dst), src)
		MOVQ(s.dst, dst)
		MOVQ(s.src, src)
		ADDQ(s.g.rows.dst.stride, dst)
		ADDQ(s.g.rows.src.stride, src)
	})
}

// byLanes emits a column for AVX2, whose shuffles stay within 16-byte lanes.
func (s shuffler) byLanes(windows int) {
	// Each window gets an index of its own, with the sign set on the bytes that
	// lie in another.
	index, lane, bias := YMM(), broadcastByte(32, 16), broadcastByte(32, 0x70)
	VMOVDQU(field(s.c, "Column_Index"), index)
	own, offsets := make([]reg.VecVirtual, windows), make([][2]reg.Register, windows)
	for w := range windows {
		own[w], offsets[w] = YMM(), [2]reg.Register{s.window(w, 0), s.window(w, 1)}
		VPADDUSB(bias, index, own[w])
		VPSUBB(lane, index, index)
	}
	s.eachGroup(func(dst Mem, src reg.Register) {
		all := YMM()
		for w := range windows {
			v := all
			if w > 0 {
				v = YMM()
			}
			VBROADCASTI128(indexed(src, offsets[w][0]), v)
			VINSERTI128(U8(1), indexed(src, offsets[w][1]), v, v)
			VPSHUFB(own[w], v, v)
			if w > 0 {
				VPOR(v, all, all)
			}
		}
		VMOVDQU(all, dst)
	})
}

// byVectors emits a column for AVX-512. No load is masked, and a store only
// where the destination has gaps.
func (s shuffler) byVectors(windows int, done LabelRef) {
	const notLess = 5
	index := ZMM()
	VMOVDQU64(field(s.c, "Column_Index"), index)
	from, offsets := make([]reg.OpmaskVirtual, windows), make([]reg.Register, windows)
	for w := range windows {
		if offsets[w] = s.window(w, 0); w > 0 {
			from[w] = K() // the bytes that lie in this window or a later one
			VPCMPUB(U8(notLess), broadcastByte(64, uint32(64*w)), index, from[w])
		}
	}
	pick := func(src reg.Register) reg.VecVirtual {
		v := ZMM()
		VPERMB(indexed(src, offsets[0]), index, v)
		for w := 1; w < windows; w++ {
			VPERMB(indexed(src, offsets[w]), index, from[w], v)
		}
		return v
	}
	gaps, stored := label("gaps"), K()
	CMPQ(field(s.c, "Column_Stored"), I8(-1))
	JNE(gaps)
	s.eachGroup(func(dst Mem, src reg.Register) { VMOVDQU64(pick(src), dst) })
	JMP(done)
	define(gaps)
	KMOVQ(field(s.c, "Column_Stored"), stored)
	s.eachGroup(func(dst Mem, src reg.Register) { VMOVDQU8(pick(src), stored, dst) })
}

// broadcastByte returns a register of width bytes b.
func broadcastByte(width int, b uint32) reg.VecVirtual {
	r, v := GP32(), vector(width)
	MOVL(U32(b), r)
	VMOVD(r, v.AsX())
	VPBROADCASTB(v.AsX(), v)
	return v
}
