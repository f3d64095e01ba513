package arrayfile

// A .npy file is a magic string, two bytes of version, the length of the header,
// the header, and the data. The length has two bytes in version 1 and four in
// later ones. The header is a Python dict, in Latin-1 up to version 2 and in UTF-8
// in version 3.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ddt/ddt/datatype"
)

const (
	npyMagic = "\x93NUMPY"
	// The header starts after a prefix of these lengths.
	shortPrefix, longPrefix = 10, 12
	// maxNpyHeader leaves room for tens of thousands of fields. NumPy itself takes
	// 10,000 bytes by default.
	maxNpyHeader = 1 << 20
)

// readNpy returns the array of the .npy file that is size bytes of r from start on.
func readNpy(r io.ReaderAt, name string, start, size int64) (Array, error) {
	a := Array{Name: name}
	header, end, err := a.readHeader(r, start, size)
	if err != nil {
		return Array{}, err
	}
	a.Origin = start + end
	described, lengths, err := a.withHeader(header)
	if err != nil {
		return Array{}, corrupt("the header of %s: %v", a.title(), err)
	}
	if described.Err != nil {
		return described, nil
	}
	a, dataSize, err := described.withShape(lengths)
	if err == nil && dataSize > size-end {
		return Array{}, corrupt("%s is cut short: its data has %d of %d bytes", a.title(), size-end, dataSize)
	}
	return a, err
}

// readHeader returns the header of a's .npy file in UTF-8, and its end counted
// from start.
func (a Array) readHeader(r io.ReaderAt, start, size int64) (header string, end int64, err error) {
	if size < longPrefix {
		return "", 0, corrupt("the header of %s is cut short after %d bytes", a.title(), size)
	}
	prefix, err := readAt(r, start, longPrefix)
	if err != nil {
		return "", 0, err
	}
	major, minor := prefix[len(npyMagic)], prefix[len(npyMagic)+1]
	first, length := int64(longPrefix), int64(binary.LittleEndian.Uint32(prefix[8:]))
	if major == 1 {
		first, length = shortPrefix, int64(binary.LittleEndian.Uint16(prefix[8:]))
	}
	switch end = first + length; {
	case !strings.HasPrefix(string(prefix), npyMagic):
		return "", 0, corrupt("%s does not start as a .npy file does", a.title())
	case major < 1 || major > 3 || minor != 0:
		return "", 0, fmt.Errorf("%w: %s is in version %d.%d of the .npy format, and only 1.0 to 3.0 are known", ErrUnsupported, a.title(), major, minor)
	case length > maxNpyHeader:
		return "", 0, corrupt("the header of %s has %d bytes, and the limit is %d", a.title(), length, maxNpyHeader)
	case end > size:
		return "", 0, corrupt("the header of %s is cut short: it has %d of %d bytes", a.title(), size, end)
	}
	text, err := readAt(r, start+first, int(length))
	if major == 3 {
		return string(text), end, err
	}
	latin1 := make([]rune, len(text))
	for i, b := range text {
		latin1[i] = rune(b)
	}
	return string(latin1), end, err
}

// withHeader returns a with the element and order that a header gives, and the shape.
func (a Array) withHeader(header string) (_ Array, lengths []int64, err error) {
	dict, err := parseLiteral(header)
	if err != nil {
		return Array{}, nil, err
	}
	values := map[string]literal{}
	for i := 0; dict.kind == dictLiteral && i < len(dict.items); i += 2 {
		values[dict.items[i].String()] = dict.items[i+1]
	}
	descr, hasDescr := values["'descr'"]
	order, hasOrder := values["'fortran_order'"]
	shape, hasShape := values["'shape'"]
	if !hasDescr || !hasOrder || !hasShape || len(dict.items) != 6 {
		return Array{}, nil, errors.New("it is not a dict of just 'descr', 'fortran_order' and 'shape'")
	}
	switch order.String() {
	case "False":
		a.Order = datatype.RowMajor
	case "True":
		a.Order = datatype.ColumnMajor
	default:
		return Array{}, nil, fmt.Errorf("fortran_order is %.40s, and not True or False", order)
	}
	if lengths, err = shape.lengths(); err != nil {
		return Array{}, nil, err
	}
	a, err = a.withDescr(descr)
	return a, lengths, err
}
