package main

import (
	"errors"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/examples/mpi/internal/mpi"
	"github.com/ddt/ddt/segment"
)

// inFlight is the number of chunks in each direction that MPI may hold at once.
const inFlight = 2

// An exchange moves an array from one distribution to another, any number of
// times. Beyond the local arrays it needs 2 × inFlight chunks of memory.
type exchange struct {
	rank       int
	send, recv []*segment.Segment // by peer
	chunk      int64
	out, in    [inFlight]*mpi.Buffer
}

// newExchange binds this rank's local arrays, which hold the shares from and to.
// All ranks must call it together. A chunk is a multiple of what the layouts ask
// for, with at least minChunk bytes to outweigh MPI's cost for a message.
func newExchange(size, minChunk int, from, to datatype.Share, source, target []float64) (*exchange, error) {
	e := &exchange{rank: from.Rank}
	unit := 1
	for peer := range size {
		peerFrom, peerTo := from, to
		peerFrom.Rank, peerTo.Rank = peer, peer
		sent, _, err1 := datatype.Redistribution(from, peerTo, datatype.Float64)
		_, received, err2 := datatype.Redistribution(peerFrom, to, datatype.Float64)
		if err := errors.Join(err1, err2); err != nil {
			return nil, err
		}
		send, err1 := segment.New(source, 1, sent)
		recv, err2 := segment.New(target, 1, received)
		if err := errors.Join(err1, err2); err != nil {
			return nil, err
		}
		e.send, e.recv = append(e.send, send), append(e.recv, recv)
		if peer != e.rank {
			unit = max(unit, send.ChunkSize(), recv.ChunkSize())
		}
	}
	unit = int(mpi.Max(float64(unit))) // both ends of a message must agree
	chunk := (minChunk + unit - 1) / unit * unit
	e.chunk = int64(chunk)
	for i := range inFlight {
		e.out[i], e.in[i] = mpi.NewBuffer(chunk), mpi.NewBuffer(chunk)
	}
	return e, nil
}

// run moves the array. In round i each rank sends to the one i places after it.
// All ranks must call it together.
func (e *exchange) run() error {
	if _, err := segment.Copy(e.recv[e.rank], e.send[e.rank]); err != nil {
		return err
	}
	for i, size := 1, len(e.send); i < size; i++ {
		if err := e.shift((e.rank+i)%size, (e.rank-i+size)%size); err != nil {
			return err
		}
	}
	for _, b := range e.out {
		b.Wait()
	}
	return nil
}

// shift sends to one peer and receives from another. Each step packs and starts
// a chunk, and then unpacks the oldest one in flight.
func (e *exchange) shift(to, from int) error {
	send, recv := e.send[to], e.recv[from]
	lag := (inFlight - 1) * e.chunk
	for at := int64(0); at < max(send.Size(), recv.Size()+lag); at += e.chunk {
		slot := at / e.chunk % inFlight
		if at < recv.Size() {
			e.in[slot].Receive(from)
		}
		if n := min(e.chunk, send.Size()-at); n > 0 {
			if _, err := send.ReadAt(e.out[slot].Wait()[:n], at); err != nil {
				return err
			}
			e.out[slot].Send(int(n), to)
		}
		if n := min(e.chunk, recv.Size()-(at-lag)); n > 0 && at >= lag {
			if _, err := recv.WriteAt(e.in[(slot+1)%inFlight].Wait()[:n], at-lag); err != nil {
				return err
			}
		}
	}
	return nil
}
