package arrayfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/number"
	"github.com/ddt/ddt/segment"
)

// dataAlign is the multiple at which NumPy starts the data.
const dataAlign = 64

// Create writes the header of a .npy file at the start of w, and returns the
// array, which is in the host's byte order. The file is complete once every cell
// has been written. Create stores no cell and never shortens the file. So several
// processes may each call it with the same arguments and then write their own
// cells, without waiting for each other.
//
// The element is a number that NumPy has too, or a struct of such numbers in the
// order of their offsets. The fields of a struct are named f0, f1 and so on, and
// neighbours of one type become one field. An Element from [List] keeps its dtype,
// names included. NumPy has no bfloat16, which is [ErrUnsupported].
func Create(w io.WriterAt, shape []int, order datatype.Order, element *datatype.Type) (Array, error) {
	if w == nil {
		return Array{}, fmt.Errorf("%w: Create: nil writer", datatype.ErrArgument)
	}
	whole, err := datatype.Array(shape, order, element).Type()
	if err != nil {
		return Array{}, err
	}
	descr, err := descrOf(element)
	if err != nil {
		return Array{}, err
	}
	header := npyHeader(descr, shape, order)
	// Reading the header back applies the limits of List.
	a, err := readNpy(bytes.NewReader(header), "", 0, math.MaxInt64)
	if err != nil {
		return Array{}, fmt.Errorf("%w: Create: the file could not be read again: %s", ErrUnsupported, err.Error())
	}
	a.Element = element
	if _, err := w.WriteAt(header, 0); err != nil {
		return Array{}, fmt.Errorf("file offset 0: %w", err)
	}
	// No write of a cell reaches the padding at the end of the last one.
	if whole.Extent() > 0 && element.TrueLB()+element.TrueExtent() < element.Extent() {
		last := a.Origin + int64(whole.Extent()) - 1
		if _, err := w.WriteAt([]byte{0}, last); err != nil {
			return Array{}, fmt.Errorf("file offset %d: %w", last, err)
		}
	}
	return a, nil
}

// npyHeader returns all that comes before the data of a .npy file.
func npyHeader(descr literal, shape []int, order datatype.Order) []byte {
	mark, isFortran := "<", "False"
	if number.BigEndian {
		mark = ">"
	}
	if order == datatype.ColumnMajor {
		isFortran = "True"
	}
	dict := fmt.Sprintf("{'descr': %v, 'fortran_order': %s, 'shape': %v, }", reorder(descr, mark), isFortran, shapeOf(shape...))
	padded := func(prefix int) string {
		return dict + strings.Repeat(" ", dataAlign-1-(prefix+len(dict))%dataAlign) + "\n"
	}
	if text := padded(shortPrefix); len(text) <= math.MaxUint16 {
		return append(binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(text))), text...)
	}
	text := padded(longPrefix)
	return append(binary.LittleEndian.AppendUint32([]byte(npyMagic+"\x02\x00"), uint32(len(text))), text...)
}

// descrOf returns the descr of an element, in any byte order.
func descrOf(element *datatype.Type) (literal, error) {
	if descr, ok := descrKey.Get(element); ok {
		return descr, nil
	}
	stretches, err := stretchesOf(element, maxNpyHeader/len("('f0', '<i4'), "))
	if err != nil {
		return literal{}, err
	}
	record, end := literal{kind: listLiteral}, 0
	padTo := func(offset int) {
		if offset > end {
			record.items = append(record.items, tupleOf(stringOf(""), stringOf(fmt.Sprint("V", offset-end))))
		}
	}
	for i, s := range stretches {
		if s.Offset < end || endOf(s) > element.Extent() {
			return literal{}, fmt.Errorf("%w: Create: the fields of %v do not follow each other between 0 and its extent", ErrUnsupported, element)
		}
		code, count, err := codeOf(s)
		if err != nil || count == 1 && endOf(s)-s.Offset == element.Extent() && len(stretches) == 1 {
			return stringOf(code), err
		}
		padTo(s.Offset)
		field := tupleOf(stringOf(fmt.Sprint("f", i)), stringOf(code))
		if count > 1 {
			field.items = append(field.items, shapeOf(count))
		}
		record.items, end = append(record.items, field), endOf(s)
	}
	if len(stretches) == 0 {
		return literal{}, fmt.Errorf("%w: Create: the element %v has no data", ErrUnsupported, element)
	}
	padTo(element.Extent())
	return record, nil
}

// codeOf returns a stretch as count values of the dtype that NumPy calls code.
func codeOf(s segment.Stretch) (code string, count int, err error) {
	switch kind, size := s.Type.Kind(), s.Type.Size(); {
	case kind == datatype.KindByte, kind == datatype.KindPacked:
		return fmt.Sprint("V", s.Count), 1, nil
	case kind == datatype.KindChar && size == 1:
		return fmt.Sprint("S", s.Count), 1, nil
	case kind == datatype.KindOpaque:
		return fmt.Sprint("V", size), s.Count, nil
	}
	for code, t := range numpyNumbers {
		if t.Kind() == s.Type.Kind() && t.Size() == s.Type.Size() {
			return code, s.Count, nil
		}
	}
	return "", 0, fmt.Errorf("%w: Create: NumPy has no dtype for %v", ErrUnsupported, s.Type)
}
