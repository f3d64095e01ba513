package main

import (
	"io"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

const chunkSize = 64 << 10

// These limits bound the memory that clients can tie up. Decoding a type takes up
// to 150 bytes for each byte of its encoding, and compiling it a few KiB at worst.
const (
	maxRequest = 16 << 10 // bytes, enough for a list of about 5,000 blocks
	maxStreams = 8        // at a time, over all connections
)

// A server hands out any part of a tensor, in any order that a client describes.
type server struct {
	tensor  []float32
	streams atomic.Int32 // being served
}

// grpcServer returns a gRPC server that serves s within the limits.
func (s *server) grpcServer() *grpc.Server {
	rpc := grpc.NewServer(grpc.ForceServerCodec(codec{}), grpc.MaxRecvMsgSize(maxRequest), grpc.MaxConcurrentStreams(maxStreams))
	rpc.RegisterService(&service, s)
	return rpc
}

func (s *server) read(stream grpc.ServerStream) error {
	// gRPC's own limit of streams holds for each connection alone.
	defer s.streams.Add(-1)
	if s.streams.Add(1) > maxStreams {
		return status.Errorf(codes.ResourceExhausted, "the server is busy with %d streams", maxStreams)
	}
	var r request
	if err := stream.RecvMsg(&r); err != nil {
		return err
	}
	block, err := s.open(r)
	if err != nil {
		return err
	}
	for left := block.Size(); left > 0; left -= chunkSize {
		c := make(chunk, min(left, chunkSize)) // gRPC keeps it after SendMsg returns
		if _, err := io.ReadFull(block, c); err != nil {
			return err
		}
		if err := stream.SendMsg(&c); err != nil {
			return err
		}
	}
	return nil
}

// open checks a request, and returns the stream that it asks for, from its offset on.
func (s *server) open(r request) (*segment.Segment, error) {
	t, err := datatype.Unmarshal(r.layout)
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, err.Error())
	}
	// A few bytes can describe terabytes, by naming the same ones over and over.
	if limit := 4 * len(s.tensor); t.Size() > limit {
		return nil, status.Errorf(codes.ResourceExhausted, "the type has %d bytes, the whole tensor %d", t.Size(), limit)
	}
	floats, err := datatype.Contiguous(t.Size()/4, datatype.Float32)
	if err != nil || t.Signature() != floats.Signature() {
		return nil, status.Errorf(codes.InvalidArgument, "%v is not all float32", t)
	}
	block, err := segment.New(s.tensor, 1, t) // checks that t stays inside
	if err == nil {
		block, err = block.Section(r.offset, block.Size())
	}
	if err != nil {
		return nil, status.Error(codes.OutOfRange, err.Error())
	}
	return block, nil
}
