package mpi

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/ddt/ddt/datatype"
)

var (
	// ErrRefused reports that a library returned an error or cannot be given the arguments.
	ErrRefused = errors.New("refused")
	// ErrCrashed reports that a library ended or hung its driver. The next Define starts another.
	ErrCrashed = errors.New("crashed")
)

// An Op is a request to the driver, numbered as its enum request.
type Op int64

// The requests. MoveFile takes those for files, and Move the other exported ones.
const (
	define Op = iota
	build
	Pack           // MPI_Pack
	Unpack         // MPI_Unpack
	PackExternal32 // MPI_Pack_external
	reduce
	FileRead  // MPI_File_read
	FileWrite // MPI_File_write
)

// A Library is one MPI library behind its driver. It holds one type at a time
// and is not safe for concurrent use.
type Library struct {
	Family  string // "MPICH", "Open MPI", or what another library calls itself
	Version string

	dir, program string
	arena        *Arena
	constants    constants
	process      *process // nil after a crash
}

var versionPattern = regexp.MustCompile(`^(.*?)\s+(?:Version\s*:\s*|v)?(\d+(?:\.\d+)+)`)

// Open compiles the driver with an MPI compiler wrapper and starts it on arena.
func Open(wrapper string, arena *Arena) (*Library, error) {
	dir, err := os.MkdirTemp("", "ddt-mpi")
	if err != nil {
		return nil, err
	}
	l := &Library{dir: dir, arena: arena}
	if l.program, err = compile(wrapper, dir); err == nil {
		err = l.start()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", wrapper, err), l.Close())
	}
	return l, nil
}

func (l *Library) start() error {
	p, err := spawn(l.program, l.arena)
	if err != nil {
		return err
	}
	greeting, words, err := p.call(nil)
	if err != nil {
		return err
	}
	l.process, l.constants = p, greetingConstants(words)
	l.Family, _, _ = strings.Cut(greeting, "\n")
	if m := versionPattern.FindStringSubmatch(greeting); m != nil {
		l.Family, l.Version = m[1], m[2]
	}
	return nil
}

// String returns the library's name and version, such as "MPICH 4.0.2".
func (l *Library) String() string { return strings.TrimSpace(l.Family + " " + l.Version) }

// PID returns the id of the driver's process, or 0 after a crash.
func (l *Library) PID() int {
	if l.process == nil {
		return 0
	}
	return l.process.cmd.Process.Pid
}

// Close ends the driver and removes its files.
func (l *Library) Close() error {
	var err error
	if l.process != nil {
		err = l.process.close()
		l.process = nil
	}
	return errors.Join(err, os.RemoveAll(l.dir))
}

func (l *Library) call(op Op, arguments ...int64) ([]int64, error) {
	if l.process == nil {
		return nil, ErrCrashed
	}
	_, results, err := l.process.call(append([]int64{int64(op)}, arguments...))
	if errors.Is(err, ErrCrashed) {
		l.process = nil
	}
	return results, err
}

// Bounds are the answers to MPI's size and extent queries.
type Bounds struct{ Size, LB, Extent, TrueLB, TrueExtent int }

// Define builds and commits t in the library, with the constructor calls that
// made it here, and makes it the current type.
func (l *Library) Define(t *datatype.Type) (Bounds, error) {
	if l.process == nil {
		if err := l.start(); err != nil {
			return Bounds{}, err
		}
	}
	r := recipe{constants: l.constants, steps: map[*datatype.Type]int{}, words: make([]int64, 1)}
	if _, err := r.add(t); err != nil {
		return Bounds{}, err
	}
	r.words[0] = int64(len(r.steps))
	w, err := l.call(define, r.words...)
	if err != nil {
		return Bounds{}, err
	}
	return Bounds{int(w[0]), int(w[1]), int(w[2]), int(w[3]), int(w[4])}, nil
}

// Build times building, committing and freeing the type last defined, repeats
// times over. It leaves no current type.
func (l *Library) Build(repeats int) (time.Duration, error) {
	w, err := l.call(build, int64(repeats))
	if err != nil {
		return 0, err
	}
	return time.Duration(w[0]), nil
}

// A Message places Count copies of the current type, and their stream, in the arena.
type Message struct {
	Origin, Count int // displacement 0 is byte Origin of the arena
	Stream, Size  int // the stream may take Size bytes from byte Stream on
}

// Move runs op on m, repeats times over. It returns the time that took inside
// the driver, and the length of the stream.
func (l *Library) Move(op Op, m Message, repeats int) (time.Duration, int, error) {
	if err := checkInts(m.Count, m.Size); err != nil {
		return 0, 0, err
	}
	w, err := l.call(op, int64(repeats), int64(m.Origin), int64(m.Count), int64(m.Stream), int64(m.Size))
	if err != nil {
		return 0, 0, err
	}
	return time.Duration(w[0]), int(w[1]), nil
}

// MoveFile times op on the named file, repeats times over. The current type, which
// must consist of MPI_DOUBLE, is the file's view. Memory is the first size bytes of
// the arena.
func (l *Library) MoveFile(op Op, name string, size, repeats int) (time.Duration, error) {
	arguments := []int64{int64(repeats), 0, int64(size / 8), int64(len(name))}
	for _, c := range []byte(name) {
		arguments = append(arguments, int64(c))
	}
	w, err := l.call(op, arguments...)
	if err != nil {
		return 0, err
	}
	return time.Duration(w[0]), nil
}

// A Reduction is one of MPI's predefined operations, numbered as in the driver.
type Reduction int64

// The reductions.
const (
	Sum Reduction = iota
	Prod
	Min
	Max
	LogicalAnd
	LogicalOr
	LogicalXor
	BitAnd
	BitOr
	BitXor
	MinLoc
	MaxLoc
)

// Reduce times MPI_Reduce_local, repeats times over. It combines m.Count copies
// of the current type at m.Stream into those at m.Origin.
func (l *Library) Reduce(r Reduction, m Message, repeats int) (time.Duration, error) {
	if err := checkInts(m.Count); err != nil {
		return 0, err
	}
	w, err := l.call(reduce, int64(repeats), int64(r), int64(m.Origin), int64(m.Count), int64(m.Stream))
	if err != nil {
		return 0, err
	}
	return time.Duration(w[0]), nil
}
