package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/ddt/ddt/cmd/ddt/internal/mapped"
	"github.com/ddt/ddt/datatype"
)

const packHelp = `Write the bytes of FILE that a type names to standard output, in the type's
order. FILE may be larger than memory.

Example: cut a 100×100 block out of a 4096×4096 matrix after a 128-byte header.
  ddt pack -origin 128 'subarray([4096, 4096], [100, 100], [0, 50], c, float32)' \
      matrix.raw > block.raw
`

const unpackHelp = `Store standard input in the bytes of FILE that a type names, and in no others.
FILE must exist and be long enough. It may be larger than memory. If the input
ends early, what came is stored, and the error gives the -range that resumes.

Example: replace the green samples of 1000 RGB pixels.
  ddt unpack -origin 1 'vector(1000, 1, 3, uint8)' pixels.raw < green.raw
`

// chunkSize is how much of the stream is held at a time. A transposing type
// passes over the whole file for each chunk, so chunks are large.
var chunkSize int64 = 32 << 20

// A transfer is a range of a file's stream on its way out or in.
type transfer struct {
	console
	stream      *mapped.Stream
	first, last int64 // last is toEnd until the size is known
	done        int64 // the offset up to which all has been moved
}

const toEnd = -1

func pack(c console, args []string) error {
	t, err := openTransfer(c, "pack", packHelp, args)
	if err != nil {
		return err
	}
	return t.run(t.pack)
}

func unpack(c console, args []string) error {
	t, err := openTransfer(c, "unpack", unpackHelp, args)
	if err != nil {
		return err
	}
	return t.run(t.unpack)
}

func openTransfer(c console, command, help string, args []string) (*transfer, error) {
	t := &transfer{console: c, last: toEnd}
	layout := mapped.Layout{Count: 1}
	flags := flag.NewFlagSet(command, flag.ContinueOnError)
	numberFlag(flags, &layout.Count, "count", 0, "move `N` copies of the type, one extent apart (default 1)")
	numberFlag(flags, &layout.Origin, "origin", math.MinInt64, "displacement 0 lies so many `BYTES` into FILE (default 0)")
	flags.Func("range", "move only stream bytes `FIRST:LAST`, without LAST itself; either may be left out", t.setRange)
	external32 := flags.Bool("external32", false, "the stream is in MPI's portable, big-endian external32; FILE is native")
	operands, err := parseArgs(c, flags, help, args, "TYPE", "FILE")
	if err != nil {
		return nil, err
	}
	if *external32 {
		layout.Representation = datatype.External32
	}
	if layout.Type, err = readType(operands[0]); err != nil {
		return nil, err
	}
	t.stream, err = mapped.Open(operands[1], layout, command == "unpack")
	return t, err
}

func (t *transfer) setRange(text string) (err error) {
	first, last, ok := strings.Cut(text, ":")
	if !ok {
		return errors.New("want FIRST:LAST, FIRST: or :LAST")
	}
	t.first, t.last = 0, toEnd
	if first != "" {
		t.first, err = parseNumber[int64](first, 0)
	}
	if last != "" && err == nil {
		t.last, err = parseNumber(last, t.first)
	}
	return err
}

// run checks the range, calls move with a buffer, and closes the file.
func (t *transfer) run(move func(buffer []byte, p *progress) error) (err error) {
	defer func() { err = errors.Join(err, t.stream.Close()) }()
	size := t.stream.Size()
	if beyond := max(t.first, t.last); beyond > size {
		return usagef("-range: offset %d lies beyond the stream of %d bytes", beyond, size)
	}
	if t.last == toEnd {
		t.last = size
	}
	t.done = t.first

	p := new(progress)
	if t.terminal {
		defer p.show(t.err, t.last-t.first, progressDelay)()
	}
	return move(make([]byte, min(chunkSize, t.last-t.first)), p)
}

func (t *transfer) pack(buffer []byte, p *progress) error {
	for t.done < t.last {
		chunk := buffer[:min(int64(len(buffer)), t.last-t.done)]
		if err := t.stream.Pack(context.Background(), chunk, t.done); err != nil {
			return fmt.Errorf("%w\nthe output stops at stream offset %d", err, t.done)
		}
		// A large write would hold up the progress line.
		for part := range slices.Chunk(chunk, 1<<20) {
			n, err := io.MultiWriter(t.out, p).Write(part)
			if t.done += int64(n); err != nil {
				return fmt.Errorf("%w\nthe output stops at stream offset %d; %s", err, t.done, t.resume())
			}
		}
	}
	return nil
}

func (t *transfer) unpack(buffer []byte, p *progress) error {
	for _, end := range []int64{t.first, t.last} {
		if start := t.stream.Floor(end); start != end {
			return usagef("-range: offset %d splits the external32 element that begins at %d", end, start)
		}
	}
	in := io.TeeReader(t.in, p)
	for t.done < t.last {
		chunk := buffer[:t.stream.Floor(t.done+min(int64(len(buffer)), t.last-t.done))-t.done]
		n, readErr := io.ReadFull(in, chunk)
		if errors.Is(readErr, io.EOF) || errors.Is(readErr, io.ErrUnexpectedEOF) {
			readErr = fmt.Errorf("the input is too short: %d of %d bytes", t.done+int64(n)-t.first, t.last-t.first)
		}
		whole := t.stream.Floor(t.done+int64(n)) - t.done
		err := t.stream.Unpack(chunk[:whole], t.done)
		if err == nil {
			t.done, err = t.done+whole, readErr
		}
		if err != nil {
			return fmt.Errorf("%w\nthe stream is stored up to offset %d; %s", err, t.done, t.resume())
		}
	}

	n, err := io.ReadFull(t.in, make([]byte, 1))
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case n == 0:
		return err
	}
	next := "that is its end, so raise -count to "
	if t.last < t.stream.Size() {
		next = ""
	}
	t.last = t.stream.Size()
	return fmt.Errorf("the input is too long: more than %d bytes\nthe stream is stored up to offset %d; %s", t.done-t.first, t.done, next+t.resume())
}

// resume says how to move what is left of the range.
func (t *transfer) resume() string {
	if t.last == t.stream.Size() {
		return fmt.Sprintf("resume with -range %d:", t.done)
	}
	return fmt.Sprintf("resume with -range %d:%d", t.done, t.last)
}
