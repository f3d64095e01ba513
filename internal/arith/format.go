package arith

import (
	"runtime"
	"unsafe"

	"github.com/ddt/ddt/internal/number"
)

// A Kind says how the bytes of a number are read. Its values are the words of
// the notation. A kind that is not listed here is read as an unsigned integer.
type Kind string

// The kinds with a sign.
const (
	Int                 Kind = "int"
	Float               Kind = "float"
	BFloat              Kind = "bfloat"
	X87                 Kind = "x87"
	DoubleDouble        Kind = "double_double"
	Complex             Kind = "complex"
	X87Complex          Kind = "x87_complex"
	DoubleDoubleComplex Kind = "double_double_complex"
)

// A Format is a way to store a number, in the host's byte order.
type Format struct {
	Kind Kind
	Size int
}

var (
	float16Format  = Format{Float, 2}
	bfloat16Format = Format{BFloat, 2}
	float32Format  = Format{Float, 4}
	float64Format  = Format{Float, 8}
)

// Part returns the format of each half of a complex number, and any other as it is.
func (f Format) Part() Format {
	switch f.Kind {
	case Complex:
		return Format{Float, f.Size / 2}
	case X87Complex:
		return Format{X87, f.Size / 2}
	case DoubleDoubleComplex:
		return Format{DoubleDouble, f.Size / 2}
	}
	return f
}

func (f Format) isFloat() bool {
	return f.Kind == Float || f.Kind == BFloat || f.Kind == X87 || f.Kind == DoubleDouble
}

// isShortFloat reports whether a float64 holds every number of f.
func (f Format) isShortFloat() bool { return f.isFloat() && f.Size <= 8 }

// long returns a format that C's long double has somewhere, as package number names it.
func (f Format) long() number.Format {
	switch {
	case f.Kind == X87:
		return number.X87
	case f.Kind == DoubleDouble:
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

// anyAlignment holds where the processor loads numbers from any address.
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
