package main

import (
	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// A dim is the fields of a nest.Dim.
type dim struct {
	count    Mem
	dst, src steps
}

// steps is one side of a dim.
type steps struct{ stride, list Mem }

func dimAt(base reg.Register, prefix string) dim {
	f := func(name string) Mem { return field(base, prefix+"dim_"+name) }
	return dim{f("Count"), steps{f("Dst"), f("DstList")}, steps{f("Src"), f("SrcList")}}
}

// A grid is the fields of a nest.Grid.
type grid struct{ items, rows dim }

func loadGrid() grid {
	g := param("loops")
	return grid{items: dimAt(g, "grid_Items+"), rows: dimAt(g, "grid_Rows+")}
}

// A rowBody does count items from dst and src on. It may change all three registers.
type rowBody func(dst, src, count reg.Register)

// eachRow emits body for each row, and then the return from the function. It changes
// dst and src. If they lie in memory, the loop keeps no register but the grid's.
func (g grid) eachRow(dst, src Op, body rowBody) { g.eachRowThen(dst, src, body, leave) }

// eachRowThen is eachRow with exit in place of the usual return.
func (g grid) eachRowThen(dst, src Op, body rowBody, exit func()) {
	var left Op
	if IsMem(dst) {
		left = local(g.rows.count)
	} else {
		left = load(g.rows.count)
	}
	to, from := GP64(), GP64()
	listed, found := label("listed"), label("found")
	countdown("row", left, func() {
		MOVQ(dst, to)
		MOVQ(src, from)
		lists := load(g.rows.dst.list)
		ORQ(g.rows.src.list, lists)
		JNZ(listed)
		define(found)
		body(to, from, load(g.items.count))
		add(g.rows.dst.stride, dst)
		add(g.rows.src.stride, src)
	})
	exit()

	// Out of line, so that strided rows take no jump.
	define(listed)
	row := load(g.rows.count)
	SUBQ(left, row)
	g.rows.dst.addEntry(row, to)
	g.rows.src.addEntry(row, from)
	JMP(found)
}

// addEntry adds entry i of the list to p, if there is a list.
func (s steps) addEntry(i, p reg.Register) {
	list, none := load(s.list), label("strided")
	TESTQ(list, list)
	JZ(none)
	ADDQ(entry(list, i), p)
	define(none)
}
