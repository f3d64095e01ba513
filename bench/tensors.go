package main

import (
	"fmt"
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
	g, err := s.compareGroups(comparison{
		section: "Tensors", title: "Permutations", layouts: tensorLayouts(), speedup: true,
		caption: "The speed of permuting a dense array, as a multiple of that of copying it.",
		movers: func(w *workload, _ *segment.Segment) ([2]mover, error) {
			m := [2]mover{w.byCopy(), w.byType("ddt", w.typ)}
			return m, w.check(m[1])
		},
	})
	for i, t := range []*table{&g.standard, &g.extra} {
		for _, d := range directions {
			what := fmt.Sprintf("%v %s ÷ copy", d, []string{"permutations", "200 MB permutations"}[i])
			s.aimMean(what, t, d.String(), atLeast(0.55))
			s.aimWorst(what, t, d.String(), atLeast(0.2))
		}
	}
	return err
}

// pipeline times the layouts and the tensors in chunks of their ChunkSize.
func (s *suite) pipeline() error {
	tensors := slices.DeleteFunc(tensorLayouts(), func(l layout.Layout) bool { return l.Extra })
	t, err := s.compare(comparison{
		section: "Pipeline", title: "Chunks of ChunkSize", layouts: slices.Concat(s.layouts, tensors),
		caption: "The time in chunks of the segment's ChunkSize through Read and Write, as a multiple of one call's.",
		movers: func(w *workload, seg *segment.Segment) ([2]mover, error) {
			m := [2]mover{inChunks("whole", seg, w.stream, len(w.stream)), inChunks("chunks", seg, w.stream, seg.ChunkSize())}
			return m, w.check(m[:]...)
		},
	})
	for _, d := range directions {
		s.aimWorst(fmt.Sprintf("%v time in chunks of ChunkSize ÷ whole", d), t, d.String(), atMost(1.25))
	}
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
			s.aim("time of WriteTo ÷ ReadAt, 32 long planes", times[1]/times[0], atMost(1.25))
		}
		return err
	})
}
