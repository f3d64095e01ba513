package main

import (
	"testing"

	"github.com/ddt/ddt/bench/internal/job"
)

// raceJobs times each job beside its rival in plain Go, after checking that the
// two agree, and prints a table.
func (s *suite) raceJobs(section, title, caption, rival string, jobs []job.Job) error {
	t := table{corner: "job"}
	for _, j := range jobs {
		if !s.begin(section, j.Name) {
			continue
		}
		if err := j.Check(); err != nil {
			return err
		}
		times, err := s.race(section+"/job="+j.Name, 0,
			entrant{"ddt", timed(j.Library)}, entrant{rival, timed(func() error { j.Hand(); return nil })})
		if err != nil {
			return err
		}
		t.row(j.Name)
		t.cell("ddt", duration, times[0])
		t.cell(rival, duration, times[1])
		t.ratio("÷ "+rival, times[1]/times[0])
		t.cell("allocations", integer, allocations(j.Library))
	}
	s.print(title, caption, &t)
	return nil
}

// allocations returns how many a call makes. The call is known to succeed.
func allocations(call func() error) float64 {
	return testing.AllocsPerRun(10, func() { _ = call() })
}

// changing times data that changes from step to step, binding included.
func (s *suite) changing() error {
	return s.raceJobs("Changing", "Lists, columns and rows", "The time to bind and move, beside a hand-written Go loop's.", "hand loop", job.Changing())
}

// copyLoops times Copy between two layouts beside the obvious Go loop.
func (s *suite) copyLoops() error {
	return s.raceJobs("CopyLoops", "Copying beside a loop", "The time of Copy between two layouts, beside the obvious Go loop's.", "hand loop", job.Copies())
}

// short times one small struct in big-endian, binding included.
func (s *suite) short() error {
	return s.raceJobs("Short", "Short messages",
		"The time to rebind a segment and its converter and to move one big-endian struct of 38 bytes, beside that of encoding/binary.",
		"encoding/binary", job.Headers())
}

// integerCasts times integers that have another width in the stream than in memory.
func (s *suite) integerCasts() error {
	return s.raceJobs("IntegerCasts", "Integer casts",
		"The time to widen or narrow 16,384 dense integers, beside a Go loop's. Both check that each narrowed value fits.", "hand loop", job.IntegerCasts())
}
