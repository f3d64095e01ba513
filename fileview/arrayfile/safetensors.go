package arrayfile

// A safetensors file is the length of its header in eight bytes, the header, and
// the data. The header is a JSON object that maps names to tensors. All numbers
// are little-endian, and all tensors are in C order.

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/ddt/ddt/datatype"
)

const (
	lengthSize = 8
	// maxSafetensorsHeader is the limit that the format sets.
	maxSafetensorsHeader = 100_000_000
	metadataKey          = "__metadata__"
)

var safetensorsNumbers = map[string]*datatype.Type{
	"BOOL": datatype.Bool,
	"I8":   datatype.Int8, "I16": datatype.Int16, "I32": datatype.Int32, "I64": datatype.Int64,
	"U8": datatype.Uint8, "U16": datatype.Uint16, "U32": datatype.Uint32, "U64": datatype.Uint64,
	"F16": datatype.Float16, "BF16": datatype.BFloat16, "F32": datatype.Float32, "F64": datatype.Float64,
	"C64": datatype.Complex64,
}

var (
	float8      = regexp.MustCompile(`^F8_\w{1,32}$`)
	objectStart = regexp.MustCompile(`^\s*\{\s*["}]`)
	headerKey   = regexp.MustCompile(`"(dtype|data_offsets|` + metadataKey + `)"`)
)

// isSafetensors reports whether a file with that start is meant to be one. The
// format has no magic string, so the sign is a JSON object after the length. Where
// the length is beyond the limit, the object must also have one of the format's keys.
func isSafetensors(start []byte) bool {
	return len(start) > lengthSize && objectStart.Match(start[lengthSize:]) &&
		(binary.LittleEndian.Uint64(start) <= maxSafetensorsHeader || headerKey.Match(start))
}

// A tensor is an entry of the header.
type tensor struct {
	DType   string  `json:"dtype"`
	Shape   []int64 `json:"shape"`
	Offsets []int64 `json:"data_offsets"` // of its first byte and its end, from the end of the header
	name    string
}

func listSafetensors(r io.ReaderAt, size int64, start []byte) ([]Array, error) {
	length := binary.LittleEndian.Uint64(start)
	if length > maxSafetensorsHeader {
		return nil, corrupt("the safetensors header has %d bytes, and the limit is %d", length, maxSafetensorsHeader)
	}
	dataStart := lengthSize + int64(length)
	if dataStart > size {
		return nil, corrupt("the safetensors header is cut short: it has %d of %d bytes", size, dataStart)
	}
	header, err := readAt(r, lengthSize, int(length))
	if err != nil {
		return nil, err
	}
	tensors, err := parseTensors(header)
	if err != nil {
		return nil, corrupt("the safetensors header: %v", err)
	}
	slices.SortStableFunc(tensors, func(a, b tensor) int { return slices.Compare(a.Offsets, b.Offsets) })
	arrays, end := make([]Array, len(tensors)), int64(0)
	for i, t := range tensors {
		title := Array{Name: t.name}.title()
		switch {
		case t.Offsets[0] < end:
			return nil, corrupt("%s overlaps %s", title, arrays[i-1].title())
		case t.Offsets[1] > size-dataStart:
			return nil, corrupt("%s is cut short: it ends at byte %d of the data, which has %d", title, t.Offsets[1], size-dataStart)
		}
		if arrays[i], err = t.array(dataStart); err != nil {
			return nil, err
		}
		end = t.Offsets[1]
	}
	return arrays, checkNames(arrays)
}

// parseTensors reads a header key by key, since a map would hide a repeated name.
func parseTensors(header []byte) ([]tensor, error) {
	d := json.NewDecoder(bytes.NewReader(header))
	if _, err := d.Token(); err != nil { // the brace, as isSafetensors has seen
		return nil, err
	}
	var tensors []tensor
	for d.More() {
		key, err := d.Token()
		if err != nil {
			return nil, err
		}
		var t tensor
		if t.name, _ = key.(string); t.name == metadataKey {
			err = d.Decode(new(json.RawMessage))
		} else if err = d.Decode(&t); err == nil {
			tensors, err = append(tensors, t), t.check()
		}
		if err != nil {
			return nil, fmt.Errorf("entry %.200q: %w", t.name, err)
		}
	}
	if _, err := d.Token(); err != nil {
		return nil, fmt.Errorf("the JSON object is not closed: %w", err)
	}
	if _, err := d.Token(); !errors.Is(err, io.EOF) {
		return nil, cmp.Or(err, errors.New("more follows the JSON object"))
	}
	return tensors, nil
}

func (t tensor) check() error {
	switch {
	case t.DType == "":
		return errors.New("it has no dtype")
	case t.Shape == nil || slices.ContainsFunc(t.Shape, func(length int64) bool { return length < 0 }):
		return errors.New("its shape is missing or negative")
	case len(t.Offsets) != 2 || t.Offsets[0] < 0 || t.Offsets[0] > t.Offsets[1]:
		return errors.New("its data_offsets are not a start and an end")
	}
	return nil
}

func (t tensor) array(dataStart int64) (Array, error) {
	a := Array{Name: t.name, Element: safetensorsNumbers[t.DType], Origin: dataStart + t.Offsets[0]}
	switch {
	case a.Element != nil:
		a.DType = a.Element.String()
	case float8.MatchString(t.DType):
		var err error
		if a.Element, err = datatype.NewBasic(t.DType, 1, 1); err != nil {
			return Array{}, err
		}
		a.DType = t.DType
	default:
		return a.unusable(fmt.Sprintf("has dtype %.40q, which is unknown or shorter than a byte", t.DType)), nil
	}
	a, size, err := a.withShape(t.Shape)
	if have := t.Offsets[1] - t.Offsets[0]; err == nil && have != size {
		return Array{}, corrupt("%s has %d bytes, but shape %v of %s takes %d", a.title(), have, t.Shape, a.DType, size)
	}
	return a, err
}
