package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// The offsets of the fields of the Go type matrix.
const (
	matrixRows = 8 * iota
	matrixCols
	matrixDstStride
	matrixSrcStride
	matrixSize
	matrixAhead
)

// A tiler emits the transpose of one tile of size-byte elements.
type tiler struct {
	size                 int
	dstStride, srcStride reg.Register
	ahead                reg.Register
	streaming            bool
}

// transposeTiles emits the transpose of a matrix of whole tiles. With AVX-512 a
// tile is a cache line wide on both sides, and can be stored past the caches.
// With AVX2 it is 16 bytes of each source row and 32 of each destination row.
func transposeTiles(t tier) {
	params, sizes := "x uintptr", []class{{most: 1}, {most: 2}, {most: 4}, {most: 8}, {most: 16}}
	if t == avx512 {
		params, sizes = "x uintptr, streaming bool", sizes[2:]
	}
	dst, src := function(fmt.Sprint("transpose", t), params)
	x := at(param("x"))
	dstStride, srcStride := load(x.Offset(matrixDstStride)), load(x.Offset(matrixSrcStride))
	var ahead reg.Register
	if t == avx512 {
		ahead = load(x.Offset(matrixAhead))
	}

	emit := func(streaming bool) {
		bySize(load(x.Offset(matrixSize)), sizes, func(c class) {
			Commentf("elements of %d bytes", c.most)
			tiler{c.most, dstStride, srcStride, ahead, streaming}.matrix(t, dst, src, x)
		})
	}
	if t == avx512 {
		cached := label("cached")
		flag := Load(Param("streaming"), GP8())
		TESTB(flag, flag)
		JZ(cached)
		emit(true)
		place(cached)
	}
	emit(false)
}

// matrix walks down each column of tiles, so that stores are sequential.
func (t tiler) matrix(tr tier, dst, src reg.Register, x Mem) {
	tile, rows, cols := t.lineTile, 64/t.size, 64/t.size
	if tr == avx2 {
		tile, rows, cols = t.laneTile, 32/t.size, 16/t.size
	}
	colsLeft, column, down := load(x.Offset(matrixCols)), label("column"), label("down")
	place(column)
	to, from, rowsLeft := load(dst), load(src), load(x.Offset(matrixRows))
	place(down)
	tile(to, from)
	ADDQ(U8(rows*t.size), to)
	SUBQ(U8(rows), rowsLeft)
	JNZ(down)

	step := GP64()
	IMUL3Q(U32(cols), t.dstStride, step)
	ADDQ(step, dst)
	ADDQ(U8(cols*t.size), src)
	SUBQ(U8(cols), colsLeft)
	JNZ(column)
	if t.streaming {
		SFENCE()
	}
	leave()
}

// interleave returns the low or high halves of each lane of a and b,
// interleaved by elements of size bytes.
func interleave(size, width int, high bool, a, b reg.VecVirtual) reg.VecVirtual {
	ops := map[int][2]func(...Op){
		1: {VPUNPCKLBW, VPUNPCKHBW}, 2: {VPUNPCKLWD, VPUNPCKHWD},
		4: {VPUNPCKLDQ, VPUNPCKHDQ}, 8: {VPUNPCKLQDQ, VPUNPCKHQDQ},
	}[size]
	out := vector(width)
	if high {
		ops[1](b, a, out)
	} else {
		ops[0](b, a, out)
	}
	return out
}

// transposeLanes transposes the square that 16/size vectors hold in each
// 16-byte lane, with one perfect shuffle for each bit of a row number.
func transposeLanes(size, width int, rows []reg.VecVirtual) []reg.VecVirtual {
	half := len(rows) / 2
	for n := len(rows); n > 1; n /= 2 {
		var next []reg.VecVirtual
		for i := range half {
			next = append(next,
				interleave(size, width, false, rows[i], rows[i+half]),
				interleave(size, width, true, rows[i], rows[i+half]))
		}
		rows = next
	}
	return rows
}

// lineTile transposes an AVX-512 tile, and moves src down to the next.
func (t tiler) lineTile(dst, src reg.Register) {
	side := 16 / t.size
	var bands [4][]reg.VecVirtual
	for b := range bands {
		for range side {
			v := ZMM()
			VMOVDQU64(at(src), v)
			PREFETCHT1(indexed(src, t.ahead))
			ADDQ(t.srcStride, src)
			bands[b] = append(bands[b], v)
		}
		bands[b] = transposeLanes(t.size, 64, bands[b])
	}

	// What is left is to transpose the lanes themselves, four by four.
	lanes := func(pick uint8, a, b reg.VecVirtual) reg.VecVirtual {
		v := ZMM()
		VSHUFI64X2(U8(pick), b, a, v)
		return v
	}
	const even, odd = 0x88, 0xdd
	out := make([]reg.VecVirtual, 4*side)
	for i := range side {
		for parity, pick := range []uint8{even, odd} {
			upper, lower := lanes(pick, bands[0][i], bands[1][i]), lanes(pick, bands[2][i], bands[3][i])
			out[parity*side+i], out[(parity+2)*side+i] = lanes(even, upper, lower), lanes(odd, upper, lower)
		}
	}
	t.store(64, load(dst), out)
}

// laneTile transposes an AVX2 tile, and moves src down to the next. The upper
// half of the tile goes through the low lanes, and the lower through the high.
func (t tiler) laneTile(dst, src reg.Register) {
	side := 16 / t.size
	half, to := GP64(), load(dst)
	IMUL3Q(U32(side), t.srcStride, half)
	row := func(from reg.Register) reg.VecVirtual {
		v := YMM()
		VBROADCASTI128(at(from), v)
		VINSERTI128(U8(1), indexed(from, half), v, v)
		ADDQ(t.srcStride, from)
		return v
	}

	if t.size > 1 {
		var rows []reg.VecVirtual
		for range side {
			rows = append(rows, row(src))
		}
		t.store(32, to, transposeLanes(t.size, 32, rows))
		ADDQ(half, src)
		return
	}
	// Sixteen rows of bytes would take every register. Pair them up into eight
	// rows of 2-byte elements, for eight columns at a time.
	for _, high := range []bool{false, true} {
		from := load(src)
		var rows []reg.VecVirtual
		for range side / 2 {
			rows = append(rows, interleave(1, 32, high, row(from), row(from)))
		}
		t.store(32, to, transposeLanes(2, 32, rows))
	}
	LEAQ(Mem{Base: src, Index: half, Scale: 2}, src)
}

// store stores rows from dst on, and moves dst past them.
func (t tiler) store(width int, dst reg.Register, rows []reg.VecVirtual) {
	for _, v := range rows {
		if t.streaming {
			VMOVNTDQ(v, at(dst))
		} else {
			moveVector(width, v, at(dst))
		}
		ADDQ(t.dstStride, dst)
	}
}
