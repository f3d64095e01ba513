package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// An addressing says which sides of a copy find the items of a row through a list.
type addressing struct {
	name             string
	dstList, srcList bool
}

var addressings = []addressing{{"strided", false, false}, {"gather", false, true}, {"scatter", true, false}, {"listed", true, true}}

// A class is the sizes up to most that are not in the class before it, and the
// way to copy them.
type class struct {
	most  int // 0 for the last class
	how   method
	width int
}

type method int

const (
	exact  method = iota // one move
	masked               // one masked move
	triple               // one move and then one of half the width, as for three coordinates
	ends                 // two moves that overlap
	pairs                // four
	long                 // a loop
)

// AVX-512 has only the classes in which it beats AVX2.
var classes = map[tier][]class{
	avx2: {
		{1, exact, 1}, {2, exact, 2}, {3, ends, 2}, {4, exact, 4}, {7, ends, 4}, {8, exact, 8},
		{11, ends, 8}, {12, triple, 8}, {15, ends, 8}, {16, exact, 16}, {23, ends, 16}, {24, triple, 16}, {31, ends, 16},
		{32, exact, 32}, {64, ends, 32}, {128, pairs, 32}, {0, long, 32},
	},
	avx512: {{16, masked, 16}, {32, masked, 32}, {64, masked, 64}, {128, ends, 64}, {0, long, 64}},
}

// blocks emits the copy of equal blocks, with one loop for each size class.
func blocks(t tier, a addressing) {
	function(fmt.Sprint(a.name, t), "size int, loops uintptr")
	dst, src, size, g := param("dst"), param("src"), param("size"), loadGrid()
	bySize(size, classes[t], func(c class) {
		Commentf("up to %d bytes", c.most)
		b := blockLoop{addressing: a, class: c, tier: t, size: size}
		if c.how == masked {
			b.mask = lowMask(size)
		}
		b.emit(dst, src, g)
	})
}

// bySize emits a binary search for the class of size.
func bySize(size reg.Register, cs []class, emit func(class)) {
	if len(cs) == 1 {
		emit(cs[0])
		return
	}
	half := len(cs) / 2
	above := label(fmt.Sprint("above", cs[half-1].most))
	CMPQ(size, U32(cs[half-1].most))
	JA(above)
	bySize(size, cs[:half], emit)
	define(above)
	bySize(size, cs[half:], emit)
}

// A blockLoop is the loop for one class.
type blockLoop struct {
	addressing
	class
	tier tier
	size reg.Register
	mask reg.OpmaskVirtual
}

// A side is the source or destination within a row.
type side struct {
	ptr         reg.Register
	step, step3 reg.Register // if it is strided; the second is 3 steps
	list        reg.Register // if it is not
}

// block returns the address of block i < 4.
func (s side) block(i int) Mem {
	switch {
	case s.list != nil:
		return indexed(s.ptr, s.offset(i))
	case i == 0:
		return at(s.ptr)
	case i == 3:
		return indexed(s.ptr, s.step3)
	}
	return Mem{Base: s.ptr, Index: s.step, Scale: uint8(i)}
}

// offset loads entry i of the list.
func (s side) offset(i int) reg.Register {
	return load(at(s.list).Offset(8 * i))
}

// pointer returns a register that points to the first block.
func (s side) pointer() reg.Register {
	if s.list == nil {
		return s.ptr
	}
	p := s.offset(0)
	ADDQ(s.ptr, p)
	return p
}

// inTurn returns the addresses of any number of strided blocks, to be asked for
// in order. It moves the pointer on as it goes.
func (s side) inTurn(i int) Mem {
	if i > 0 && i%4 == 0 {
		s.advance(4)
	}
	return s.block(i % 4)
}

// strided returns the side with that pointer and stride.
func strided(ptr reg.Register, stride Op) side {
	s := side{ptr: ptr, step: load(stride), step3: GP64()}
	LEAQ(Mem{Base: s.step, Index: s.step, Scale: 2}, s.step3)
	return s
}

// advance moves on by 1, 2, 4 or 8 blocks.
func (s side) advance(n int) {
	if s.list != nil {
		ADDQ(U8(8*n), s.list)
	} else {
		LEAQ(Mem{Base: s.ptr, Index: s.step, Scale: uint8(n)}, s.ptr)
	}
}

func (b blockLoop) emit(dst, src reg.Register, g grid) {
	single := b.how == exact || b.how == masked || b.how == triple
	newSide := func(listed bool, step Mem) (s side) {
		if listed {
			return side{list: GP64()}
		}
		s.step = load(step)
		if single {
			s.step3 = GP64()
			LEAQ(Mem{Base: s.step, Index: s.step, Scale: 2}, s.step3)
		}
		return s
	}
	to, from := newSide(b.dstList, g.items.dst.stride), newSide(b.srcList, g.items.src.stride)

	g.eachRow(dst, src, func(dst, src, count reg.Register) {
		to.ptr, from.ptr = dst, src
		if b.dstList {
			MOVQ(g.items.dst.list, to.list)
		}
		if b.srcList {
			MOVQ(g.items.src.list, from.list)
		}
		step := func(blocks int) {
			for i := range blocks {
				b.copy(to, from, i)
			}
			to.advance(blocks)
			from.advance(blocks)
		}
		switch {
		case single:
			unrolled(count, 4, step)
		case b.how == ends: // a loop of one is so short that its speed depends on where it lies
			unrolled(count, 4, func(blocks int) {
				for range blocks {
					step(1)
				}
			})
		default:
			countdown("block", count, func() { step(1) })
		}
	})
}

func (b blockLoop) copy(to, from side, i int) {
	switch b.how {
	case exact:
		move(b.width, to.block(i), from.block(i))
	case masked:
		moveMasked(b.width, b.mask, to.block(i), from.block(i))
	case triple:
		dst, src := to.block(i), from.block(i)
		move(b.width, dst, src)
		move(b.width/2, dst.Offset(b.width), src.Offset(b.width))
	case ends:
		moveEnds(b.width, to.pointer(), from.pointer(), b.size)
	case pairs:
		moveEndPairs(b.width, to.pointer(), from.pointer(), b.size)
	case long:
		moveLong(b.tier, to.pointer(), from.pointer(), b.size)
	}
}

// streamBlocks emits the copy of rows of one block each, of at least 128 bytes,
// whose whole cache lines are stored past the caches.
func streamBlocks(t tier) {
	w := int(t)
	function(fmt.Sprint("stream", t), "size int, loops uintptr")
	g := loadGrid()
	g.eachRow(param("dst"), param("src"), func(dst, src, _ reg.Register) {
		// An ordinary store fetches its line, so none may touch a whole one.
		head, left := load(dst), param("size")
		NEGQ(head)
		ANDQ(U8(63), head)
		movePartialLine(dst, src, head)
		ADDQ(head, dst)
		ADDQ(head, src)
		SUBQ(head, left)
		line, next := label("line"), load(g.rows.src.stride)
		define(line)
		PREFETCHT0(indexed(src, next)) // the hardware does not foresee the jump to the next block
		for i := 0; i < 64; i += w {
			v := vector(w)
			moveVector(w, at(src).Offset(i), v)
			VMOVNTDQ(v, at(dst).Offset(i))
		}
		ADDQ(U8(64), dst)
		ADDQ(U8(64), src)
		SUBQ(U8(64), left)
		CMPQ(left, U8(64))
		JAE(line)
		movePartialLine(dst, src, left)
	})
}

// fence emits the wait for such stores.
func fence() {
	TEXT("fence", NOSPLIT, "func()")
	SFENCE()
	RET()
}

// movePartialLine copies size bytes, from none to 63.
func movePartialLine(dst, src, size reg.Register) {
	done := label("copied")
	TESTQ(size, size)
	JZ(done)
	bySize(size, []class{{1, exact, 1}, {3, ends, 2}, {7, ends, 4}, {15, ends, 8}, {31, ends, 16}, {63, ends, 32}}, func(c class) {
		blockLoop{class: c, size: size}.copy(side{ptr: dst}, side{ptr: src}, 0)
		JMP(done)
	})
	define(done)
}
