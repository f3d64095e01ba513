// Bench times ddt beside real MPI libraries, hand-written Go loops and copy.
//
//	go run ./bench                                # every layout, whole messages
//	go run ./bench -sections all -tiers all       # everything
//	go run ./bench -layouts 'transpose*,fft2'
//	go run ./bench -sections changing -rows 'indexed_*'
//	go run ./bench -type 'vector(1000, 3, 7, int16)' -mpi /usr/local/mpich
//
// All contestants take turns on one CPU and on the same pages of memory, and
// each must produce the same bytes before its time counts. A figure is the best
// of several rounds. Progress goes to standard error and Markdown tables to
// standard output. On Linux the CPU is the first that the process may use, so
// taskset chooses it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/pkg/profile"
)

func main() {
	log.SetFlags(0)
	o, err := parseOptions(os.Args[1:], os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return
	} else if err != nil {
		os.Exit(2)
	}
	if err := run(o, os.Stdout, os.Stderr); err != nil {
		log.Fatal("bench: ", err)
	}
}

// A section is one experiment. It prints its own tables.
type section struct {
	name    string
	measure func(*suite) error
	usesMPI bool
}

var sections = []section{
	{"whole", (*suite).whole, true},
	{"chunks", (*suite).chunks, false},
	{"fragments", (*suite).fragments, false},
	{"pipeline", (*suite).pipeline, false},
	{"tensors", (*suite).tensors, false},
	{"tile", (*suite).tile, false},
	{"sweep", (*suite).sweep, false},
	{"changing", (*suite).changing, false},
	{"spellings", (*suite).spellings, false},
	{"seek", (*suite).seek, false},
	{"build", (*suite).build, true},
	{"parallel", (*suite).parallel, false},
	{"external32", (*suite).external32, false},
	{"reduce", (*suite).denseReductions, true},
	{"accumulate", (*suite).accumulating, false},
	{"casts", (*suite).casts, false},
	{"elements", (*suite).elements, false},
	{"copy", (*suite).copying, false},
	{"short", (*suite).short, false},
	{"files", (*suite).files, true},
	{"ragged", (*suite).ragged, false},
	{"sections", (*suite).segmentSections, false},
	{"safety", (*suite).safety, false},
}

func run(o *options, stdout, stderr io.Writer) (err error) {
	s, err := newSuite(o, stdout, stderr)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	if o.profile != "" {
		defer profile.Start(profile.CPUProfile, profile.ProfilePath(o.profile)).Stop()
	}

	s.printHeading()
	for _, sec := range o.sections {
		if err := sec.measure(s); err != nil {
			return fmt.Errorf("%s: %w", sec.name, err)
		}
	}
	if len(o.rows) > 0 && !s.anyRow {
		return fmt.Errorf("no row of these sections matches -rows %q", strings.Join(o.rows, ","))
	}

	if o.benchstat != "" {
		err = os.WriteFile(o.benchstat, s.benchstat.Bytes(), 0o666)
	}
	if o.svg != "" {
		err = errors.Join(err, os.WriteFile(o.svg, s.chart.svg(), 0o666))
	}
	return err
}
