package main

/*
#include <mpi.h>

// MPI's handles are macros, which cgo cannot always see. A failing call ends the job.

static int start(void) {
	int rank, size;
	MPI_Init(NULL, NULL);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	return rank == 0 && size == 2;
}

static int sendrecv(unsigned char *out, int nout, unsigned char *in, int nin, int tag) {
	MPI_Status status;
	MPI_Sendrecv(out, nout, MPI_PACKED, 1, tag, in, nin, MPI_PACKED, 1, tag, MPI_COMM_WORLD, &status);
	MPI_Get_count(&status, MPI_PACKED, &nin);
	return nin;
}
*/
import "C"

import (
	"errors"
	"runtime"
)

// withMPI calls f between MPI_Init and MPI_Finalize, on one thread as MPI
// expects. After an error it does not finalize, which would wait for the peer.
func withMPI(f func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if C.start() == 0 {
		return errors.New("this program must be rank 0 of 2: start it with examples/mpi/run")
	}
	if err := f(); err != nil {
		return err
	}
	C.MPI_Finalize()
	return nil
}

// sendrecv exchanges messages with rank 1 and returns the bytes received.
// MPI_PACKED matches any datatype at the other end, and between like machines
// MPICH and Open MPI pack the same stream as ddt.
func sendrecv(out, in []byte, tag int) int {
	return int(C.sendrecv((*C.uchar)(&out[0]), C.int(len(out)), (*C.uchar)(&in[0]), C.int(len(in)), C.int(tag)))
}
