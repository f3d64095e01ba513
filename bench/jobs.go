package main

import (
	"testing"

	"github.com/ddt/ddt/bench/internal/job"
)

// raceJobs times each job beside its hand loop, after checking that the two agree.
func (s *suite) raceJobs(section string, jobs []job.Job) (*table, error) {
	t := &table{corner: "job"}
	for _, j := range jobs {
		if !s.begin(section, j.Name) {
			continue
		}
		if err := j.Check(); err != nil {
			return t, err
		}
		times, err := s.race(section+"/job="+j.Name, 0,
			entrant{"ddt", timed(j.Library)}, entrant{"hand loop", timed(func() error { j.Hand(); return nil })})
		if err != nil {
			return t, err
		}
		t.row(j.Name)
		t.cell("ddt", duration, times[0])
		t.cell("hand loop", duration, times[1])
		t.ratio(overHand, times[1]/times[0])
		t.cell("allocations", integer, testing.AllocsPerRun(10, func() { err = j.Library() }))
		if err != nil {
			return t, err
		}
	}
	return t, nil
}

// changing times data that changes from step to step, binding included.
func (s *suite) changing() error {
	t, err := s.raceJobs("Changing", job.Changing())
	if err == nil {
		s.print("Lists, columns and rows", "The time to bind and move, beside a hand-written Go loop's.", t)
	}
	return err
}

// copyLoops times Copy between two layouts beside the obvious Go loop.
func (s *suite) copyLoops() error {
	t, err := s.raceJobs("CopyLoops", job.Copies())
	if err == nil {
		s.print("Copying beside a loop", "The time of Copy between two layouts, beside the obvious Go loop's.", t)
	}
	return err
}
