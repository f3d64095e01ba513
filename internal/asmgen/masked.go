package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// These are kernel.MaxMasked and kernel.maskedWidth.
const maxMasked, maskedWidth = 4, 16

// maskedMoves emits the loop that applies a masked table to records, with a body
// for each length of the table.
func maskedMoves(name string, back bool) {
	function(fmt.Sprint(name, avx512), "t, d uintptr")
	var lengths []class
	for n := range maxMasked {
		lengths = append(lengths, class{most: n + 1})
	}
	t := param("t")
	bySize(load(field(t, "Table_moves").Offset(8)), lengths, func(c class) {
		Commentf("tables of %d", c.most)
		// The first move's offsets go into the pointers, and the others count from them.
		dst, src, m := param("dst"), param("src"), load(field(t, "Table_moves"))
		masks := make([]reg.OpmaskVirtual, c.most)
		dstAt, srcAt := make([]reg.Register, c.most), make([]reg.Register, c.most)
		for i := range masks {
			masks[i] = K()
			KMOVW(field(t, "Table_masks").Offset(2*i), masks[i])
			if dstAt[i], srcAt[i] = offsets(m, back); i > 0 {
				SUBQ(dstAt[0], dstAt[i])
				SUBQ(srcAt[0], srcAt[i])
			}
			ADDQ(U8(8), m)
		}
		ADDQ(dstAt[0], dst)
		ADDQ(srcAt[0], src)

		d := dimAt(param("d"), "")
		byAddressing(d, func(a addressing) {
			to, from := recordSide(dst, d.dst, a.dstList), recordSide(src, d.src, a.srcList)
			countdown("record", load(d.count), func() {
				dst, src := to.pointer(), from.pointer()
				moveMasked(maskedWidth, masks[0], at(dst), at(src))
				for i := 1; i < len(masks); i++ {
					moveMasked(maskedWidth, masks[i], indexed(dst, dstAt[i]), indexed(src, srcAt[i]))
				}
				to.advance(1)
				from.advance(1)
			})
			RET() // it has used no upper halves
		})
	})
}

// recordSide returns the side of s at ptr, for one record at a time.
func recordSide(ptr reg.Register, s steps, listed bool) side {
	if listed {
		return side{ptr: ptr, list: load(s.list)}
	}
	return side{ptr: ptr, step: load(s.stride)}
}
