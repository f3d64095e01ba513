package main

import (
	"fmt"
	"io"
	"sync/atomic"
	"time"
)

// progressDelay is how long a transfer runs before it shows its progress.
const progressDelay = time.Second

// A progress counts the bytes of a transfer.
type progress struct{ bytes atomic.Int64 }

// counting returns a Read or Write method that also counts what it moves.
func (p *progress) counting(call func([]byte) (int, error)) func([]byte) (int, error) {
	return func(b []byte) (int, error) {
		n, err := call(b)
		p.bytes.Add(int64(n))
		return n, err
	}
}

// show keeps a line on a terminal up to date, from a delay on. The function that
// it returns erases the line. A terminal that fails does not stop a transfer.
func (p *progress) show(terminal io.Writer, total int64, delay time.Duration) (stop func()) {
	quit, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		start, width := time.Now(), 0
		for ; ; delay = time.Second / 4 {
			select {
			case <-time.After(delay):
				line := progressLine(p.bytes.Load(), total, time.Since(start))
				width = max(width, len(line))
				_, _ = fmt.Fprintf(terminal, "\r%-*s", width, line)
			case <-quit:
				if width > 0 {
					_, _ = fmt.Fprintf(terminal, "\r%*s\r", width, "")
				}
				return
			}
		}
	}()
	return func() {
		close(quit)
		<-stopped
	}
}

func progressLine(done, total int64, elapsed time.Duration) string {
	const mib = 1 << 20
	if done == 0 {
		return fmt.Sprintf("  0%%  0.0 of %.1f MiB", float64(total)/mib)
	}
	rate := float64(done) / elapsed.Seconds()
	return fmt.Sprintf("%3d%%  %.1f of %.1f MiB  %.1f MiB/s  %.0f s left",
		int(100*float64(done)/float64(total)), float64(done)/mib, float64(total)/mib, rate/mib, float64(total-done)/rate)
}
