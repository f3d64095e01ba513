package main

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"time"

	"github.com/ddt/ddt/segment"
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
func serve(conn net.PacketConn, s *segment.Segment) error {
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

// fetch fills s, and asks again for whatever does not come.
func fetch(conn net.Conn, s *segment.Segment) error {
	missing := make(map[int64]bool)
	packet := make([]byte, headerSize+fragmentSize)
	for next, heard := int64(0), time.Now(); next < s.Size() || len(missing) > 0; {
		if time.Since(heard) > giveUpAfter {
			return errors.New("the sender has gone silent")
		}
		for ; next < s.Size() && len(missing) < window; next += fragmentSize {
			missing[next] = true
		}
		for offset := range missing {
			if _, err := conn.Write(binary.BigEndian.AppendUint64(packet[:0], uint64(offset))); err != nil {
				return err
			}
		}

		if err := conn.SetReadDeadline(time.Now().Add(retryAfter)); err != nil {
			return err
		}
		for len(missing) > 0 {
			n, err := conn.Read(packet)
			if errors.Is(err, os.ErrDeadlineExceeded) {
				break
			} else if err != nil {
				return err
			}
			offset := int64(binary.BigEndian.Uint64(packet))
			if !missing[offset] || int64(n-headerSize) != min(fragmentSize, s.Size()-offset) {
				continue // a duplicate, or no fragment of ours
			}
			if _, err := s.WriteAt(packet[headerSize:n], offset); err != nil {
				return err
			}
			delete(missing, offset)
			heard = time.Now()
		}
	}
	return nil
}
