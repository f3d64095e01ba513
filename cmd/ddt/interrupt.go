package main

// A signal must not lose what a transfer has read, nor leave its end unknown. So
// the first one only cancels a context: the transfer stores what it holds, says
// where to resume, and then dies of that signal. A second one kills at once.

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync/atomic"
	"time"
)

// A signalError is the signal that stopped a transfer.
type signalError struct{ os.Signal }

func (e signalError) Error() string { return "stopped by a signal: " + e.String() }

// echoTime is how long after a signal another one is taken for its echo, and not for
// a second signal. The timeout command signals its child and then its whole group.
const echoTime = 100 * time.Millisecond

// catchSignals returns a context that the first of stopSignals cancels, with a
// signalError as the cause. A signal that is ignored, as under nohup, stays so.
func catchSignals() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	caught := make(chan os.Signal, 1)
	for _, s := range stopSignals {
		if !signal.Ignored(s) {
			signal.Notify(caught, s)
		}
	}
	go func() {
		s := <-caught
		cancel(signalError{s})
		time.Sleep(echoTime)
		signal.Stop(caught)
	}()
	return ctx
}

// dieOfSignal raises the signal that cancelled ctx, if one did and the system
// can. A shell ends a loop or a script only if its command died of the signal.
func dieOfSignal(ctx context.Context) {
	var caught signalError
	if !errors.As(context.Cause(ctx), &caught) {
		return
	}
	signal.Reset(caught.Signal)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(caught.Signal) == nil {
		time.Sleep(time.Second) // another thread may be the one to take it
	}
}

// unlessStopped returns the result of work, or the signal if that comes first. The
// work then goes on until the program ends, so nothing else may use its memory.
func unlessStopped(ctx context.Context, work func() error) error {
	result := make(chan error, 1)
	go func() { result <- work() }()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

const (
	// maxCall is the most bytes in one read or write. A larger one would hold up
	// the progress line and the answer to a signal.
	maxCall = 256 << 10
	// stopGrace is how long a read or write may still take after a signal.
	stopGrace = 500 * time.Millisecond
)

// pump calls a Read or Write method until all of chunk is moved, the method
// fails or ctx is cancelled. A call on a stalled pipe cannot be taken back, so it
// is left behind: pending is then its length, and it may still use chunk[n:].
func pump(ctx context.Context, call func([]byte) (int, error), chunk []byte) (n, pending int, err error) {
	var moved atomic.Int64
	result := make(chan error, 1)
	go func() {
		var err error
		for rest := chunk; len(rest) > 0 && err == nil; {
			var k int
			if err = context.Cause(ctx); err == nil {
				k, err = call(rest[:min(len(rest), maxCall)])
			}
			moved.Add(int64(k))
			rest = rest[k:]
		}
		result <- err
	}()

	select {
	case err = <-result:
		return int(moved.Load()), 0, err
	case <-ctx.Done():
	}
	select {
	case <-result:
		return int(moved.Load()), 0, context.Cause(ctx)
	case <-time.After(stopGrace):
		n = int(moved.Load())
		return n, min(len(chunk)-n, maxCall), context.Cause(ctx)
	}
}
