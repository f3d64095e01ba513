package fuzz

import (
	"io"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/ptr"
	"github.com/ddt/ddt/segment"
)

// Each step in this file moves bytes within the world's memory. The two sides may
// share bytes, so the model reads the whole source before it stores anything.

func (s *stream) isTyped() bool {
	return slices.ContainsFunc(s.roles, func(r role) bool { return r.isTyped })
}

// isPacked reports whether all elements of s are MPI_PACKED.
func (s *stream) isPacked() bool {
	return !slices.ContainsFunc(s.basics(), func(t *datatype.Type) bool { return t.Kind() != datatype.KindPacked })
}

// firstMismatch returns the first element in which two streams differ, or nil.
func firstMismatch(sent, recv *stream) *datatype.MismatchError {
	ours, theirs := sent.basics(), recv.basics()
	for i := range min(len(ours), len(theirs)) {
		if !sameFormat(ours[i], theirs[i]) {
			return &datatype.MismatchError{Element: i, Sent: ours[i], Recv: theirs[i]}
		}
	}
	return nil
}

func (w *world) requireMismatch(want *datatype.MismatchError, err error) {
	var got *datatype.MismatchError
	require.ErrorAs(w.t, err, &got)
	require.True(w.t, *got == *want, "got %v, want %v", got, want)
	w.requireUnpacked(nil, nil)
}

// sides returns s and any stream, which may be s, in either order.
func (w *world) sides(call string, s *stream) (dst, src *stream) {
	dst, src = s, w.streams[(slices.Index(w.streams, s)+1+w.intn(len(w.streams)))%len(w.streams)]
	if w.oneIn(2) {
		dst, src = src, dst
	}
	w.note(call, int64(slices.Index(w.streams, dst)), int64(slices.Index(w.streams, src)))
	return dst, src
}

func (w *world) copy(s *stream) {
	dst, src := w.sides("Copy", s)
	offsets, p := dst.within(0, len(src.offsets)), w.packed(src.offsets)
	n, err := segment.Copy(dst.Segment, src.Segment)
	if mismatch := firstMismatch(src, dst); mismatch != nil && dst.isTyped() && src.isTyped() && !dst.isPacked() && !src.isPacked() {
		require.Zero(w.t, n)
		w.requireMismatch(mismatch, err)
		return
	}
	w.requireStore(dst, offsets, p, errorIf(len(offsets) < len(p), segment.ErrTruncated), int(n), err)
}

// match checks Match, and then Reduce with Replace. That stores in stream order
// even where a type names a byte twice.
func (w *world) match(s *stream) {
	dst, src := w.sides("Match and Reduce", s)
	mismatch, err := firstMismatch(src, dst), segment.Match(src.Segment, dst.Segment)
	if mismatch != nil && !dst.isPacked() && !src.isPacked() {
		w.requireMismatch(mismatch, err)
	} else {
		requireOutcome(w.t, errorIf(len(dst.offsets) < len(src.offsets), segment.ErrTruncated), err)
	}
	switch {
	case err != nil:
		require.Error(w.t, segment.Reduce(dst.Segment, src.Segment, segment.Replace))
		w.requireUnpacked(nil, nil)
	case mismatch == nil:
		w.reduce(dst, src)
	}
}

// reduce replaces the data of dst with that of src, which matches it.
func (w *world) reduce(dst, src *stream) {
	p := w.packed(src.offsets)
	err := segment.Reduce(dst.Segment, src.Segment, segment.Replace)
	if below, above := dst.boundaries(len(p)); below != above {
		requireOutcome(w.t, segment.ErrSplitElement, err)
		p = nil
	} else {
		require.NoError(w.t, err)
	}
	w.requireUnpacked(dst.offsets[:len(p)], p)
}

// pipe makes one stream the reader or the writer of another, as io.Copy does.
func (w *world) pipe(s *stream) {
	dst, src := w.sides("WriteTo or Fill", s)
	if dst == src || dst.refuses() || dst.left() == 0 {
		return
	}
	offsets := dst.within(dst.pos, src.left())
	p := w.packed(src.within(src.pos, len(offsets)))
	if w.oneIn(2) {
		n, err := src.WriteTo(dst.Segment)
		w.requireStore(dst, offsets, p, errorIf(len(p) < src.left(), segment.ErrTruncated), int(n), err)
	} else {
		n, err := dst.Fill(src.Segment)
		w.requireStore(dst, offsets, p, errorIf(len(p) < dst.left(), io.ErrUnexpectedEOF), int(n), err)
	}
	dst.pos, src.pos = dst.pos+int64(len(p)), src.pos+int64(len(p))
}

// inMemory returns a range of s, and the index in the world's memory of a buffer
// for it. The buffer often begins near the range's data.
func (w *world) inMemory(s *stream) (first, size, at int) {
	first, end := w.span(len(s.offsets))
	size, at = min(end-first, len(w.memory)), w.intn(len(w.memory))
	if size > 0 && !w.oneIn(4) {
		at = s.offsets[first+w.intn(size)] - w.cut(size)
	}
	at = min(max(at, 0), len(w.memory)-size)
	ptr.Watch(w.memory) // the buffer may reach from one message into another
	return first, size, at
}

func (w *world) readIntoMemory(s *stream) {
	first, size, at := w.inMemory(s)
	w.note("ReadAt into memory", int64(size), int64(first), int64(at))
	n, err := s.ReadAt(w.memory[at:at+size], int64(first))
	w.requireResult(size, nil, n, err)
	copy(w.want[at:], w.packed(s.offsets[first:first+size]))
	w.requireUnpacked(nil, nil)
}

func (w *world) writeFromMemory(s *stream) {
	first, size, at := w.inMemory(s)
	w.note("WriteAt from memory", int64(size), int64(first), int64(at))
	n, err := s.WriteAt(w.memory[at:at+size], int64(first))
	w.requireStore(s, s.offsets[first:first+size], slices.Clone(w.want[at:at+size]), nil, n, err)
}
