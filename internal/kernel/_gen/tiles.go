package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// A tiler emits the transpose of one tile, which loads a vector from each of its
// items and stores one of width bytes to each of its rows.
type tiler struct {
	width, size int
}

// tiles emits the transpose of a grid in tiles that store width bytes at a
// time. It walks along the rows, so that stores are sequential.
func tiles(width int) {
	function(fmt.Sprint("tiles", width), "size int, loops uintptr")
	sizes := map[int][]class{
		16: {{most: 1}, {most: 2}, {most: 4}, {most: 8}},
		32: {{most: 1}, {most: 2}, {most: 4}, {most: 8}, {most: 16}},
		64: {{most: 4}, {most: 8}, {most: 16}},
	}[width]
	g := loadGrid()
	bySize(param("size"), sizes, func(c class) {
		Commentf("elements of %d bytes", c.most)
		t := tiler{width, c.most}
		tile, rows := t.laneTile, 16/t.size
		if width == 64 {
			tile, rows = t.lineTile, 64/t.size
		}
		eachTile(g.rows.count, rows, func(row reg.Register) {
			src, dstList := t.advance(argument("src"), g.rows.dst.list, row)
			eachTile(g.items.count, width/t.size, func(item reg.Register) {
				dst, srcList := t.advance(argument("dst"), g.items.src.list, item)
				tile(lines{dst, dstList}, lines{src, srcList})
			})
		})
		leave()
	})
}

// eachTile runs body for every side of count lines. A remainder is covered by
// stepping back.
func eachTile(count Mem, side int, body func(first reg.Register)) {
	i, last, loop, done := GP64(), load(count), label("tile"), label("tiled")
	XORQ(i, i)
	SUBQ(U8(side), last)
	define(loop)
	body(i)
	ADDQ(U8(side), i)
	CMPQ(i, last)
	JBE(loop)
	CMPQ(i, count)
	JE(done)
	MOVQ(last, i)
	JMP(loop)
	define(done)
}

// advance returns base moved on by i elements, and list by i entries.
func (t tiler) advance(base, list Mem, i reg.Register) (_, _ reg.Register) {
	p, entries := load(base), load(list)
	LEAQ(Mem{Base: p, Index: i, Scale: uint8(min(t.size, 8))}, p)
	if t.size == 16 {
		LEAQ(entry(p, i), p)
	}
	LEAQ(entry(entries, i), entries)
	return p, entries
}

// lines is where the vectors of a tile lie on one side.
type lines struct{ base, list reg.Register }

func (l lines) at(i int) Mem { return indexed(l.base, load(at(l.list).Offset(8*i))) }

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

// lineTile transposes a tile that is a cache line wide on both sides.
func (t tiler) lineTile(dst, src lines) {
	side := 16 / t.size
	var bands [4][]reg.VecVirtual
	for b := range bands {
		for i := range side {
			v := ZMM()
			VMOVDQU64(src.at(b*side+i), v)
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
	t.store(dst, 0, out)
}

// laneTile transposes a tile that takes 16 bytes from each item. Where vectors
// have two lanes, the later half of the items goes through the high ones.
func (t tiler) laneTile(dst, src lines) {
	side := 16 / t.size
	item := func(i int) reg.VecVirtual {
		v := vector(t.width)
		if t.width == 16 {
			VMOVDQU(src.at(i), v)
			return v
		}
		VBROADCASTI128(src.at(i), v)
		VINSERTI128(U8(1), src.at(side+i), v, v)
		return v
	}
	if t.size > 1 {
		var items []reg.VecVirtual
		for i := range side {
			items = append(items, item(i))
		}
		t.store(dst, 0, transposeLanes(t.size, t.width, items))
		return
	}
	// Sixteen vectors of bytes would take every register. Pair them up into
	// eight of 2-byte elements, for eight rows at a time.
	for half := range 2 {
		var items []reg.VecVirtual
		for i := range side / 2 {
			items = append(items, interleave(1, t.width, half == 1, item(2*i), item(2*i+1)))
		}
		t.store(dst, half*side/2, transposeLanes(2, t.width, items))
	}
}

// store stores rows, from row first of the tile on.
func (t tiler) store(dst lines, first int, rows []reg.VecVirtual) {
	for i, v := range rows {
		moveVector(t.width, v, dst.at(first+i))
	}
}
