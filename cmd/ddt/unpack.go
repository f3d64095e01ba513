package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"sync/atomic"
)

const unpackHelp = `Store standard input in the bytes of FILE that a TYPE or a SLICE names, and in no
others. FILE must exist and be long enough. It may be larger than memory. If a
pipe ends early or a signal comes, what was read is stored, and the error gives
the -range that resumes. The input for an array file may be a .npy file.

Examples:
  ddt unpack '[:, :, 7]' volume.npy < plane.npy
  ddt unpack -origin 1 'vector(1000, 1, 3, uint8)' pixels.raw < green.raw
` + sliceHelp

func unpack(c console, args []string) (err error) {
	var o options
	if err := o.parse(c, flag.NewFlagSet("unpack", flag.ContinueOnError), unpackHelp, args); err != nil {
		return err
	}
	if in, ok := c.in.(*os.File); ok && isFile(in, o.fileName) {
		return fmt.Errorf("the input is %s itself, and would be overwritten before it is read: unpack from a copy", o.fileName)
	}
	f, err := openData(o.fileName, os.O_RDWR)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Sync(), f.Close()) }()
	sel, err := selectData(f, &o)
	if err != nil {
		return err
	}
	if sel.array != nil && sel.array.ReadOnly {
		return fmt.Errorf("%s is a .npz archive, whose checksums a write would break: unzip it, and unpack into one of its .npy files", o.fileName)
	}
	if err := refuseOverlap("TYPE", sel.typ, sel.count); err != nil {
		return err
	}
	u, err := newUnpacker(c, f, sel, &o)
	if err != nil {
		return err
	}
	return u.run(c.catchSignals(), u.unpack)
}

type unpacker struct {
	*transfer
	input io.Reader
	// isNpy is set for a .npy input, which holds the whole stream whatever the range.
	isNpy bool
	// refusesNpy is set where a .npy input would be taken for numbers, header and all.
	refusesNpy bool
	// isRegular is set for an input that is a regular file, which no pack is still producing.
	isRegular bool
	metPack   atomic.Bool // a pack has been seen reading FILE
}

func newUnpacker(c console, f dataFile, sel *selection, o *options) (u *unpacker, err error) {
	u = &unpacker{input: c.in}
	var length int64
	length, u.isRegular = lengthLeft(c.in)
	representation := o.representation()
	if sel.array != nil {
		npy, rest, err := readNpyHeader(c.in)
		if err != nil {
			return nil, fmt.Errorf("the input: %w", err)
		}
		if u.input, u.isNpy = rest, npy != nil; u.isNpy {
			if o.external32 {
				return nil, errors.New("the input is a .npy file, so it is not in external32")
			}
			if representation, err = sel.acceptNpy(npy); err != nil {
				return nil, err
			}
			length -= npy.Origin
		}
	} else if basic, ok := sel.typ.Basic(); !o.raw {
		u.refusesNpy = !ok || basic.Size() > 1
	}
	s, err := newStream(f, sel, representation)
	if err != nil {
		return nil, err
	}
	if u.transfer, err = newTransfer(c, s, o); err != nil {
		return nil, err
	}
	for _, end := range []int64{u.first, u.last} {
		if start := s.floor(end).offset; start != end {
			return nil, usagef("-range: offset %d splits the element that begins at %d, which must be converted as a whole", end, start)
		}
	}
	if u.isRegular {
		err = u.checkLength(length, o.given["range"])
	}
	return u, err
}

// checkLength checks the length of the data in an input that is a regular file.
func (u *unpacker) checkLength(length int64, hasRange bool) error {
	switch size := u.stream.size; {
	case length == size && u.first > 0 && !u.isNpy:
		return fmt.Errorf("the input has the length of the whole stream, but must begin at its offset %d, so nothing is stored\n"+
			"skip the bytes before it, as 'tail -c +%d' does, or leave -range out", u.first, u.first+1)
	case length == size || hasRange && !u.isNpy:
		return nil
	case length < size && !u.isNpy:
		return fmt.Errorf("the input has %d bytes of data, but the stream has %d, so nothing is stored\nto store a part of the stream, give -range", length, size)
	default:
		return fmt.Errorf("the input has %d bytes of data, but the stream has %d, so nothing is stored", length, size)
	}
}

func (u *unpacker) unpack(ctx context.Context) error {
	if u.isNpy {
		if err := u.skipToRange(ctx); err != nil {
			return u.stored(err, u.resume())
		}
	}
	for u.done < u.last {
		chunk := u.nextChunk()
		n, readErr := u.fill(ctx, chunk, u.done)
		if u.refusesNpy && u.done == 0 && bytes.HasPrefix(chunk[:n], []byte(npyMagic)) {
			return errors.New("the input is a .npy file, but FILE is no array file, so nothing is stored\n" +
				"'ddt pack [...] INPUT' gives the data of the input, and -raw stores the input with its header")
		}
		if u.meetsPack() {
			return u.unpackAfterSpooling(ctx, chunk[:n], readErr)
		}
		if err := u.store(chunk[:n]); err != nil || readErr != nil {
			return u.stored(errors.Join(err, readErr), u.resume())
		}
	}
	switch err := u.checkInputEnds(ctx); {
	case err == nil:
		return nil
	case !errors.Is(err, errTooLong):
		return u.stored(err, "nothing is left to resume")
	case u.last == u.stream.size:
		return u.stored(err, "that is its end, so the input has a header, or is not of this type and shape")
	default:
		u.last = u.stream.size
		return u.stored(err, u.resume())
	}
}

// skipToRange drops the data of a .npy input that comes before the range.
func (u *unpacker) skipToRange(ctx context.Context) error {
	return unlessStopped(ctx, func() error {
		_, err := io.CopyN(io.Discard, u.input, u.first)
		if errors.Is(err, io.EOF) {
			return errors.New("the input is too short: it ends before the range begins")
		}
		return err
	})
}

// fill reads p, which is the stream from offset on. It is an error if the input ends first.
func (u *unpacker) fill(ctx context.Context, p []byte, offset int64) (int, error) {
	isFirst := true
	n, _, err := pump(ctx, u.progress.counting(func(p []byte) (int, error) {
		n, err := u.input.Read(p)
		if isFirst { // look now, since a pack that fails is gone by the time that p is full
			isFirst = false
			u.meetsPack()
		}
		return n, err
	}), p)
	switch {
	case !errors.Is(err, io.EOF):
		return n, err
	case n < len(p):
		return n, fmt.Errorf("the input is too short: %d of %d bytes", offset+int64(n)-u.first, u.last-u.first)
	}
	return n, nil
}

// store stores the whole elements of p, which is the stream from u.done on.
func (u *unpacker) store(p []byte) error {
	end := u.stream.floor(u.done + int64(len(p))).offset
	if end == u.done {
		return nil
	}
	err := u.stream.write(p[:end-u.done], u.done)
	if err == nil {
		u.done = end
	}
	return err
}

var errTooLong = errors.New("the input is too long")

// checkInputEnds reports input beyond the range.
func (u *unpacker) checkInputEnds(ctx context.Context) error {
	if u.isNpy && u.last < u.stream.size {
		return nil
	}
	switch n, _, err := pump(ctx, u.input.Read, make([]byte, 1)); {
	case n > 0:
		return fmt.Errorf("%w: more than %d bytes", errTooLong, u.last-u.first)
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}

// stored adds to an error how far the stream is stored, and what to do.
func (u *unpacker) stored(err error, advice string) error {
	if u.isNpy && u.done < u.last {
		advice = "give the whole .npy input again, and " + advice
	}
	return fmt.Errorf("%w\nthe stream is stored up to offset %d; %s", err, u.done, advice)
}
