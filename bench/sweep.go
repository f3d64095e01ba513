package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ddt/ddt/bench/internal/layout"
	"github.com/ddt/ddt/segment"
)

// manyTypes is the number of generated layouts. Tests lower it.
var manyTypes = 300

func (s *suite) generatedLayouts() []layout.Layout { return layout.Generated(manyTypes) }

// sweep times generated layouts beside the loop that anyone could write for any
// of them, and lists the worst.
func (s *suite) sweep() error {
	t := table{corner: "layout"}
	err := s.eachWorkload("Sweep", s.generatedLayouts(), func(w *workload) error {
		loop, err := w.byRuns()
		ddt := w.byType("ddt", w.typ)
		if err = cmp.Or(err, w.check(ddt, loop)); err != nil {
			return err
		}
		times, err := s.raceMovers("Sweep", w, ddt, loop)
		if err != nil {
			return err
		}
		t.row(w.Name)
		for _, d := range directions {
			t.cell("GB/s", decimal, float64(len(w.stream))/times[d][0])
			t.ratio(d.String(), times[d][1]/times[d][0])
		}
		return nil
	})
	if err != nil {
		return err
	}
	const listed = 10
	s.print("Generated types", fmt.Sprintf("The speed of ddt as a multiple of a Go loop's over a table of runs: the worst %d, and the mean of all %d.", listed, len(t.rows)),
		t.lowest(listed, pack.String(), unpack.String()))
	return nil
}

// runs returns those of the message, with offsets into its memory.
func (w *workload) runs() ([]segment.Run, error) {
	all, err := segment.Runs(w.typ, w.Count, 0, len(w.stream))
	if err != nil {
		return nil, err
	}
	runs := slices.Collect(all)
	for i := range runs {
		runs[i].Offset += w.message.Origin
	}
	return runs, nil
}

// byRuns is a Go loop over a table of runs that is ready.
func (w *workload) byRuns() (mover, error) {
	runs, err := w.runs()
	return w.byLoops("loop over runs", &layout.Loops{
		Pack: func(stream, mem []byte) {
			for _, r := range runs {
				stream = stream[copy(stream, mem[r.Offset:r.Offset+r.Len]):]
			}
		},
		Unpack: func(stream, mem []byte) {
			for _, r := range runs {
				stream = stream[copy(mem[r.Offset:r.Offset+r.Len], stream):]
			}
		},
	}), err
}

// byLimit is a plain copy that reads and writes as many bytes as the stream and
// the cache lines of the layout have together. No way to pack can move fewer.
func (w *workload) byLimit(arena []byte) (mover, error) {
	const line, page = 64, 4096
	runs, err := w.runs()
	touched, lines := make([]bool, len(w.mem)/line+1), 0
	for _, r := range runs {
		for i := r.Offset / line; i*line < r.Offset+r.Len; i++ {
			if !touched[i] {
				touched[i], lines = true, lines+1
			}
		}
	}
	size := (len(w.stream) + lines*line) / 2
	second := min((size+page-1)/page*page, len(arena)-size)
	a, b := arena[:size], arena[second:][:size]
	return w.byLoops("limit", &layout.Loops{Pack: func(_, _ []byte) { copy(b, a) }, Unpack: func(_, _ []byte) { copy(a, b) }}), err
}
