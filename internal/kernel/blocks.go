package kernel

import (
	"unsafe"

	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/nest"
	"github.com/ddt/ddt/internal/ptr"
)

// Blocks copies a block of size bytes for each item of g.
func Blocks(t machine.Tier, dst, src unsafe.Pointer, size int, g *nest.Grid) {
	blocks(t, dst, src, size, g)
}

// IsWord reports whether [FewWords] takes blocks of size bytes.
func IsWord(size int) bool { return size == 4 || size == 8 || size == 16 }

// FewWords is [Blocks] for one strided row of count blocks, in Go on every tier. For a few
// blocks that takes less time than entering the assembly. It calls no other function.
func FewWords(dst, src unsafe.Pointer, size, count, dstStep, srcStep int) {
	switch size {
	case 4:
		fewWords[[4]byte](dst, src, count, dstStep, srcStep)
	case 8:
		fewWords[[8]byte](dst, src, count, dstStep, srcStep)
	default:
		fewWords[[16]byte](dst, src, count, dstStep, srcStep)
	}
}

func fewWords[W word](dst, src unsafe.Pointer, n, dstStep, srcStep int) {
	for d, s := 0, 0; n > 0; n, d, s = n-1, d+dstStep, s+srcStep {
		moveWord[W](dst, d, src, s)
	}
}

// MinStream is the shortest block for [Stream].
const MinStream = 128

// Stream is [Blocks] for one dimension, with stores that go past the caches
// where the tier has such stores. That saves reading the lines which they fill.
// Call [Fence] before anything else may see them.
func Stream(t machine.Tier, dst, src unsafe.Pointer, size int, d *nest.Dim) {
	stream(t, dst, src, size, &nest.Grid{Items: nest.Dim{Count: 1}, Rows: *d})
}

// Fence orders the stores of [Stream] before all later ones.
func Fence(t machine.Tier) {
	if t != machine.Go {
		fence()
	}
}

// A word is what one load and store move, at any alignment.
type word interface {
	[1]byte | [2]byte | [4]byte | [8]byte | [16]byte | [32]byte
}

// moveWord copies a W from offset s of src to offset d of dst. The struct tells the
// compiler that the two cannot overlap in part, which spares larger words a call.
func moveWord[W word](dst unsafe.Pointer, d int, src unsafe.Pointer, s int) {
	*(*struct{ Bytes W })(ptr.Add(dst, d)) = *(*struct{ Bytes W })(ptr.Add(src, s))
}

func copyBytes(dst, src unsafe.Pointer, n int) {
	copy(unsafe.Slice((*byte)(dst), n), unsafe.Slice((*byte)(src), n))
}

func blocksGo(dst, src unsafe.Pointer, size int, g *nest.Grid) {
	switch {
	case size < 2:
		blocksOf[[1]byte](dst, src, size-1, g)
	case size < 4:
		blocksOf[[2]byte](dst, src, size-2, g)
	case size < 8:
		blocksOf[[4]byte](dst, src, size-4, g)
	case size < 16:
		blocksOf[[8]byte](dst, src, size-8, g)
	case size < 32:
		blocksOf[[16]byte](dst, src, size-16, g)
	case size <= 64:
		blocksOf[[32]byte](dst, src, size-32, g)
	default:
		longBlocks(dst, src, size, g)
	}
}

// blocksOf copies blocks that are one W, or two that lie tail bytes apart and
// may overlap. Each inner loop is a function of its own, so that the compiler
// keeps all of it in registers.
func blocksOf[W word](dst, src unsafe.Pointer, tail int, g *nest.Grid) {
	items, rows := &g.Items, &g.Rows
	if !items.Listed() && !rows.Listed() {
		for r := range rows.Count {
			if dst, src := ptr.Add(dst, r*rows.Dst), ptr.Add(src, r*rows.Src); tail == 0 {
				stridedWords[W](dst, src, items.Count, items.Dst, items.Src)
			} else {
				stridedPairs[W](dst, src, tail, items.Count, items.Dst, items.Src)
			}
		}
		return
	}
	for r := range rows.Count {
		d, s := rows.At(r)
		dst, src := ptr.Add(dst, d), ptr.Add(src, s)
		switch {
		case items.SrcList != nil && items.DstList != nil:
			listedRow[W](dst, src, tail, unsafe.Slice(items.DstList, items.Count), unsafe.Slice(items.SrcList, items.Count))
		case items.SrcList != nil:
			gatherRow[W](dst, src, tail, unsafe.Slice(items.SrcList, items.Count), items.Dst)
		case items.DstList != nil:
			scatterRow[W](dst, src, tail, unsafe.Slice(items.DstList, items.Count), items.Src)
		case tail == 0:
			stridedWords[W](dst, src, items.Count, items.Dst, items.Src)
		default:
			stridedPairs[W](dst, src, tail, items.Count, items.Dst, items.Src)
		}
	}
}

//go:noinline
func stridedWords[W word](dst, src unsafe.Pointer, n, dstStep, srcStep int) {
	for ; n > 4; n -= 4 {
		moveWord[W](dst, 0, src, 0)
		moveWord[W](dst, dstStep, src, srcStep)
		dst, src = ptr.Add(dst, 2*dstStep), ptr.Add(src, 2*srcStep)
		moveWord[W](dst, 0, src, 0)
		moveWord[W](dst, dstStep, src, srcStep)
		dst, src = ptr.Add(dst, 2*dstStep), ptr.Add(src, 2*srcStep)
	}
	for d, s := 0, 0; n > 0; n, d, s = n-1, d+dstStep, s+srcStep {
		moveWord[W](dst, d, src, s)
	}
}

//go:noinline
func stridedPairs[W word](dst, src unsafe.Pointer, tail, n, dstStep, srcStep int) {
	for ; n > 2; n -= 2 {
		moveWord[W](dst, 0, src, 0)
		moveWord[W](dst, tail, src, tail)
		dst, src = ptr.Add(dst, dstStep), ptr.Add(src, srcStep)
		moveWord[W](dst, 0, src, 0)
		moveWord[W](dst, tail, src, tail)
		dst, src = ptr.Add(dst, dstStep), ptr.Add(src, srcStep)
	}
	moveWord[W](dst, 0, src, 0)
	moveWord[W](dst, tail, src, tail)
	if n == 2 {
		moveWord[W](dst, dstStep, src, srcStep)
		moveWord[W](dst, dstStep+tail, src, srcStep+tail)
	}
}

//go:noinline
func gatherRow[W word](dst, src unsafe.Pointer, tail int, offsets []int, step int) {
	d := 0
	if tail == 0 {
		for _, s := range offsets {
			moveWord[W](dst, d, src, s)
			d += step
		}
		return
	}
	for _, s := range offsets {
		moveWord[W](dst, d, src, s)
		moveWord[W](dst, d+tail, src, s+tail)
		d += step
	}
}

//go:noinline
func scatterRow[W word](dst, src unsafe.Pointer, tail int, offsets []int, step int) {
	s := 0
	if tail == 0 {
		for _, d := range offsets {
			moveWord[W](dst, d, src, s)
			s += step
		}
		return
	}
	for _, d := range offsets {
		moveWord[W](dst, d, src, s)
		moveWord[W](dst, d+tail, src, s+tail)
		s += step
	}
}

//go:noinline
func listedRow[W word](dst, src unsafe.Pointer, tail int, dstOffsets, srcOffsets []int) {
	for i, s := range srcOffsets[:len(dstOffsets)] {
		moveWord[W](dst, dstOffsets[i], src, s)
		if tail != 0 {
			moveWord[W](dst, dstOffsets[i]+tail, src, s+tail)
		}
	}
}

func longBlocks(dst, src unsafe.Pointer, size int, g *nest.Grid) {
	for r := range g.Rows.Count {
		dstRow, srcRow := g.Rows.At(r)
		for i := range g.Items.Count {
			d, s := g.Items.At(i)
			copyBytes(ptr.Add(dst, dstRow+d), ptr.Add(src, srcRow+s), size)
		}
	}
}
