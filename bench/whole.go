package main

import (
	"fmt"
	"strings"

	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/testrig/mpi"
)

// A grouped holds a table for the standard layouts and one for the extra ones.
type grouped struct{ standard, extra table }

// row starts w's row in the table of its group.
func (g *grouped) row(w *workload) *table {
	t := &g.standard
	if w.Extra {
		t = &g.extra
	}
	t.corner = "layout"
	t.row(w.Name)
	return t
}

func (s *suite) printGrouped(title, caption string, g *grouped) {
	s.print(title, caption, &g.standard)
	s.print(title+", extra layouts", caption, &g.extra)
}

// Headings of the ratios.
const (
	overMPI   = "÷ fastest MPI"
	overHand  = "÷ hand"
	overBest  = "÷ best tier"
	overLimit = "÷ limit"
)

func tierHeading(tier *machine.Machine, d direction, over string) string {
	return fmt.Sprintf("%v %v %s", tier, d, over)
}

// whole times whole messages, with everyone in the race.
func (s *suite) whole() error {
	var speeds [2]grouped
	var lower grouped
	err := s.eachWorkload("Whole", s.layouts, func(w *workload) error {
		movers, err := s.contestants(w)
		if err != nil {
			return err
		}
		times, err := s.raceMovers("Whole", w, movers...)
		if err != nil {
			return err
		}
		var fastest, hand [2]float64
		for _, d := range directions {
			ddt, rivals := times[d][0], times[d][len(s.tiers):]
			fastest[d], hand[d] = least(rivals[:len(s.libraries)]...), rivals[len(s.libraries)]
			t := speeds[d].row(w)
			t.cell("bytes", integer, float64(len(w.stream)))
			for i, m := range movers[:len(movers)-1] {
				t.cell(m.name, decimal, float64(len(w.stream))/times[d][i]).mean = true
			}
			t.ratio(overMPI, fastest[d]/ddt)
			t.ratio(overHand, hand[d]/ddt)
			t.ratio(overLimit, rivals[len(rivals)-1]/ddt)
		}
		t := lower.row(w)
		for i, tier := range s.tiers[1:] {
			for _, d := range directions {
				t.ratio(tierHeading(tier, d, overMPI), fastest[d]/times[d][1+i])
				t.ratio(tierHeading(tier, d, overHand), hand[d]/times[d][1+i])
				t.ratio(tierHeading(tier, d, overLimit), times[d][len(movers)-1]/times[d][1+i])
				t.ratio(tierHeading(tier, d, overBest), times[d][0]/times[d][1+i])
			}
		}
		return nil
	})
	if err != nil {
		return err
	}

	caption := fmt.Sprintf("GB/s, and the speed of ddt %v as a multiple of others'. "+
		"The limit is a copy that reads and writes as many bytes as the stream and the layout's cache lines have together.", s.tiers[0])
	s.printGrouped("Packing", caption, &speeds[pack])
	s.printGrouped("Unpacking", caption, &speeds[unpack])
	if len(s.tiers) > 1 && !s.alone {
		s.printGrouped("Lower tiers", "The speed of each tier of kernels as a multiple of others'.", &lower)
	}
	s.chart = s.wholeChart(&speeds)
	return nil
}

// contestants returns the tiers, the libraries, the hand-written loop, copy and
// the limit, in that order. A library that gets the bytes wrong sits out; for ddt that is an error.
func (s *suite) contestants(w *workload) ([]mover, error) {
	var movers []mover
	for _, tier := range s.tiers {
		movers = append(movers, w.byTier(tier))
	}
	if err := w.check(movers...); err != nil {
		return nil, err
	}
	if s.alone {
		return append(movers, mover{}, mover{}), nil
	}
	for _, l := range s.libraries {
		m, err := w.byLibrary(l)
		if err != nil {
			s.progress.Print("not timing ", err)
		}
		movers = append(movers, m)
	}
	limit, err := w.byLimit(s.arena.Bytes)
	return append(movers, w.byHand(), w.byCopy(), limit), err
}

// wholeChart compares with the fastest library, or without one with the hand-written loops.
func (s *suite) wholeChart(speeds *[2]grouped) chart {
	heading, rival := overHand, "a hand-written Go loop"
	notes := []string{s.machine()}
	if len(s.libraries) > 0 {
		heading, rival = overMPI, "the fastest MPI library"
		notes = append(notes, "For each layout and direction, the fastest of "+strings.Join(names(s.libraries, (*mpi.Library).String), ", "))
	}
	p, u := &speeds[pack], &speeds[unpack]
	return chart{title: "Speed of ddt as a multiple of " + rival, notes: notes, groups: []barGroup{
		{"standard layouts", p.standard.rows, [2][]float64{p.standard.values(heading), u.standard.values(heading)}},
		{"extra layouts", p.extra.rows, [2][]float64{p.extra.values(heading), u.extra.values(heading)}},
	}}
}
