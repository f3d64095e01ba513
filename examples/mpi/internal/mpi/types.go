package mpi

/*
#include <mpi.h>

static MPI_Datatype type_double(void) { return MPI_DOUBLE; }

static void alltoallw(void *out, int *nout, int *out_at, MPI_Datatype *out_types,
                      void *in, int *nin, int *in_at, MPI_Datatype *in_types) {
	MPI_Alltoallw(out, nout, out_at, out_types, in, nin, in_at, in_types, MPI_COMM_WORLD);
}
*/
import "C"

import "slices"

// This file has MPI's own derived datatypes, for ddt to be timed against.

// An Axis is some indexes of one dimension of an array of float64, ascending.
// One index lies Stride cells after the other.
type Axis struct {
	Indexes []int
	Stride  int
}

// Parts is one side of [Alltoallw]: a part of an array for each rank in turn.
type Parts struct {
	counts, offsets []C.int
	types           []C.MPI_Datatype
}

// Add appends the cells that all axes select, the first varying fastest. Each
// axis gets the simplest constructor that describes it.
func (p *Parts) Add(axes []Axis) {
	const cellSize = 8
	var t C.MPI_Datatype
	C.MPI_Type_dup(C.type_double(), &t)
	wrap := func(construct func(old C.MPI_Datatype)) {
		old := t
		construct(old)
		C.MPI_Type_free(&old)
	}
	count, offset := 1, 0
	for _, axis := range axes {
		starts, lengths := runsOf(axis.Indexes)
		if len(starts) == 0 {
			count = 0
			break
		}
		offset += axis.Indexes[0] * axis.Stride * cellSize
		if axis.Stride != extentOf(t)/cellSize {
			wrap(func(old C.MPI_Datatype) { C.MPI_Type_create_resized(old, 0, C.MPI_Aint(axis.Stride*cellSize), &t) })
		}
		wrap(func(old C.MPI_Datatype) {
			switch n := C.int(len(starts)); {
			case n == 1:
				C.MPI_Type_contiguous(lengths[0], old, &t)
			case isRegular(starts, lengths):
				C.MPI_Type_vector(n, lengths[0], starts[1], old, &t)
			default:
				C.MPI_Type_indexed(n, &lengths[0], &starts[0], old, &t)
			}
		})
	}
	C.MPI_Type_commit(&t)
	p.counts, p.offsets, p.types = append(p.counts, C.int(count)), append(p.offsets, C.int(offset)), append(p.types, t)
}

func extentOf(t C.MPI_Datatype) int {
	var lb, extent C.MPI_Aint
	C.MPI_Type_get_extent(t, &lb, &extent)
	return int(extent)
}

// runsOf returns the runs of consecutive indexes, counted from the first.
func runsOf(indexes []int) (starts, lengths []C.int) {
	for i, index := range indexes {
		if i == 0 || index != indexes[i-1]+1 {
			starts, lengths = append(starts, C.int(index-indexes[0])), append(lengths, 0)
		}
		lengths[len(lengths)-1]++
	}
	return starts, lengths
}

func isRegular(starts, lengths []C.int) bool {
	for i, start := range starts {
		if start != C.int(i)*starts[1] {
			return false
		}
	}
	return slices.Min(lengths) == slices.Max(lengths)
}

// Free frees the types of p.
func (p *Parts) Free() {
	for i := range p.types {
		C.MPI_Type_free(&p.types[i])
	}
}

// Alltoallw sends each rank its part of out, and receives its part of in.
func Alltoallw(out []float64, send *Parts, in []float64, recv *Parts) {
	C.alltoallw(address(out), &send.counts[0], &send.offsets[0], &send.types[0],
		address(in), &recv.counts[0], &recv.offsets[0], &recv.types[0])
}
