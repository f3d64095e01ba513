package fuzz

import (
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// Each step in this file binds a stream, and works out its model.

func (w *world) clone(s *stream) {
	w.note("Clone")
	w.open(s.Clone(), *s)
}

// reset points s at either message. A buffer that is one byte short at either
// end is refused, and leaves s as it was.
func (w *world) reset(s *stream) {
	i, short := w.intn(len(w.messages)), w.intn(4)
	w.note("Reset", int64(i), int64(short))
	m := w.messages[i]
	buf, origin := w.buffer(m), m.origin
	switch {
	case len(buf) > 0 && short == 2:
		buf = buf[:len(buf)-1]
	case len(buf) > 0 && short == 3:
		buf, origin = buf[1:], origin-1
	}
	err := segment.Reset(s.Segment, buf, origin, m.count, m.typ)
	requireOutcome(w.t, errorIf(len(buf) < m.end-m.start, segment.ErrBounds), err)
	if err == nil {
		w.remodel(s, m.model())
	}
}

func (w *world) another() *stream {
	i := w.intn(len(w.streams))
	w.note("with stream", int64(i))
	return w.streams[i]
}

func (w *world) join(s *stream) {
	other := w.another()
	parts := slices.Concat(s.parts, other.parts)
	if len(parts) > 4 {
		return
	}
	w.note("Join")
	model := stream{parts: parts, offsets: slices.Concat(s.offsets, other.offsets), roles: slices.Concat(s.roles, other.roles), ends: slices.Clone(s.ends)}
	for _, end := range other.ends {
		model.ends = append(model.ends, len(s.offsets)+end)
	}
	target := w.another() // perhaps one of the parts
	if w.oneIn(2) {
		require.NoError(w.t, segment.ResetJoin(target.Segment, s.Segment, other.Segment))
		w.remodel(target, model)
		return
	}
	joined, err := segment.Join(s.Segment, new(segment.Segment), other.Segment)
	require.NoError(w.t, err)
	w.open(joined, model)
}

// boundaries returns the nearest positions between elements at or around pos.
func (s *stream) boundaries(pos int) (below, above int) {
	isInside := func(pos int) bool {
		return pos < len(s.roles) && (s.roles[pos].begins == nil || s.roles[pos].isIndex)
	}
	for below = pos; isInside(below); {
		below--
	}
	for above = pos; isInside(above); {
		above++
	}
	return below, above
}

// section cuts a range from s, into a new stream or into any old one. It first
// tries a range that may split an element or end too late, which must change nothing.
func (w *world) section(s *stream) {
	first, end := w.span(len(s.offsets))
	target := w.another()
	requireOutcome(w.t, segment.ErrArgument, segment.ResetSection(target.Segment, s.Segment, int64(first), s.Size()+1))
	for _, pos := range []*int{&first, &end} {
		below, above := s.boundaries(*pos)
		gotBelow, gotAbove := s.Boundaries(int64(*pos))
		require.Equal(w.t, [2]int{below, above}, [2]int{int(gotBelow), int(gotAbove)}, "Boundaries(%d)", *pos)
		if below != above {
			requireOutcome(w.t, segment.ErrSplitElement, segment.ResetSection(target.Segment, s.Segment, int64(first), int64(end)))
		}
		*pos = below
	}

	w.note("Section", int64(first), int64(end))
	model := stream{parts: s.parts, offsets: s.offsets[first:end], roles: s.roles[first:end]}
	for _, at := range s.ends {
		model.ends = append(model.ends, min(max(at, first), end)-first)
	}
	if w.oneIn(2) {
		require.NoError(w.t, segment.ResetSection(target.Segment, s.Segment, int64(first), int64(end)))
		w.remodel(target, model)
	} else {
		section, err := s.Section(int64(first), int64(end))
		require.NoError(w.t, err)
		target = w.open(section, model)
	}
	_, err := segment.Zip(target.Segment, target.Segment)
	requireOutcome(w.t, segment.ErrArgument, err)
	w.moveAll(target)
}

// rebind makes s some picks of a message, or a zip of several picks.
func (w *world) rebind(s *stream) {
	var columns []*segment.Segment
	var all []picks
	var model stream
	n := pick(w.source, 1, 2, w.intn(8), w.intn(70), w.intn(600))
	for range pick(w.source, 1, 1, 2, 2, 3) {
		m := pick(w.source, s.parts[0], s.parts[0], pick(w.source, w.messages...))
		model.parts, n = append(model.parts, m), min(n, n*m.count, 1+(8<<10)/max(m.one.Size(), 1))
	}
	var refuses []bool
	for _, m := range model.parts {
		column, p := new(segment.Segment), pickCopies(w.source, m.typ, m.count, n)
		if len(model.parts) == 1 {
			column = s.Segment
		}
		w.note("picks of message "+p.String(), int64(slices.Index(w.messages, m)))
		buf, typ := w.atOriginZero(m)
		require.NoError(w.t, p.bind(column, buf, typ))
		columns, all, refuses = append(columns, column), append(all, p), append(refuses, p.overlaps(m.one))
	}
	if len(columns) > 1 {
		require.NoError(w.t, segment.ResetZip(s.Segment, columns...))
		for _, column := range columns { // which must not matter to the zip
			require.NoError(w.t, segment.ResetIndexed(column, make([]byte, 1), make([]int, n), datatype.Byte))
		}
	}
	filled := slices.DeleteFunc(slices.Clone(model.parts), func(m *message) bool { return m.one.Size() == 0 })
	for i := range n {
		for k, m := range model.parts {
			size, p := m.one.Size(), all[k]
			if len(filled) > 1 || size > 0 && i > 0 && p.isRows() && p.entries[i] != p.entries[i-1] {
				model.ends = append(model.ends, len(model.offsets))
			}
			for at, d := range m.displacements[p.copies[i]*size:][:size] {
				model.offsets = append(model.offsets, m.start+m.origin+d)
				r := m.roles[at]
				r.refuses = refuses[k]
				model.roles = append(model.roles, r)
			}
		}
	}
	model.ends = append(model.ends, len(model.offsets))
	w.remodel(s, model)
	w.moveAll(s)
}

// moveAll moves the whole of a stream that has just been bound, since a script has
// few steps left for that.
func (w *world) moveAll(s *stream) {
	w.readInChunks(s)
	w.writeShuffled(s)
	w.copy(s)
	w.slices(s)
}
