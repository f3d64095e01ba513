package arrayfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/ddt/ddt/datatype"
)

// Errors wrap one of these, for [errors.Is], or else an error of package
// datatype, of package fileview or of the file.
var (
	// ErrFormat reports a file that is not a .npy, .npz or safetensors file.
	ErrFormat = errors.New("not an array file")
	// ErrCorrupt reports a file of one of these formats that is damaged or cut
	// short, or whose header is longer than the limit.
	ErrCorrupt = errors.New("corrupt array file")
	// ErrUnsupported reports a valid array that cannot be read or written in place.
	ErrUnsupported = errors.New("unsupported array")
)

// sniffSize is how much of a file's start is read to find its format.
const sniffSize = 4096

// List returns the arrays in the file r, which has size bytes, in the order in
// which the file holds them. It tells .npy, .npz and safetensors files by their
// content, reads only their headers, and checks that the file is long enough for
// each array. It does not verify the checksums of a .npz archive.
//
// Some arrays cannot be read in place: those of Python objects, those with fields
// in both byte orders, compressed ones, those whose numbers are shorter than a byte,
// and long doubles in the other byte order. Such an array is listed with its Err set,
// so that the others stay usable. If no array is usable, List returns the first Err.
//
// A .npy header may have up to 1 MiB, and a safetensors header up to 100 MB.
func List(r io.ReaderAt, size int64) ([]Array, error) {
	if r == nil || size < 0 {
		return nil, fmt.Errorf("%w: List: nil reader or negative size", datatype.ErrArgument)
	}
	start, err := readAt(r, 0, int(min(size, sniffSize)))
	if err != nil {
		return nil, err
	}
	var arrays []Array
	switch {
	case bytes.HasPrefix(start, []byte(npyMagic)):
		arrays = make([]Array, 1)
		arrays[0], err = readNpy(r, "", 0, size)
	case isSafetensors(start):
		arrays, err = listSafetensors(r, size, start)
	case isZip(start):
		arrays, err = listNpz(r, size, start)
	default:
		err = fmt.Errorf("%w: it starts like none of .npy, .npz and safetensors", ErrFormat)
	}
	switch {
	case err != nil:
		return nil, err
	case len(arrays) > 0 && !slices.ContainsFunc(arrays, func(a Array) bool { return a.Err == nil }):
		return nil, arrays[0].Err
	}
	return arrays, nil
}

// readAt returns the n bytes at offset in r.
func readAt(r io.ReaderAt, offset int64, n int) ([]byte, error) {
	p := make([]byte, n)
	if got, err := io.ReadFull(io.NewSectionReader(r, offset, int64(n)), p); err != nil {
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		return nil, fmt.Errorf("file offset %d: %w", offset+int64(got), err)
	}
	return p, nil
}

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
}

// unusable returns a with its Err set. The reason continues a sentence about a.
func (a Array) unusable(reason string) Array {
	a.Err = fmt.Errorf("%w: %s %s", ErrUnsupported, a.title(), reason)
	return a
}

// withShape returns a with the shape that a header gives, and the length of its
// data. The lengths are not negative.
func (a Array) withShape(lengths []int64) (_ Array, size int64, err error) {
	if len(lengths) > maxAxes {
		return Array{}, 0, corrupt("%s has %d axes, and the limit is %d", a.title(), len(lengths), maxAxes)
	}
	size, fitsInt := int64(a.Element.Extent()), true
	if slices.Contains(lengths, 0) {
		size = 0
	}
	a.Shape = make([]int, len(lengths))
	for i, length := range lengths {
		if size > 0 && length > math.MaxInt64/size {
			return Array{}, 0, corrupt("%s has shape %v, which no file can hold", a.title(), lengths)
		}
		size, a.Shape[i] = size*length, int(length)
		fitsInt = fitsInt && length <= math.MaxInt && size <= math.MaxInt
	}
	if !fitsInt {
		a = a.unusable(fmt.Sprintf("has shape %v, which is too large for this host's int", lengths))
	}
	return a, size, nil
}

// maxAxes is far above NumPy's limit of 64, and leaves most of a type's 4,096
// levels to its element.
const maxAxes = 1024

// checkNames refuses a file in which a name could mean two arrays.
func checkNames(arrays []Array) error {
	seen := make(map[string]bool, len(arrays))
	for _, a := range arrays {
		if seen[a.Name] {
			return corrupt("two arrays are named %.200q", a.Name)
		}
		seen[a.Name] = true
	}
	return nil
}
