package main

// This file opens FILE, and recognises files that are not what the command line
// takes them for.

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/ddt/ddt/fileview/arrayfile"
)

// A dataFile is an open regular file or block device.
type dataFile struct{ *os.File }

// openData opens a file with the flags of os.OpenFile.
func openData(name string, flags int) (dataFile, error) {
	// Opening a named pipe would wait for its other end.
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() && info.Mode().Type() != fs.ModeDevice {
		return dataFile{}, fmt.Errorf("%s is not a regular file or a block device", name)
	}
	f, err := os.OpenFile(name, flags, 0)
	return dataFile{f}, err
}

// length seeks, because Stat gives 0 for a block device.
func (f dataFile) length() (int64, error) { return f.Seek(0, io.SeekEnd) }

func (f dataFile) checkLength(dataEnd int64) error {
	length, err := f.length()
	if err == nil && length < dataEnd {
		err = fmt.Errorf("%s is too short: it has %d bytes, and the data ends at byte %d", f.Name(), length, dataEnd)
	}
	return err
}

// arrays lists the arrays of f. For a plain file, the error is arrayfile.ErrFormat.
func (f dataFile) arrays() ([]arrayfile.Array, error) {
	length, err := f.length()
	if err != nil {
		return nil, err
	}
	arrays, err := arrayfile.List(f, length)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name(), err)
	}
	return arrays, nil
}

// listArrays lists the arrays of the named file, and reports whether it is meant
// as an array file at all. The error says what is wrong with such a file.
func listArrays(name string) (arrays []arrayfile.Array, isArrayFile bool, err error) {
	isNamedSo := isNamedAsArrayFile(name)
	f, err := openData(name, os.O_RDONLY)
	if err != nil {
		return nil, isNamedSo, err
	}
	arrays, err = f.arrays()
	return arrays, isNamedSo || !errors.Is(err, arrayfile.ErrFormat), errors.Join(err, f.Close())
}

func isNamedAsArrayFile(name string) bool {
	return slices.Contains([]string{".npy", ".npz", ".safetensors"}, strings.ToLower(filepath.Ext(name)))
}

// headSize is enough of a file to tell text from data.
const headSize = 512

// head returns the first bytes of a regular file, and nothing for any other.
// Whoever goes on to use the file reports what is wrong with it.
func head(name string) []byte {
	f, err := openData(name, os.O_RDONLY)
	if err != nil {
		return nil
	}
	data, _ := io.ReadAll(io.LimitReader(f, headSize))
	_ = f.Close()
	return data
}

// isText reports whether head is mostly text. A few stray characters, such as a
// terminal's colour codes, are left to the parser, which says where they are.
func isText(head []byte) bool {
	characters, strays := 0, 0
	for _, r := range decodeText(head) {
		if characters++; r == unicode.ReplacementChar || unicode.IsControl(r) && !unicode.IsSpace(r) {
			strays++
		}
	}
	return strays <= characters/4
}

// isFile reports whether a standard stream is the named file, under any name.
func isFile(stream *os.File, name string) bool {
	a, errA := stream.Stat()
	b, errB := os.Stat(name)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// lengthLeft returns how many bytes are left to read of an input that is a regular
// file. It reports false for any other input, and for a length of 0, which is
// what the files of /proc have.
func lengthLeft(input io.Reader) (int64, bool) {
	f, ok := input.(*os.File)
	if !ok {
		return 0, false
	}
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return 0, false
	}
	offset, err := f.Seek(0, io.SeekCurrent)
	return max(info.Size()-offset, 0), err == nil
}
