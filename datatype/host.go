package datatype

import (
	"math/bits"
	"runtime"
)

// A storage is how a platform keeps a basic type.
type storage struct {
	kind        Kind
	size, align int
}

// complex returns the storage of a complex number with parts of s.
func (s storage) complex() storage {
	kind := KindComplex
	switch s.kind {
	case KindX87:
		kind = KindX87Complex
	case KindDoubleDouble:
		kind = KindDoubleDoubleComplex
	}
	return storage{kind, 2 * s.size, s.align}
}

// An abi is what differs between platforms' C compilers. Alignments are those
// of struct members.
type abi struct {
	pointer, long, wchar int // sizes
	align8, align16      int // of numbers of 8 and of 16 bytes
	longDouble           storage
	char                 Kind // KindInt if C's char is signed, and otherwise KindUint
}

var host = abiOf(runtime.GOOS, runtime.GOARCH, bits.UintSize/8)

// abiOf describes the platform's own C compiler, which on Windows is
// Microsoft's. WebAssembly is taken as wasm64, since Go's int has 64 bits there.
func abiOf(goos, goarch string, pointer int) abi {
	double, quad := storage{KindFloat, 8, 8}, storage{KindFloat, 16, 16}
	a := abi{pointer: pointer, long: pointer, wchar: 4, align8: 8, align16: 16, longDouble: quad, char: charOf(goos, goarch)}
	if goos == "windows" {
		a.long, a.wchar, a.longDouble = 4, 2, double
		return a
	}
	switch goarch {
	case "386":
		a.align8, a.longDouble = 4, storage{KindX87, 12, 4}
		if goos == "android" {
			a.longDouble = storage{KindFloat, 8, 4}
		}
	case "amd64":
		if goos != "android" {
			a.longDouble = storage{KindX87, 16, 16}
		}
	case "arm", "mips", "mipsle":
		a.align16, a.longDouble = 8, double
	case "arm64":
		if goos == "darwin" || goos == "ios" {
			a.longDouble = double
		}
	case "ppc64", "ppc64le":
		a.longDouble = double
		if goos == "linux" {
			a.longDouble = storage{KindDoubleDouble, 16, 16}
		}
	case "s390x":
		a.align16, a.longDouble = 8, storage{KindFloat, 16, 8}
	}
	return a
}

// charOf returns whether a platform's C compiler takes char as signed or unsigned.
func charOf(goos, goarch string) Kind {
	switch goarch {
	case "arm", "arm64", "ppc64", "ppc64le", "riscv64", "s390x":
		if goos != "darwin" && goos != "ios" && goos != "windows" {
			return KindUint
		}
	}
	return KindInt
}

// number returns how C and Fortran keep a number of the given size.
func (a abi) number(kind Kind, size int) storage {
	switch size {
	case 8:
		return storage{kind, size, a.align8}
	case 16:
		return storage{kind, size, a.align16}
	}
	return storage{kind, size, size}
}

// goNumber returns how Go keeps one: aligned to a word at most.
func (a abi) goNumber(kind Kind, size int) storage {
	return storage{kind, size, min(size, a.pointer)}
}
