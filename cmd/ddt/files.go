package main

// This file recognises files that are not what the command line takes them for.

import (
	"bytes"
	"encoding/binary"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode"
)

// headSize is enough of a file to tell text from data.
const headSize = 512

// head returns the first bytes of a regular file, and nothing for any other.
// Whoever goes on to use the file reports what is wrong with it.
func head(name string) []byte {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(name)
	if err != nil {
		return nil
	}
	data, _ := io.ReadAll(io.LimitReader(f, headSize))
	_ = f.Close()
	return data
}

// npyDataOffset returns where the array begins, if head is that of a .npy file:
// NumPy's magic, two bytes of version, and the length of the rest of the header.
func npyDataOffset(head []byte) (offset int64, isNpy bool) {
	switch {
	case len(head) < 12 || !bytes.HasPrefix(head, []byte("\x93NUMPY")):
		return 0, false
	case head[6] == 1:
		return 10 + int64(binary.LittleEndian.Uint16(head[8:])), true
	}
	return 12 + int64(binary.LittleEndian.Uint32(head[8:])), true
}

// isText reports whether head is text, with no control character but white space.
func isText(head []byte) bool {
	return !strings.ContainsFunc(decodeText(head), func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
}

// A statter is a standard stream that is an open file.
type statter interface{ Stat() (fs.FileInfo, error) }

// isFile reports whether a standard stream is the named file, under any name.
func isFile(stream statter, name string) bool {
	a, errA := stream.Stat()
	b, errB := os.Stat(name)
	return errA == nil && errB == nil && os.SameFile(a, b)
}
