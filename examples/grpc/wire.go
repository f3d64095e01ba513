package main

import (
	"encoding"
	"encoding/binary"
	"errors"

	"google.golang.org/grpc"
)

// The service has one method, which takes a request and streams chunks. Both
// encode themselves, so it needs no generated code. With protocol buffers they
// would be messages with the same fields.
const readMethod = "/ddt.example.Tensor/Read"

var service = grpc.ServiceDesc{
	ServiceName: "ddt.example.Tensor",
	HandlerType: (*any)(nil),
	Streams: []grpc.StreamDesc{{
		StreamName:    "Read",
		ServerStreams: true,
		Handler:       func(s any, stream grpc.ServerStream) error { return s.(*server).read(stream) },
	}},
}

// A request asks for the stream of a type over the tensor, from an offset on.
type request struct {
	offset int64
	layout []byte // from datatype.Marshal
}

func (r *request) MarshalBinary() ([]byte, error) { //nolint:unparam // It is an encoding.BinaryMarshaler.
	return append(binary.BigEndian.AppendUint64(nil, uint64(r.offset)), r.layout...), nil
}

func (r *request) UnmarshalBinary(data []byte) error {
	if len(data) < 8 {
		return errors.New("request has no offset")
	}
	r.offset, r.layout = int64(binary.BigEndian.Uint64(data)), data[8:]
	return nil
}

// A chunk is the next bytes of the stream.
type chunk []byte

func (c *chunk) MarshalBinary() ([]byte, error) { return *c, nil }

func (c *chunk) UnmarshalBinary(data []byte) error {
	*c = data
	return nil
}

// codec has gRPC call those methods. It gives them bytes that they may keep.
type codec struct{}

func (codec) Name() string { return "binary" }

func (codec) Marshal(v any) ([]byte, error) { return v.(encoding.BinaryMarshaler).MarshalBinary() }

func (codec) Unmarshal(data []byte, v any) error {
	return v.(encoding.BinaryUnmarshaler).UnmarshalBinary(data)
}
