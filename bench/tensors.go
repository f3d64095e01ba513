package main

import (
	"io"
	"slices"

	"github.com/ddt/ddt/bench/internal/layout"
	"github.com/ddt/ddt/segment"
)

// largestTensor bounds the bytes of the tensors that are timed. Tests lower it.
var largestTensor = maxBytes

func tensorLayouts() []layout.Layout {
	return slices.DeleteFunc(layout.Tensors(), func(l layout.Layout) bool { return l.Type().Size() > largestTensor })
}

// tensors times permutations of dense arrays beside copy.
func (s *suite) tensors() error {
	return s.compare(comparison{
		section: "Tensors", title: "Permutations", layouts: tensorLayouts(), speedup: true,
		caption: "The speed of permuting a dense array, as a multiple of that of copying it. The extra layouts have about 200 MB.",
		movers: func(w *workload, _ *segment.Segment) ([2]mover, error) {
			m := [2]mover{w.byCopy(), w.byType("ddt", w.typ)}
			return m, w.check(m[1])
		},
	})
}

// pipeline times the layouts and the tensors in chunks of their ChunkSize.
func (s *suite) pipeline() error {
	tensors := slices.DeleteFunc(tensorLayouts(), func(l layout.Layout) bool { return l.Extra })
	err := s.compare(comparison{
		section: "Pipeline", title: "Chunks of ChunkSize", layouts: slices.Concat(s.layouts, tensors),
		caption: "The time in chunks of the segment's ChunkSize through Read and Write, as a multiple of one call's.",
		movers: func(w *workload, seg *segment.Segment) ([2]mover, error) {
			m := [2]mover{inChunks("whole", seg, w.stream, len(w.stream)), inChunks("chunks", seg, w.stream, seg.ChunkSize())}
			return m, w.check(m[:]...)
		},
	})
	if err != nil {
		return err
	}
	return s.planes()
}

// planes times WriteTo on pixels that go out as long planes, the layout that
// needs the largest chunks.
func (s *suite) planes() error {
	return s.eachWorkload("Planes", []layout.Layout{layout.Planes(32, min(200_000, largestTensor/128))}, func(w *workload) error {
		seg, err := w.segment()
		if err != nil {
			return err
		}
		times, err := s.race("Planes", len(w.stream),
			entrant{"ReadAt", timed(func() error { _, err := seg.ReadAt(w.stream, 0); return err })},
			entrant{"WriteTo", timed(func() error { _, err := seg.Clone().WriteTo(io.Discard); return err })})
		if err == nil {
			s.out.Printf("WriteTo of 32 long planes takes %s the time of one ReadAt.\n\n", ratio(times[1]/times[0]))
		}
		return err
	})
}
