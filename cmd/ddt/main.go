// Ddt shows the layout of a datatype, and packs and unpacks files with one.
//
// Usage:
//
//	ddt inspect [-count N] [-width BYTES] [-json | -svg] TYPE
//	ddt inspect [-json] FILE
//	ddt pack    [-count N] [-origin BYTES] [-raw] [-range FIRST:LAST] [-external32] TYPE FILE > stream
//	ddt unpack  [-count N] [-origin BYTES] [-raw] [-range FIRST:LAST] [-external32] TYPE FILE < stream
//	ddt pack    [-axes LIST] [-range FIRST:LAST] [-external32 | -npy] SLICE FILE > stream
//	ddt unpack  [-axes LIST] [-range FIRST:LAST] [-external32] SLICE FILE < stream
//	ddt match   [-send-count N] [-recv-count N] [-external32] SEND RECV
//	ddt version
//
// A type is in the notation of package datatype, or @name of a file that holds
// it. A slice names cells of an array in a .npy, .npz or .safetensors file, such as
// 'layer.0.weight[:, 512:1024]'. The exit status is 0 for success, 1 for failure
// and 2 for wrong usage.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
)

const overview = `ddt shows the layout of an MPI-style datatype, and packs and unpacks files with one.

Usage:
  ddt inspect [flags] TYPE              print bounds, the compiled loop and a map
  ddt inspect [flags] FILE              list the arrays of a .npy, .npz or .safetensors file
  ddt pack    [flags] TYPE|SLICE FILE   write those bytes of FILE to standard output
  ddt unpack  [flags] TYPE|SLICE FILE   store standard input in those bytes of FILE
  ddt match   [flags] SEND RECV         say whether one type may be received as another
  ddt version                           print the version

Run 'ddt COMMAND -h' for a command's flags.
` + sliceHelp + notation + `
The exit status is 0 for success, 1 for failure and 2 for wrong usage.
`

const notation = `
A type is @name of a file that holds one, or one of these, where T is a type:
  float64, int32, byte, MPI_DOUBLE_INT, ...
  contiguous(n, T)   dup(T)   resized(T, lb, extent)
  vector(n, blocklen, stride, T)          hvector(n, blocklen, bytes, T)
  indexed([blocklens], [displs], T)       hindexed([blocklens], [bytes], T)
  indexed_block(blocklen, [displs], T)    hindexed_block(blocklen, [bytes], T)
  struct([counts], [bytes], [T, ...])
  subarray([sizes], [subsizes], [starts], c|fortran, T)
  darray(size, rank, [gsizes], [block|cyclic|none, ...], [n|default, ...],
         [psizes], c|fortran, T)
  view([shape], c|fortran, [10:50:2, ::-1, 3], [axes], T)
`

// A console is a command's standard streams and signals.
type console struct {
	in       io.Reader
	out, err io.Writer
	terminal bool // err is one

	// catchSignals is called by a command that has work to save when it is stopped.
	catchSignals func() context.Context
}

// A usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	reportClosedPipes()
	info, err := os.Stderr.Stat()
	terminal := err == nil && info.Mode()&os.ModeCharDevice != 0
	ctx := context.Background()
	catch := func() context.Context {
		ctx = catchSignals()
		return ctx
	}
	status := run(console{os.Stdin, os.Stdout, os.Stderr, terminal, catch}, os.Args[1:])
	dieOfSignal(ctx)
	os.Exit(status)
}

var commands = map[string]func(console, []string) error{
	"inspect": inspect, "pack": pack, "unpack": unpack, "match": match, "version": version,
}

// warnf reports what does not stop a command.
func (c console) warnf(command, format string, args ...any) {
	_, _ = fmt.Fprintf(c.err, "ddt %s: warning: %s\n", command, fmt.Sprintf(format, args...)) // nor does this, if it fails
}

// run runs a command line, and returns the exit status.
func run(c console, args []string) int {
	if len(args) == 2 && args[0] == "help" {
		args = []string{args[1], "-h"}
	}
	name := "ddt"
	var err error
	switch {
	case len(args) == 0:
		_, _ = io.WriteString(c.err, overview)
		return 2
	case commands[args[0]] != nil:
		name += " " + args[0]
		err = commands[args[0]](c, args[1:])
	case args[0] == "-h" || strings.TrimLeft(args[0], "-") == "help":
		_, err = io.WriteString(c.out, overview)
	case args[0] == "-version" || args[0] == "--version":
		err = version(c, args[1:])
	default:
		err = usagef("unknown command %q: want inspect, pack, unpack, match or version", args[0])
	}

	if err == nil || errors.Is(err, flag.ErrHelp) {
		return 0
	}
	status, hint := 1, ""
	if errors.As(err, new(usageError)) {
		status, hint = 2, fmt.Sprintf("Run '%s -h' for usage.\n", name)
	}
	_, _ = fmt.Fprintf(c.err, "%s: %v\n%s", name, err, hint) // there is nowhere else to report to
	return status
}
