package main

import (
	"fmt"
	"math"
	"slices"
)

// A bound is what a figure should reach, or stay within.
type bound struct {
	limit   float64
	atLeast bool
	format  func(float64) string
}

func atLeast(limit float64) bound { return bound{limit, true, ratio} }
func atMost(limit float64) bound  { return bound{limit, false, ratio} }

// badness grows as v gets worse, and is positive where v misses the bound.
func (b bound) badness(v float64) float64 {
	if b.atLeast {
		return b.limit - v
	}
	return v - b.limit
}

func (b bound) String() string {
	if b.atLeast {
		return "≥ " + b.format(b.limit)
	}
	return "≤ " + b.format(b.limit)
}

// A target is one of the project's speed goals, with the figure of this run.
type target struct {
	what   string
	figure float64
	bound  bound
}

// aim records a target, unless its figure was not measured.
func (s *suite) aim(what string, figure float64, b bound) {
	if !math.IsNaN(figure) {
		s.targets = append(s.targets, target{what, figure, b})
	}
}

// aimMean records a target for the geometric mean of a column.
func (s *suite) aimMean(what string, t *table, heading string, b bound) {
	values := t.values(heading)
	s.aim(fmt.Sprintf("%s, mean of %d", what, len(measured(values))), geomean(values), b)
}

// aimWorst records a target for every row of a column but the exempt ones, and names the worst.
func (s *suite) aimWorst(what string, t *table, heading string, b bound, exempt ...string) {
	name, worst := "", math.NaN()
	for i, v := range t.values(heading) {
		if !slices.Contains(exempt, t.rows[i]) && (math.IsNaN(worst) || b.badness(v) > b.badness(worst)) {
			name, worst = t.rows[i], v
		}
	}
	s.aim(fmt.Sprintf("%s, worst (%s)", what, name), worst, b)
}

func (s *suite) printTargets() {
	if len(s.targets) == 0 {
		return
	}
	lines := [][]string{{"target", "figure", "bound", "result"}}
	for _, t := range s.targets {
		result := "met"
		if t.bound.badness(t.figure) > 0 {
			result = "MISSED"
		}
		lines = append(lines, []string{t.what, t.bound.format(t.figure), t.bound.String(), result})
	}
	s.out.Printf("### Targets\n\nExtra layouts count only where a target names them.\n\n%s", markdown(lines))
}
