package main

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// A timer makes n calls and returns how long they took.
type timer func(n int) (time.Duration, error)

// timed returns the timer of a Go function.
func timed(call func() error) timer {
	return func(n int) (time.Duration, error) {
		start := time.Now()
		for range n {
			if err := call(); err != nil {
				return 0, err
			}
		}
		return time.Since(start), nil
	}
}

// An entrant is one contestant in a race. Without a timer it sits the race out.
type entrant struct {
	name string
	run  timer
}

// A race whose rounds take longer than slowRound gets only slowRounds of them:
// calls that long average out the noise themselves.
const (
	slowRound  = 250 * time.Millisecond
	slowRounds = 4
)

// race lets the entrants take turns, and returns each one's best time for a call
// in nanoseconds, or NaN. A call moves size bytes.
func (s *suite) race(name string, size int, entrants ...entrant) ([]float64, error) {
	best, calls := make([]float64, len(entrants)), make([]int, len(entrants))
	for i := range best {
		best[i], calls[i] = math.NaN(), 1
	}
	for round, rounds := 0, s.rounds; round < rounds; round++ {
		var total time.Duration
		for i, e := range entrants {
			if e.run == nil {
				continue
			}
			d, err := s.turn(e.run, &calls[i])
			if err != nil {
				return nil, fmt.Errorf("%s, %s: %w", name, e.name, err)
			}
			total += d
			ns := float64(d) / float64(calls[i])
			best[i] = least(best[i], ns)
			s.record(name, e.name, calls[i], ns, size)
		}
		if total > slowRound+4*s.batch*time.Duration(len(entrants)) {
			rounds = min(rounds, slowRounds)
		}
	}
	return best, nil
}

// turn times *calls calls, and raises that number until they last for a batch.
func (s *suite) turn(run timer, calls *int) (time.Duration, error) {
	if *calls > 1 { // the last entrant has had the caches
		if _, err := run(1); err != nil {
			return 0, err
		}
	}
	for {
		d, err := run(*calls)
		if err != nil || d >= s.batch {
			return d, err
		}
		*calls = int(math.Ceil(float64(*calls) * min(100, 1.25*float64(s.batch)/float64(d))))
	}
}

// record keeps a turn in Go's benchmark format.
func (s *suite) record(race, by string, calls int, ns float64, size int) {
	fmt.Fprintf(&s.benchstat, "Benchmark%s/by=%s\t%d\t%.2f ns/op", race, strings.ReplaceAll(by, " ", "_"), calls, ns)
	if size > 0 {
		fmt.Fprintf(&s.benchstat, "\t%.2f MB/s", 1e3*float64(size)/ns)
	}
	s.benchstat.WriteByte('\n')
}
