package overlap

// This file chooses between the two exact methods. Writing out the runs takes about
// 10 ns for each run. A step of the search takes ten times as long, and a search
// takes a few steps for each entry of a list, unless it has to open nested lists.

import (
	"math"

	"github.com/ddt/ddt/dataloop"
)

const (
	// Layouts are written out at once if they have at most runsPerStep runs for each
	// entry of their lists, and fewRuns more (BenchmarkBetween).
	runsPerStep, fewRuns = 8, 256
	// No more than maxRuns are written out otherwise, which takes 32 MiB.
	maxRuns = 1 << 21
)

// decide answers the question of Between, or that of Among about a if b is empty.
// Only then does displ mean anything: it is a byte that is named twice.
func decide(a, b []Placed) (displ int, v Verdict) {
	entries, runs := measure(a)
	moreEntries, moreRuns := measure(b)
	entries, runs = entries+moreEntries, runs+moreRuns
	isMostlyLists := runs <= runsPerStep*entries+fewRuns
	if !isMostlyLists && runs <= maxRuns {
		// Search for no longer than writing out the runs would take.
		if displ, v = searchPlaced(a, b, int64(runs/runsPerStep), 0); v != Undecided {
			return displ, v
		}
	}
	if isMostlyLists || runs <= maxRuns {
		// The runs were only estimated, and those that touch are not merged.
		if displ, v = compareRuns(a, b, int(min(4*runs+fewRuns, math.MaxInt32))); v != Undecided {
			return displ, v
		}
	}
	return searchPlaced(a, b, baseSteps, stepsPerEntry)
}

// measure estimates how many entries the lists of all have, counting all as one
// of them, and how many runs there are.
func measure(all []Placed) (entries, runs float64) {
	var last Placed
	var each float64
	for i := range all {
		p := &all[i]
		if p.empty() {
			continue
		}
		if !p.sameRange(&last) {
			last, each = *p, max(float64(p.Loop.NumRuns())*float64(p.To-p.From)/float64(p.Loop.Size()), 1)
			for l := p.Loop; l.Count() > 0; _, _, l = l.Step(0) {
				if l.Kind() != dataloop.KindVector {
					entries += float64(l.Count())
				}
			}
		}
		entries, runs = entries+1, runs+each
	}
	return entries, runs
}

// searchPlaced is decide by a search, with a budget of steps, and perEntry more for
// each entry of a list.
func searchPlaced(a, b []Placed, steps, perEntry int64) (displ int, v Verdict) {
	s := search{steps: steps + int64(len(a)+len(b))*perEntry, perEntry: perEntry, parts: map[prefix]part{}, twoSides: len(b) > 0}
	parts := make([]part, 0, len(a)+len(b))
	for side, all := range [...][]Placed{a, b} {
		first := len(parts)
		for _, p := range all {
			parts = s.appendRange(parts, p.Loop, p.From, p.To, p.At)
		}
		for i := first; i < len(parts); i++ {
			parts[i].side = uint8(side)
		}
	}
	if len(parts) > 0 {
		s.among(parts)
	}
	return s.displ, s.verdict
}
