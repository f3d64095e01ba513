// Grpc streams a block of a tensor over gRPC on loopback. The client sends a
// marshalled type. The server checks its size, signature and bounds, and packs
// it in chunks. The connection is cut after every mebibyte, and the client
// resumes from its offset.
//
// The parts to copy are server.go and client.go. The stream is in the host's
// byte order: between unlike hosts, use Segment.As with datatype.External32.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// The tensor is n×n×n. The block is m×m×m, from index corner on in each dimension.
const n, m, corner = 160, 100, 30

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	tensor := make([]float32, n*n*n)
	for i := range tensor {
		tensor[i] = float32(i)
	}
	conn, stop, err := connect(&server{tensor: tensor})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()

	block := make([]float32, m*m*m)
	dst, err := segment.Of(block)
	if err != nil {
		return errors.Join(err, stop())
	}
	t := datatype.Must(datatype.Subarray(
		[]int{n, n, n}, []int{m, m, m}, []int{corner, corner, corner}, datatype.RowMajor, datatype.Float32))
	resumed, err := fetch(ctx, conn, dst, t)
	if err := errors.Join(err, stop()); err != nil {
		return err
	}
	if err := check(block); err != nil {
		return err
	}
	fmt.Printf("%v\n%d bytes, resumed at offsets %v.\nEvery value is right.\n", t, dst.Size(), resumed)
	return nil
}

func check(block []float32) error {
	for i, got := range block {
		x, y, z := corner+i/m/m, corner+i/m%m, corner+i%m
		if want := float32((x*n+y)*n + z); got != want {
			return fmt.Errorf("element %d is %v, want %v", i, got, want)
		}
	}
	return nil
}

// connect serves s on loopback, and returns a client whose connections break.
func connect(s *server) (conn *grpc.ClientConn, stop func() error, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, err
	}
	conn, err = grpc.NewClient("passthrough:///"+listener.Addr().String(),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithContextDialer(dialBrittle))
	if err != nil {
		return nil, nil, errors.Join(err, listener.Close())
	}
	rpc := s.grpcServer()
	served := make(chan error, 1)
	go func() { served <- rpc.Serve(listener) }()
	return conn, func() error {
		err := conn.Close()
		rpc.Stop()
		return errors.Join(err, <-served)
	}, nil
}

// A brittleConn ends after its first mebibyte.
type brittleConn struct {
	net.Conn
	limited io.Reader
}

func (c brittleConn) Read(p []byte) (int, error) { return c.limited.Read(p) }

func dialBrittle(ctx context.Context, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return brittleConn{conn, io.LimitReader(conn, 1<<20)}, nil
}
