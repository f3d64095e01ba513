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

// The receiver sends a header to ask for a fragment. The sender answers with the
// same header, followed by the fragment.
const (
	headerSize   = 16
	fragmentSize = 1021 // odd, so most fragments split a number
	window       = 32   // requests at a time
	retryAfter   = 10 * time.Millisecond
	giveUpAfter  = 10 * time.Second
)

// A header names a fragment. Without the message's number, a late fragment of one
// message would be taken as part of the next.
type header struct {
	message uint64
	offset  int64 // in the message's stream
}

func (h header) append(packet []byte) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(packet, h.message), uint64(h.offset))
}

// parseHeader returns the header of a packet, if it has a valid one.
func parseHeader(packet []byte) (h header, ok bool) {
	if len(packet) < headerSize {
		return h, false
	}
	h = header{binary.BigEndian.Uint64(packet), int64(binary.BigEndian.Uint64(packet[8:]))}
	return h, h.offset >= 0
}

// serve answers requests for the messages, which are numbered from 0, until conn
// is closed. It keeps nothing for retransmission, since any fragment can be packed again.
func serve(conn net.PacketConn, messages []io.ReaderAt) error {
	packet := make([]byte, headerSize+fragmentSize)
	for {
		n, peer, err := conn.ReadFrom(packet)
		if h, ok := parseHeader(packet[:n]); err == nil && ok && h.message < uint64(len(messages)) {
			if n, err = messages[h.message].ReadAt(packet[headerSize:], h.offset); err == nil || errors.Is(err, io.EOF) {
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

// fetch fills target with one message, and asks again for whatever does not come.
func fetch(conn net.Conn, message uint64, target fragment.Target) error {
	r := fragment.NewReassembler(target)
	packet := make([]byte, headerSize+fragmentSize)
	for heard := time.Now(); !r.Done(); {
		if time.Since(heard) > giveUpAfter {
			return errors.New("the sender has gone silent")
		}
		awaited, err := request(conn, message, r)
		if err := errors.Join(err, conn.SetReadDeadline(time.Now().Add(retryAfter))); err != nil {
			return err
		}
		for awaited > 0 && !r.Done() {
			n, err := conn.Read(packet)
			if errors.Is(err, os.ErrDeadlineExceeded) {
				break
			} else if err != nil {
				return err
			}
			h, ok := parseHeader(packet[:n])
			if !ok || h.message != message {
				continue
			}
			if _, err := r.WriteAt(packet[headerSize:n], h.offset); err != nil {
				return err
			}
			awaited, heard = awaited-1, time.Now()
		}
	}
	return nil
}

// request asks for the first fragments that are missing, and returns how many.
func request(conn net.Conn, message uint64, r *fragment.Reassembler) (asked int, _ error) {
	packet := make([]byte, 0, headerSize)
	for first, end := range r.Missing() {
		for offset := first; offset < end; offset += fragmentSize {
			_, err := conn.Write(header{message, offset}.append(packet))
			if asked++; err != nil || asked == window {
				return asked, err
			}
		}
	}
	return asked, nil
}
