//go:build !purego && !race

package kernel

import (
	"math/bits"
	"unsafe"

	"github.com/klauspost/cpuid/v2"
)

// Kernels are chosen by a switch, never through a function value, which would
// move the caller's buffers to the heap.

func vectorTiers() []Tier {
	switch {
	case !cpuid.CPU.Supports(cpuid.AVX2):
		return nil
	case !cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512BW, cpuid.AVX512VL, cpuid.AVX512VBMI, cpuid.BMI2):
		return []Tier{AVX2}
	}
	return []Tier{AVX2, AVX512}
}

// blockTier returns the tier that copies blocks of that size best. Where one
// plain move does it, AVX-512 has nothing to add.
func blockTier(t Tier, size int) Tier {
	if t == AVX512 && size <= 32 && size&(size-1) == 0 {
		return AVX2
	}
	return t
}

func strided(t Tier, m Mode, dst, src unsafe.Pointer, size int, loop *nest) {
	stream := m&streaming != 0 && size >= longBlock
	switch t = blockTier(t, size); {
	case t == AVX512 && stream:
		streamAVX512(dst, src, size, loop)
	case t == AVX512:
		stridedAVX512(dst, src, size, loop)
	case t == AVX2 && stream:
		streamAVX2(dst, src, size, loop)
	case t == AVX2:
		stridedAVX2(dst, src, size, loop)
	default:
		blocksGo(dst, src, size, nil, nil, loop)
	}
}

func gather(t Tier, dst, src unsafe.Pointer, size int, offsets []int32, loop *nest) {
	switch blockTier(t, size) {
	case AVX512:
		gatherAVX512(dst, src, size, &offsets[0], loop)
	case AVX2:
		gatherAVX2(dst, src, size, &offsets[0], loop)
	default:
		blocksGo(dst, src, size, nil, offsets, loop)
	}
}

func scatter(t Tier, dst, src unsafe.Pointer, size int, offsets []int32, loop *nest) {
	switch blockTier(t, size) {
	case AVX512:
		scatterAVX512(dst, src, size, &offsets[0], loop)
	case AVX2:
		scatterAVX2(dst, src, size, &offsets[0], loop)
	default:
		blocksGo(dst, src, size, offsets, nil, loop)
	}
}

func ragged(t Tier, m Mode, dst, src unsafe.Pointer, longest int, offsets, starts []int, loop *nest) {
	switch {
	case t == AVX512 && m.unpacks():
		raggedUnpackAVX512(dst, src, longest, &offsets[0], &starts[0], loop)
	case t == AVX512:
		raggedPackAVX512(dst, src, longest, &offsets[0], &starts[0], loop)
	case t == AVX2 && m.unpacks():
		raggedUnpackAVX2(dst, src, longest, &offsets[0], &starts[0], loop)
	case t == AVX2:
		raggedPackAVX2(dst, src, longest, &offsets[0], &starts[0], loop)
	default:
		raggedGo(m, dst, src, offsets, starts, loop)
	}
}

func permute(t Tier, m Mode, dst, src unsafe.Pointer, w *window, from int, loop *nest) {
	switch {
	case t != AVX512:
		permuteGo(m, dst, src, w, from, loop)
	case m.unpacks():
		permuteUnpackAVX512(dst, src, w, from, loop)
	default:
		permutePackAVX512(dst, src, w, from, loop)
	}
}

func shuffle(t Tier, dst, src unsafe.Pointer, index *byte, loads int, loop *nest) {
	if t == Go {
		shuffleGo(dst, src, index, loop)
		return
	}
	shuffleAVX2(dst, src, index, loads, loop)
}

// tileFor returns the largest tile up to tier t that x has room for.
func tileFor(t Tier, x *matrix) tile {
	if t == Go || x.size > 16 || x.size&(x.size-1) != 0 {
		return tile{}
	}
	lane := 16 >> bits.TrailingZeros(uint(x.size))
	switch {
	case t == AVX512 && x.size >= 4 && min(x.rows, x.cols) >= 4*lane:
		return tile{AVX512, 4 * lane, 4 * lane}
	case x.rows >= 2*lane && x.cols >= lane:
		return tile{AVX2, 2 * lane, lane}
	}
	return tile{}
}

func transposeTiles(t Tier, m Mode, dst, src unsafe.Pointer, x *matrix) {
	switch t {
	case AVX512:
		aligned := (uintptr(dst)|uintptr(x.dstStride))%cacheLine == 0
		transposeAVX512(dst, src, x, m&streaming != 0 && aligned)
	case AVX2:
		transposeAVX2(dst, src, x)
	default:
		transposeGo(dst, src, x)
	}
}

func swap(t Tier, dst, src []byte, width int) {
	done := 0
	switch {
	case t == AVX512 && len(src) >= 64:
		swapAVX512(&dst[0], &src[0], len(src)/64, swapIndex(width))
		done = len(src) &^ 63
	case t != Go && len(src) >= 32:
		swapAVX2(&dst[0], &src[0], len(src)/32, swapIndex(width))
		done = len(src) &^ 31
	}
	if done < len(src) {
		swapGo(dst[done:], src[done:], width)
	}
}

// swapIndexes[n] reverses the words of 1<<n bytes in a 16-byte lane.
var swapIndexes = func() (indexes [5][16]byte) {
	for n := range indexes {
		for i := range indexes[n] {
			indexes[n][i] = byte(i ^ (1<<n - 1))
		}
	}
	return indexes
}()

func swapIndex(width int) *byte { return &swapIndexes[bits.TrailingZeros(uint(width))][0] }
