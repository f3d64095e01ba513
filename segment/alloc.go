package segment

import (
	"fmt"
	"unsafe"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/golayout"
)

// Alloc returns a zeroed buffer for count copies of t, and the origin to pass to
// [NewAt]. The buffer covers displacement 0, and the data and bounds of every copy,
// even if bounds or the extent are negative. t must suit E as [New] requires.
//
// The origin is 0 unless something lies below displacement 0. It is a multiple of the
// type's alignment and of the size of E. The buffer itself is only as aligned as E needs.
//
// As with make, running out of memory is fatal. So check the bounds of a type that
// came from a peer before you allocate for it.
func Alloc[E any](count int, t *datatype.Type) (buf []E, origin int, err error) {
	c, err := compile(t, count)
	if err != nil {
		return nil, 0, err
	}
	span := c.Span(count)
	elem := int(unsafe.Sizeof(buf[0]))
	if elem == 0 {
		return nil, 0, fmt.Errorf("%w: buffer of %T has no bytes", ErrArgument, buf)
	}

	var m checked.Math
	lo, hi := min(0, span.Lo), max(0, span.Hi)
	if count > 0 {
		end := m.Add(t.LB(), m.Mul(count, t.Extent()))
		lo, hi = min(lo, t.LB(), end), max(hi, t.LB(), end)
	}
	unit := elem
	for unit%max(t.Align(), 1) != 0 && !m.Overflow {
		unit = m.Mul(unit, 2) // alignments are powers of two
	}
	if !m.Overflow {
		origin = m.Mul(m.Add(m.Sub(0, lo), unit-1)/unit, unit)
	}
	if _, err := golayout.Check[E](&c.Proofs, &c.Subject, origin, count); err != nil {
		return nil, 0, err
	}
	length := m.Add(m.Add(origin, hi), elem-1) / elem
	if m.Overflow || !tryMake(&buf, length) {
		return nil, 0, fmt.Errorf("%w: buffer for count %d of extent %d", ErrOverflow, count, t.Extent())
	}
	return buf, origin, nil
}

// tryMake reports false where the length is beyond the runtime's address
// space, a limit that only make knows.
func tryMake[E any](buf *[]E, length int) (ok bool) {
	defer func() { ok = recover() == nil }()
	*buf = make([]E, length)
	return
}
