package arith

import (
	"math"
	"unsafe"

	"github.com/ddt/ddt/internal/limit"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// A Kernel sets elements in one place from those in another. It is immutable.
type Kernel struct {
	dstSize, srcSize int // of the elements that the twin takes
	twin             twin
	copies           bool // it only copies, so the runtime can do its long blocks

	vector vectorCode
	// One call of that takes up to longest bytes of dst, each of which has byteReach.
	longest, byteReach int
}

// A twin defines a kernel on a grid of single elements.
type twin func(dst, src unsafe.Pointer, g *nest.Grid)

// A blockFunc is a kernel in assembly, on a grid of blocks with size bytes in dst.
type blockFunc func(dst, src unsafe.Pointer, size int, g *nest.Grid)

// vectorCode is the assembly of a kernel. Where there is any, narrow serves all
// tiers above Go, and wide, if not nil, long blocks on AVX-512.
type vectorCode struct{ narrow, wide blockFunc }

// wideBlock is the size from which 64-byte vectors overlap little enough at its ends.
const wideBlock = 256

// ShortBlock is the most elements in a block that has a loop of its own.
const ShortBlock = 4

// HasShortLoops reports whether the current machine's kernels have such loops.
// Without them, single elements take less time than blocks of a few.
func HasShortLoops() bool { return vectorsTakeSingles && machine.Current().Tier != machine.Go }

// longCopy is the size from which a block pays for a call of copy.
const longCopy = 32

// One is the grid of a single block.
var One = nest.Grid{Items: nest.Dim{Count: 1}, Rows: nest.Dim{Count: 1}}

// Run applies k to each block of g in turn. A block is whole elements, and has
// size > 0 bytes in dst. It may share bytes with other blocks of dst, but with
// none of src, unless it is the very block that it is made from.
func (k *Kernel) Run(dst, src unsafe.Pointer, size int, g *nest.Grid) {
	k.RunWithin(dst, src, size, g, math.MaxUint)
}

// RunWithin is [Kernel.Run] for a grid whose listed items all lie within span
// bytes. If that is a few pages, a call can take more of them.
func (k *Kernel) RunWithin(to, from unsafe.Pointer, size int, grid *nest.Grid, span uint) {
	dst, src, g := Unescaped(to), Unescaped(from), unescapedGrid(grid)
	switch f := k.assembly(size); {
	case f == nil:
		k.runTwin(dst, src, size, g)
	case g.Rows.Count == 1 && g.Items.Count <= maxReach/pageSize && size <= k.longest/(maxReach/pageSize):
		f(dst, src, size, g)
	default:
		k.runBounded(f, dst, src, size, g, span)
	}
}

// Dense applies k to the consecutive elements that fill dst, which is not empty.
func (k *Kernel) Dense(dst, src []byte) {
	k.Block(unsafe.Pointer(&dst[0]), unsafe.Pointer(&src[0]), len(dst))
}

// Block is [Kernel.Run] for a single block.
func (k *Kernel) Block(dst, src unsafe.Pointer, size int) {
	if f := k.assembly(size); f != nil && size <= k.longest {
		f(Unescaped(dst), Unescaped(src), size, &One)
	} else {
		k.Run(dst, src, size, &One)
	}
}

// assembly returns the current machine's for blocks of that size, or nil.
func (k *Kernel) assembly(size int) blockFunc {
	switch tier := machine.Current().Tier; {
	case tier == machine.Go || !vectorsTakeSingles && size == k.dstSize:
		return nil
	case tier == machine.AVX512 && size >= wideBlock && k.vector.wide != nil:
		return k.vector.wide
	}
	return k.vector.narrow
}

// Unescaped returns p, for a call of a function value that does not keep it. The
// compiler assumes the opposite, and would move what p points to onto the heap.
func Unescaped(p unsafe.Pointer) unsafe.Pointer {
	address := uintptr(p)
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}

func unescapedGrid(g *nest.Grid) *nest.Grid { return (*nest.Grid)(Unescaped(unsafe.Pointer(g))) }

func (k *Kernel) runTwin(dst, src unsafe.Pointer, size int, g *nest.Grid) {
	if size == k.dstSize {
		k.twin(dst, src, g)
		return
	}
	if k.copies && size >= longCopy {
		eachElement(func(dst, src unsafe.Pointer) { limit.Copy(bytesAt(dst, size), bytesAt(src, size)) })(dst, src, g)
		return
	}
	row := nest.Grid{Items: nest.Dim{Count: size / k.dstSize, Dst: k.dstSize, Src: k.srcSize}, Rows: g.Items}
	for i := range g.Rows.Count {
		d, s := g.Rows.At(i)
		k.twin(ptr.Add(dst, d), ptr.Add(src, s), unescapedGrid(&row))
	}
}

// eachElement returns the twin that calls f for every element.
func eachElement(f func(dst, src unsafe.Pointer)) twin {
	return func(dst, src unsafe.Pointer, g *nest.Grid) {
		for row := range g.Rows.Count {
			dstRow, srcRow := g.Rows.At(row)
			for i := range g.Items.Count {
				d, s := g.Items.At(i)
				f(ptr.Add(dst, dstRow+d), ptr.Add(src, srcRow+s))
			}
		}
	}
}
