package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// A tiler emits the transpose of one tile, which loads a vector of width bytes
// from each of its items and stores one to each of its rows.
type tiler struct {
	width, size int
	stack       Mem // room for the vectors of a tile
}

// tiles emits two transposes of a grid in tiles that store width bytes at a time.
// One walks along the rows, so that its stores are sequential. The other walks
// along the items, so that it uses up each line that it loads, and prefetches.
func tiles(width int) {
	// Whatever is not needed for every tile is loaded anew, to spare registers.
	items, rows := func() Mem { return loadGrid().items.count }, func() Mem { return loadGrid().rows.count }
	eachTiler(fmt.Sprint("tilesByRow", width), "", width, func(t tiler) {
		listed := label("listed")
		CMPQ(loadGrid().rows.dst.list, U8(0))
		JNE(listed)
		t.matrix(items, rows)
		leave()
		define(listed)
		eitherWay(loadGrid().items.src.list, func(inner lookup) {
			eachTile(AllocLocal(8), AllocLocal(8), rows, t.side(), func(row reg.Register) {
				g := loadGrid()
				src := t.advance(param("src"), g.rows.dst.list, row)
				stores, loads := t.hoist(param("dst"), src.list, t.side()), inner(src.base, g.items.src)
				eachTile(GP64(), GP64(), items, t.side(), func(item reg.Register) { t.tile(stores(item), loads(item)) })
			})
		})
	})
	eachTiler(fmt.Sprint("tilesByItem", width), ", ahead, skew int", width, func(t tiler) {
		eachTile(AllocLocal(8), AllocLocal(8), items, t.side(), func(item reg.Register) {
			dst := t.advance(param("dst"), loadGrid().items.src.list, item)
			later := param("ahead")
			ADDQ(argument("src"), later)
			for phase := range min(t.side(), 4) {
				if phase > 0 {
					ADDQ(argument("skew"), later)
				}
				for i := phase; i < t.side(); i += 4 {
					PREFETCHT1(lines{later, dst.list}.at(i))
				}
			}
			loads := t.hoist(param("src"), dst.list, t.side())
			stores := byStride(dst.base, loadGrid().rows.dst)
			eachTile(GP64(), GP64(), rows, t.side(), func(row reg.Register) { t.tile(stores(row), loads(row)) })
		})
	})
}

// matrix emits the walk along the rows where both sides have a stride.
func (t tiler) matrix(items, rows func() Mem) {
	dstStride, srcStride := load(loadGrid().rows.dst.stride), load(loadGrid().items.src.stride)
	eachTile(AllocLocal(8), AllocLocal(8), rows, t.side(), func(row reg.Register) {
		dst, src := load(row), param("src")
		IMULQ(dstStride, dst)
		ADDQ(argument("dst"), dst)
		t.step(src, row)
		eachTile(GP64(), GP64(), items, t.side(), func(item reg.Register) {
			to, from := load(dst), load(item)
			t.step(to, item)
			IMULQ(srcStride, from)
			ADDQ(src, from)
			t.tile(everyLine(to, dstStride), everyLine(from, srcStride))
		})
	})
}

// A lookup returns the addresses of a tile's lines on one side, for any first line.
type lookup func(base reg.Register, s steps) func(first reg.Register) func(line int) Mem

func byStride(base reg.Register, s steps) func(reg.Register) func(int) Mem {
	stride := load(s.stride)
	return func(first reg.Register) func(int) Mem {
		p := load(first)
		IMULQ(stride, p)
		ADDQ(base, p)
		return everyLine(p, stride)
	}
}

func byList(base reg.Register, s steps) func(reg.Register) func(int) Mem {
	list := load(s.list)
	return func(first reg.Register) func(int) Mem {
		return func(i int) Mem { return indexed(base, load(entry(list, first).Offset(8*i))) }
	}
}

// eitherWay emits body twice, and a branch on whether the lines that the inner loop
// goes through have a list. A stride spares half of all loads.
func eitherWay(list Mem, body func(lookup)) {
	listed := label("listed")
	CMPQ(list, U8(0))
	JNE(listed)
	body(byStride)
	leave()
	define(listed)
	body(byList)
}

// everyLine returns the addresses of lines that lie stride apart from p on. They
// are asked for in order, within each half of a tile of 32 bytes.
func everyLine(p, stride reg.Register) func(line int) Mem {
	pairs := map[int]reg.Register{0: p}
	return func(i int) Mem {
		if pairs[i/2] == nil {
			pairs[i/2] = GP64()
			if before := pairs[i/2-1]; before != nil {
				LEAQ(Mem{Base: before, Index: stride, Scale: 2}, pairs[i/2])
			} else {
				IMUL3Q(U32(i), stride, pairs[i/2])
				ADDQ(p, pairs[i/2])
			}
		}
		if i%2 == 1 {
			return indexed(pairs[i/2], stride)
		}
		return at(pairs[i/2])
	}
}

// eachTiler emits a function that has a body for each size of element.
func eachTiler(name, params string, width int, body func(tiler)) {
	function(name, "size int, loops uintptr"+params)
	Attributes(0) // its frame may need the stack to grow
	stack := AllocLocal(32 * 32)
	sizes := map[int][]class{
		16: {{most: 1}, {most: 2}, {most: 4}, {most: 8}},
		32: {{most: 1}, {most: 2}, {most: 4}, {most: 8}, {most: 16}},
		64: {{most: 4}, {most: 8}, {most: 16}},
	}[width]
	bySize(param("size"), sizes, func(c class) {
		Commentf("elements of %d bytes", c.most)
		body(tiler{width, c.most, stack})
		leave()
	})
}

func (t tiler) side() int { return t.width / t.size }

func (t tiler) tile(dst, src func(i int) Mem) {
	if t.width == 64 {
		t.lineTile(dst, src)
	} else {
		t.laneTile(dst, src)
	}
}

// eachTile runs body for every side of count lines, with its state in the given
// registers or variables. A remainder is covered by stepping back.
func eachTile(i, last Op, count func() Mem, side int, body func(first reg.Register)) {
	loop, done := label("tile"), label("tiled")
	inRegister := func(x Op) reg.Register {
		if r, ok := x.(reg.Register); ok {
			return r
		}
		return load(x)
	}
	MOVQ(U32(0), i)
	MOVQ(load(count()), last)
	SUBQ(U8(side), last)
	define(loop)
	body(inRegister(i))
	ADDQ(U8(side), i)
	CMPQ(inRegister(i), last)
	JBE(loop)
	CMPQ(inRegister(i), count())
	JE(done)
	MOVQ(inRegister(last), i)
	JMP(loop)
	define(done)
}

// hoist returns the addresses of n lines, whose offsets from base begin at list,
// from any element on. As far as registers allow, it looks them up only once.
func (t tiler) hoist(base, list reg.Register, n int) func(first reg.Register) func(line int) Mem {
	if n > 8 {
		return func(first reg.Register) func(int) Mem {
			p := load(base)
			t.step(p, first)
			return lines{p, list}.at
		}
	}
	pointers := make([]reg.Register, n)
	for i := range pointers {
		pointers[i] = load(at(list).Offset(8 * i))
		ADDQ(base, pointers[i])
	}
	return func(first reg.Register) func(int) Mem {
		if t.size > 8 { // there is no such scale
			first = load(first)
			ADDQ(first, first)
		}
		return func(i int) Mem { return Mem{Base: pointers[i], Index: first, Scale: uint8(min(t.size, 8))} }
	}
}

// step moves p on by i elements.
func (t tiler) step(p, i reg.Register) {
	for done := 0; done < t.size; done += 8 {
		LEAQ(Mem{Base: p, Index: i, Scale: uint8(min(t.size, 8))}, p)
	}
}

// advance moves p on by i elements, and returns it with list moved on by i entries.
func (t tiler) advance(p reg.Register, list Op, i reg.Register) lines {
	entries := load(list)
	t.step(p, i)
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
func (t tiler) lineTile(dst, src func(i int) Mem) {
	side := 16 / t.size
	var bands [4][]reg.VecVirtual
	for b := range bands {
		for i := range side {
			v := ZMM()
			VMOVDQU64(src(b*side+i), v)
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

// laneTile transposes a tile of one or two lanes a side. Its rows fall into bands,
// each of which is then a square in every lane of a few vectors.
func (t tiler) laneTile(dst, src func(i int) Mem) {
	size := max(t.size, 2)
	each := 16 / size
	bands := make([][]reg.VecVirtual, t.side()/each)
	// The first vectors of the later bands wait on the stack, where registers run out.
	held := 14
	if t.size == 1 {
		held = 10 // loading takes four more
	}
	spills := func(band, i int) bool { return band*each+each-1-i >= held }
	var waiting reg.GPVirtual
	slot := func(band, i int) Mem { return at(waiting).Offset(((band-1)*each + i) * t.width) }
	if t.side() > held {
		waiting = GP64()
		LEAQ(t.stack.Offset(t.width-1), waiting)
		ANDQ(I8(-t.width), waiting)
	}
	for i := range each {
		for band, v := range t.loadBands(src, i) {
			if spills(band, i) {
				VMOVDQU(v, slot(band, i))
			}
			bands[band] = append(bands[band], v)
		}
	}
	for band, vectors := range bands {
		for i := range vectors {
			if spills(band, i) {
				vectors[i] = vector(t.width)
				VMOVDQU(slot(band, i), vectors[i])
			}
		}
		t.store(dst, band*each, transposeLanes(size, t.width, vectors))
	}
}

// loadBands returns vector i of each band. Sixteen vectors of bytes would take
// every register, so pairs of items are interleaved into elements of 2 bytes.
func (t tiler) loadBands(src func(i int) Mem, i int) (bands []reg.VecVirtual) {
	if t.size > 1 {
		return t.loadLanes(src, i)
	}
	even, odd := t.loadLanes(src, 2*i), t.loadLanes(src, 2*i+1)
	for k := range even {
		bands = append(bands, interleave(1, t.width, false, even[k], odd[k]), interleave(1, t.width, true, even[k], odd[k]))
	}
	return bands
}

// loadLanes returns a vector for each lane of item i. Its high lane is that of
// the item half a tile later. Loading whole vectors and exchanging their lanes is
// faster than loading lanes, since loads and stores are what bounds a tile.
func (t tiler) loadLanes(src func(i int) Mem, i int) []reg.VecVirtual {
	early := vector(t.width)
	VMOVDQU(src(i), early)
	if t.width == 16 {
		return []reg.VecVirtual{early}
	}
	late, low, high := YMM(), YMM(), YMM()
	VMOVDQU(src(i+t.side()/2), late)
	VINSERTI128(U8(1), late.AsX(), early, low)
	VPERM2I128(U8(0x31), late, early, high)
	return []reg.VecVirtual{low, high}
}

// store stores rows, from row first of the tile on.
func (t tiler) store(dst func(i int) Mem, first int, rows []reg.VecVirtual) {
	for i, v := range rows {
		moveVector(t.width, v, dst(first+i))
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
