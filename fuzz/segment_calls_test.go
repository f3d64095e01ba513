package fuzz

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/ptr"
	"github.com/ddt/ddt/segment"
)

// Each method in this file makes one kind of call on a stream, and holds the
// result against the model.

func (w *world) requireResult(wantN int, wantErr error, n int, err error) {
	requireOutcome(w.t, wantErr, err)
	if n != wantN {
		require.Equal(w.t, wantN, n, "the number of bytes")
	}
}

func (s *stream) left() int { return len(s.within(s.pos, len(s.offsets))) }

func (w *world) read(s *stream) { w.readNext(s, w.overshoot(s.left())) }

func (w *world) readNext(s *stream, size int) {
	w.note("Read", int64(size))
	offsets := s.within(s.pos, size)
	w.packInto(size, offsets, func(p []byte) {
		n, err := s.Read(p)
		w.requireResult(len(offsets), errorIf(s.left() == 0, io.EOF), n, err)
	})
	s.pos += int64(len(offsets))
}

// chunkSize returns a size that cuts n bytes into at most some dozens of chunks.
func (w *world) chunkSize(n int) int { return n/w.between(2, 40) + w.between(1, 9) }

func (w *world) readInChunks(s *stream) {
	for size := w.chunkSize(s.left()); s.left() > 0; {
		w.readNext(s, size)
	}
	w.seek(s)
}

func (w *world) write(s *stream) {
	p := w.noise(w.overshoot(s.left()))
	w.note("Write", int64(len(p)))
	offsets := s.within(s.pos, len(p))
	n, err := s.Write(p)
	w.requireStore(s, offsets, p, errorIf(len(offsets) < len(p), segment.ErrTruncated), n, err)
	s.pos += int64(n)
}

func (w *world) seek(s *stream) {
	target, whence := int64(len(s.offsets)+1-w.overshoot(len(s.offsets)+1)), w.intn(3)
	offset := target - []int64{io.SeekStart: 0, io.SeekCurrent: s.pos, io.SeekEnd: int64(len(s.offsets))}[whence]
	w.note("Seek", offset, int64(whence))
	pos, err := s.Seek(offset, whence)
	requireOutcome(w.t, errorIf(target < 0, segment.ErrArgument), err)
	if err == nil {
		require.Equal(w.t, target, pos)
		s.pos = target
	}
}

// anywhere returns a range that may reach or lie beyond the end of s.
func (w *world) anywhere(s *stream) (off int64, size int) {
	first, last := w.span(len(s.offsets) + pick(w.source, 0, 0, 0, 3))
	return int64(first), last - first
}

func (w *world) readAt(s *stream) {
	off, size := w.anywhere(s)
	w.note("ReadAt", int64(size), off)
	offsets := s.within(off, size)
	w.packInto(size, offsets, func(p []byte) {
		n, err := s.ReadAt(p, off)
		w.requireResult(len(offsets), errorIf(len(offsets) < size, io.EOF), n, err)
	})
}

func (w *world) writeAt(s *stream) {
	off, size := w.anywhere(s)
	w.note("WriteAt", int64(size), off)
	p, offsets := w.noise(size), s.within(off, size)
	n, err := s.WriteAt(p, off)
	w.requireStore(s, offsets, p, errorIf(len(offsets) < size, segment.ErrTruncated), n, err)
}

// writeShuffled unpacks the whole stream in chunks that arrive in any order.
func (w *world) writeShuffled(s *stream) {
	p, size, refuses := w.noise(len(s.offsets)), w.chunkSize(len(s.offsets)), s.refuses()
	for _, i := range w.random().Perm((len(p) + size - 1) / size) {
		chunk := p[i*size : min((i+1)*size, len(p))]
		w.note("WriteAt", int64(len(chunk)), int64(i*size))
		n, err := s.WriteAt(chunk, int64(i*size))
		if refuses {
			w.requireResult(0, segment.ErrOverlap, n, err)
			break
		}
		w.requireResult(len(chunk), nil, n, err)
		for k, at := range s.within(int64(i*size), len(chunk)) {
			w.want[at] = chunk[k]
		}
	}
	w.requireUnpacked(nil, nil)
}

var errBroken = errors.New("broken on purpose")

// A brokenWriter fails once it has no more room.
type brokenWriter struct {
	got  []byte
	room int
}

func (b *brokenWriter) Write(p []byte) (int, error) {
	n := min(len(p), b.room-len(b.got))
	b.got = append(b.got, p[:n]...)
	return n, errorIf(n < len(p), errBroken)
}

func (w *world) writeTo(s *stream) {
	sink := &brokenWriter{room: w.cut(s.left())}
	w.note("WriteTo", int64(sink.room))
	n, err := s.WriteTo(sink)
	w.requireResult(sink.room, errorIf(sink.room < s.left(), errBroken), int(n), err)
	requireBytes(w.t, w.packed(s.within(s.pos, sink.room)), sink.got, "the bytes written")
	s.pos += n
}

func (w *world) fill(s *stream) {
	p := w.noise(w.overshoot(s.left()))
	w.note("Fill", int64(len(p)))
	rest := bytes.NewReader(p)
	r, short := io.Reader(rest), io.ErrUnexpectedEOF
	switch w.intn(3) {
	case 1:
		r = iotest.HalfReader(r)
	case 2:
		r, short = io.MultiReader(r, iotest.ErrReader(errBroken)), errBroken
	}
	offsets, wantErr := s.within(s.pos, len(p)), errorIf(len(p) < s.left(), short)
	switch {
	case s.left() == 0 && len(s.offsets) > 0:
		wantErr = segment.ErrFinished
	case s.refuses():
		offsets, wantErr = nil, segment.ErrOverlap
	}
	n, err := s.Fill(r)
	w.requireResult(len(offsets), wantErr, int(n), err)
	require.Equal(w.t, len(p)-len(offsets), rest.Len(), "the bytes left unread")
	w.requireUnpacked(offsets, p)
	s.pos += n
}

// atOriginZero returns a buffer and a type that mean m with origin 0.
func (w *world) atOriginZero(m *message) ([]byte, *datatype.Type) {
	if m.origin <= 0 && m.start+m.origin >= 0 {
		buf := w.memory[m.start+m.origin : m.end] // it may begin in an earlier message
		ptr.Watch(buf)
		return buf, m.typ
	}
	return w.buffer(m), movedBy(m.typ, m.origin)
}

// whole returns the first message of s, a length for its stream buffer, and
// the offsets that a call with that buffer moves.
func (w *world) whole(s *stream) (m *message, size int, offsets []int) {
	m = s.parts[0]
	offsets = m.model().offsets
	if size = max(len(offsets)+pick(w.source, 0, 0, 0, 0, 0, 1, 70, -1), 0); size < len(offsets) {
		offsets = nil
	}
	return m, size, offsets
}

func (w *world) pack(s *stream) {
	m, size, offsets := w.whole(s)
	w.note("Pack", int64(size))
	w.packInto(size, offsets, func(p []byte) {
		buf, typ := w.atOriginZero(m)
		n, err := segment.Pack(p, buf, m.count, typ)
		w.requireResult(len(offsets), errorIf(size < len(m.displacements), io.ErrShortBuffer), n, err)
	})
}

func (w *world) unpack(s *stream) {
	m, size, offsets := w.whole(s)
	w.note("Unpack", int64(size))
	p := w.noise(size)
	buf, typ := w.atOriginZero(m)
	n, err := segment.Unpack(buf, m.count, typ, p)
	w.requireStore(&stream{roles: m.roles}, offsets, p, errorIf(size < len(m.displacements), io.ErrUnexpectedEOF), n, err)
	requireBytes(w.t, noiseAt(w.fresh, size), p, "the source")
}

func listRuns(offsets []int) (runs []segment.Run) {
	for offset, n := range runsOf(offsets) {
		runs = append(runs, segment.Run{Offset: offset, Len: n})
	}
	return runs
}

// requireItems is require.Equal for long lists.
func requireItems[T comparable](t require.TestingT, want, got []T) {
	if !slices.Equal(want, got) {
		require.Equal(t, want, got)
	}
}

func (w *world) runs(s *stream) {
	m := s.parts[0]
	first, last := w.span(len(m.displacements))
	w.note("Runs", int64(first), int64(last))
	runs, err := segment.Runs(m.typ, m.count, first, last)
	require.NoError(w.t, err)
	for range runs {
		break // must not spoil the next use
	}
	requireItems(w.t, listRuns(m.displacements[first:last]), slices.Collect(runs))
}

func (w *world) runStart(s *stream) {
	m := s.parts[0]
	starts := []int{0}
	for _, n := range runsOf(m.displacements) {
		starts = append(starts, starts[len(starts)-1]+n)
	}
	from := w.cut(len(starts) - 1)
	for i := from; i < min(from+20, len(starts)); i++ {
		w.note("RunStart", int64(i))
		start, err := segment.RunStart(m.typ, m.count, i)
		w.requireResult(starts[i], nil, start, err)
	}
	_, err := segment.RunStart(m.typ, m.count, len(starts))
	require.ErrorIs(w.t, err, segment.ErrArgument)
}

func (w *world) runPairs(s *stream) {
	dst, src := s.parts[0], w.another().parts[0]
	first, last := w.span(min(len(dst.displacements), len(src.displacements)))
	w.note("RunPairs", int64(first), int64(last))
	var want []segment.RunPair
	for i := first; i < last; i++ {
		to, from := dst.displacements[i], src.displacements[i]
		if i == first || to != dst.displacements[i-1]+1 || from != src.displacements[i-1]+1 {
			want = append(want, segment.RunPair{Dst: to, Src: from})
		}
		want[len(want)-1].Len++
	}
	pairs, err := segment.RunPairs(dst.typ, dst.count, src.typ, src.count, first, last)
	require.NoError(w.t, err)
	requireItems(w.t, want, slices.Collect(pairs))
}

func (w *world) slices(s *stream) {
	first, last := w.span(len(s.offsets))
	w.note("Slices", int64(first), int64(last))
	var want []segment.Run
	start := 0
	for _, end := range s.ends {
		if lo, hi := max(first, start), min(last, end); lo < hi {
			want = append(want, listRuns(s.offsets[lo:hi])...)
		}
		start = end
	}
	seq, err := s.Slices(int64(first), int64(last))
	require.NoError(w.t, err)
	got := slices.Collect(seq)
	require.Equal(w.t, len(want), len(got), "the number of slices")
	for i, r := range want {
		if len(got[i]) != r.Len || cap(got[i]) != r.Len || &got[i][0] != &w.memory[r.Offset] {
			require.Failf(w.t, "wrong slice", "slice %d has length %d and capacity %d, and should be %v", i, len(got[i]), cap(got[i]), r)
		}
	}
}
