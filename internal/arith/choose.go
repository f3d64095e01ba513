package arith

import (
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/limit"
)

// Combine returns the kernel of op on numbers of a format that MPI allows it on.
func Combine(op Op, f element.Format) *Kernel {
	part := f.Part()
	switch {
	case part != f && op == Prod:
		return newKernel(op, f, f, complexProducts)
	case isFloat(part):
		return newKernel(op, part, part, floats)
	case f.Kind == element.Int && (op == Min || op == Max):
		return newKernel(op, f, f, integers)
	case op >= BitAnd:
		return onUnsigned(op, min(f.Size, 8)) // any width gives the same bytes
	}
	return onUnsigned(op, f.Size)
}

// onUnsigned returns the kernel of an operation to which a sign makes no difference.
func onUnsigned(op Op, size int) *Kernel {
	f := element.Format{Kind: element.Uint, Size: size}
	return newKernel(op, f, f, integers)
}

var copier = Kernel{op: replace, dstSize: 1, srcSize: 1, loop: copying, weight: 1, longest: limit.Bytes}

// Copy returns the kernel that copies elements of any size.
func Copy() *Kernel { return &copier }

// Reverse returns the kernel that reverses the bytes of each word, whose size
// is a power of two up to 16.
func Reverse(size int) *Kernel {
	if size == 1 {
		return Copy()
	}
	return onUnsigned(reverse, size)
}

// Truth returns the kernel that turns every nonzero integer of size bytes into 1.
func Truth(size int) *Kernel { return onUnsigned(truth, size) }

// x87Weight is how many times as long a byte takes on the x87 as in a vector.
const x87Weight = 8

// newKernel returns the kernel of op on numbers, with its assembly if there is any.
func newKernel(op Op, dst, src element.Format, l loop) *Kernel {
	k := &Kernel{op: op, dst: dst, src: src, loop: l}
	k.setSizes(dst.Size, src.Size)
	if BitAnd <= op && op <= BitXor { // one routine serves every size
		dst.Size, src.Size = 1, 1
	}
	k.findAssembly(dst, src)
	return k
}

// setSizes sets the sizes of an element, and what follows from them.
func (k *Kernel) setSizes(dst, src int) {
	k.dstSize, k.srcSize, k.weight = dst, src, (src-1)/dst+1
	if k.dst.Kind == element.X87 {
		k.weight = x87Weight
	}
	k.longest = max(limit.Bytes/k.weight/dst, 1) * dst
}

// findAssembly gives k the routine of its operation on dst and src, if there is one.
func (k *Kernel) findAssembly(dst, src element.Format) {
	for i := range routines {
		if r := &routines[i]; r.op == k.op && r.dst == dst && r.src == src {
			k.narrow, k.wide = r.narrow, r.wide
			return
		}
	}
}
