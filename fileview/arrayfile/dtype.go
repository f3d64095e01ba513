package arrayfile

// This file turns a descr, which is how a .npy header spells a dtype, into a type.

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/checked"
	"github.com/ddt/ddt/internal/number"
)

// numpyNumbers maps NumPy's codes to the numbers that ddt has too.
var numpyNumbers = map[string]*datatype.Type{
	"b1": datatype.Bool,
	"i1": datatype.Int8, "i2": datatype.Int16, "i4": datatype.Int32, "i8": datatype.Int64,
	"u1": datatype.Uint8, "u2": datatype.Uint16, "u4": datatype.Uint32, "u8": datatype.Uint64,
	"f2": datatype.Float16, "f4": datatype.Float32, "f8": datatype.Float64,
	"c8": datatype.Complex64, "c16": datatype.Complex128,
}

// numpyStrings maps the letters of NumPy's strings and blobs to their characters.
var numpyStrings = map[string]*datatype.Type{"S": datatype.Uint8, "U": datatype.Int32, "V": datatype.Byte}

// typestr matches a simple descr: a byte order, and a code that is a letter, a
// size and perhaps a unit of time.
var typestr = regexp.MustCompile(`^([<>|=]?)(([a-zA-Z])(\d*)(\[\w+\])?)$`)

// descrKey attaches its descr to an element that is more than a plain number.
// Create so keeps what a type cannot say, such as the names of fields.
var descrKey = new(datatype.Key[literal])

// An unsupportedError continues a sentence about an array, to say why its valid
// dtype cannot be read in place.
type unsupportedError string

func (e unsupportedError) Error() string { return string(e) }

// A descrReader notes the byte orders of the numbers that it has read.
type descrReader struct{ little, big bool }

// withDescr returns a with the element that descr spells.
func (a Array) withDescr(descr literal) (Array, error) {
	var d descrReader
	element, err := d.read(descr)
	if reason := unsupportedError(""); errors.As(err, &reason) {
		return a.unusable(string(reason)), nil
	} else if err != nil {
		return Array{}, err
	}
	if d.little && d.big {
		return a.unusable("has fields of mixed byte order"), nil
	}
	a.Element, a.BigEndian = element, d.big
	if element.IsPredefined() {
		a.DType = element.String()
		return a, nil
	}
	if plain := reorder(descr, ""); plain.kind == stringLiteral {
		a.DType = plain.text
	} else {
		a.DType = plain.String()
	}
	return a, descrKey.Set(element, descr)
}

func (d *descrReader) read(descr literal) (*datatype.Type, error) {
	if descr.kind == listLiteral {
		return d.record(descr.items)
	}
	parts := typestr.FindStringSubmatch(descr.text)
	if descr.kind != stringLiteral || parts == nil {
		return nil, fmt.Errorf("%.80s is not a dtype", descr)
	}
	order, code, letter, digits := parts[1], parts[2], parts[3], parts[4]
	if letter == "O" {
		return nil, unsupportedError("holds Python objects")
	}
	isBig := order == ">" || order != "<" && number.BigEndian
	if hasByteOrder(letter, digits) {
		d.little, d.big = d.little || !isBig, d.big || isBig
	}
	size, err := strconv.Atoi(digits)
	switch {
	case err != nil:
	case numpyNumbers[code] != nil:
		return numpyNumbers[code], nil
	case (letter == "M" || letter == "m") && size == 8:
		return datatype.Dup(datatype.Int64)
	case numpyStrings[letter] != nil && code == letter+digits:
		return datatype.Contiguous(size, numpyStrings[letter])
	case slices.Contains([]string{"f12", "f16", "c24", "c32"}, code):
		// The header does not say which processor's long double this is.
		if isBig != number.BigEndian {
			return nil, unsupportedError("holds long doubles of another kind of host")
		}
		return datatype.NewBasic(code, size, 1)
	}
	return nil, fmt.Errorf("%.80s is not a dtype", descr)
}

func hasByteOrder(letter, digits string) bool {
	return letter == "U" || numpyStrings[letter] == nil && digits != "1"
}

// record reads the fields of a structured dtype, which lie end to end. Each is
// (name, descr) or (name, descr, shape), and padding is a blob with no name.
func (d *descrReader) record(items []literal) (*datatype.Type, error) {
	var fields []datatype.Field
	var m checked.Math
	offset := 0
	for _, item := range items {
		if item.kind != tupleLiteral || len(item.items) < 2 || len(item.items) > 3 {
			return nil, fmt.Errorf("%.80s is not a field", item)
		}
		t, err := d.read(item.items[1])
		if err != nil {
			return nil, err
		}
		count := 1
		if len(item.items) == 3 {
			lengths, err := item.items[2].lengths()
			if err != nil {
				return nil, err
			}
			for _, length := range lengths {
				count = m.Mul(count, int(length))
				m.Overflow = m.Overflow || int64(int(length)) != length
			}
		}
		basic, _ := t.Basic()
		if name := item.items[0]; name.kind != stringLiteral || name.text != "" || basic != datatype.Byte {
			fields = append(fields, datatype.Field{Count: count, Offset: offset, Type: t})
		}
		if offset = m.Add(offset, m.Mul(count, t.Extent())); m.Overflow {
			return nil, fmt.Errorf("the field %.80s is too large", item)
		}
	}
	t, err := datatype.Struct(fields...)
	if err != nil {
		return nil, err
	}
	return datatype.Resized(t, 0, offset)
}

// reorder returns a valid descr with another mark of byte order on each number.
// An empty mark removes all marks.
func reorder(descr literal, mark string) literal {
	if descr.kind == stringLiteral {
		parts := typestr.FindStringSubmatch(descr.text)
		if mark != "" && !hasByteOrder(parts[3], parts[4]) {
			mark = "|"
		}
		return stringOf(mark + parts[2])
	}
	record := literal{kind: listLiteral}
	for _, field := range descr.items {
		field.items = slices.Clone(field.items)
		field.items[1] = reorder(field.items[1], mark)
		if len(field.items) == 3 {
			lengths, _ := field.items[2].lengths() // they have been read before
			field.items[2] = shapeOf(lengths...)
		}
		record.items = append(record.items, field)
	}
	return record
}
