package arith

import (
	"runtime"
	"unsafe"

	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/number"
)

var (
	int32Format    = element.Format{Kind: element.Int, Size: 4}
	float16Format  = element.Format{Kind: element.Float, Size: 2}
	bfloat16Format = element.Format{Kind: element.BFloat, Size: 2}
	float32Format  = element.Format{Kind: element.Float, Size: 4}
	float64Format  = element.Format{Kind: element.Float, Size: 8}
)

func isFloat(f element.Format) bool {
	return f.Kind == element.Float || f.Kind == element.BFloat || f.Kind == element.X87 || f.Kind == element.DoubleDouble
}

// isShortFloat reports whether a float64 holds every number of f.
func isShortFloat(f element.Format) bool { return isFloat(f) && f.Size <= 8 }

// longFormat returns package number's name for f, which is some platform's long double.
func longFormat(f element.Format) number.Format {
	switch {
	case f.Kind == element.X87:
		return number.X87
	case f.Kind == element.DoubleDouble:
		return number.DoubleDouble
	case f.Size == 8:
		return number.Binary64
	}
	return number.Binary128
}

type (
	word interface {
		uint8 | uint16 | uint32 | uint64
	}
	integer interface {
		word | int8 | int16 | int32 | int64
	}
	scalar interface{ integer | float32 | float64 }
)

// anyAlignment is true where the processor loads numbers from any address.
const anyAlignment = runtime.GOARCH == "amd64" || runtime.GOARCH == "386" || runtime.GOARCH == "arm64" ||
	runtime.GOARCH == "ppc64le" || runtime.GOARCH == "s390x" || runtime.GOARCH == "wasm"

func bytesAt(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

func sizeOf[T scalar]() int { return int(unsafe.Sizeof(T(0))) }

func load[T scalar](p unsafe.Pointer) T {
	if anyAlignment {
		return *(*T)(p)
	}
	var x T
	copy(bytesAt(unsafe.Pointer(&x), sizeOf[T]()), bytesAt(p, sizeOf[T]()))
	return x
}

func store[T scalar](p unsafe.Pointer, x T) {
	if anyAlignment {
		*(*T)(p) = x
		return
	}
	y := x
	copy(bytesAt(p, sizeOf[T]()), bytesAt(unsafe.Pointer(&y), sizeOf[T]()))
}
