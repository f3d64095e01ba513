// Datagram sends messages over loopback UDP, in fragments of an odd size that
// arrive out of order, twice or not at all: chosen columns of a matrix, and
// gradients that travel as bfloat16 and are summed into float32. Each fragment
// takes effect as soon as it comes, so neither side holds a packed message.
//
// The part to copy is protocol.go.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"slices"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fragment"
	"github.com/ddt/ddt/segment"
)

const rows, cols = 4000, 16

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if err := errors.Join(sendColumns(), sumGradients()); err != nil {
		return err
	}
	fmt.Println("Every value and every gap is right.")
	return nil
}

func sendColumns() error {
	matrix, got := make([]float64, rows*cols), make([]float64, rows*cols)
	for i := range matrix {
		matrix[i], got[i] = float64(i), -1
	}
	firstFive := datatype.Must(datatype.Vector(rows, 5, cols, datatype.Float64))
	src, err1 := segment.New(matrix, 1, firstFive)
	dst, err2 := segment.New(got, 1, firstFive)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	network, err := transfer(dst, src)
	if err != nil {
		return err
	}
	network.report("columns", src.Size())
	return check(got)
}

// sumGradients adds those of several workers to a total. A fragment that took
// effect twice, or in the wrong message, would spoil it.
func sumGradients() error {
	const n, workers = 50_000, 3
	gradient := func(worker, i int) float32 { return float32((i+worker)%255-127) / 64 } // exact in bfloat16
	total, want := make([]float32, n), make([]float32, n)

	short, err := datatype.Native.Cast(datatype.Float32, datatype.BFloat16)
	if err != nil {
		return err
	}
	dst, err := converter(total, short)
	if err != nil {
		return err
	}
	sum, err := dst.Accumulator(segment.Sum)
	if err != nil {
		return err
	}

	messages := make([]io.ReaderAt, workers)
	for worker := range workers {
		local := make([]float32, n)
		for i := range local {
			local[i] = gradient(worker, i)
			want[i] += local[i]
		}
		if messages[worker], err = converter(local, short); err != nil {
			return err
		}
	}
	network, err := transfer(sum, messages...)
	if err != nil {
		return err
	}
	network.report("gradients", workers*sum.Size())
	if !slices.Equal(total, want) {
		return errors.New("the sum of the gradients is wrong")
	}
	return nil
}

func converter(values []float32, r *datatype.Representation) (*segment.Converter, error) {
	s, err := segment.Of(values)
	if err != nil {
		return nil, err
	}
	return s.As(r)
}

// transfer moves each of the messages to dst in turn, through one pair of sockets
// and a bad network.
func transfer(dst fragment.Target, messages ...io.ReaderAt) (*badNetwork, error) {
	server, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	client, err := net.Dial("udp", server.LocalAddr().String())
	if err != nil {
		return nil, errors.Join(err, server.Close())
	}
	network := &badNetwork{PacketConn: server, random: rand.New(rand.NewPCG(1, 2))}
	served := make(chan error)
	go func() { served <- serve(network, messages) }()
	for i := 0; i < len(messages) && err == nil; i++ {
		err = fetch(client, uint64(i), dst)
	}
	return network, errors.Join(err, client.Close(), server.Close(), <-served)
}

func check(got []float64) error {
	for i, v := range got {
		want := -1.0
		if i%cols < 5 {
			want = float64(i)
		}
		if v != want {
			return fmt.Errorf("element %d is %v, want %v", i, v, want)
		}
	}
	return nil
}

// A badNetwork loses, doubles, delays and reorders the datagrams written to it.
type badNetwork struct {
	net.PacketConn
	random        *rand.Rand
	held          [4][]byte
	lost, doubled int
}

func (b *badNetwork) WriteTo(p []byte, to net.Addr) (n int, err error) {
	copies := 1
	switch b.random.IntN(5) {
	case 0:
		copies, b.lost = 0, b.lost+1
	case 1:
		copies, b.doubled = 2, b.doubled+1
	}
	// Each copy takes the place of an earlier datagram, which then goes out.
	for ; copies > 0 && err == nil; copies-- {
		slot := &b.held[b.random.IntN(len(b.held))]
		if len(*slot) > 0 {
			_, err = b.PacketConn.WriteTo(*slot, to)
		}
		*slot = append((*slot)[:0], p...)
	}
	return len(p), err
}

func (b *badNetwork) report(what string, size int64) {
	fmt.Printf("%d bytes of %s in shuffled fragments of %d: %d lost, %d doubled.\n", size, what, fragmentSize, b.lost, b.doubled)
}
