// Package arrayfile reads and writes parts of the arrays in NumPy's .npy and .npz
// files and in safetensors files, without loading the rest.
//
// [List] reads a file's headers, and [Create] writes the header of a new .npy
// file. Each returns an [Array], which says where the data lies. [Array.Read] and
// [Array.Write] then move any slice of it, through package fileview.
package arrayfile

import (
	"fmt"
	"io"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fileview"
	"github.com/ddt/ddt/internal/number"
	"github.com/ddt/ddt/segment"
)

// An Array describes one dense array in a file. It holds neither the file nor
// the data, and can be used from several goroutines at once.
type Array struct {
	Name  string // empty in a .npy file; it may hold any characters, so print it with %q
	Shape []int
	Order datatype.Order

	// Element is the type of one cell. A structured dtype gives a struct, whose
	// padding is gaps. Dates and durations are int64, a string of bytes is several
	// uint8, and a Unicode string is several int32. A number format that ddt lacks,
	// such as an 8-bit float, is an opaque basic type.
	Element *datatype.Type
	// DType names the element, without its byte order: "float32" or "bfloat16" for
	// a number, and otherwise the header's word for it, such as "M8[s]" or "F8_E4M3".
	DType string

	BigEndian bool  // the byte order of the numbers in the file
	Origin    int64 // the file offset of the first cell

	// ReadOnly is set in a .npz archive, where a write would break the checksums.
	ReadOnly bool
	// Err is the reason why the array cannot be read in place, or nil. If it is set,
	// only Name is sure to be valid, and Read, Write and FileView return Err.
	Err error
}

// View returns the view of the whole array, to be sliced and passed to
// [Array.Read] or [Array.Write].
func (a Array) View() datatype.View { return datatype.Array(a.Shape, a.Order, a.Element) }

// Read fills dst with the cells of v, which is a part of [Array.View]. The file
// is r. The cells come with v's last index varying fastest, and in the host's byte
// order. The elements of dst must match the elements of v in type and in number.
func (a Array) Read(dst *segment.Segment, r io.ReaderAt, v datatype.View) error {
	view, err := a.fileViewOf(v)
	if err != nil {
		return err
	}
	return view.Read(dst, r)
}

// Write stores src in the cells of v, as the reverse of [Array.Read]. It changes
// no other byte of the file w, so several processes can write their own parts of
// one array at once. An array that is ReadOnly is [ErrUnsupported].
func (a Array) Write(w io.WriterAt, v datatype.View, src *segment.Segment) error {
	view, err := a.fileViewOf(v)
	switch {
	case err != nil:
		return err
	case a.ReadOnly:
		return fmt.Errorf("%w: %s is in a .npz archive, whose checksums a write would break", ErrUnsupported, a.title())
	}
	return view.Write(w, src)
}

func (a Array) fileViewOf(v datatype.View) (*fileview.View, error) {
	whole, err := a.wholeType()
	if err != nil {
		return nil, err
	}
	t, err := v.Type()
	if err != nil {
		return nil, err
	}
	if t.Extent() != whole.Extent() {
		return nil, fmt.Errorf("%w: the view is part of an array of %d bytes, but %s has %d", datatype.ErrArgument, t.Extent(), a.title(), whole.Extent())
	}
	return a.FileView(t)
}

// FileView returns the file view of one copy of t, whose displacements count
// from the array's first cell. Use it for a type that is no [datatype.View], such
// as the global type of a [datatype.Share], or to change the view's settings.
//
// The view's Representation converts between the file's byte order and the
// host's, and is never nil. To convert the numbers as well, replace it with its
// own [datatype.Representation.Cast]. The view is ReadOnly if the array is.
//
// The type must agree with the header:
//   - All its data lies inside the array, or the error is [datatype.ErrArgument].
//   - Each entry lies exactly on a number of the same kind and size, or the error
//     is [datatype.ErrMismatch]. [datatype.Byte] may lie on any number that is in
//     the host's byte order.
//   - Each view, share, subarray or darray in it has the array's order. Its shape is
//     the array's shape, or consecutive axes of that shape. Otherwise the error is
//     [datatype.ErrArgument].
func (a Array) FileView(t *datatype.Type) (*fileview.View, error) {
	if err := a.check(t); err != nil {
		return nil, err
	}
	view, err := fileview.New(a.Origin, 1, t)
	if err != nil {
		return nil, err
	}
	view.Representation, view.ReadOnly = datatype.Native, a.ReadOnly
	if a.isSwapped() {
		view.Representation = datatype.Swapped
	}
	return view, nil
}

// wholeType returns the type of all cells, or the reason why a cannot be used.
func (a Array) wholeType() (*datatype.Type, error) {
	if a.Err != nil {
		return nil, a.Err
	}
	return a.View().Type()
}

func (a Array) isSwapped() bool { return a.BigEndian != number.BigEndian }

// title names a in an error.
func (a Array) title() string {
	if a.Name == "" {
		return "the array"
	}
	return fmt.Sprintf("array %.200q", a.Name)
}
