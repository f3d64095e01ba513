//go:build !unix

package main

import (
	"os"
	"syscall"
)

// stopSignals ask a transfer to stop.
var stopSignals = []os.Signal{os.Interrupt, syscall.SIGTERM}

// reportClosedPipes has nothing to do where there is no SIGPIPE.
func reportClosedPipes() {}
