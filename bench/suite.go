package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/cpuid/v2"

	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/testrig/mpi"
)

// A suite is one run of the command: what it measures with, and what it has found.
type suite struct {
	*options
	out, progress *log.Logger

	arena       *mpi.Arena
	libraries   []*mpi.Library
	unpin       func() error
	restoreTier func()

	anyRow    bool // whether -rows has matched a row
	benchstat bytes.Buffer
	chart     chart
}

func newSuite(o *options, stdout, stderr io.Writer) (*suite, error) {
	size := 0
	for _, l := range slices.Concat(o.layouts, spelledLayouts()) {
		m, err := layOut(l.Type(), l.Count)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", l.Name, err)
		}
		size = max(size, m.Stream+m.Size)
	}
	if slices.ContainsFunc(o.sections, func(sec section) bool { return sec.name == "files" }) {
		size = max(size, viewedFileSize/2)
	}
	arena, err := mpi.NewArena(size)
	if err != nil {
		return nil, err
	}
	s := &suite{
		options: o, out: log.New(stdout, "", 0), progress: log.New(stderr, "", 0),
		arena: arena, unpin: func() error { return nil }, restoreTier: machine.Force(o.tiers[0]),
	}
	if !o.alone && slices.ContainsFunc(o.sections, func(sec section) bool { return sec.usesMPI }) {
		err = s.openLibraries()
	}
	if err == nil {
		err = s.pin()
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	fmt.Fprintf(&s.benchstat, "goos: %s\ngoarch: %s\ncpu: %s\n", runtime.GOOS, runtime.GOARCH, cpuid.CPU.BrandName)
	return s, nil
}

// openLibraries starts a driver for each library. One that does not build is left out.
func (s *suite) openLibraries() error {
	wrappers, err := mpi.Find(s.mpi...)
	if err != nil {
		return err
	}
	s.libraries = make([]*mpi.Library, len(wrappers))
	var wg sync.WaitGroup
	for i, wrapper := range wrappers {
		s.progress.Print("compiling a driver with ", wrapper)
		wg.Add(1)
		go func() {
			defer wg.Done()
			var err error
			if s.libraries[i], err = mpi.Open(wrapper, s.arena); err != nil {
				s.progress.Print("leaving out ", err)
			}
		}()
	}
	wg.Wait()
	s.libraries = slices.DeleteFunc(s.libraries, func(l *mpi.Library) bool { return l == nil })
	slices.SortStableFunc(s.libraries, func(a, b *mpi.Library) int { return strings.Compare(a.String(), b.String()) })
	if len(s.libraries) == 0 {
		s.progress.Print("no MPI library found: put an mpicc on PATH or name one with -mpi; running the rest")
	}
	return nil
}

// pin confines this process, with its garbage collector, and the drivers to one CPU.
func (s *suite) pin() error {
	var drivers []int
	for _, l := range s.libraries {
		if pid := l.PID(); pid != 0 {
			drivers = append(drivers, pid)
		}
	}
	release, err := confine(drivers)
	if err != nil {
		return fmt.Errorf("pinning to one CPU: %w", err)
	}
	procs := runtime.GOMAXPROCS(1)
	s.unpin = func() error {
		runtime.GOMAXPROCS(procs)
		return release()
	}
	return nil
}

func (s *suite) close() error {
	s.restoreTier()
	errs := []error{s.unpin()}
	for _, l := range s.libraries {
		errs = append(errs, l.Close())
	}
	return errors.Join(append(errs, s.arena.Close())...)
}

// begin reports whether -rows includes a row, and if so shows it as the progress.
func (s *suite) begin(section, row string) bool {
	matches := func(pattern string) bool {
		match, _ := path.Match(pattern, strings.ToLower(row)) // a malformed pattern matches nothing
		return match
	}
	if len(s.rows) > 0 && !slices.ContainsFunc(s.rows, matches) {
		return false
	}
	s.anyRow = true
	s.progress.Print(section, " ", row)
	return true
}

func (s *suite) machine() string {
	return fmt.Sprintf("%s, %s/%s, %s, %s kernels",
		strings.TrimSpace(cpuid.CPU.BrandName), runtime.GOOS, runtime.GOARCH, runtime.Version(), s.tiers[0])
}

func (s *suite) printHeading() {
	s.out.Printf("%s. Best of %d turns of at least %v.\n\n", s.machine(), s.rounds, s.batch)
}
