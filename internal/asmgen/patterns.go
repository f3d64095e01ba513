package main

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// Most strides and structs have a pattern of very few windows. Those fit the
// registers, so their loops read no table, and store in the order of memory.

// A shape is the field Last of each window of a pattern.
type shape []bool

// fitsRegisters reports whether a pattern that begins with s can have a loop of its
// own. On AVX2 a window has two offsets, which leaves room for one vector only.
func (s shape) fitsRegisters(t tier) bool {
	if t == avx2 {
		return len(s) <= 3 && !slices.Contains(s[:len(s)-1], true)
	}
	return len(s) <= 4
}

// shortPatterns emits a search for the shape of the pattern, with a loop for each
// that fits the registers. It falls through for the others.
func shortPatterns(t tier, row rowState) {
	general := label("general")
	var search func(known shape, w reg.Register)
	search = func(known shape, w reg.Register) {
		ended, open := append(slices.Clone(known), true), append(slices.Clone(known), false)
		if !ended.fitsRegisters(t) {
			JMP(general)
			return
		}
		following := func() reg.Register {
			p := GP64()
			LEAQ(field(w, "Window__size"), p)
			return p
		}
		more := label("more")
		CMPQ(argument("count"), U8(len(ended)))
		JNE(more)
		shortPattern(t, row, ended)
		define(more)
		if last := label("last"); append(ended, true).fitsRegisters(t) {
			CMPB(field(w, "Window_Last"), U8(0))
			JNE(last)
			search(open, following())
			define(last)
			search(ended, following())
			return
		}
		CMPB(field(w, "Window_Last"), U8(0))
		JNE(general)
		search(open, following())
	}
	search(nil, param("windows"))
	define(general)
}

// A held is a window in registers.
type held struct {
	first, last bool // of its vector
	index       reg.VecVirtual
	src         [2]reg.Register
	picked      reg.OpmaskVirtual // on AVX-512, unless it is the first
	dst         reg.Register      // if it is the last
	stored      reg.OpmaskVirtual // likewise, on AVX-512
}

// shortPattern emits the rest of the function for a pattern of that shape.
func shortPattern(t tier, row rowState, s shape) {
	windows, w, whole := make([]held, len(s)), param("windows"), load(I32(-1))
	for i, last := range s {
		if i > 0 {
			LEAQ(field(w, "Window__size"), w)
		}
		windows[i] = hold(t, w, i == 0 || s[i-1], last)
		if last && t == avx512 {
			ANDQ(field(w, "Window_Stored"), whole)
		}
	}
	if plain := label("plain"); t == avx512 {
		INCQ(whole)
		JZ(plain)
		heldLoop(t, row, windows, true)
		define(plain)
	}
	heldLoop(t, row, windows, false)
}

func hold(t tier, w reg.Register, first, last bool) held {
	h := held{first: first, last: last, index: vector(int(t))}
	moveVector(int(t), field(w, "Window_Index"), h.index)
	if h.src[0] = load(field(w, "Window_Src")); t == avx2 {
		h.src[1] = load(field(w, "Window_Src").Offset(8))
	} else if !first {
		h.picked = K()
		KMOVQ(field(w, "Window_Picked"), h.picked)
	}
	if last {
		h.dst = load(field(w, "Window_Dst"))
	}
	if last && t == avx512 {
		h.stored = K()
		KMOVQ(field(w, "Window_Stored"), h.stored)
	}
	return h
}

// rowState is the variables that a shuffle needs once in a row.
type rowState struct{ dst, src, left Mem }

func heldLoop(t tier, row rowState, windows []held, masked bool) {
	MOVQ(param("dst"), row.dst)
	MOVQ(param("src"), row.src)
	MOVQ(load(loadGrid().rows.count), row.left)
	dstStep, srcStep := load(loadGrid().items.dst.stride), load(loadGrid().items.src.stride)
	countdown("row", row.left, func() {
		dst, src := load(row.dst), load(row.src)
		item := func() {
			var v reg.VecVirtual
			for _, h := range windows {
				if h.first {
					v = vector(int(t))
				}
				h.apply(t, v, dst, src, masked)
			}
			ADDQ(dstStep, dst)
			ADDQ(srcStep, src)
		}
		if count := load(loadGrid().items.count); len(windows) > 2 && t == avx512 {
			countdown("item", count, item)
		} else {
			unrolled(count, 4, func(n int) {
				for range n {
					item()
				}
			})
		}
		stepBack(dst, src, item)
		ADDQ(load(loadGrid().rows.dst.stride), row.dst)
		ADDQ(load(loadGrid().rows.src.stride), row.src)
	})
	leave()
}

// apply adds the window's bytes to v, and stores that if it is complete.
func (h held) apply(t tier, v reg.VecVirtual, dst, src reg.Register, masked bool) {
	switch low := indexed(src, h.src[0]); {
	case t == avx2:
		addWindow(v, h.index, low, indexed(src, h.src[1]), h.first)
	case h.first:
		VPERMB(low, h.index, v)
	default:
		VPERMB(low, h.index, h.picked, v)
	}
	if h.last && masked {
		storeMasked(v, h.stored, indexed(dst, h.dst))
	} else if h.last {
		moveVector(int(t), v, indexed(dst, h.dst))
	}
}
