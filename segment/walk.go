package segment

import (
	"math"
	"sync"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/kernel"
)

// A walker is the interpreter. It turns a loop into pieces, in stream order,
// and knows nothing of memory or of what is done with them.
//
// Its state is a stream position and a stack of frames, one for each loop
// that it has entered. It holds no pointer into itself, so that one on a
// goroutine's stack stays there.
type walker struct {
	pos  int
	top  int // index of the innermost frame
	near [8]frame
	far  *[]frame // the frames beyond those
}

// A frame is a loop in progress.
type frame struct {
	loop *dataloop.Loop
	base int // memory offset of the loop's first byte
	step int // the next one to take; the steps of a contig loop are bytes
	end  int // stream position where the frame ends, which can be before the loop does
}

// A piece is count whole steps of a loop from step first on, or, in a contig
// loop, count bytes from byte first on. A fifth field would have the compiler
// pass it through memory.
type piece struct {
	loop         *dataloop.Loop
	base         int // memory offset of the loop's first byte
	first, count int
}

// A grain says how coarse pieces may be: a loop whose runs are on average at
// least that long is taken apart, and so is one without a kernel.
type grain int

const (
	byRun    grain = 0           // only pieces of contig loops
	byKernel grain = math.MaxInt // whatever one call of a kernel can move
)

// most returns the stream bytes that a piece of l may have.
func (g grain) most(l *dataloop.Loop) int {
	switch {
	case g == byKernel:
	case l.Kind() == dataloop.KindContig:
		return math.MaxInt
	case l.Size()/l.NumRuns() >= int(g):
		return 0
	}
	return kernel.Burst(kernel.Of(l))
}

// seek starts a walk over the first size bytes of root, at pos < size.
func (w *walker) seek(root *dataloop.Loop, size, pos int) {
	w.top, w.pos = 0, pos
	f := &w.near[0]
	*f = frame{loop: root, end: size}
	for into := pos; into > 0; { // into is pos, counted from the start of f
		if f.loop.Kind() == dataloop.KindContig {
			f.step = into
			return
		}
		step, start := f.loop.Find(into)
		f.step, into = step, into-start
		if into > 0 {
			f = w.enter(f, pos-into)
		}
	}
}

// enter pushes the next step of f, which begins at stream position start.
func (w *walker) enter(f *frame, start int) *frame {
	offset, size, child := f.loop.Step(f.step)
	f.step++
	inner := frame{loop: child, base: f.base + offset, end: start + size}
	if w.top++; w.top >= len(w.near) {
		w.grow()
	}
	f = w.frame()
	*f = inner
	return f
}

// next returns the next piece and its size, at most limit > 0 bytes. The walk
// must not be at its end.
func (w *walker) next(limit int, g grain) (piece, int) {
	f := w.unfinished()
	for {
		l := f.loop
		room := min(limit, f.end-w.pos, g.most(l))
		count, size := room, room
		if l.Kind() != dataloop.KindContig {
			count, size = l.Fit(f.step, room)
		}
		if count > 0 {
			p := piece{l, f.base, f.step, count}
			f.step += count
			w.pos += size
			return p, size
		}
		f = w.enter(f, w.pos)
	}
}

// unfinished pops the frames that have ended, and returns the innermost one left.
func (w *walker) unfinished() *frame {
	for {
		if f := w.frame(); f.end != w.pos {
			return f
		}
		w.top--
	}
}

// left returns the bytes that remain of the loop which gave the last piece.
func (w *walker) left() int { return w.frame().end - w.pos }

func (w *walker) frame() *frame {
	if uint(w.top) < uint(len(w.near)) {
		return &w.near[w.top]
	}
	return &(*w.far)[w.top-len(w.near)]
}

// farFrames spares the short-lived walkers of deep types an allocation.
var farFrames = sync.Pool{New: func() any { return new([]frame) }}

func (w *walker) grow() {
	if w.far == nil {
		w.far = farFrames.Get().(*[]frame)
	}
	if w.top-len(w.near) == len(*w.far) {
		*w.far = append(*w.far, frame{})
	}
}

// release ends the walk.
func (w *walker) release() {
	if w.far != nil {
		w.releaseFar()
	}
}

func (w *walker) releaseFar() {
	*w.far = (*w.far)[:0]
	farFrames.Put(w.far)
	w.far = nil
}
