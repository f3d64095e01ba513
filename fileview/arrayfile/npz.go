package arrayfile

// A .npz file is a zip archive of .npy files, each named after its array.

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
)

func isZip(start []byte) bool { return bytes.HasPrefix(start, []byte("PK\x03\x04")) }

// startsWithNpy reports whether the first member of an archive is named like a
// .npy file. It tells a damaged .npz file from other zip files.
func startsWithNpy(start []byte) bool {
	const nameLength, name = 26, 30 // offsets in a member's header
	if len(start) < name {
		return false
	}
	end := name + int(binary.LittleEndian.Uint16(start[nameLength:]))
	return end <= len(start) && bytes.HasSuffix(start[:end], []byte(".npy"))
}

// listNpz lists the arrays of a zip archive, and leaves out its other members.
func listNpz(r io.ReaderAt, size int64, start []byte) ([]Array, error) {
	archive, err := zip.NewReader(io.NewSectionReader(markingReader{r}, 0, size), size)
	switch {
	case err == nil, errors.Is(err, zip.ErrInsecurePath): // no name is used as a path
	case isDamage(err) && !startsWithNpy(start):
		return nil, fmt.Errorf("%w: it is a damaged zip archive, and does not start with a .npy file", ErrFormat)
	default:
		return nil, zipError(err)
	}
	var arrays []Array
	room := uint64(size) // members that overlap could make the same header be read without end
	for _, member := range archive.File {
		name, isNpy := strings.CutSuffix(member.Name, ".npy")
		if !isNpy {
			continue
		}
		if member.CompressedSize64 > room {
			return nil, corrupt("the members of the .npz archive are longer than its %d bytes", size)
		}
		room -= member.CompressedSize64
		a, err := readMember(r, size, name, member)
		if err != nil {
			return nil, err
		}
		a.ReadOnly = true
		arrays = append(arrays, a)
	}
	if len(arrays) == 0 {
		return nil, fmt.Errorf("%w: it is a zip archive with no .npy file in it", ErrFormat)
	}
	return arrays, checkNames(arrays)
}

func readMember(r io.ReaderAt, size int64, name string, member *zip.File) (Array, error) {
	const encrypted = 1 // a bit of the flags
	a := Array{Name: name}
	switch {
	case member.Method != zip.Store:
		return a.unusable("is compressed; unzip the archive, or write it with numpy.savez"), nil
	case member.Flags&encrypted != 0:
		return a.unusable("is encrypted"), nil
	}
	start, err := member.DataOffset()
	if err != nil {
		return Array{}, zipError(err)
	}
	length := int64(member.CompressedSize64)
	if start < 0 || start > size-length {
		return Array{}, corrupt("%s ends after the end of the archive", a.title())
	}
	return readNpy(r, name, start, length)
}

// A markingReader marks the errors of a file, so that they can be told from what
// archive/zip finds wrong with its content.
type markingReader struct{ io.ReaderAt }

type readError struct{ error }

func (e readError) Unwrap() error { return e.error }

func (r markingReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := r.ReaderAt.ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		err = readError{fmt.Errorf("file offset %d: %w", offset+int64(n), err)}
	}
	return n, err
}

func isDamage(err error) bool { return !errors.As(err, new(readError)) }

func zipError(err error) error {
	if isDamage(err) {
		return corrupt("the .npz archive is damaged or cut short: %v", err)
	}
	return err
}
