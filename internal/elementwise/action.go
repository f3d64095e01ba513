package elementwise

import (
	"slices"
	"sync"

	"github.com/ddt/ddt/internal/arith"
)

// An Action is what an operation does to one kind of element. At most one of its
// first four fields is set. With none, it leaves the elements alone.
type Action struct {
	Kernel *arith.Kernel
	cast   *arith.CheckedCast
	chain  *chain

	// Func is the user's. It takes elements that lie one after the other, and returns
	// how many it has done, and an error if that is not all. It gets only aligned
	// copies. So it cannot keep the caller's buffers, and those can stay on the stack.
	Func func(dst, src []byte) (int, error)
	// ReadsDst marks a Func that combines src with what is in dst.
	ReadsDst bool
}

func (a *Action) isNone() bool {
	return a.Kernel == nil && a.cast == nil && a.chain == nil && a.Func == nil
}

// convert runs a, which does not read dst, on n consecutive elements. It returns as
// Func does.
func (a *Action) convert(dst, src []byte, n int) (int, error) {
	switch {
	case a.Kernel != nil:
		a.Kernel.Dense(dst, src)
		return n, nil
	case a.cast != nil:
		return a.cast.Run(dst, src)
	case a.chain != nil:
		return a.chain.convert(dst, src, n)
	}
	b := batches.Get().(*batch)
	defer batches.Put(b)
	out, in := aligned(&b.dst, len(dst)), aligned(&b.src, len(src))
	clear(out)
	copy(in, src)
	n, err := a.Func(out, in)
	copy(dst, out)
	return n, err
}

// A chain is two conversions in a row.
type chain struct {
	first, second  Action
	between, after int // sizes of an element after the first, and after the second
}

// intermediates holds elements between the two conversions of a chain.
var intermediates = sync.Pool{New: func() any { return new([]byte) }}

func (c *chain) convert(dst, src []byte, all int) (int, error) {
	buffer := intermediates.Get().(*[]byte)
	defer intermediates.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], all*c.between)
	middle := (*buffer)[:all*c.between]

	n, err := c.first.convert(middle, src, all)
	if n = min(max(n, 0), all); n == 0 {
		return 0, err
	}
	if done, err := c.second.convert(dst[:n*c.after], middle[:n*c.between], n); err != nil || done != n {
		return done, err
	}
	return n, err
}
