package main

import (
	"errors"
	"runtime"
	"time"

	"github.com/ddt/ddt/bench/internal/layout"
	"github.com/ddt/ddt/segment"
)

// The section parallel takes the layouts whose stream is worth splitting, and
// whose memory and stream together fit a second-level cache.
const (
	minParallelStream = 32 << 10
	maxParallelBytes  = 1 << 20
)

// parallel is the one section that runs unpinned.
func (s *suite) parallel() error {
	if runtime.NumCPU() < 2 {
		s.progress.Print("parallel: not measured, because this process may use only one CPU")
		return nil
	}
	var layouts []layout.Layout
	for _, l := range s.layouts {
		if m, err := layOut(l.Type(), l.Count); err == nil && m.Size >= minParallelStream && m.Stream+m.Size <= maxParallelBytes {
			layouts = append(layouts, l)
		}
	}
	if err := s.unpin(); err != nil {
		return err
	}
	// Waking the second CPU takes a good part of an ordinary turn.
	defer func(batch time.Duration) { s.batch = batch }(s.batch)
	s.batch *= 5
	jobs := make(chan func())
	defer close(jobs)
	go func() {
		for job := range jobs {
			job()
		}
	}()
	if err := s.compare(comparison{
		section: "Parallel", title: "Two goroutines", layouts: layouts, speedup: true,
		caption: "The speed of two goroutines, each moving its half of one segment over and over, as a multiple of one's.",
		movers: func(w *workload, seg *segment.Segment) ([2]mover, error) {
			m := [2]mover{inFragments("one", seg, w.stream, len(w.stream), 0), inHalves(seg, w.stream, jobs)}
			return m, w.check(m[:]...)
		},
	}); err != nil {
		return err
	}
	return s.pin()
}

// inHalves hands the second half of the stream to the goroutine behind jobs.
// The two meet once a turn, so that the figure is ddt's and not the scheduler's.
func inHalves(seg *segment.Segment, stream []byte, jobs chan<- func()) mover {
	half := len(stream) / 2
	first, second := inFragments("", seg, stream, half, 0), inFragments("", seg, stream, len(stream), half)
	m := mover{name: "two"}
	for _, d := range directions {
		m.run[d] = func(n int) (time.Duration, error) {
			start := time.Now()
			done := make(chan error, 1)
			jobs <- func() {
				_, err := second.run[d](n)
				done <- err
			}
			_, err := first.run[d](n)
			err = errors.Join(err, <-done)
			return time.Since(start), err
		}
	}
	return m
}
