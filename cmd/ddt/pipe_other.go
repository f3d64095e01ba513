//go:build !unix

package main

// reportClosedPipes has nothing to do where there is no SIGPIPE.
func reportClosedPipes() {}
