// Package mpi is the few calls on MPI_COMM_WORLD that the examples need. A
// failing call ends the job, as is MPI's default.
package mpi

/*
#include <mpi.h>

// MPI's handles are macros, which cgo cannot always see.
static MPI_Comm world(void) { return MPI_COMM_WORLD; }
static MPI_Datatype type_byte(void) { return MPI_BYTE; }
static MPI_Datatype type_packed(void) { return MPI_PACKED; }
static MPI_Request no_request(void) { return MPI_REQUEST_NULL; }
static void max_of_all(double *x) { MPI_Allreduce(MPI_IN_PLACE, x, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD); }
static void wait_for(MPI_Request *r) { MPI_Wait(r, MPI_STATUS_IGNORE); }
*/
import "C"

import (
	"errors"
	"runtime"
	"unsafe"
)

// Run calls f between MPI_Init_thread and MPI_Finalize. A Go process has many
// threads, and only f's may call MPI: that is MPI_THREAD_FUNNELED. After an
// error Run does not finalize, which would wait for the other ranks.
func Run(f func(rank, size int) error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var provided, rank, size C.int
	C.MPI_Init_thread(nil, nil, C.MPI_THREAD_FUNNELED, &provided)
	if provided < C.MPI_THREAD_FUNNELED {
		return errors.New("this MPI library does not allow threads")
	}
	C.MPI_Comm_rank(C.world(), &rank)
	C.MPI_Comm_size(C.world(), &size)
	if err := f(int(rank), int(size)); err != nil {
		return err
	}
	C.MPI_Finalize()
	return nil
}

// Barrier waits for all ranks.
func Barrier() { C.MPI_Barrier(C.world()) }

// Max returns the largest x of all ranks.
func Max(x float64) float64 {
	C.max_of_all((*C.double)(&x))
	return x
}

// SendrecvPacked exchanges messages with peer and returns the bytes received.
// MPI_PACKED matches any datatype at the other end, and between like machines
// MPICH and Open MPI pack the same stream as ddt.
func SendrecvPacked(out, in []byte, peer, tag int) int {
	var status C.MPI_Status
	var n C.int
	C.MPI_Sendrecv(address(out), C.int(len(out)), C.type_packed(), C.int(peer), C.int(tag),
		address(in), C.int(len(in)), C.type_packed(), C.int(peer), C.int(tag), C.world(), &status)
	C.MPI_Get_count(&status, C.type_packed(), &n)
	return int(n)
}

func address[E any](s []E) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

// A Buffer holds one message at a time while it is in flight. Its memory is
// pinned for that time, since MPI keeps the address after the call.
type Buffer struct {
	data    []byte
	request *C.MPI_Request
	pinner  runtime.Pinner
}

// NewBuffer returns an idle buffer of size bytes.
func NewBuffer(size int) *Buffer {
	request := C.no_request()
	return &Buffer{data: make([]byte, size), request: &request}
}

// Wait waits for the message in flight, if any, and returns the whole buffer.
func (b *Buffer) Wait() []byte {
	C.wait_for(b.request)
	b.pinner.Unpin()
	return b.data
}

// Send starts to send the first n bytes of an idle buffer, as MPI_BYTE.
func (b *Buffer) Send(n, peer int) {
	b.pinner.Pin(address(b.data))
	C.MPI_Isend(address(b.data), C.int(n), C.type_byte(), C.int(peer), 0, C.world(), b.request)
}

// Receive starts to receive the next message from peer into an idle buffer.
func (b *Buffer) Receive(peer int) {
	b.pinner.Pin(address(b.data))
	C.MPI_Irecv(address(b.data), C.int(len(b.data)), C.type_byte(), C.int(peer), 0, C.world(), b.request)
}
