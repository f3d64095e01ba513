package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// shuffle emits the loop that stores whole vectors, each picked from windows of
// the source. It takes each window through eight items at a time, so that reading
// the table costs little, and yet all goes in one pass.
func shuffle(t tier) {
	function(fmt.Sprint("shuffle", t), "windows uintptr, count int, loops uintptr, backDst, backSrc int")
	row := rowState{AllocLocal(8), AllocLocal(8), AllocLocal(8)}
	shortPatterns(t, row)
	end := load(U32(0))
	LEAQ(field(end, "Window__size"), end)
	IMULQ(argument("count"), end)
	ADDQ(argument("windows"), end)
	s := shuffler{tier: t, first: param("windows"), end: end}
	s.dst, s.src = strided(param("dst"), loadGrid().items.dst.stride), strided(param("src"), loadGrid().items.src.stride)
	MOVQ(load(loadGrid().rows.count), row.left)

	countdown("row", row.left, func() {
		MOVQ(s.dst.ptr, row.dst)
		MOVQ(s.src.ptr, row.src)
		unrolled(load(loadGrid().items.count), 8, func(n int) {
			s.items(n)
			s.dst.advance(n)
			s.src.advance(n)
		})
		stepBack(s.dst.ptr, s.src.ptr, func() { s.items(1) })
		MOVQ(row.dst, s.dst.ptr)
		MOVQ(row.src, s.src.ptr)
		g := loadGrid()
		ADDQ(g.rows.dst.stride, s.dst.ptr)
		ADDQ(g.rows.src.stride, s.src.ptr)
	})
	leave()
}

// stepBack emits the item that overlaps the one before, if a row has one.
func stepBack(dst, src reg.Register, item func()) {
	whole := label("whole")
	CMPQ(argument("backDst"), U8(0))
	JE(whole)
	SUBQ(argument("backDst"), dst)
	SUBQ(argument("backSrc"), src)
	item()
	define(whole)
}

// addWindow adds to all the bytes that index picks from two lanes, on AVX2.
func addWindow(all, index reg.VecVirtual, low, high Mem, first bool) {
	v := all
	if !first {
		v = YMM()
	}
	VBROADCASTI128(low, v)
	VINSERTI128(U8(1), high, v, v)
	VPSHUFB(index, v, v)
	if !first {
		VPOR(v, all, all)
	}
}

// storeMasked stores part of a line, and asks for a later one. Stores wait for
// their lines in turn, and the hardware does not fetch ahead of masked ones.
func storeMasked(v reg.VecVirtual, mask reg.OpmaskVirtual, dst Mem) {
	PREFETCHT0(dst.Offset(8 * 64))
	VMOVDQU8(v, mask, dst)
}

type shuffler struct {
	tier
	dst, src   side
	first, end reg.Register // of the windows
}

// at returns one side moved by the offset in a field of a window.
func (s side) at(offset Mem) side {
	p := GP64()
	MOVQ(offset, p)
	ADDQ(s.ptr, p)
	s.ptr = p
	return s
}

// items emits all windows for n items.
func (s shuffler) items(n int) {
	w, vectors := load(s.first), make([]reg.VecVirtual, n)
	for i := range vectors {
		vectors[i] = vector(int(s.tier))
	}
	next, more, store := label("vector"), label("window"), label("store")
	define(next)
	s.pick(w, vectors, true)
	CMPB(field(w, "Window_Last"), U8(0))
	JNE(store)
	define(more)
	LEAQ(field(w, "Window__size"), w)
	s.pick(w, vectors, false)
	CMPB(field(w, "Window_Last"), U8(0))
	JE(more)
	define(store)
	s.store(w, vectors)
	LEAQ(field(w, "Window__size"), w)
	CMPQ(w, s.end)
	JNE(next)
}

// pick adds the bytes of window w to each vector.
func (s shuffler) pick(w reg.Register, vectors []reg.VecVirtual, first bool) {
	index, low := vector(int(s.tier)), s.src.at(field(w, "Window_Src"))
	moveVector(int(s.tier), field(w, "Window_Index"), index)
	if s.tier == avx512 {
		picked := K()
		KMOVQ(field(w, "Window_Picked"), picked)
		for i, v := range vectors {
			if first {
				VPERMB(low.inTurn(i), index, v)
			} else {
				VPERMB(low.inTurn(i), index, picked, v)
			}
		}
		return
	}
	high := s.src.at(field(w, "Window_Src").Offset(8))
	for i, all := range vectors {
		addWindow(all, index, low.inTurn(i), high.inTurn(i), first)
	}
}

// store stores the vectors, under a mask only where the destination has gaps.
func (s shuffler) store(w reg.Register, vectors []reg.VecVirtual) {
	dst, whole, done := s.dst.at(field(w, "Window_Dst")), label("plain"), label("stored")
	if s.tier == avx512 {
		stored := K()
		CMPQ(field(w, "Window_Stored"), I8(-1))
		JE(whole)
		KMOVQ(field(w, "Window_Stored"), stored)
		for i, v := range vectors {
			storeMasked(v, stored, dst.inTurn(i))
		}
		JMP(done)
		define(whole)
	}
	for i, v := range vectors {
		moveVector(int(s.tier), v, dst.inTurn(i))
	}
	if s.tier == avx512 {
		define(done)
	}
}
