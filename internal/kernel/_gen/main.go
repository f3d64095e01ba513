// Command _gen writes the amd64 assembly of package kernel. Run it with
// go generate there. Each function's Go twin is in portable.go.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego,!race")
	for _, t := range []tier{avx2, avx512} {
		for _, a := range []addressing{strided, gather, scatter} {
			blocks(t, a)
		}
		streamBlocks(t)
		ragged(t, pack)
		ragged(t, unpack)
		transposeTiles(t)
		swap(t)
	}
	permute(pack)
	permute(unpack)
	shuffle()
	Generate()
}

// A tier is an instruction set, named by the bytes in its vectors.
type tier int

const (
	avx2   tier = 32
	avx512 tier = 64
)

func (t tier) String() string {
	if t == avx512 {
		return "AVX512"
	}
	return "AVX2"
}

type direction string

const (
	pack   direction = "Pack"
	unpack direction = "Unpack"
)

// function starts a function whose first arguments are dst and src.
func function(name, params string) (dst, src reg.Register) {
	TEXT(name, NOSPLIT, "func(dst, src uintptr, "+params+")")
	labels = 0
	return param("dst"), param("src")
}

func param(name string) reg.Register { return Load(Param(name), GP64()) }

var labels int

// label returns a new label of the current function.
func label(name string) LabelRef {
	labels++
	return LabelRef(fmt.Sprintf("%s_%d", name, labels))
}

func place(l LabelRef) { Label(string(l)) }

func at(base reg.Register) Mem { return Mem{Base: base} }

func indexed(base, index reg.Register) Mem { return Mem{Base: base, Index: index, Scale: 1} }

// load returns a new register that holds x.
func load(x Op) reg.GPVirtual {
	r := GP64()
	MOVQ(x, r)
	return r
}

// countdown repeats body n > 0 times, and uses n up.
func countdown(name string, n reg.Register, body func()) {
	loop := label(name)
	place(loop)
	body()
	DECQ(n)
	JNZ(loop)
}

// byFours emits step(4) for as long as that many of n are left, and step(1) for
// each of the rest. It uses n up.
func byFours(n reg.Register, step func(items int)) {
	by4, rest, done := label("by4"), label("rest"), label("done")
	SUBQ(U8(4), n)
	JB(rest)
	place(by4)
	step(4)
	SUBQ(U8(4), n)
	JAE(by4)
	place(rest)
	ADDQ(U8(4), n)
	JZ(done)
	countdown("by1", n, func() { step(1) })
	place(done)
}

// leave returns to Go code, which runs slowly while upper vector halves are dirty.
func leave() {
	VZEROUPPER()
	RET()
}

// A nest mirrors the Go type of that name.
type nest struct {
	count, dstStep, srcStep, rows, dstRow, srcRow Mem

	fenced bool // its body has streaming stores
}

func loadNest() nest {
	p := at(param("loop"))
	return nest{p, p.Offset(8), p.Offset(16), p.Offset(24), p.Offset(32), p.Offset(40), false}
}

// eachRow runs body for each row, with pointers and a count that it may use
// up, and then returns from the function.
func (n nest) eachRow(dst, src reg.Register, body func(dst, src, count reg.Register)) {
	countdown("row", load(n.rows), func() {
		body(load(dst), load(src), load(n.count))
		ADDQ(n.dstRow, dst)
		ADDQ(n.srcRow, src)
	})
	if n.fenced {
		SFENCE()
	}
	leave()
}

// eachItem runs body for each item of each row, and then returns from the function.
func (n nest) eachItem(dst, src reg.Register, body func(dst, src reg.Register)) {
	dstStep, srcStep := load(n.dstStep), load(n.srcStep)
	n.eachRow(dst, src, func(dst, src, count reg.Register) {
		countdown("item", count, func() {
			body(dst, src)
			ADDQ(dstStep, dst)
			ADDQ(srcStep, src)
		})
	})
}
