package mapped

import (
	"cmp"
	"math"
	"slices"

	"github.com/ddt/ddt/cmd/ddt/internal/reach"
	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/checked"
)

const (
	// A piece begins in its window and is no longer than one, so twice this
	// much of the file is resident at most.
	windowSize = 16 << 20
	// So many pieces take 12 MiB.
	maxPieces = 1 << 19
)

// A piece is stream bytes [first, last), which lie close together in the file.
type piece struct {
	first, last int64
	window      int
}

// A schedule cuts ranges of a stream into pieces and tiles. Its offsets in the
// file count from the lowest data byte.
type schedule struct {
	offsets *offsets
	root    *dataloop.Loop // the native stream is a prefix of it
	at      int            // the offset of its first byte
	reach   reach.Cache

	window, limit int  // bytes in a window, and pieces in one cut
	minTiled      int  // the fewest bytes that are cut into tiles
	tileCost      int  // in pieces
	oneSpan       bool // the gaps in a tile count as if they were resident

	// The cut in progress. Until it is done, pieces have native offsets.
	pieces           []piece
	tiles            []tile
	end              int // how far it has come
	tileFrom, tileTo int // where tiles may lie
}

// cut returns the pieces, sorted by window, and the tiles that make up
// [first, end). The end is last, unless that takes too many pieces.
func (s *schedule) cut(first, last int64, mayTile bool) (pieces []piece, tiles []tile, end int64) {
	o := s.offsets
	from, to := o.native(first), o.native(last)
	// Only pieces can move part of an element.
	s.tileFrom, s.tileTo = from, 0
	if mayTile {
		s.tileTo = o.native(o.floor(last))
	}
	if o.external(from) > first {
		from--
	}
	s.pieces, s.tiles, s.end = s.pieces[:0], s.tiles[:0], from
	s.loop(s.root, s.at, 0, from, to)

	clamp := func(pos int) int64 { return min(max(o.external(pos), first), last) }
	for i := range s.pieces {
		p := &s.pieces[i]
		p.first, p.last = clamp(int(p.first)), clamp(int(p.last))
	}
	if end = clamp(s.end); end == first { // one element has all the pieces
		end = clamp(o.native(first + 1))
		s.pieces = append(s.pieces[:0], piece{first, end, s.pieces[0].window})
	}
	slices.SortFunc(s.pieces, func(a, b piece) int {
		return cmp.Or(cmp.Compare(a.window, b.window), cmp.Compare(a.first, b.first))
	})
	return s.pieces, s.tiles, end
}

// loop cuts bytes [from, to) of l, whose first byte lies at offset at in the
// file, and at pos in the stream.
func (s *schedule) loop(l *dataloop.Loop, at, pos, from, to int) {
	if lo, hi := s.reach.Of(l); hi-lo <= s.window {
		s.add(at+lo, pos+to)
		return
	}
	mayTile := l.Kind() == dataloop.KindVector && l.Element() == nil
	for from < to && len(s.pieces) < s.limit {
		if l.Kind() == dataloop.KindContig {
			n := min(to-from, s.window-(at+from)%s.window)
			s.add(at+from, pos+from+n)
			from += n
			continue
		}
		step, start := l.Find(from)
		offset, size, child := l.Step(step)
		lo, hi := s.reach.Of(child)
		if l.Kind() == dataloop.KindVector && hi-lo <= s.window {
			// As many steps as fit a window are one piece. The stride is not 0, or
			// all of l would fit.
			steps := min(int(uint(s.window-(hi-lo))/checked.Abs(l.Stride()))+1, (to-start-1)/size+1)
			from = start + min(steps*size, to-start)
			s.add(at+offset+lo+min(0, (steps-1)*l.Stride()), pos+from)
			continue
		}
		if mayTile && from == start && pos+from >= s.tileFrom {
			mayTile = false
			if steps := (min(pos+to, s.tileTo) - (pos + from)) / size; s.tileSteps(l, steps, at+offset) {
				from += steps * size
				continue
			}
		}
		s.loop(child, at+offset, pos+start, from-start, min(size, to-start))
		from = start + size
	}
}

// add adds the stream up to end, whose lowest byte lies at offset at.
func (s *schedule) add(at, end int) {
	if n := len(s.pieces); n > 0 && s.pieces[n-1].window == at/s.window && s.pieces[n-1].last == int64(s.end) {
		s.pieces[n-1].last = int64(end)
	} else {
		s.pieces = append(s.pieces, piece{int64(s.end), int64(end), at / s.window})
	}
	s.end = end
}

// windowSpan returns the offsets [lo, hi) that the pieces of a window lie in.
func (s *schedule) windowSpan(window int) (lo, hi int) {
	lo = window * s.window
	return lo, lo + min(2*s.window, math.MaxInt-lo)
}

// lastStepStart returns the last position in (from, to] where a step of the
// outermost possible vector begins, or else to.
func (s *schedule) lastStepStart(from, to int) int {
	for l, pos := s.root, 0; l.Kind() == dataloop.KindVector; {
		step, start := l.Find(to - pos)
		if pos += start; pos > from {
			return pos
		}
		_, _, l = l.Step(step)
	}
	return to
}
