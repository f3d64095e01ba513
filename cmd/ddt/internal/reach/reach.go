// Package reach tells how far the bytes of a dataloop lie from its first one.
package reach

import "github.com/ddt/ddt/dataloop"

// A Cache remembers the answers for the loops that it was asked about.
type Cache map[*dataloop.Loop]struct{ lo, hi int }

// Of returns the offsets [lo, hi) that l lies in, counted from its first byte.
func (c Cache) Of(l *dataloop.Loop) (lo, hi int) {
	if l.Kind() == dataloop.KindContig {
		return 0, l.Size()
	}
	r, ok := c[l]
	if !ok {
		// Neither call fails on one copy of a loop.
		p, _ := dataloop.NewProgram(l, 0)
		_, m, _ := p.Repeat(1)
		r.lo, r.hi = m.Lo-m.Offset, m.Hi-m.Offset
		c[l] = r
	}
	return r.lo, r.hi
}
