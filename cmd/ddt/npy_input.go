package main

// This file lets the input of unpack be a .npy file, which may come through a pipe.

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fileview/arrayfile"
	"github.com/ddt/ddt/internal/access"
)

const npyMagic = "\x93NUMPY"

// An inputStart is an io.ReaderAt over an input that can be read only once. It
// keeps all that it has read, and has zeros after the input's end.
type inputStart struct {
	input io.Reader
	kept  bytes.Buffer
}

func (s *inputStart) ReadAt(p []byte, offset int64) (int, error) {
	if _, err := s.kept.ReadFrom(io.LimitReader(s.input, offset+int64(len(p))-int64(s.kept.Len()))); err != nil {
		return 0, err
	}
	clear(p)
	copy(p, s.kept.Bytes()[min(offset, int64(s.kept.Len())):])
	return len(p), nil
}

// readNpyHeader returns the array that the input holds, and its data. For an input
// that is no .npy file, it returns nil and all of the input.
func readNpyHeader(input io.Reader) (*arrayfile.Array, io.Reader, error) {
	start, magic := &inputStart{input: input}, make([]byte, len(npyMagic))
	rest := io.MultiReader(&start.kept, input)
	if _, err := start.ReadAt(magic, 0); err != nil || string(magic) != npyMagic {
		return nil, rest, err
	}
	arrays, err := arrayfile.List(start, math.MaxInt64) // the length is checked against the stream
	if err != nil {
		return nil, nil, err
	}
	if header := start.kept.Next(int(arrays[0].Origin)); int64(len(header)) < arrays[0].Origin {
		return nil, nil, errors.New("it ends inside its .npy header")
	}
	return &arrays[0], rest, nil
}

// acceptNpy checks that the array npy fits the selection. It puts the selection in
// the array's order, and returns the form of the array's data.
func (sel *selection) acceptNpy(npy *arrayfile.Array) (r *datatype.Representation, err error) {
	if sel.slice == nil {
		err = sel.checkNpyForType(npy)
	} else if shape := sel.slice.view.Shape(); npy.DType != sel.array.DType || !slices.Equal(npy.Shape, shape) {
		err = fmt.Errorf("the input is %s of shape %s, but the slice is %s of shape %s, so nothing is stored",
			npy.DType, shapeText(npy.Shape), sel.array.DType, shapeText(shape))
	} else if npy.Order == datatype.ColumnMajor {
		sel.typ, err = sel.slice.view.Permute().Type()
	}
	if npy.BigEndian != hostIsBigEndian {
		r = datatype.Swapped
	}
	return r, err
}

// checkNpyForType checks that the data of npy is the stream of a TYPE, and has its shape if
// the type has one.
func (sel *selection) checkNpyForType(npy *arrayfile.Array) error {
	whole, err := npy.View().Type()
	switch {
	case err != nil:
		return err
	case !whole.IsContiguous() || whole.Size() != whole.Extent():
		return errors.New("the input is a .npy file in Fortran order or with padding, which needs a SLICE in place of TYPE")
	case whole.Signature() != sel.typ.Signature():
		return fmt.Errorf("the input is %s of shape %s, which is not the %d elements of TYPE, so nothing is stored",
			npy.DType, shapeText(npy.Shape), sel.typ.Elements())
	}
	part, ok := datatype.Internal.Export(&access.Key).PartOf(sel.typ)
	switch shape := longAxes(npy.Shape); {
	case !ok || len(shape) < 2:
	case part.StreamOrder != datatype.RowMajor:
		return errors.New("the input is in C order, but TYPE lists its cells in Fortran order; a SLICE in place of TYPE takes either order")
	case part.Cells != nil && !slices.Equal(shape, longAxes(part.Cells)):
		return fmt.Errorf("the input has shape %s, but TYPE selects shape %s, so nothing is stored", shapeText(npy.Shape), shapeText(part.Cells))
	}
	return nil
}

// longAxes returns the lengths of a shape other than 1.
func longAxes(shape []int) []int {
	return slices.DeleteFunc(slices.Clone(shape), func(length int) bool { return length == 1 })
}
