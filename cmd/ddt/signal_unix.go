//go:build unix

package main

import (
	"os"
	"os/signal"
	"syscall"
)

// stopSignals ask a transfer to stop.
var stopSignals = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}

// reportClosedPipes makes a write to a closed pipe an error, where it would
// otherwise end the program without a word.
func reportClosedPipes() { signal.Ignore(syscall.SIGPIPE) }
