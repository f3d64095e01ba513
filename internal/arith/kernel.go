package arith

import (
	"math"
	"unsafe"

	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/kernel"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// A Kernel sets elements in one place from those in another. It is immutable.
type Kernel struct {
	op               Op
	dst, src         element.Format // of a number; for pairs, of the value
	pair             Pair           // if the elements are pairs
	dstSize, srcSize int            // of an element
	loop             loop           // which twin it has

	narrow, wide function // as in its routine, if it has one

	// A byte of dst takes as long as copying weight bytes. So one call takes at most
	// longest bytes of dst, which are whole elements.
	weight, longest int
}

// A function is the number by which callAssembly knows a function. 0 is none.
type function uint8

// A routine is the assembly of an operation. Its narrow function serves all tiers
// above Go. Its wide function, if it has one, serves long blocks on AVX-512.
// A routine on pairs is listed with their size in src as dst, and their value as src.
type routine struct {
	op           Op
	dst, src     element.Format
	narrow, wide function
}

// wideBlock is the size from which 64-byte vectors overlap little enough at a block's ends.
const wideBlock = 256

// ShortBlock is the most elements in a block that has a loop of its own.
const ShortBlock = 4

// HasShortLoops reports whether the current machine's kernels have loops for blocks
// of up to [ShortBlock] elements. Without them, single elements take less time.
func HasShortLoops() bool { return assemblyTakesSingles && machine.Current().Tier != machine.Go }

// One is the grid of a single block.
var One = nest.Grid{Items: nest.Dim{Count: 1}, Rows: nest.Dim{Count: 1}}

// Run applies k to each block of g in turn. A block is whole elements, and has
// size > 0 bytes in dst. It may share bytes with other blocks of dst, but with
// none of src, unless it is the very block that it is made from.
func (k *Kernel) Run(dst, src unsafe.Pointer, size int, g *nest.Grid) {
	k.RunWithin(dst, src, size, g, math.MaxUint)
}

// RunWithin is [Kernel.Run] for a grid whose listed items all lie within span
// bytes. If span is a few pages, one call of the assembly can take more items.
func (k *Kernel) RunWithin(dst, src unsafe.Pointer, size int, g *nest.Grid, span uint) {
	if k.isShort(size, g) {
		k.call(dst, src, size, g)
	} else {
		k.runInParts(dst, src, size, g, span)
	}
}

// Dense applies k to the consecutive elements that fill dst, which is not empty.
func (k *Kernel) Dense(dst, src []byte) {
	k.Block(unsafe.Pointer(&dst[0]), unsafe.Pointer(&src[0]), len(dst))
}

// Block is [Kernel.Run] for a single block.
func (k *Kernel) Block(dst, src unsafe.Pointer, size int) {
	if size <= k.longest {
		k.call(dst, src, size, &One)
	} else {
		k.runInParts(dst, src, size, &One, 0)
	}
}

// call runs the current machine's code for k on a grid that is within the limit of
// one call. Like [limit.Yield], it lets the runtime preempt the goroutine.
//
//go:noinline
func (k *Kernel) call(dst, src unsafe.Pointer, size int, g *nest.Grid) {
	tier := machine.Current().Tier
	if tier == machine.AVX512 && size < wideBlock {
		tier = machine.AVX2
	}
	switch {
	case tier == machine.AVX512 && k.wide != 0:
		callAssembly(k.wide, dst, src, size, g)
	case tier != machine.Go && k.narrow != 0 && (assemblyTakesSingles || size > k.dstSize):
		callAssembly(k.narrow, dst, src, size, g)
	case k.loop == copying:
		kernel.Blocks(tier, dst, src, size, g)
	case size == k.dstSize:
		k.twin(dst, src, g)
	default:
		k.twinOnBlocks(dst, src, size, g)
	}
}

// twinOnBlocks gives the twin, which takes single elements, each block as a row.
func (k *Kernel) twinOnBlocks(dst, src unsafe.Pointer, size int, g *nest.Grid) {
	elements := nest.Grid{Items: nest.Dim{Count: size / k.dstSize, Dst: k.dstSize, Src: k.srcSize}, Rows: g.Items}
	for i := range g.Rows.Count {
		d, s := g.Rows.At(i)
		k.twin(ptr.Add(dst, d), ptr.Add(src, s), &elements)
	}
}
