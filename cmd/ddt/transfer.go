package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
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
ends early or a signal comes, what was read is stored, and the error gives the
-range that resumes.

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
	if layout.Type, err = readType("TYPE", operands[0]); err != nil {
		return nil, err
	}
	hasOrigin := false
	flags.Visit(func(f *flag.Flag) { hasOrigin = hasOrigin || f.Name == "origin" })
	name, writable, check := operands[1], command == "unpack", c.checkSource
	if writable {
		check = c.checkTarget
	}
	if err := check(name, hasOrigin); err != nil {
		return nil, err
	}
	if t.stream, err = mapped.Open(name, layout, writable); err != nil {
		return nil, err
	}
	if writable {
		c.warnOfOverlap(command, "TYPE", layout.Type, layout.Count)
	}
	return t, nil
}

// checkSource looks for mistakes in the file that pack reads.
func (c console) checkSource(name string, hasOrigin bool) error {
	if out, ok := c.out.(statter); ok && isFile(out, name) {
		return fmt.Errorf("the output is %s itself: write to another file", name)
	}
	if offset, isNpy := npyDataOffset(head(name)); isNpy && !hasOrigin {
		c.warnf("pack", "%s is a NumPy file, and its header is taken for data\n%s", name, adviseOrigin(offset))
	}
	return nil
}

// checkTarget looks for mistakes in the file that unpack would overwrite.
func (c console) checkTarget(name string, hasOrigin bool) error {
	if in, ok := c.in.(statter); ok && isFile(in, name) {
		return fmt.Errorf("the input is %s itself, and would be overwritten before it is read: unpack from a copy", name)
	}
	if offset, isNpy := npyDataOffset(head(name)); isNpy && !hasOrigin {
		return fmt.Errorf("%s is a NumPy file, and its header would be taken for data\n%s", name, adviseOrigin(offset))
	}
	return nil
}

func adviseOrigin(offset int64) string {
	return fmt.Sprintf("its data starts at byte %d: give -origin %[1]d, or -origin 0 to count from the header", offset)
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
func (t *transfer) run(move func(ctx context.Context, buffer []byte, p *progress) error) (err error) {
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
	return move(t.catchSignals(), make([]byte, min(chunkSize, t.last-t.first)), p)
}

func (t *transfer) pack(ctx context.Context, buffer []byte, p *progress) error {
	for t.done < t.last {
		chunk := t.nextChunk(buffer)
		// After a signal, pump writes nothing, and reports it.
		if err := t.stream.Pack(ctx, chunk, t.done); err != nil && ctx.Err() == nil {
			return fmt.Errorf("%w\nthe output stops at stream offset %d", err, t.done)
		}
		n, pending, err := pump(ctx, p.counting(t.out.Write), chunk)
		t.done += int64(n)
		switch {
		case pending > 0:
			return fmt.Errorf("%w\nthe output is stalled, and stops between stream offsets %d and %d; cut it at the first, and %s",
				err, t.done, t.done+int64(pending), t.resume())
		case err != nil:
			return fmt.Errorf("%w\nthe output stops at stream offset %d; %s", err, t.done, t.resume())
		}
	}
	return nil
}

func (t *transfer) unpack(ctx context.Context, buffer []byte, p *progress) error {
	for _, end := range []int64{t.first, t.last} {
		if start := t.stream.Floor(end); start != end {
			return usagef("-range: offset %d splits the external32 element that begins at %d", end, start)
		}
	}
	for t.done < t.last {
		chunk := t.nextChunk(buffer)
		n, _, readErr := pump(ctx, p.counting(t.in.Read), chunk)
		if errors.Is(readErr, io.EOF) {
			readErr = nil
			if n < len(chunk) {
				readErr = fmt.Errorf("the input is too short: %d of %d bytes", t.done+int64(n)-t.first, t.last-t.first)
			}
		}
		whole := t.stream.Floor(t.done+int64(n)) - t.done
		err := t.stream.Unpack(chunk[:whole], t.done)
		if err == nil {
			t.done, err = t.done+whole, readErr
		}
		if err != nil {
			return t.stored(err, t.resume())
		}
	}
	return t.checkInputEnds(ctx)
}

// nextChunk returns the part of buffer that the next bytes of the range go into.
func (t *transfer) nextChunk(buffer []byte) []byte {
	if rest := t.last - t.done; rest <= int64(len(buffer)) {
		return buffer[:rest]
	}
	return buffer[:t.stream.ChunkEnd(t.done, t.done+int64(len(buffer)))-t.done]
}

// checkInputEnds reports input beyond the range, all of which is stored.
func (t *transfer) checkInputEnds(ctx context.Context) error {
	n, _, err := pump(ctx, t.in.Read, make([]byte, 1))
	switch {
	case n == 0 && errors.Is(err, io.EOF):
		return nil
	case n == 0:
		return t.stored(err, "nothing is left to resume")
	}
	err = fmt.Errorf("the input is too long: more than %d bytes", t.done-t.first)
	if t.last == t.stream.Size() {
		return t.stored(err, "that is its end, so the input has a header, or is not of this type and shape")
	}
	t.last = t.stream.Size()
	return t.stored(err, t.resume())
}

// stored adds to an error of unpack how far it came, and what to do.
func (t *transfer) stored(err error, advice string) error {
	return fmt.Errorf("%w\nthe stream is stored up to offset %d; %s", err, t.done, advice)
}

// resume says how to move what is left of the range.
func (t *transfer) resume() string {
	if t.last == t.stream.Size() {
		return fmt.Sprintf("resume with -range %d:", t.done)
	}
	return fmt.Sprintf("resume with -range %d:%d", t.done, t.last)
}
