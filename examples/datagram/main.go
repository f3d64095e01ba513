// Datagram sends chosen columns of a matrix over loopback UDP, in fragments of
// an odd size that arrive out of order, twice or not at all. Each is unpacked
// where it belongs as soon as it comes, so neither side holds a packed message.
package main

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"net"

	"github.com/ddt/ddt/datatype"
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
	matrix, got := make([]float64, rows*cols), make([]float64, rows*cols)
	for i := range matrix {
		matrix[i], got[i] = float64(i), -1
	}
	firstFive := datatype.Must(datatype.Vector(rows, 5, cols, datatype.Float64))
	src, err := segment.New(matrix, 1, firstFive)
	if err != nil {
		return err
	}
	dst, err := segment.New(got, 1, firstFive)
	if err != nil {
		return err
	}

	network, err := transfer(dst, src)
	if err != nil {
		return err
	}
	if err := check(got); err != nil {
		return err
	}
	fmt.Printf("%d bytes in shuffled fragments of %d: %d lost, %d doubled.\n", src.Size(), fragmentSize, network.lost, network.doubled)
	fmt.Println("Every value and every gap is right.")
	return nil
}

// transfer moves src to dst through two sockets and a bad network.
func transfer(dst, src *segment.Segment) (*badNetwork, error) {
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
	go func() { served <- serve(network, src) }()
	return network, errors.Join(fetch(client, dst), client.Close(), server.Close(), <-served)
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

// A badNetwork loses, doubles and reorders the datagrams written to it.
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
