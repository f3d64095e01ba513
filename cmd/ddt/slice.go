package main

// This file reads a SLICE: the name of an array, NumPy's subscripts, or both.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fileview/arrayfile"
)

// A slice is the cells that a SLICE names.
type slice struct {
	view    datatype.View
	element *datatype.Type // as the header has it
}

func indexOf(arrays []arrayfile.Array, name string) int {
	return slices.IndexFunc(arrays, func(a arrayfile.Array) bool { return a.Name == name })
}

// isSlice reports whether an argument is meant as a SLICE of one of arrays, and
// not as a TYPE.
func isSlice(arg string, arrays []arrayfile.Array) bool {
	name, subscripts := splitSlice(arg, arrays)
	switch {
	case arg != "" && indexOf(arrays, name) >= 0:
		return true
	case strings.HasPrefix(arg, "@"), strings.Contains(name, "("):
		return false
	}
	_, err := datatype.Parse(arg)
	return err != nil && (subscripts != "" || len(arrays) > 0 && !isNpy(arrays))
}

// splitSlice splits a SLICE before its subscripts, which may be empty. A name may
// have brackets of its own.
func splitSlice(arg string, arrays []arrayfile.Array) (name, subscripts string) {
	name = arg
	for indexOf(arrays, name) < 0 && strings.Contains(name, "[") {
		i := strings.LastIndex(name, "[")
		if name, subscripts = arg[:i], arg[i:]; indexOf(arrays, name) < 0 {
			name = strings.TrimSpace(name)
		}
	}
	return name, subscripts
}

func selectSlice(arrays []arrayfile.Array, o *options) (*selection, error) {
	for _, name := range []string{"count", "origin"} {
		if o.given[name] {
			return nil, usagef("-%s needs a TYPE, and %q is a SLICE", name, o.what)
		}
	}
	name, subscripts := splitSlice(o.what, arrays)
	a, err := findArray(arrays, name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.fileName, err)
	}
	s := &slice{element: a.Element}
	if !o.external32 {
		if a.Element, err = withPadding(a.Element); err != nil {
			return nil, err
		}
	}
	if s.view = a.View(); subscripts != "" {
		s.view = s.view.Subscript(subscripts)
	}
	if o.axes != nil {
		s.view = s.view.Permute(o.axes...)
	}
	t, err := s.view.Type()
	if errors.Is(err, datatype.ErrSyntax) {
		return nil, usagef("the subscripts %q: %w", subscripts, err)
	} else if err != nil {
		return nil, fmt.Errorf("%w\nthe array has shape %s", err, shapeText(a.Shape))
	}
	return &selection{typ: t, count: 1, origin: a.Origin, array: &a, slice: s}, nil
}

// findArray returns the array of that name. A file's only array needs no name.
func findArray(arrays []arrayfile.Array, name string) (arrayfile.Array, error) {
	switch i := indexOf(arrays, name); {
	case i >= 0:
		return arrays[i], arrays[i].Err
	case len(arrays) == 0:
		return arrayfile.Array{}, errors.New("the file holds no array")
	case name == "" && len(arrays) == 1:
		return arrays[0], arrays[0].Err
	case name == "":
		return arrayfile.Array{}, fmt.Errorf("the file holds %d arrays, so write a name such as %q before the subscripts", len(arrays), arrays[0].Name)
	case isNpy(arrays):
		return arrayfile.Array{}, fmt.Errorf("the array of a .npy file has no name, so leave out %q", name)
	}
	nearest, least := "", 0
	for i, a := range arrays {
		if d := nameDistance(name, a.Name); i == 0 || d < least {
			nearest, least = a.Name, d
		}
	}
	return arrayfile.Array{}, fmt.Errorf("no array is named %q; did you mean %.200q?\n'ddt inspect FILE' lists the arrays", name, nearest)
}

// nameDistance says how unlike two names are. It is 1 if typed is the end of name,
// as when a prefix such as "model." is left out, and otherwise the edit distance.
func nameDistance(typed, name string) int {
	const compared = 128 // the last bytes of each name, which bounds the work
	a := strings.ToLower(typed[max(len(typed)-compared, 0):])
	b := strings.ToLower(name[max(len(name)-compared, 0):])
	if a != b && strings.HasSuffix(b, a) {
		return 1
	}
	row := make([]int, len(b)+1) // row[j] is the distance between a[:i] and b[:j]
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// withPadding returns an element of an array file with bytes in place of its gaps,
// so that the stream has whole records, as NumPy's tobytes does.
func withPadding(element *datatype.Type) (*datatype.Type, error) {
	if element.Size() == element.Extent() {
		return element, nil
	}
	var fields []datatype.Field
	end := 0
	for _, f := range element.Contents().Old.Contents().Fields { // a record is a resized struct
		var err error
		if f.Type, err = withPadding(f.Type); err != nil {
			return nil, err
		}
		fields = append(fields, datatype.Field{Count: f.Offset - end, Offset: end, Type: datatype.Byte}, f)
		end = f.Offset + f.Count*f.Type.Extent()
	}
	padded, err := datatype.Struct(append(fields, datatype.Field{Count: element.Extent() - end, Offset: end, Type: datatype.Byte})...)
	if err != nil {
		return nil, err
	}
	return datatype.Resized(padded, 0, element.Extent())
}

// shapeText spells a shape as the notation does.
func shapeText(shape []int) string { return strings.ReplaceAll(fmt.Sprint(shape), " ", ", ") }
