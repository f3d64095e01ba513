package arith

import "github.com/ddt/ddt/internal/element"

// A vectorKey names a kernel in assembly: an operation on one format, or else a cast.
type vectorKey struct {
	op       Op
	dst, src element.Format
}

// Combine returns the kernel of op on numbers of a format that MPI allows it on.
func Combine(op Op, f element.Format) *Kernel {
	part := f.Part()
	switch {
	case part != f && op == Prod:
		k := &Kernel{dstSize: f.Size, srcSize: f.Size, twin: complexProductTwin(part)}
		return k.withVector(vectorKey{op, f, f})
	case isFloat(part):
		return onFloats(op, part)
	}
	return onIntegers(op, f.Size, f.Kind == element.Int)
}

func onFloats(op Op, f element.Format) *Kernel {
	k := &Kernel{dstSize: f.Size, srcSize: f.Size}
	switch f {
	case float32Format:
		k.twin = orderedTwin[float32, uint32](op)
	case float64Format:
		k.twin = orderedTwin[float64, uint64](op)
	case float16Format, bfloat16Format:
		k.twin = halfTwin(op, f)
	default:
		k.twin = longTwin(op, f)
	}
	return k.withVector(vectorKey{op, f, f})
}

func onIntegers(op Op, size int, signed bool) *Kernel {
	f := element.Format{Kind: element.Uint, Size: size}
	switch {
	case signed && (op == Min || op == Max):
		f.Kind = element.Int
	case BitAnd <= op && op <= replace:
		size = min(size, 8) // any width gives the same bytes
		f.Size = size
	}
	k := &Kernel{dstSize: size, srcSize: size, copies: op == replace}
	switch size {
	case 1:
		k.twin = integerTwin[int8, uint8](op, signed)
	case 2:
		k.twin = integerTwin[int16, uint16](op, signed)
	case 4:
		k.twin = integerTwin[int32, uint32](op, signed)
	case 8:
		k.twin = integerTwin[int64, uint64](op, signed)
	default:
		k.twin = int128Twin(op)
	}
	return k.withVector(vectorKey{op, f, f})
}

var copiers = [...]*Kernel{1: onIntegers(replace, 1, false), 2: onIntegers(replace, 2, false), 4: onIntegers(replace, 4, false), 8: onIntegers(replace, 8, false)}

// Copy returns the kernel that copies elements of that size.
func Copy(size int) *Kernel { return copiers[min(size&-size, 8)] }

// Reverse returns the kernel that reverses the bytes of each word, whose size
// is a power of two up to 16.
func Reverse(size int) *Kernel {
	if size == 1 {
		return Copy(1)
	}
	return onIntegers(reverse, size, false)
}

// Truth returns the kernel that makes 1 of each byte but 0.
func Truth() *Kernel { return onIntegers(truth, 1, false) }
