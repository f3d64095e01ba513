//go:build unix

package main

import (
	"os/signal"
	"syscall"
)

// reportClosedPipes makes a write to a closed pipe an error, where it would
// otherwise end the program without a word.
func reportClosedPipes() { signal.Ignore(syscall.SIGPIPE) }
