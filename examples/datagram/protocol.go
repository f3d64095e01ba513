package main

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"github.com/ddt/ddt/fragment"
)

// A request is a stream offset. The answer is that offset and the fragment there.
const (
	headerSize   = 8
	fragmentSize = 1021 // odd, so most fragments split a number
	window       = 32   // requests at a time
	retryAfter   = 10 * time.Millisecond
	giveUpAfter  = 10 * time.Second
)

// serve answers requests until conn is closed. It keeps nothing for
// retransmission, since any fragment can be packed again.
func serve(conn net.PacketConn, s io.ReaderAt) error {
	packet := make([]byte, headerSize+fragmentSize)
	for {
		n, peer, err := conn.ReadFrom(packet)
		if offset := int64(binary.BigEndian.Uint64(packet)); err == nil && n == headerSize && offset >= 0 {
			if n, err = s.ReadAt(packet[headerSize:], offset); err == nil || errors.Is(err, io.EOF) {
				_, err = conn.WriteTo(packet[:headerSize+n], peer)
			}
		}
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// fetch fills target, and asks again for whatever does not come.
func fetch(conn net.Conn, target fragment.Target) error {
	r := fragment.NewReassembler(target)
	packet := make([]byte, headerSize+fragmentSize)
	for heard := time.Now(); !r.Done(); {
		if time.Since(heard) > giveUpAfter {
			return errors.New("the sender has gone silent")
		}
		asked, err := request(conn, r)
		if err := errors.Join(err, conn.SetReadDeadline(time.Now().Add(retryAfter))); err != nil {
			return err
		}
		for ; asked > 0 && !r.Done(); asked-- {
			n, err := conn.Read(packet)
			if errors.Is(err, os.ErrDeadlineExceeded) {
				break
			}
			if err == nil && n >= headerSize {
				_, err = r.WriteAt(packet[headerSize:n], int64(binary.BigEndian.Uint64(packet)))
			}
			if err != nil {
				return err
			}
			heard = time.Now()
		}
	}
	return nil
}

// request asks for the first fragments that are missing, and returns how many.
func request(conn net.Conn, r *fragment.Reassembler) (asked int, _ error) {
	var header [headerSize]byte
	for first, last := range r.Missing() {
		for offset := first; offset < last; offset += fragmentSize {
			binary.BigEndian.PutUint64(header[:], uint64(offset))
			_, err := conn.Write(header[:])
			if asked++; err != nil || asked == window {
				return asked, err
			}
		}
	}
	return asked, nil
}
