package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ddt/ddt/bench/internal/layout"
	"github.com/ddt/ddt/segment"
)

// inChunks moves the stream in order, through the segment's cursor.
func inChunks(name string, seg *segment.Segment, stream []byte, size int) mover {
	through := func(move func([]byte) (int, error)) timer {
		return timed(func() error {
			_, err := seg.Seek(0, io.SeekStart)
			for rest := stream; len(rest) > 0 && err == nil; {
				n := min(size, len(rest))
				_, err = move(rest[:n])
				rest = rest[n:]
			}
			return err
		})
	}
	return mover{name, [2]timer{through(seg.Read), through(seg.Write)}}
}

// randomAccess is a segment or a converter.
type randomAccess interface {
	io.ReaderAt
	io.WriterAt
}

// inFragments moves the pieces of the stream that begin at the given offsets.
func inFragments(name string, seg randomAccess, stream []byte, size int, offsets ...int) mover {
	through := func(move func([]byte, int64) (int, error)) timer {
		return timed(func() error {
			for _, at := range offsets {
				if _, err := move(stream[at:][:min(size, len(stream)-at)], int64(at)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return mover{name, [2]timer{through(seg.ReadAt), through(seg.WriteAt)}}
}

// A comparison times two ways to move the same message with ddt.
type comparison struct {
	section, title, caption string
	layouts                 []layout.Layout
	// movers returns a baseline and then the way in question.
	movers func(*workload, *segment.Segment) ([2]mover, error)
	// speedup makes the figure a ratio of speeds instead of times.
	speedup bool
}

// compare prints a comparison, with a column of ratios for each direction.
func (s *suite) compare(c comparison) error {
	var g grouped
	err := s.eachWorkload(c.section, c.layouts, func(w *workload) error {
		seg, err := w.segment()
		if err != nil {
			return err
		}
		movers, err := c.movers(w, seg)
		if err != nil {
			return err
		}
		times, err := s.raceMovers(c.section, w, movers[:]...)
		if err != nil {
			return err
		}
		t := g.row(w)
		for _, d := range directions {
			base, other := times[d][0], times[d][1]
			t.cell(fmt.Sprintf("%v, %s", d, movers[0].name), duration, base)
			t.cell(movers[1].name, duration, other)
			if c.speedup {
				t.ratio(d.String(), base/other)
			} else {
				t.timeRatio(d.String(), other/base)
			}
		}
		return nil
	})
	if err == nil {
		s.printGrouped(c.title, c.caption, &g)
	}
	return err
}

func (s *suite) chunks() error {
	return s.compare(comparison{
		section: "Chunks", title: "Chunks", layouts: s.layouts,
		caption: fmt.Sprintf("The time in chunks of %d bytes through Read and Write, as a multiple of one call's.", s.chunk),
		movers: func(w *workload, seg *segment.Segment) ([2]mover, error) {
			m := [2]mover{inChunks("whole", seg, w.stream, len(w.stream)), inChunks("chunks", seg, w.stream, s.chunk)}
			return m, w.check(m[:]...)
		},
	})
}

// transposesAsExtras moves the transposes to the table of extra layouts. A
// fragment of a transpose uses a few bytes of each cache line that it touches, whoever moves it.
func transposesAsExtras(layouts []layout.Layout) []layout.Layout {
	layouts = slices.Clone(layouts)
	for i, l := range layouts {
		layouts[i].Extra = l.Extra || l.Name == "fft2" || strings.HasSuffix(l.Name, "transpose")
	}
	return layouts
}

func (s *suite) fragments() error {
	return s.compare(comparison{
		section: "Fragments", title: "Fragments", layouts: transposesAsExtras(s.layouts),
		caption: fmt.Sprintf("The time in shuffled fragments of %d bytes through ReadAt and WriteAt, as a multiple of one call's.", s.fragment),
		movers: func(w *workload, seg *segment.Segment) ([2]mover, error) {
			offsets := rand.New(rand.NewPCG(1, 2)).Perm(1 + (len(w.stream)-1)/s.fragment)
			for i := range offsets {
				offsets[i] *= s.fragment
			}
			m := [2]mover{
				inFragments("whole", seg, w.stream, len(w.stream), 0),
				inFragments("fragments", seg, w.stream, s.fragment, offsets...),
			}
			return m, w.check(m[:]...)
		},
	})
}
