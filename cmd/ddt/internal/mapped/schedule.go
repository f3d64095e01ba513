package mapped

import (
	"cmp"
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

// A schedule cuts ranges of a stream into pieces.
type schedule struct {
	root          *dataloop.Loop // the stream is a prefix of it
	at            int            // of its first byte, from the lowest data byte
	window, limit int            // bytes in a window, and pieces in one cut
	reach         reach.Cache
	pieces        []piece
}

// cut returns the pieces of [first, end), sorted by window. The end is last,
// unless that takes too many pieces.
func (s *schedule) cut(o *offsets, first, last int64) (pieces []piece, end int64) {
	s.pieces = s.pieces[:0]
	from, to := o.native(first), o.native(last)
	s.loop(s.root, s.at, 0, min(from, to-1), to)

	// So far each piece has only its end, as a native offset.
	end = first
	for i := range s.pieces {
		p := &s.pieces[i]
		p.first, p.last = end, min(max(o.external(int(p.last)), end), last)
		end = p.last
	}
	if end == first { // one element has all the pieces
		end = min(o.external(o.native(first+1)), last)
		s.pieces = append(s.pieces[:0], piece{first: first, last: end})
	}
	slices.SortFunc(s.pieces, func(a, b piece) int {
		return cmp.Or(cmp.Compare(a.window, b.window), cmp.Compare(a.first, b.first))
	})
	return s.pieces, end
}

// loop cuts bytes [from, to) of l, whose first byte lies at offset at from the
// lowest data byte, and at pos in the stream.
func (s *schedule) loop(l *dataloop.Loop, at, pos, from, to int) {
	if lo, hi := s.reach.Of(l); hi-lo <= s.window {
		s.add(at+lo, pos+to)
		return
	}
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
		if l.Kind() != dataloop.KindVector || hi-lo > s.window {
			s.loop(child, at+offset, pos+start, from-start, min(size, to-start))
			from = start + size
			continue
		}
		// As many steps as fit a window are one piece. The stride is not 0, or
		// all of l would fit.
		steps := min(int(uint(s.window-(hi-lo))/checked.Abs(l.Stride()))+1, (to-start-1)/size+1)
		from = start + min(steps*size, to-start)
		s.add(at+offset+lo+min(0, (steps-1)*l.Stride()), pos+from)
	}
}

// add adds the stream up to end, whose lowest byte lies at offset at.
func (s *schedule) add(at, end int) {
	if n := len(s.pieces); n > 0 && s.pieces[n-1].window == at/s.window {
		s.pieces[n-1].last = int64(end)
		return
	}
	s.pieces = append(s.pieces, piece{last: int64(end), window: at / s.window})
}
