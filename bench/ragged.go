package main

import "github.com/ddt/ddt/bench/internal/job"

// ragged times ResetRagged and ResetBlocks, binding included.
func (s *suite) ragged() error {
	return s.raceJobs("Ragged", "Ragged rows",
		"The time to bind rows of 0 to 40 float64 and to pack them, beside that of a loop of append.", "append", job.Ragged())
}
