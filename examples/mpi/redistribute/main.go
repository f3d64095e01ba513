// Redistribute changes the distribution of an array among any number of Go
// ranks. ddt packs chunks while earlier ones are in flight, and MPI moves plain
// bytes. Each job is timed beside MPI_Alltoallw on MPI's own derived datatypes,
// and every cell is checked after both.
//
//	examples/mpi/run mpich 2
//	examples/mpi/run openmpi 4 -cube 30 -matrix 300 -block 7
//
// The part to copy is exchange.go.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"slices"
	"time"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/examples/mpi/internal/mpi"
)

var (
	cube    = flag.Int("cube", 256, "cells along an edge of the cube whose pencils are transposed")
	matrix  = flag.Int("matrix", 4096, "rows and columns of the matrix")
	block   = flag.Int("block", 64, "rows and columns in a block of the block-cyclic matrix")
	repeats = flag.Int("repeats", 10, "runs of each job, of which the fastest counts")
	chunk   = flag.Int("chunk", 2<<20, "least bytes in a message")
)

type job struct {
	name     string
	from, to datatype.Share
}

// jobs lays the ranks out as a grid of p × q, as square as can be.
func jobs(rank, size int) []job {
	q := int(math.Sqrt(float64(size)))
	for size%q != 0 {
		q--
	}
	p := size / q
	share := func(order datatype.Order, dims ...datatype.Dim) datatype.Share {
		return datatype.Share{Rank: rank, Dims: dims, Order: order}
	}
	cut := func(n, procs int) datatype.Dim { return datatype.Dim{Size: n, Dist: datatype.Block, Procs: procs} }
	dealt := func(procs int) datatype.Dim {
		return datatype.Dim{Size: *matrix, Dist: datatype.Cyclic, BlockLen: *block, Procs: procs}
	}
	n := *cube
	pencils := share(datatype.RowMajor, cut(n, p), cut(n, q), cut(n, 1))
	return []job{
		// An FFT wants the dimension that is whole to be the contiguous one.
		{"pencil transpose", pencils, share(datatype.ColumnMajor, cut(n, 1), cut(n, p), cut(n, q))},
		{"pencils, order kept", pencils, share(datatype.RowMajor, cut(n, 1), cut(n, p), cut(n, q))},
		{"block to block-cyclic", share(datatype.ColumnMajor, cut(*matrix, p), cut(*matrix, q)), share(datatype.ColumnMajor, dealt(p), dealt(q))},
	}
}

// orders returns the sequences of dimensions, fastest first, in which MPI's types
// may list the cells. The one that serves MPI best counts.
func (j job) orders() [][]int {
	if j.from.Order == j.to.Order {
		return [][]int{fastestFirst(j.from)}
	}
	return [][]int{{2, 1, 0}, {0, 1, 2}, {2, 0, 1}, {0, 2, 1}}
}

// timed returns the seconds that the slowest rank takes to fill target by move.
func timed(move func() error, target, want []float64) (float64, error) {
	for i := range target {
		target[i] = -1
	}
	mpi.Barrier()
	start := time.Now()
	if err := move(); err != nil {
		return 0, err
	}
	return mpi.Max(time.Since(start).Seconds()), check(target, want)
}

func (j job) run(size int) error {
	source, want := numbered(j.from), numbered(j.to)
	target := make([]float64, len(want))
	e, err := newExchange(size, *chunk, j.from, j.to, source, target)
	if err != nil {
		return err
	}
	moves := []func() error{e.run}
	for _, order := range j.orders() {
		send, recv := partsOf(j.from, j.to, size, order), partsOf(j.to, j.from, size, order)
		defer send.Free()
		defer recv.Free()
		moves = append(moves, func() error { mpi.Alltoallw(source, send, target, recv); return nil })
	}
	best := slices.Repeat([]float64{math.Inf(1)}, len(moves))
	for range *repeats {
		for i, move := range moves {
			seconds, err := timed(move, target, want)
			if err != nil {
				return fmt.Errorf("%s: %w", []string{"ddt", "MPI_Alltoallw"}[min(i, 1)], err)
			}
			best[i] = min(best[i], seconds)
		}
	}
	mpi.Barrier() // so every rank has checked its cells
	if ours, theirs := best[0], slices.Min(best[1:]); j.from.Rank == 0 {
		fmt.Printf("%-21s  all cells right  ddt %7.2f ms in chunks of %4d KiB  MPI_Alltoallw %7.2f ms  %.2f×\n",
			j.name, 1e3*ours, e.chunk>>10, 1e3*theirs, theirs/ours)
	}
	return nil
}

func run(rank, size int) error {
	// MPI takes lengths and offsets in bytes, as C ints.
	if min(*cube, *matrix, *block, *repeats, *chunk) < 1 || *chunk > 1<<30 || *cube > 640 || *matrix > 16000 {
		return errors.New("every flag must be positive, -chunk at most 1 GiB, -cube at most 640 and -matrix at most 16000")
	}
	for _, j := range jobs(rank, size) {
		if err := j.run(size); err != nil {
			return fmt.Errorf("rank %d: %s: %w", rank, j.name, err)
		}
	}
	return nil
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := mpi.Run(run); err != nil {
		log.Fatal(err)
	}
}
