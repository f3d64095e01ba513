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
	[1]byte | [2]byte | [4]byte | [8]byte | [16]byte | [32]byte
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
func blocksGo(dst, src unsafe.Pointer, size int, dstList, srcList []int32, loop *nest) {
	switch {
	case size < 2:
		blocksOf[[1]byte](dst, src, size-1, dstList, srcList, loop)
	case size < 4:
		blocksOf[[2]byte](dst, src, size-2, dstList, srcList, loop)
	case size < 8:
		blocksOf[[4]byte](dst, src, size-4, dstList, srcList, loop)
	case size < 16:
		blocksOf[[8]byte](dst, src, size-8, dstList, srcList, loop)
	case size < 32:
		blocksOf[[16]byte](dst, src, size-16, dstList, srcList, loop)
	case size <= 64:
		blocksOf[[32]byte](dst, src, size-32, dstList, srcList, loop)
	default:
		longBlocks(dst, src, size, dstList, srcList, loop)
	}
}

// blocksOf copies blocks that are one W, or two that lie tail bytes apart and
// may overlap. Each inner loop is a function of its own, so that the compiler
// keeps all of it in registers.
func blocksOf[W word](dst, src unsafe.Pointer, tail int, dstList, srcList []int32, loop *nest) {
	for r := range loop.rows {
		dst, src := unsafe.Add(dst, r*loop.dstRow), unsafe.Add(src, r*loop.srcRow)
		switch {
		case srcList != nil:
			gatherRow[W](dst, src, tail, srcList[:loop.count], loop.dstStep)
		case dstList != nil:
			scatterRow[W](dst, src, tail, dstList[:loop.count], loop.srcStep)
		case tail == 0:
			stridedWords[W](dst, src, loop.count, loop.dstStep, loop.srcStep)
		default:
			stridedPairs[W](dst, src, tail, loop.count, loop.dstStep, loop.srcStep)
		}
	}
}

//go:noinline
func stridedWords[W word](dst, src unsafe.Pointer, n, dstStep, srcStep int) {
	for ; n > 4; n -= 4 {
		moveWord[W](dst, 0, src, 0)
		moveWord[W](dst, dstStep, src, srcStep)
		dst, src = unsafe.Add(dst, 2*dstStep), unsafe.Add(src, 2*srcStep)
		moveWord[W](dst, 0, src, 0)
		moveWord[W](dst, dstStep, src, srcStep)
		dst, src = unsafe.Add(dst, 2*dstStep), unsafe.Add(src, 2*srcStep)
	}
	for d, s := 0, 0; n > 0; n, d, s = n-1, d+dstStep, s+srcStep {
		moveWord[W](dst, d, src, s)
	}
}

//go:noinline
func stridedPairs[W word](dst, src unsafe.Pointer, tail, n, dstStep, srcStep int) {
	for ; n > 1; n-- {
		moveWord[W](dst, 0, src, 0)
		moveWord[W](dst, tail, src, tail)
		dst, src = unsafe.Add(dst, dstStep), unsafe.Add(src, srcStep)
	}
	moveWord[W](dst, 0, src, 0)
	moveWord[W](dst, tail, src, tail)
}

//go:noinline
func gatherRow[W word](dst, src unsafe.Pointer, tail int, offsets []int32, step int) {
	d := 0
	if tail == 0 {
		for _, s := range offsets {
			moveWord[W](dst, d, src, int(s))
			d += step
		}
		return
	}
	for _, s := range offsets {
		moveWord[W](dst, d, src, int(s))
		moveWord[W](dst, d+tail, src, int(s)+tail)
		d += step
	}
}

//go:noinline
func scatterRow[W word](dst, src unsafe.Pointer, tail int, offsets []int32, step int) {
	s := 0
	if tail == 0 {
		for _, d := range offsets {
			moveWord[W](dst, int(d), src, s)
			s += step
		}
		return
	}
	for _, d := range offsets {
		moveWord[W](dst, int(d), src, s)
		moveWord[W](dst, int(d)+tail, src, s+tail)
		s += step
	}
}

func longBlocks(dst, src unsafe.Pointer, size int, dstList, srcList []int32, loop *nest) {
	for r := range loop.rows {
		for i := range loop.count {
			d, s := i*loop.dstStep, i*loop.srcStep
			if srcList != nil {
				s = int(srcList[i])
			} else if dstList != nil {
				d = int(dstList[i])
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
			switch {
			case size > 32 || size < 4:
				copyBytes(unsafe.Add(dst, d), unsafe.Add(src, s), size)
			case size >= 16:
				moveWord[[16]byte](dst, d, src, s)
				moveWord[[16]byte](dst, d+size-16, src, s+size-16)
			case size >= 8:
				moveWord[[8]byte](dst, d, src, s)
				moveWord[[8]byte](dst, d+size-8, src, s+size-8)
			default:
				moveWord[[4]byte](dst, d, src, s)
				moveWord[[4]byte](dst, d+size-4, src, s+size-4)
			}
			at += size
		}
	}
}

// permuteGo moves the data bytes of windows, and touches no others. A row is
// loop.count stream bytes, from byte from of its first window on. The stream
// pointer is that of this byte.
func permuteGo(m Mode, dst, src unsafe.Pointer, w *window, from int, loop *nest) {
	for r := range loop.rows {
		for pos := from; pos < from+loop.count; pos++ {
			i, b := pos/w.size, pos%w.size
			d, s := b-from, w.offset+int(w.pack[b])
			if m.unpacks() {
				d, s = s, d
			}
			moveWord[[1]byte](dst, r*loop.dstRow+i*loop.dstStep+d, src, r*loop.srcRow+i*loop.srcStep+s)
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
