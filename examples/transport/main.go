// Transport sends scattered data to a second process over loopback TCP: the
// faces of a grid, chosen fields of structs, and a matrix that arrives
// transposed, in the order of datatype.Tile. Each goes once in pipelined chunks and
// once packed whole, and the receiver checks every value and every gap.
//
// The part to copy is pipeline.go. The types are in messages.go.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

var (
	small   = flag.Bool("small", false, "send small arrays in small chunks")
	connect = flag.String("connect", "", "be the receiver, and connect to this `address`")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	role, run := "sender", runSender
	if *connect != "" {
		role, run = "receiver", runReceiver
	}
	if err := run(); err != nil {
		log.Fatalf("%s: %v", role, err)
	}
}

func runSender() error {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	receiver := exec.Command(self, "-connect", listener.Addr().String(), fmt.Sprint("-small=", *small))
	receiver.Stderr = os.Stderr
	if err := errors.Join(receiver.Start(), listener.SetDeadline(time.Now().Add(time.Minute))); err != nil {
		return err
	}
	conn, err := listener.Accept()
	if err != nil {
		return err
	}

	fmt.Printf("kernel tier: %s\n\n", segment.KernelTier())
	fmt.Printf("%-24s%28s%28s\n", "", "pipelined", "packed whole")
	fmt.Printf("%-14s%10s%14s%14s%14s%14s\n", "message", "size", "throughput", "extra memory", "throughput", "extra memory")
	if err := errors.Join(exchangeAll(conn, true), conn.Close(), receiver.Wait()); err != nil {
		return err
	}
	fmt.Println("\nThe receiver found every value and every gap right.")
	return nil
}

func runReceiver() error {
	conn, err := net.Dial("tcp", *connect)
	if err != nil {
		return err
	}
	return errors.Join(exchangeAll(conn, false), conn.Close())
}

func exchangeAll(conn net.Conn, sending bool) error {
	// A tile should fit the processor's second-level cache, however large the chunks are.
	chunk, tile, grid, particles, matrix := 1<<20, 64<<10, 256, 2_000_000, 6000
	if *small {
		chunk, tile, grid, particles, matrix = 1001, 512, 20, 1000, 75
	}
	if err := exchange(conn, sending, chunk, tile, faces(grid)); err != nil {
		return err
	}
	if err := exchange(conn, sending, chunk, tile, fields(particles)); err != nil {
		return err
	}
	return exchange(conn, sending, chunk, tile, transpose(matrix))
}

// exchange plays one side of m, first with two buffers of chunk bytes,
// and then with one for the whole message. The sender prints a line of results.
// The two sides must agree on tile, but need not agree on chunk.
func exchange[E comparable](conn net.Conn, sending bool, chunk, tile int, m message[E]) error {
	array := make([]E, m.length)
	// Both ends must call Tile with the same arguments. It leaves a message alone
	// that has nothing to gain.
	from, to, err := datatype.Tile(m.from, m.to, tile)
	if err != nil {
		return err
	}
	t, before, after := to, func(int) E { return m.blank }, m.want
	if sending {
		t, before, after = from, m.value, m.value
	}

	s, err := segment.New(array, 1, t)
	if err != nil {
		return err
	}

	line := fmt.Sprintf("%-14s%6.1f MiB", m.name, float64(t.Size())/(1<<20))
	for _, sizes := range [][]int{{chunk, chunk}, {t.Size()}} {
		for i := range array {
			array[i] = before(i)
		}
		if _, err := s.Seek(0, io.SeekStart); err != nil {
			return err
		}
		took, extra, err := measure(conn, sending, s, sizes)
		if err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		for i, got := range array {
			if got != after(i) {
				return fmt.Errorf("%s: element %d is %v, want %v", m.name, i, got, after(i))
			}
		}
		line += fmt.Sprintf("%9.2f GB/s%10.1f MiB", float64(t.Size())/1e9/took.Seconds(), float64(extra)/(1<<20))
	}
	if sending {
		fmt.Println(line)
	}
	return nil
}

// measure moves s through buffers of the given sizes, and returns the time that
// took and the bytes that this process allocated for it.
func measure(conn net.Conn, sending bool, s *segment.Segment, sizes []int) (took time.Duration, extra uint64, err error) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	buffers := make([][]byte, len(sizes))
	for i, size := range sizes {
		buffers[i] = make([]byte, size)
		for j := 0; j < size; j += os.Getpagesize() {
			buffers[i][j] = 1 // keeps page faults off the clock, as reused buffers would
		}
	}
	if err := barrier(conn); err != nil {
		return 0, 0, err
	}
	start := time.Now()
	if sending {
		err = send(conn, s, buffers)
	} else {
		err = receive(conn, s, buffers)
	}
	if err == nil {
		err = barrier(conn)
	}
	took = time.Since(start)
	runtime.ReadMemStats(&after)
	return took, after.TotalAlloc - before.TotalAlloc, err
}

// barrier waits until the other process has reached its own.
func barrier(conn net.Conn) error {
	token := []byte{0}
	if _, err := conn.Write(token); err != nil {
		return err
	}
	_, err := io.ReadFull(conn, token)
	return err
}
