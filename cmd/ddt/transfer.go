package main

// This file holds what pack and unpack share: their flags, and the range of the
// stream that they move.

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math"
	"os"
	"strings"

	"github.com/ddt/ddt/datatype"
)

// chunkSize is how much of the stream is held at a time. A transposing type
// passes over the whole file for each chunk, so chunks are large.
var chunkSize int64 = 32 << 20

// toEnd is the end of a range that ends with the stream.
const toEnd = -1

// options is the command line of pack or unpack.
type options struct {
	what, fileName  string // the two arguments
	count           int
	origin          int64
	axes            []int
	first, last     int64 // of -range
	external32, raw bool
	given           map[string]bool // the flags that the command line has
}

// parse adds the shared flags to a command's own, and parses args.
func (o *options) parse(c console, flags *flag.FlagSet, help string, args []string) error {
	*o = options{count: 1, last: toEnd, given: map[string]bool{}}
	numberFlag(flags, &o.count, "count", 0, "move `N` copies of TYPE, one extent apart (default 1)")
	numberFlag(flags, &o.origin, "origin", math.MinInt64, "displacement 0 of TYPE lies `BYTES` into FILE (default 0, or where a .npy file's data starts)")
	flags.Func("axes", "reorder the axes of SLICE as NumPy's transpose does, by a `LIST` such as 1,0", o.setAxes)
	flags.Func("range", "move only stream bytes `FIRST:LAST`, without LAST itself; either may be left out", o.setRange)
	flags.BoolVar(&o.external32, "external32", false, "the stream is in MPI's portable, big-endian external32")
	flags.BoolVar(&o.raw, "raw", false, "take FILE and the input as plain bytes, even if they are array files")
	operands, err := parseArgs(c, flags, help, args, "TYPE|SLICE", "FILE")
	if err != nil {
		return err
	}
	o.what, o.fileName = operands[0], operands[1]
	if _, err := os.Stat(o.fileName); errors.Is(err, fs.ErrNotExist) && len(head(o.what)) > 0 {
		return usagef("there is no file %q, but there is one called %q: FILE comes last", o.fileName, o.what)
	}
	flags.Visit(func(f *flag.Flag) { o.given[f.Name] = f.Value.String() != "false" })
	return nil
}

func (o *options) setRange(text string) (err error) {
	first, last, ok := strings.Cut(text, ":")
	if !ok {
		return errors.New("want FIRST:LAST, FIRST: or :LAST")
	}
	o.first, o.last = 0, toEnd
	if first != "" {
		o.first, err = parseNumber[int64](first, 0)
	}
	if last != "" && err == nil {
		o.last, err = parseNumber(last, o.first)
	}
	return err
}

func (o *options) setAxes(text string) error {
	o.axes = nil
	for _, word := range strings.Split(strings.Trim(text, "[]() "), ",") {
		axis, err := parseNumber(strings.TrimSpace(word), math.MinInt)
		if err != nil {
			return err
		}
		o.axes = append(o.axes, axis)
	}
	return nil
}

// representation returns the form of the stream that the flags ask for, or nil
// for the host's.
func (o *options) representation() *datatype.Representation {
	if o.external32 {
		return datatype.External32
	}
	return nil
}

// A transfer is a range of a file's stream on its way out or in.
type transfer struct {
	console
	stream      *stream
	first, last int64
	done        int64 // the offset up to which all has been moved
	progress    progress
	buffer      []byte // for one chunk
}

func newTransfer(c console, s *stream, o *options) (*transfer, error) {
	if beyond := max(o.first, o.last); beyond > s.size {
		return nil, usagef("-range: offset %d lies beyond the stream of %d bytes", beyond, s.size)
	}
	t := &transfer{console: c, stream: s, first: o.first, last: o.last, done: o.first}
	if t.last == toEnd {
		t.last = s.size
	}
	return t, nil
}

// run calls move, and meanwhile shows its progress.
func (t *transfer) run(ctx context.Context, move func(context.Context) error) error {
	t.buffer = make([]byte, min(chunkSize, t.last-t.first))
	if t.terminal {
		defer t.progress.show(t.err, t.last-t.first, progressDelay)()
	}
	return move(ctx)
}

// nextChunk returns the part of the buffer that the next bytes of the range go into.
func (t *transfer) nextChunk() []byte {
	if rest := t.last - t.done; rest <= int64(len(t.buffer)) {
		return t.buffer[:rest]
	}
	end := t.done + int64(len(t.buffer))
	return t.buffer[:t.stream.floor(end-end%t.stream.step).offset-t.done]
}

// resume says how to move what is left of the range.
func (t *transfer) resume() string {
	if t.last == t.stream.size {
		return fmt.Sprintf("resume with -range %d:", t.done)
	}
	return fmt.Sprintf("resume with -range %d:%d", t.done, t.last)
}
