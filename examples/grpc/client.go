package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// fetch fills dst with what t selects from the server's tensor. When the stream
// breaks it goes on from where it was, for as long as ctx allows. It returns the
// offsets that it resumed from.
func fetch(ctx context.Context, conn *grpc.ClientConn, dst *segment.Segment, t *datatype.Type) (resumed []int64, err error) {
	var r request
	if r.layout, err = datatype.Marshal(t); err != nil {
		return nil, err
	}
	for {
		err = attempt(ctx, conn, dst, &r)
		if status.Code(err) != codes.Unavailable {
			return resumed, err
		}
		resumed = append(resumed, r.offset)
	}
}

// attempt unpacks one stream into dst, and advances the offset of r.
func attempt(ctx context.Context, conn *grpc.ClientConn, dst *segment.Segment, r *request) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := conn.NewStream(ctx, &service.Streams[0], readMethod, grpc.ForceCodec(codec{}), grpc.WaitForReady(true))
	if err != nil {
		return err
	}
	// After io.EOF, it is RecvMsg that tells what went wrong.
	if err := stream.SendMsg(r); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	for {
		var c chunk
		switch err := stream.RecvMsg(&c); {
		case errors.Is(err, io.EOF) && r.offset < dst.Size():
			return fmt.Errorf("got %d of %d bytes: %w", r.offset, dst.Size(), io.ErrUnexpectedEOF)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		if _, err := dst.WriteAt(c, r.offset); err != nil {
			return err
		}
		r.offset += int64(len(c))
	}
}
