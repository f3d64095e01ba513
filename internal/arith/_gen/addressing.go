package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// A blockBody does one block.
type blockBody func(dst, src Mem)

// shortBlocks does a row of short blocks. They are too little work to hide general
// addressing, so each common way for the two sides to lie has a loop, which takes
// so many at a time. The general loop does the rest.
func (k *kernel) shortBlocks(name string, times int, body blockBody) {
	type addressing struct {
		name     string
		dst, src bool // is listed
	}
	ways := []addressing{{"strided", false, false}, {"dst_listed", true, false}}
	if k.short {
		ways = append(ways, addressing{"both_listed", true, true})
	}
	if k.op == "reverse" || k.op == "replace" && k.short { // memory is its src as often as its dst
		ways = append(ways, addressing{"src_listed", false, true})
	}
	rest, general := LabelRef(name+"_rest"), LabelRef(name+"_general")
	Label(name)
	CMPQ(count, U8(times))
	JB(general)
	LEAQ(Mem{Base: dstSide.listStep, Index: srcSide.listStep, Scale: 2}, reg.RAX)
	for _, way := range ways {
		other, listStep := LabelRef(name+"_not_"+way.name), map[bool]int{true: 8}
		CMPQ(reg.RAX, U8(listStep[way.dst]+2*listStep[way.src]))
		JNE(other)
		addressedLoop(name+"_"+way.name, way.dst, way.src, times, body)
		JMP(rest)
		Label(string(other))
	}
	JMP(general)
	Label(string(rest))
	ADDQ(U8(times), count)
	JZ(nextRow)
	eachItem(string(general), func() { body(Mem{Base: to}, Mem{Base: from}) })
	JMP(nextRow)
}

func addressedLoop(name string, dstListed, srcListed bool, times int, body blockBody) {
	dstSide.start(dstListed)
	srcSide.start(srcListed)
	SUBQ(U8(times), count)
	top := loop(name)
	for i := range times {
		body(dstSide.at(dstListed, i), srcSide.at(srcListed, i))
		dstSide.advance(dstListed, i, times)
		srcSide.advance(srcListed, i, times)
	}
	SUBQ(U8(times), count)
	JAE(top)
}

// start puts a stride in the scratch register.
func (s side) start(listed bool) {
	if !listed {
		MOVQ(Mem{Symbol: Symbol{Name: "grid_Items+dim_" + s.name}, Base: reg.RDX}, s.scratch)
	}
}

// at returns item i of a turn.
func (s side) at(listed bool, i int) Mem {
	if listed {
		MOVQ(Mem{Base: s.list, Disp: 8 * i}, s.scratch)
	} else if i%2 == 0 {
		return Mem{Base: s.base}
	}
	return Mem{Base: s.base, Index: s.scratch, Scale: 1}
}

// advance follows item i of a turn of so many.
func (s side) advance(listed bool, i, times int) {
	switch {
	case listed && i == times-1:
		ADDQ(U8(8*times), s.list)
	case !listed && i%2 == 1:
		LEAQ(Mem{Base: s.base, Index: s.scratch, Scale: 2}, s.base)
	}
}
