package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ddt/ddt/bench/internal/layout"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/machine"
)

type options struct {
	layouts  []layout.Layout
	sections []section
	rows     []string           // patterns of row names; none means every row
	tiers    []*machine.Machine // best first
	mpi      []string
	alone    bool

	chunk, fragment, rounds int
	batch                   time.Duration

	benchstat, svg, profile string
}

// parseOptions reads the command line, and reports what is wrong with it on stderr.
func parseOptions(args []string, stderr io.Writer) (*options, error) {
	o := &options{}
	f := flag.NewFlagSet("bench", flag.ContinueOnError)
	f.SetOutput(stderr)
	layouts := f.String("layouts", "", "comma-separated `patterns` of layout names, or standard, or extra (default all)")
	notation := f.String("type", "", "time this type, given in the `notation`")
	count := f.Int("count", 1, "copies of -type")
	chosen := f.String("sections", "whole", "all, or some of these `names`: "+strings.Join(names(sections, sectionName), ", "))
	f.Func("rows", "time only the rows whose names match these comma-separated `patterns`, in any section",
		func(s string) error { o.rows = append(o.rows, patterns(s)...); return nil })
	tiers := f.String("tiers", machine.Current().String(), "all, or some of these `machines` or their tiers of kernels: "+
		strings.Join(names(machine.Runnable(), (*machine.Machine).String), ", ")+"; the section whole times each, the others the best")
	f.Func("mpi", "an MPI library besides those on PATH, by the `path` of its mpicc or its prefix; may be repeated",
		func(s string) error { o.mpi = append(o.mpi, s); return nil })
	f.BoolVar(&o.alone, "alone", false, "time ddt alone, as suits -profile")
	f.IntVar(&o.chunk, "chunk", 64<<10, "`bytes` to a Read or Write; adds the section chunks")
	f.IntVar(&o.fragment, "fragment", 1471, "`bytes` to a ReadAt or WriteAt; adds the section fragments")
	f.IntVar(&o.rounds, "rounds", 15, "turns that each contestant gets; calls that take long get fewer")
	f.DurationVar(&o.batch, "batch", 2*time.Millisecond, "least length of a turn")
	f.StringVar(&o.benchstat, "benchstat", "", "write every turn to this `file`, for benchstat -col /by")
	f.StringVar(&o.svg, "svg", "", "draw the section whole in this `file`; adds that section")
	f.StringVar(&o.profile, "profile", "", "write cpu.pprof to this `directory`")
	if err := f.Parse(args); err != nil {
		return nil, err
	}
	implied := map[string]string{"chunk": ",chunks", "fragment": ",fragments", "svg": ",whole"}
	f.Visit(func(set *flag.Flag) { *chosen += implied[set.Name] })

	var errs [5]error
	o.layouts, errs[0] = chooseLayouts(*layouts, *notation, *count)
	o.sections, errs[1] = choose("section", *chosen, sections, sectionName)
	o.tiers, errs[2] = chooseMachines(*tiers)
	switch {
	case f.NArg() > 0:
		errs[3] = fmt.Errorf("unexpected argument %q: only flags are taken", f.Arg(0))
	case min(*count, o.chunk, o.fragment, o.rounds) < 1 || o.batch <= 0:
		errs[3] = errors.New("-count, -chunk, -fragment, -rounds and -batch must be positive")
	case o.alone && o.svg != "":
		errs[3] = errors.New("-svg draws a comparison, so it cannot go with -alone")
	}
	// A mistyped folder should not cost the user a whole run.
	for _, file := range []string{o.benchstat, o.svg} {
		_, err := os.Stat(filepath.Dir(file))
		errs[4] = errors.Join(errs[4], err)
	}
	err := errors.Join(errs[:]...)
	if err != nil {
		_, _ = fmt.Fprintln(stderr, "bench:", err) // nowhere else to report to
	}
	return o, err
}

func sectionName(s section) string { return s.name }

func names[T any](items []T, name func(T) string) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = name(item)
	}
	return out
}

// patterns splits a comma-separated list. Patterns are matched in lower case.
func patterns(list string) []string {
	return names(strings.Split(strings.Trim(strings.ToLower(list), ", "), ","), strings.TrimSpace)
}

// choose returns, in their own order, the items that match a list of patterns.
// Each pattern must match something.
func choose[T any](what, list string, items []T, name func(T) string, groups ...func(T) string) ([]T, error) {
	wanted := make([]bool, len(items))
	for _, pattern := range patterns(list) {
		found := false
		for i, item := range items {
			match, _ := path.Match(pattern, name(item)) // a malformed pattern matches nothing
			if match || pattern == "all" || slices.ContainsFunc(groups, func(g func(T) string) bool { return g(item) == pattern }) {
				wanted[i], found = true, true
			}
		}
		if !found {
			return nil, fmt.Errorf("no %s matches %q; there are %s", what, pattern, strings.Join(names(items, name), ", "))
		}
	}
	var chosen []T
	for i, item := range items {
		if wanted[i] {
			chosen = append(chosen, item)
		}
	}
	return chosen, nil
}

// chooseMachines returns the machines with those names, where a tier stands for
// its machine that is most like the host. That of the highest tier comes first.
func chooseMachines(list string) ([]*machine.Machine, error) {
	patterns := strings.Split(list, ",")
	for i, pattern := range patterns {
		if m, err := machine.Parse(pattern); err == nil {
			patterns[i] = m.Name
		}
	}
	chosen, err := choose("kernel tier", strings.Join(patterns, ","), machine.Runnable(), (*machine.Machine).String)
	slices.Reverse(chosen)
	if i := slices.Index(chosen, machine.Current()); i > 0 && chosen[i].Tier == chosen[0].Tier {
		chosen[0], chosen[i] = chosen[i], chosen[0]
	}
	return chosen, err
}

func groupName(l layout.Layout) string {
	if l.Extra {
		return "extra"
	}
	return "standard"
}

func chooseLayouts(patterns, notation string, count int) (chosen []layout.Layout, err error) {
	if patterns != "" || notation == "" {
		chosen, err = choose("layout", cmp.Or(patterns, "all"), layout.All(), func(l layout.Layout) string { return l.Name }, groupName)
	}
	if err != nil || notation == "" {
		return chosen, err
	}
	if _, err := datatype.Parse(notation); err != nil {
		return nil, fmt.Errorf("-type: %w", err)
	}
	// Dup, because a predefined type is compiled once for all tiers.
	return append(chosen, layout.Layout{Name: "custom", Count: count, Extra: true, Type: func() *datatype.Type {
		return datatype.Must(datatype.Dup(datatype.Must(datatype.Parse(notation))))
	}}), nil
}
