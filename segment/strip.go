package segment

import (
	"math/bits"
	"runtime"
	"unsafe"

	"github.com/ddt/ddt/internal/kernel"
)

// A strip is n items at a constant stride, in two places that share no byte.
// Where the order of items matters, those of dst share none either.
type strip struct {
	dst, src         unsafe.Pointer
	dstStep, srcStep int
	n                int
}

func stripOf(dst, src []byte, dstStep, srcStep, n int) strip {
	return strip{unsafe.Pointer(&dst[0]), unsafe.Pointer(&src[0]), dstStep, srcStep, n}
}

// item returns where item i lies. Pointers are never stepped, because one past
// the last item could lie outside the buffer.
func (s *strip) item(i int) (dst, src unsafe.Pointer) {
	return unsafe.Add(s.dst, i*s.dstStep), unsafe.Add(s.src, i*s.srcStep)
}

// from returns the strip of the items' bytes from offset on.
func (s strip) from(offset int) strip {
	s.dst, s.src = unsafe.Add(s.dst, offset), unsafe.Add(s.src, offset)
	return s
}

// reversed returns s with dst and src exchanged.
func (s strip) reversed() strip { return strip{s.src, s.dst, s.srcStep, s.dstStep, s.n} }

func bytesAt(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

// anyAlignment holds where the processor loads numbers from any address.
const anyAlignment = runtime.GOARCH == "amd64" || runtime.GOARCH == "386" || runtime.GOARCH == "arm64" ||
	runtime.GOARCH == "ppc64le" || runtime.GOARCH == "s390x" || runtime.GOARCH == "wasm"

type (
	word interface {
		uint8 | uint16 | uint32 | uint64
	}
	integer interface {
		word | int8 | int16 | int32 | int64
	}
	float  interface{ float32 | float64 }
	scalar interface{ integer | float }
)

func load[T scalar](p unsafe.Pointer) T {
	if anyAlignment {
		return *(*T)(p)
	}
	var x T
	copy(bytesAt(unsafe.Pointer(&x), int(unsafe.Sizeof(x))), bytesAt(p, int(unsafe.Sizeof(x))))
	return x
}

func store[T scalar](p unsafe.Pointer, x T) {
	if anyAlignment {
		*(*T)(p) = x
		return
	}
	y := x
	copy(bytesAt(p, int(unsafe.Sizeof(y))), bytesAt(unsafe.Pointer(&y), int(unsafe.Sizeof(y))))
}

// longItem is the size from which an item is worth a call of its own.
const longItem = 64

// copy copies items of that size.
func (s strip) copy(size int) {
	if s.dstStep == size && s.srcStep == size {
		s.n, size = 1, s.n*size
	}
	if size >= longItem {
		for i := range s.n {
			dst, src := s.item(i)
			copy(bytesAt(dst, size), bytesAt(src, size))
		}
		return
	}
	for done := 0; done < size; {
		width := min(8, 1<<(bits.Len(uint(size-done))-1))
		switch rest := s.from(done); width {
		case 8:
			copyWords[uint64](rest)
		case 4:
			copyWords[uint32](rest)
		case 2:
			copyWords[uint16](rest)
		default:
			copyWords[uint8](rest)
		}
		done += width
	}
}

func copyWords[T word](s strip) {
	for i := range s.n {
		dst, src := s.item(i)
		store(dst, load[T](src))
	}
}

// swap copies items of that size, and reverses each word of that width in them.
func (s strip) swap(size, width int) {
	if width == 1 {
		s.copy(size)
		return
	}
	if size >= longItem || width > 8 {
		for i := range s.n {
			dst, src := s.item(i)
			kernel.Swap(bytesAt(dst, size), bytesAt(src, size), width)
		}
		return
	}
	for done := 0; done < size; done += width {
		switch rest := s.from(done); width {
		case 8:
			swapWords[uint64](rest)
		case 4:
			swapWords[uint32](rest)
		default:
			swapWords[uint16](rest)
		}
	}
}

func swapWords[T word](s strip) {
	for i := range s.n {
		dst, src := s.item(i)
		x := load[T](src)
		store(dst, T(bits.ReverseBytes64(uint64(x))>>(64-8*unsafe.Sizeof(x))))
	}
}

// gathered returns n items of that size, step apart from p on, one after the
// other in b.
func (b *buffer) gathered(p unsafe.Pointer, step, n, size int) []byte {
	items := b.sized(n * size)
	strip{unsafe.Pointer(&items[0]), p, size, step, n}.copy(size)
	return items
}

// scatter copies items of that size, which lie one after the other, to s.dst.
func (s strip) scatter(items []byte, size int) {
	s.src, s.srcStep = unsafe.Pointer(&items[0]), size
	s.copy(size)
}
