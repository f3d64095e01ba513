package main

// This file makes `ddt pack … f | ddt unpack … f` right.
//
// An unpack must not overwrite what the pack before it has yet to read. So pack
// marks its file with a lock before it writes its first byte, and keeps the lock
// until it ends. Unpack looks for the lock after it has read some input and before
// each store. It does not matter which command starts first: input from a pack
// proves that the pack has its lock, or has ended.
//
// An unpack that meets the lock reads all its input into a temporary file, the
// spool, before it stores any more. Neither command waits for the other's lock, so
// they cannot deadlock, and unpacks do not hold each other up.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// meetsPack reports whether a pack is reading FILE, or was when this was last asked.
func (u *unpacker) meetsPack() bool {
	if !u.isRegular && mayBeRead(u.stream.file.File) {
		u.metPack.Store(true)
	}
	return u.metPack.Load()
}

// unpackAfterSpooling stores the rest of the range, or none of it if the input is
// not whole: half a rearrangement would destroy the data that the other half needs.
// The rest begins with chunk, whose reading ended with readErr.
func (u *unpacker) unpackAfterSpooling(ctx context.Context, chunk []byte, readErr error) error {
	refuse := func(err error) error {
		return u.stored(fmt.Errorf("%w\na pack is reading %s, so only a whole input is stored", err, u.stream.file.Name()), u.resume())
	}
	if readErr != nil {
		return refuse(readErr)
	}
	if u.done+int64(len(chunk)) == u.last {
		if err := u.checkInputEnds(ctx); err != nil {
			return refuse(err)
		}
		if err := u.store(chunk); err != nil {
			return u.stored(err, u.resume())
		}
		return nil
	}

	spool, err := os.CreateTemp("", "ddt-unpack-*")
	if err != nil {
		return refuse(spoolError(err))
	}
	if err := u.fillSpool(ctx, spool, chunk); err != nil {
		return refuse(errors.Join(err, spool.Close(), os.Remove(spool.Name())))
	}
	// From here on the spool may be the only copy of the data, so a signal has to wait.
	advice := fmt.Sprintf("%s holds the input from stream offset %d on; with that file as input, %s", spool.Name(), u.done, u.resume())
	if u.isNpy {
		advice = fmt.Sprintf("%s holds the data of the .npy input from stream offset %d on, in the order and byte order of that input", spool.Name(), u.done)
	}
	if err := u.storeSpool(spool); err != nil {
		return fmt.Errorf("%w\n%s", errors.Join(err, spool.Close()), advice)
	}
	return errors.Join(spool.Close(), os.Remove(spool.Name()))
}

func spoolError(err error) error {
	return fmt.Errorf("%w\nset TMPDIR to a directory with room for the input", err)
}

// fillSpool writes chunk and the rest of the input to spool.
func (u *unpacker) fillSpool(ctx context.Context, spool io.Writer, chunk []byte) error {
	for offset := u.done; ; {
		if _, err := spool.Write(chunk); err != nil {
			return spoolError(err)
		}
		if offset += int64(len(chunk)); offset == u.last {
			return u.checkInputEnds(ctx)
		}
		chunk = u.buffer[:min(int64(len(u.buffer)), u.last-offset)]
		if _, err := u.fill(ctx, chunk, offset); err != nil {
			return err
		}
	}
}

// storeSpool stores the rest of the range from spool, and returns once it is on the disk.
func (u *unpacker) storeSpool(spool io.ReaderAt) error {
	for start := u.done; u.done < u.last; {
		chunk := u.nextChunk()
		if _, err := spool.ReadAt(chunk, u.done-start); err != nil {
			return err
		}
		if err := u.store(chunk); err != nil {
			return err
		}
	}
	return u.stream.file.Sync()
}
