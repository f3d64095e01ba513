package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// A tiler emits the transpose of one tile, which loads a vector from each of its
// items and stores one of width bytes to each of its rows.
type tiler struct{ width, size int }

// tiles emits two transposes of a grid in tiles that store width bytes at a time.
// One walks along the rows, so that its stores are sequential. The other walks
// along the items, so that it uses up each line that it loads, and prefetches.
func tiles(width int) {
	eachTiler(fmt.Sprint("tilesByRow", width), "", width, func(t tiler, g grid) {
		eachTile(g.rows.count, t.rows(), func(row reg.Register) {
			src, dst, srcList := t.advance(load(argument("src")), g.rows.dst.list, row), load(argument("dst")), load(g.items.src.list)
			eachTile(g.items.count, t.items(), func(item reg.Register) {
				to := t.advance(load(dst), srcList, item)
				t.tile(lines{to.base, src.list}, lines{src.base, to.list})
			})
		})
	})
	eachTiler(fmt.Sprint("tilesByItem", width), ", ahead int", width, func(t tiler, g grid) {
		eachTile(g.items.count, t.items(), func(item reg.Register) {
			dst := t.advance(load(argument("dst")), g.items.src.list, item)
			src, later := param("src"), param("ahead")
			ADDQ(src, later)
			for i := range t.items() {
				PREFETCHT1(lines{later, dst.list}.at(i))
			}
			eachTile(g.rows.count, t.rows(), func(row reg.Register) {
				from := t.advance(load(src), g.rows.dst.list, row)
				t.tile(lines{dst.base, from.list}, lines{from.base, dst.list})
			})
		})
	})
}

// eachTiler emits a function that has a body for each size of element.
func eachTiler(name, params string, width int, body func(tiler, grid)) {
	function(name, "size int, loops uintptr"+params)
	sizes := map[int][]class{
		16: {{most: 1}, {most: 2}, {most: 4}, {most: 8}},
		32: {{most: 1}, {most: 2}, {most: 4}, {most: 8}, {most: 16}},
		64: {{most: 4}, {most: 8}, {most: 16}},
	}[width]
	g := loadGrid()
	bySize(param("size"), sizes, func(c class) {
		Commentf("elements of %d bytes", c.most)
		body(tiler{width, c.most}, g)
		leave()
	})
}

func (t tiler) items() int { return t.width / t.size }

func (t tiler) rows() int {
	if t.width == 64 {
		return t.items()
	}
	return 16 / t.size
}

func (t tiler) tile(dst, src lines) {
	if t.width == 64 {
		t.lineTile(dst, src)
	} else {
		t.laneTile(dst, src)
	}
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

// advance moves p on by i elements, and returns it with list moved on by i entries.
func (t tiler) advance(p reg.Register, list Op, i reg.Register) lines {
	entries := load(list)
	LEAQ(Mem{Base: p, Index: i, Scale: uint8(min(t.size, 8))}, p)
	if t.size == 16 {
		LEAQ(entry(p, i), p)
	}
	LEAQ(entry(entries, i), entries)
	return lines{p, entries}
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

// prefetch emits the loop that asks for the cache lines of listed blocks.
func prefetch() {
	TEXT("prefetch", NOSPLIT, "func(base uintptr, size int, offsets uintptr, count int)")
	base, size, offsets := param("base"), param("size"), param("offsets")
	countdown("block", param("count"), func() {
		p, line := load(at(offsets)), label("line")
		ADDQ(base, p)
		end := load(p)
		ADDQ(size, end)
		ANDQ(I8(-64), p)
		define(line)
		PREFETCHT1(at(p))
		ADDQ(U8(64), p)
		CMPQ(p, end)
		JB(line)
		ADDQ(U8(8), offsets)
	})
	RET()
}
