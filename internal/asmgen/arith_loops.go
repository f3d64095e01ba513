package main

import (
	"math/bits"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // Reads as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // Likewise.
	"github.com/mmcloughlin/avo/reg"
)

// A routine is one operation of the table on one format, or a cast.
type routine struct {
	*operation
	name     string
	dst, src format
	size     reg.Register // the bytes that a block has in dst, while the routine is emitted
}

// tiers returns the tiers that r is written for. Pairs need the blends of AVX2.
func (r *routine) tiers() []tier {
	if r.dst.kind == "Pair" {
		return []tier{avx2}
	}
	return []tier{avx2, avx512}
}

// computed returns the format in which r computes.
func (r *routine) computed() format {
	switch {
	case r.dst != r.src:
		return r.dst
	case r.dst == float16s || r.dst == bfloat16s:
		return float32s
	case r.dst == complex64s:
		return complex128s
	}
	return r.dst
}

// laneSize returns the size of the widest form that an element takes on its way.
func (r *routine) laneSize() int {
	if r.dst != r.src {
		return max(r.dst.size, r.src.size, float32s.size)
	}
	return r.computed().size
}

// fixedLengths returns the numbers of elements for which a block has a loop of its own.
func (r *routine) fixedLengths() []int {
	switch {
	case r.bytewise:
		return []int{1, 2, 4, 8}
	case r.common && r.dst.size <= 8:
		return []int{1, 2, 3, 4} // up to arith.ShortBlock
	}
	return []int{1}
}

// ways returns the addressings for which short blocks have a loop of their own.
func (r *routine) ways() []addressing {
	strided, gather, scatter, listed := addressings[0], addressings[1], addressings[2], addressings[3]
	switch {
	case r.op == "reverse": // the user's memory is its src as often as its dst
		return []addressing{strided, scatter, gather, listed}
	case r.common:
		return []addressing{strided, scatter, listed}
	}
	return []addressing{strided, scatter}
}

// emit emits r for one tier. The function for AVX-512 gets only long blocks.
func (r *routine) emit(t tier) {
	function(r.name+t.String(), "size int, loops uintptr")
	r.size = param("size")
	if clear(inRegisters); r.holds != nil {
		vectors{t, int(t)}.hold(r.holds(r.dst.size))
	}
	whole := lanes{t, int(t) / r.laneSize()}
	eachRowOfItems(func(row itemLoop) {
		long := label("long")
		if t == avx2 {
			r.shortBlocks(row, whole, long)
		}
		row.general(long, func(dst, src reg.Register) { r.longBlock(whole, dst, src) })
	}, leave)
}

// shortBlocks emits a test of the size and a loop for each class of short blocks.
// For the other blocks, which have at least a whole vector, it jumps to long.
func (r *routine) shortBlocks(row itemLoop, whole lanes, long LabelRef) {
	var loops []func()
	when := func(jump func(Op), size int, loop func(start LabelRef)) {
		start := label("class")
		CMPQ(r.size, U8(size))
		jump(start)
		loops = append(loops, func() { loop(start) })
	}
	for _, n := range r.fixedLengths() {
		turn := 2
		if r.common && n == 1 {
			turn = 4
		}
		when(JEQ, n*r.dst.size, func(start LabelRef) {
			row.short(start, r.ways(), turn, func(dst, src Mem) { r.fixedBlock(n, whole.n, dst, src) })
		})
	}
	if whole.n > len(r.fixedLengths())+1 {
		when(JB, whole.n*r.dst.size, func(start LabelRef) {
			row.general(start, func(dst, src reg.Register) { r.partialVector(whole.n, dst, src) })
		})
	}
	if r.common {
		when(JBE, 2*int(avx2), func(start LabelRef) {
			row.short(start, r.ways(), 2, func(dst, src Mem) { r.twoVectors(whole, dst, src) })
		})
	}
	JMP(long)
	for _, loop := range loops {
		loop()
		JMP(row.done)
	}
}

// fixedBlock does a block of n elements, at most most of them in a step.
func (r *routine) fixedBlock(n, most int, dst, src Mem) {
	for done := 0; done < n; {
		step := min(1<<(bits.Len(uint(n-done))-1), most)
		r.step(lanes{avx2, step}, dst.Offset(done*r.dst.size), src.Offset(done*r.src.size))()
		done += step
	}
}

// twoVectors does a block of one to two vectors, for a routine that keeps the size
// of its elements. The two may overlap, so both are computed before either is stored.
func (r *routine) twoVectors(l lanes, dst, src Mem) {
	lastVector := func(block Mem) Mem {
		if block.Index != nil {
			p := GP64()
			LEAQ(block, p)
			block = at(p)
		}
		return indexed(block.Base, r.size).Offset(-int(l.tier))
	}
	storeFirst, storeLast := r.step(l, dst, src), r.step(l, lastVector(dst), lastVector(src))
	storeFirst()
	storeLast()
}

// longBlock does a block of at least a vector. The first and the last vector are
// computed before the others and stored after them, so they may overlap the others.
// That leaves no tail, and lets the vectors between them be aligned in dst:
//
//	block    |--------------------------------------|
//	ends     [ first  ]                    [  last  ]
//	aligned        [        ][        ][        ]
func (r *routine) longBlock(l lanes, dst, src reg.Register) {
	dstStep, srcStep, ends := l.n*r.dst.size, l.n*r.src.size, label("ends")
	storeFirst := r.step(l, at(dst), at(src))
	storeLast := r.step(l, indexed(dst, r.size).Offset(-dstStep), r.inSrc(src, r.size).Offset(-srcStep))
	CMPQ(r.size, U32(2*dstStep))
	JBE(ends)

	done := load(dst) // bytes of dst
	NOTQ(done)
	ANDQ(U8(dstStep-1), done)
	INCQ(done)
	ANDQ(I8(-r.dst.size), done)        // an element itself may lie anywhere
	for _, turn := range []int{4, 1} { // a loop of fewer is so short that its speed depends on where it lies
		top, rest, limit := label("vectors"), label("rest"), GP64()
		LEAQ(at(r.size).Offset(-turn*dstStep), limit)
		CMPQ(done, limit)
		JGE(rest)
		define(top)
		from := r.inSrc(src, done)
		for i := range turn {
			r.step(l, indexed(dst, done).Offset(i*dstStep), from.Offset(i*srcStep))()
		}
		ADDQ(U32(turn*dstStep), done)
		CMPQ(done, limit)
		JLT(top)
		define(rest)
	}
	define(ends)
	storeFirst()
	storeLast()
}

// inSrc returns the address in the block at src that corresponds to an offset in dst.
func (r *routine) inSrc(src, offset reg.Register) Mem {
	if r.src.size >= r.dst.size {
		return Mem{Base: src, Index: offset, Scale: uint8(r.src.size / r.dst.size)}
	}
	scaled := load(offset)
	SHRQ(U8(bits.TrailingZeros(uint(r.dst.size/r.src.size))), scaled)
	return indexed(src, scaled)
}

// partialVector does a block of fewer than n elements, with a step for each bit of its size.
func (r *routine) partialVector(n int, dst, src reg.Register) {
	for n /= 2; n > 0; n /= 2 {
		skip := label("skip")
		TESTQ(U32(n*r.dst.size), r.size)
		JZ(skip)
		r.step(lanes{avx2, n}, at(dst), at(src))()
		if n > 1 {
			ADDQ(U8(n*r.dst.size), dst)
			ADDQ(U8(n*r.src.size), src)
		}
		define(skip)
	}
}

// step computes the elements of l, and returns the function that stores them. A step
// that the operation's scalar does has to be stored before the next is computed.
func (r *routine) step(l lanes, dst, src Mem) (store func()) {
	if size := l.n * r.dst.size; r.scalar != nil && size <= 8 && (l.n == 1 || r.bytewise) {
		map[int]func(_, _ Op){1: MOVBLZX, 2: MOVWLZX, 4: MOVL, 8: MOVQ}[size](src, accumulator(max(size, 4)))
		return func() { r.scalar(size, dst) }
	}
	f := r.computed()
	var x Op
	if !r.overwrites {
		x = l.cast(f, r.dst, l.load(r.dst, dst))
	}
	y := l.cast(f, r.src, l.load(r.src, src))
	result := l.cast(r.dst, f, r.formula(l.of(f.size), f.size, x, y))
	return func() { storeBytes(l.n*r.dst.size, result, dst) }
}
