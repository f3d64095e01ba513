package main

import (
	"io"

	"github.com/ddt/ddt/segment"
)

// send packs s into one buffer while the other is on the wire.
func send(conn io.Writer, s *segment.Segment, buffers [][]byte) error {
	return pipeline(conn, s, s.Size(), buffers)
}

// receive unpacks one buffer into s while the other fills from the wire.
func receive(conn io.Reader, s *segment.Segment, buffers [][]byte) error {
	return pipeline(s, conn, s.Size(), buffers)
}

// pipeline copies size bytes, and reads ahead into as many buffers as it has.
// A buffer may end anywhere, even inside a number: a segment resumes there.
func pipeline(dst io.Writer, src io.Reader, size int64, buffers [][]byte) error {
	free, full := make(chan []byte, len(buffers)), make(chan []byte, len(buffers))
	defer close(free)
	for _, b := range buffers {
		free <- b
	}

	var readErr error
	go func() {
		defer close(full)
		for size > 0 {
			b, ok := <-free
			if !ok {
				return
			}
			b = b[:min(int64(len(b)), size)]
			if _, readErr = io.ReadFull(src, b); readErr != nil {
				return
			}
			full <- b
			size -= int64(len(b))
		}
	}()

	for b := range full {
		if _, err := dst.Write(b); err != nil {
			return err
		}
		free <- b
	}
	return readErr
}
