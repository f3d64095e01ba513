package segment

import (
	"sort"
	"unsafe"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/kernel"
)

// move packs into p or unpacks from it, from where w stands in a loop whose
// first byte is mem. The walk has at least len(p) bytes left.
func (w *walker) move(m kernel.Mode, mem unsafe.Pointer, p []byte) {
	stream := unsafe.Pointer(unsafe.SliceData(p))
	for done := 0; done < len(p); {
		pc, size := w.next(len(p)-done, byKernel)
		kernel.Move(pc.loop.Kernel(), m, unsafe.Add(stream, done), unsafe.Add(mem, pc.base), pc.first, pc.count)
		done += size
	}
}

// moveRange packs into p or unpacks from it, from stream position pos on, in a
// loop whose first byte is mem. The range is not empty, and lies inside the loop.
func moveRange(m kernel.Mode, l *dataloop.Loop, mem unsafe.Pointer, p []byte, pos int) {
	// Where the range is one piece, setting up a walker would double the cost.
	if len(p) <= kernel.Burst(l.Kernel()) {
		switch {
		case l.Kind() == dataloop.KindContig:
			kernel.Move(l.Kernel(), m, unsafe.Pointer(&p[0]), mem, pos, len(p))
			return
		case len(p) == l.Size():
			kernel.Move(l.Kernel(), m, unsafe.Pointer(&p[0]), mem, 0, l.Count())
			return
		}
	}
	var w walker
	w.seek(l, l.Size(), pos)
	w.move(m, mem, p)
	w.release()
}

// moveParts is [cursor.transfer] for a range that nothing will resume.
func moveParts(parts []part, m kernel.Mode, p []byte, pos int) {
	for len(p) > 0 {
		pt := &parts[partAt(parts, pos)]
		n := min(len(p), pt.start+pt.size-pos)
		moveRange(m, pt.loop, pt.first, p[:n], pos-pt.start)
		p, pos = p[n:], pos+n
	}
}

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
