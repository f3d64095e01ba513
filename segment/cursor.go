package segment

import (
	"sort"
	"unsafe"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/kernel"
)

// A cursor is a walker over the parts of a segment. It seeks only when it is
// asked for a position other than the one where it stands. The zero cursor
// stands nowhere.
type cursor struct {
	walker
	part int // index of the part being walked
	size int // of that part; 0 before the first seek
}

// at puts c at stream position pos, which lies inside parts, and returns the
// part that holds it.
func (c *cursor) at(parts []part, pos int) *part {
	p := &parts[c.part]
	if c.pos < c.size && p.start+c.pos == pos {
		return p
	}
	c.part = partAt(parts, pos)
	p = &parts[c.part]
	c.size = p.size
	c.seek(p.loop, p.size, pos-p.start)
	return p
}

// partAt returns the index of the part that holds stream position pos.
func partAt(parts []part, pos int) int {
	if len(parts) == 1 {
		return 0
	}
	return sort.Search(len(parts), func(i int) bool { return parts[i].start > pos }) - 1
}

// transfer packs into p or unpacks from it, from stream position pos on. All
// of that range lies inside parts.
func (c *cursor) transfer(parts []part, m kernel.Mode, p []byte, pos int) {
	for len(p) > 0 {
		pt := c.at(parts, pos)
		n := min(len(p), pt.size-c.pos)
		c.move(m, pt.first, p[:n])
		p, pos = p[n:], pos+n
	}
}

// steps returns what one call of a kernel can move of limit bytes from stream
// position pos on, and its size.
func (c *cursor) steps(parts []part, pos, limit int) (kernel.Steps, int) {
	pt := c.at(parts, pos)
	pc, size := c.next(limit, byKernel)
	return kernel.Steps{Plan: kernel.Of(pc.loop), Mem: unsafe.Add(pt.first, pc.base), First: pc.first, Count: pc.count}, size
}

// scout looks at the stream from pos up to end, for operations that pack short
// runs and leave long ones in place. It returns the number of bytes, at most
// room, that come before a run of at least long bytes, and that run if it got
// there.
func (c *cursor) scout(parts []part, pos, end, room, long int) (short int, run []byte) {
	for room = min(room, end-pos); short < room; {
		pt := c.at(parts, pos+short)
		pc, size := c.next(room-short, grain(long))
		if pc.loop.Kind() == dataloop.KindContig {
			if n := min(size+c.left(), end-pos-short); n >= long {
				if n > size {
					c.next(n-size, byRun)
				}
				return short, pt.bytes(pc.base+pc.first, n)
			}
		}
		short += size
	}
	return short, nil
}
