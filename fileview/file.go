package fileview

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// A file is the reader or the writer of a transfer.
type file struct {
	reader io.ReaderAt
	writer io.WriterAt
	near   bool // a request costs a system call at most

	// These are for a regular file, whose mapper is nil unless it may be mapped. A type that wraps
	// an *os.File is never mapped, since its methods may do more than the file's.
	os     *os.File
	mapper *mapper
	length int64 // when the transfer began
}

// openReader checks that r has the given length, if it can tell without a request.
func openReader(r io.ReaderAt, length int64) (file, error) {
	f := file{reader: r, near: isNear(r)}
	size := length
	switch r := r.(type) {
	case *os.File:
		if info, err := r.Stat(); err == nil && info.Mode().IsRegular() {
			f.os, f.length, size = r, info.Size(), info.Size()
		}
	case interface{ Size() int64 }:
		size = r.Size()
	}
	// The size is only a hint: the files in /proc, for one, claim to be empty.
	if size < length {
		if f.os = nil; f.transfer(reading, make([]byte, 1), length-1, 1) != nil {
			return f, failedAt(size, fmt.Errorf("%w: the file ends there, and the view at %d", io.ErrUnexpectedEOF, length))
		}
	}
	return f, nil
}

func isNear(r io.ReaderAt) bool {
	switch r := r.(type) {
	case *os.File, *bytes.Reader, *strings.Reader:
		return true
	case *io.SectionReader:
		outer, _, _ := r.Outer()
		return isNear(outer)
	}
	return false
}

// openWriter is for a view whose data begins at offset first.
func openWriter(w io.WriterAt, first int64) (file, error) {
	f := file{writer: w}
	if w, ok := w.(*os.File); ok {
		// A file in append mode refuses every WriteAt, but a mapping would not notice.
		if _, err := w.WriteAt(nil, first); err != nil {
			return f, failedAt(first, err)
		}
		f.near = true
		if info, err := w.Stat(); err == nil && info.Mode().IsRegular() {
			f.os, f.length = w, info.Size()
		}
	}
	return f, nil
}

// transfer reads or writes all of p, in requests of up to limit bytes. It goes on
// after a short request that reports no error, although the io contracts forbid one.
func (f *file) transfer(d direction, p []byte, offset, limit int64) error {
	for len(p) > 0 {
		part := p[:min(int64(len(p)), limit)]
		var n int
		var err error
		if d == reading {
			n, err = f.reader.ReadAt(part[:len(part):len(part)], offset)
		} else {
			n, err = f.writer.WriteAt(part[:len(part):len(part)], offset)
		}
		switch {
		case n < 0 || n > len(part):
			return failedAt(offset, errors.Join(fmt.Errorf("%vAt returned %d for %d bytes", d, n, len(part)), err))
		case d == reading && err == io.EOF: //nolint:errorlint // io.EOF is never wrapped
			if n < len(part) {
				return failedAt(offset+int64(n), io.ErrUnexpectedEOF)
			}
		case err != nil:
			return failedAt(offset+int64(n), err)
		case n == 0:
			return failedAt(offset, io.ErrNoProgress)
		}
		p, offset = p[n:], offset+int64(n)
	}
	return nil
}

// grow makes the file reach to end, where a run of the view ends that is about to be
// written. It writes the last byte of that run, which no other writer owns. Truncate
// would cut off what another writer has added since the size was read.
func (f *file) grow(end int64) error { return f.transfer(writing, []byte{0}, end-1, 1) }
