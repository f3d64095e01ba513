package segment

import (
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
		kernel.Move(kernel.Of(pc.loop), m, unsafe.Add(stream, done), unsafe.Add(mem, pc.base), pc.first, pc.count)
		done += size
	}
}

// moveRange packs into p or unpacks from it, from stream position pos on, in a
// loop whose first byte is mem. The range is not empty, and lies inside the loop.
func moveRange(m kernel.Mode, l *dataloop.Loop, mem unsafe.Pointer, p []byte, pos int) {
	// A walker costs more than moving a packet does. So go down to the innermost
	// loop that holds the range, and see whether one burst covers it.
	for {
		plan := kernel.Of(l)
		burst := len(p) <= kernel.Burst(plan)
		switch {
		case !burst:
		case len(p) == l.Size() && l.Kind() != dataloop.KindContig:
			kernel.Move(plan, m, unsafe.Pointer(&p[0]), mem, 0, l.Count())
			return
		case kernel.Cuts(plan):
			kernel.MoveBytes(plan, m, unsafe.Pointer(&p[0]), mem, pos, len(p))
			return
		}
		first, start := l.Find(pos)
		offset, size, child := l.Step(first)
		switch head := start + size - pos; {
		case child != nil && head >= len(p):
			l, mem, pos = child, unsafe.Add(mem, offset), pos-start
			continue
		case !burst:
			walkRange(m, l, mem, p, pos)
			return
		case head < size:
			moveRange(m, child, unsafe.Add(mem, offset), p[:head], pos-start)
			first, p = first+1, p[head:]
		}
		count, size := l.Fit(first, len(p))
		if count > 0 {
			kernel.Move(plan, m, unsafe.Pointer(&p[0]), mem, first, count)
		}
		if size == len(p) {
			return
		}
		offset, _, l = l.Step(first + count)
		mem, p, pos = unsafe.Add(mem, offset), p[size:], 0
	}
}

// walkRange is moveRange for any range.
func walkRange(m kernel.Mode, l *dataloop.Loop, mem unsafe.Pointer, p []byte, pos int) {
	var w walker
	w.seek(l, l.Size(), pos)
	w.move(m, mem, p)
	w.release()
}

// move is [cursor.transfer] for a range that nothing will resume.
func (l *layout) move(m kernel.Mode, p []byte, pos int) {
	if l.joined == nil && len(p) > 0 {
		moveRange(m, l.single[0].loop, l.single[0].first, p, pos)
		return
	}
	for len(p) > 0 {
		pt := &l.joined[partAt(l.joined, pos)]
		n := min(len(p), pt.start+pt.size-pos)
		moveRange(m, pt.loop, pt.first, p[:n], pos-pt.start)
		p, pos = p[n:], pos+n
	}
}
