package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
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
//
// An entrant inherits the caches from the one before it. So each round has
// another order, and each turn begins with a warm-up.
func (s *suite) race(name string, size int, entrants ...entrant) ([]float64, error) {
	best, calls := slices.Repeat([]float64{math.NaN()}, len(entrants)), slices.Repeat([]int{1}, len(entrants))
	order := rand.New(rand.NewPCG(1, 2))
	for round, rounds := 0, s.rounds; round < rounds; round++ {
		var total time.Duration
		for _, i := range order.Perm(len(entrants)) {
			e := entrants[i]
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

// A warm-up ends after settledCalls calls in a row that are not clearly faster
// than the best before them, or after maxWarmUp. That is several times as long as
// it takes to refill a large cache from memory.
const (
	settledCalls = 4
	maxWarmUp    = 20 * time.Millisecond
)

// warmUp makes single calls until they stop getting faster, and returns the time
// of the last.
//
// On many processors, Go's copy stores 2 MiB or more past the caches, which
// evicts the destination. The next entrant's first call then takes three times as
// long as it would alone, and a third-level cache can need ten calls to recover.
func warmUp(run timer) (last time.Duration, err error) {
	best, total := time.Duration(math.MaxInt64), time.Duration(0)
	for settled := 0; settled < settledCalls && total < maxWarmUp && err == nil; total += last {
		last, err = run(1)
		if settled++; last < best-best/32 {
			best, settled = last, 0
		}
	}
	return last, err
}

// turn warms up and then times *calls calls. It raises *calls until they last for a batch.
func (s *suite) turn(run timer, calls *int) (time.Duration, error) {
	if d, err := warmUp(run); err != nil || *calls == 1 && d >= s.batch {
		return d, err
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
