package kernel

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// The loops in this file define the primitives, and are the Go tier. They add
// an offset to a pointer only to access it, so that no pointer ever lies
// outside its object.

// A word is what one load and store move, at any alignment.
type word interface {
	[1]byte | [2]byte | [4]byte | [8]byte | [16]byte | [32]byte | [64]byte
}

// moveWord copies a W. The struct tells the compiler that the two do not
// overlap in part, which spares larger words a call.
func moveWord[W word](dst unsafe.Pointer, d int, src unsafe.Pointer, s int) {
	*(*struct{ Bytes W })(unsafe.Add(dst, d)) = *(*struct{ Bytes W })(unsafe.Add(src, s))
}

func copyBytes(dst, src unsafe.Pointer, n int) {
	copy(unsafe.Slice((*byte)(dst), n), unsafe.Slice((*byte)(src), n))
}

// blocksGo is strided, gather and scatter: it copies blocks of size bytes. On
// the side that has a list, block i of a row lies at that offset; on the
// other, i steps into the row.
func blocksGo(dst, src unsafe.Pointer, size int, dstList, srcList []int, loop *nest) {
	switch {
	case size == 1:
		words[[1]byte](dst, src, dstList, srcList, loop)
	case size == 2:
		words[[2]byte](dst, src, dstList, srcList, loop)
	case size < 4:
		wordPairs[[2]byte](dst, src, size-2, dstList, srcList, loop)
	case size == 4:
		words[[4]byte](dst, src, dstList, srcList, loop)
	case size < 8:
		wordPairs[[4]byte](dst, src, size-4, dstList, srcList, loop)
	case size == 8:
		words[[8]byte](dst, src, dstList, srcList, loop)
	case size < 16:
		wordPairs[[8]byte](dst, src, size-8, dstList, srcList, loop)
	case size == 16:
		words[[16]byte](dst, src, dstList, srcList, loop)
	case size <= 32:
		wordPairs[[16]byte](dst, src, size-16, dstList, srcList, loop)
	case size <= 64:
		wordPairs[[32]byte](dst, src, size-32, dstList, srcList, loop)
	default:
		longBlocks(dst, src, size, dstList, srcList, loop)
	}
}

// words copies blocks that are one W.
func words[W word](dst, src unsafe.Pointer, dstList, srcList []int, loop *nest) {
	for r := range loop.rows {
		dst, src := unsafe.Add(dst, r*loop.dstRow), unsafe.Add(src, r*loop.srcRow)
		n, dstStep, srcStep := loop.count, loop.dstStep, loop.srcStep
		d, s := 0, 0
		switch {
		case srcList != nil:
			for _, s := range srcList[:n] {
				moveWord[W](dst, d, src, s)
				d += dstStep
			}
		case dstList != nil:
			for _, d := range dstList[:n] {
				moveWord[W](dst, d, src, s)
				s += srcStep
			}
		default:
			for ; n >= 2; n -= 2 {
				moveWord[W](dst, d, src, s)
				moveWord[W](dst, d+dstStep, src, s+srcStep)
				d, s = d+2*dstStep, s+2*srcStep
			}
			if n > 0 {
				moveWord[W](dst, d, src, s)
			}
		}
	}
}

// wordPairs copies blocks that are two overlapping Ws, tail bytes apart.
func wordPairs[W word](dst, src unsafe.Pointer, tail int, dstList, srcList []int, loop *nest) {
	for r := range loop.rows {
		dst, src := unsafe.Add(dst, r*loop.dstRow), unsafe.Add(src, r*loop.srcRow)
		n, dstStep, srcStep := loop.count, loop.dstStep, loop.srcStep
		d, s := 0, 0
		switch {
		case srcList != nil:
			for _, s := range srcList[:n] {
				moveWord[W](dst, d, src, s)
				moveWord[W](dst, d+tail, src, s+tail)
				d += dstStep
			}
		case dstList != nil:
			for _, d := range dstList[:n] {
				moveWord[W](dst, d, src, s)
				moveWord[W](dst, d+tail, src, s+tail)
				s += srcStep
			}
		default:
			for range n {
				moveWord[W](dst, d, src, s)
				moveWord[W](dst, d+tail, src, s+tail)
				d, s = d+dstStep, s+srcStep
			}
		}
	}
}

func longBlocks(dst, src unsafe.Pointer, size int, dstList, srcList []int, loop *nest) {
	for r := range loop.rows {
		for i := range loop.count {
			d, s := i*loop.dstStep, i*loop.srcStep
			if srcList != nil {
				s = srcList[i]
			} else if dstList != nil {
				d = dstList[i]
			}
			copyBytes(unsafe.Add(dst, r*loop.dstRow+d), unsafe.Add(src, r*loop.srcRow+s), size)
		}
	}
}

// raggedGo copies blocks of which number i lies at offsets[i] in memory, and
// from starts[i] to starts[i+1] in a stream that begins at starts[0].
func raggedGo(m Mode, dst, src unsafe.Pointer, offsets, starts []int, loop *nest) {
	for r := range loop.rows {
		dst, src := unsafe.Add(dst, r*loop.dstRow), unsafe.Add(src, r*loop.srcRow)
		origin, at := starts[0], 0
		for i, end := range starts[1 : loop.count+1] {
			d, s, size := at, offsets[i], end-origin-at
			if m.unpacks() {
				d, s = s, d
			}
			copyBytes(unsafe.Add(dst, d), unsafe.Add(src, s), size)
			at += size
		}
	}
}

// permuteGo moves the data bytes of windows, and touches no others.
func permuteGo(m Mode, dst, src unsafe.Pointer, w *window, loop *nest) {
	for r := range loop.rows {
		for i := range loop.count {
			d, s := r*loop.dstRow+i*loop.dstStep, r*loop.srcRow+i*loop.srcStep
			for b, at := range w.pack[:w.size] {
				if m.unpacks() {
					moveWord[[1]byte](dst, d+int(at), src, s+b)
				} else {
					moveWord[[1]byte](dst, d+b, src, s+int(at))
				}
			}
		}
	}
}

// shuffleGo sets each item of dst, 16 bytes, to the bytes of an item of src
// that the 16 bytes at index name. Its twins load whole vectors from src.
func shuffleGo(dst, src unsafe.Pointer, index *byte, loop *nest) {
	for r := range loop.rows {
		for i := range loop.count {
			d, s := r*loop.dstRow+i*loop.dstStep, r*loop.srcRow+i*loop.srcStep
			for b, at := range unsafe.Slice(index, shuffleSize) {
				moveWord[[1]byte](dst, d+b, src, s+int(at))
			}
		}
	}
}

// transposeGo sets element (c, r) of dst to element (r, c) of src.
func transposeGo(dst, src unsafe.Pointer, x *matrix) {
	blocksGo(dst, src, x.size, nil, nil, &nest{x.rows, x.size, x.srcStride, x.cols, x.dstStride, x.size})
}

// swapGo is [Swap] for one burst.
func swapGo(dst, src []byte, width int) {
	le := binary.LittleEndian
	switch width {
	case 2:
		for i := 0; i < len(src); i += 2 {
			le.PutUint16(dst[i:], bits.ReverseBytes16(le.Uint16(src[i:])))
		}
	case 4:
		for i := 0; i < len(src); i += 4 {
			le.PutUint32(dst[i:], bits.ReverseBytes32(le.Uint32(src[i:])))
		}
	case 8:
		for i := 0; i < len(src); i += 8 {
			le.PutUint64(dst[i:], bits.ReverseBytes64(le.Uint64(src[i:])))
		}
	case 16:
		for i := 0; i < len(src); i += 16 {
			lo, hi := le.Uint64(src[i:]), le.Uint64(src[i+8:])
			le.PutUint64(dst[i:], bits.ReverseBytes64(hi))
			le.PutUint64(dst[i+8:], bits.ReverseBytes64(lo))
		}
	}
}
