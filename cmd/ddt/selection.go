package main

// This file works out which bytes of FILE the command line means.

import (
	"errors"
	"fmt"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fileview"
	"github.com/ddt/ddt/fileview/arrayfile"
)

// A selection is count copies of a type, with displacement 0 at origin in the file.
type selection struct {
	typ    *datatype.Type
	count  int
	origin int64

	array *arrayfile.Array // that holds the data; nil in a plain file
	slice *slice           // nil if the command line has a TYPE
}

const rawAdvice = "-raw takes the file as plain bytes, with no check"

func selectData(f dataFile, o *options) (*selection, error) {
	var arrays []arrayfile.Array
	err := arrayfile.ErrFormat
	if !o.raw {
		arrays, err = f.arrays()
	}
	isPlain := errors.Is(err, arrayfile.ErrFormat)
	if err != nil && !isPlain {
		return nil, fmt.Errorf("%w\n%s", err, rawAdvice)
	}
	if isSlice(o.what, arrays) {
		switch {
		case o.raw:
			return nil, usagef("-raw needs a TYPE, and %q is a SLICE", o.what)
		case isPlain:
			return nil, fmt.Errorf("%w\na SLICE needs a header; describe a plain file with a TYPE, such as 'view([4, 8], c, [:, 2], [], float32)'", err)
		}
		return selectSlice(arrays, o)
	}
	for _, name := range []string{"axes", "npy"} {
		if o.given[name] {
			return nil, usagef("-%s needs a SLICE of an array file, such as '[:, 2]', and not a TYPE", name)
		}
	}
	t, err := readType("TYPE", o.what)
	if err != nil {
		if isPlain && !o.raw && isNamedAsArrayFile(f.Name()) {
			err = fmt.Errorf("%w\n%s is no array file, whatever its name, so it takes no SLICE", err, f.Name())
		}
		return nil, err
	}
	sel := &selection{typ: t, count: o.count, origin: o.origin}
	if !isPlain {
		if err := sel.placeIn(arrays, o.given["origin"]); err != nil {
			return nil, fmt.Errorf("%s: %w\n%s", f.Name(), err, rawAdvice)
		}
	}
	return sel, nil
}

// placeIn finds the array that a TYPE starts at, and checks the type against its header.
func (sel *selection) placeIn(arrays []arrayfile.Array, hasOrigin bool) (err error) {
	if isNpy(arrays) && !hasOrigin {
		sel.origin = arrays[0].Origin
	}
	if sel.array, err = arrayAt(arrays, sel.origin); err != nil {
		return err
	}
	if sel.count != 1 {
		if sel.typ, err = datatype.Contiguous(sel.count, sel.typ); err != nil {
			return err
		}
		sel.count = 1
	}
	_, err = sel.fileView()
	return err
}

// isNpy reports whether arrays are those of a .npy file: one, with no name.
func isNpy(arrays []arrayfile.Array) bool { return len(arrays) == 1 && arrays[0].Name == "" }

// arrayAt returns the array whose data starts at origin.
func arrayAt(arrays []arrayfile.Array, origin int64) (*arrayfile.Array, error) {
	var nearest *arrayfile.Array // the last to start at or before origin, or else the first
	for i, a := range arrays {
		if a.Err == nil && (nearest == nil || a.Origin <= origin) {
			nearest = &arrays[i]
		}
	}
	switch {
	case nearest == nil:
		return nil, errors.New("the file is only a header, with no array")
	case nearest.Origin == origin:
		return nearest, nil
	case isNpy(arrays):
		return nil, fmt.Errorf("-origin is %d, but the header says that the data starts at byte %d; leave -origin out", origin, nearest.Origin)
	}
	return nil, fmt.Errorf("TYPE would start at byte %d, which is in a header or inside an array; array %q starts at byte %d\n"+
		"name an array in place of TYPE, or give its offset as -origin; 'ddt inspect FILE' lists both", origin, nearest.Name, nearest.Origin)
}

func (sel *selection) fileView() (*fileview.View, error) {
	if sel.array != nil {
		return sel.array.FileView(sel.typ)
	}
	return fileview.New(sel.origin, sel.count, sel.typ)
}
