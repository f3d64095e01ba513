package datatype

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
)

// Unmarshal returns the type that [Marshal] encoded, on this platform or another.
// The result always has the sender's layout. A basic type becomes this platform's
// predefined type of the same name if the two agree in kind, size and alignment.
// Otherwise it becomes a new basic type with the sender's kind, size and alignment.
//
// Input that is damaged or cut short is [ErrCorrupt], and input from a later
// version of the encoding is [ErrVersion]. A type that is too big for this
// platform's int is [ErrOverflow].
//
// If the data comes from a peer that you do not trust, limit two things. Limit
// len(data), since decoding takes up to 150 bytes of memory for each byte. And
// limit the [Type.Size] of the result, since a few bytes can describe an enormous
// stream.
func Unmarshal(data []byte) (*Type, error) {
	body, err := unseal(data)
	if err != nil {
		return nil, err
	}
	r := decoder{rest: body}
	for len(r.rest) > 0 {
		offset := headerLen + len(body) - len(r.rest)
		t, err := r.record()
		if errors.Is(err, ErrArgument) {
			err = fmt.Errorf("%w: %w", ErrCorrupt, err)
		}
		if err != nil {
			return nil, fmt.Errorf("the record at byte %d: %w", offset, err)
		}
		r.records = append(r.records, t.d)
	}
	return r.records[len(r.records)-1].typ(), nil
}

// unseal checks the header and the checksum, and returns the bytes between
// them, of which there is at least one.
func unseal(data []byte) ([]byte, error) {
	end := len(data) - checksumLen
	switch {
	case len(data) > maxEncoded:
		return nil, tooLarge("the encoding")
	case len(data) >= len(magic) && !bytes.HasPrefix(data, []byte(magic)):
		return nil, fmt.Errorf("%w: it begins with %q, not %q", ErrCorrupt, data[:len(magic)], magic)
	case len(data) >= headerLen && data[len(magic)] != version:
		return nil, fmt.Errorf("%w: it has version %d, and this package reads version %d", ErrVersion, data[len(magic)], version)
	case end <= headerLen:
		return nil, fmt.Errorf("%w: %d bytes are too few", ErrCorrupt, len(data))
	case crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]):
		return nil, fmt.Errorf("%w: wrong checksum, so it is damaged or cut short", ErrCorrupt)
	}
	return data[headerLen:end], nil
}

// A decoder keeps its first error, and from then on reads zeros.
type decoder struct {
	rest    []byte
	records []*desc
	err     error
}

func (r *decoder) fail(kind error, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%w: %s", kind, fmt.Sprintf(format, args...))
	}
	r.rest = nil
}

func (r *decoder) number() int {
	v, n := binary.Varint(r.rest)
	switch {
	case n <= 0:
		r.fail(ErrCorrupt, "a number is cut short or too long")
	case int64(int(v)) != v:
		r.fail(ErrOverflow, "the number %d", v)
	default:
		r.rest = r.rest[n:]
		return int(v)
	}
	return 0
}

// length reads a number of items that take at least width bytes each, and
// believes it only if that many bytes are there.
func (r *decoder) length(width int) int {
	n := r.number()
	if n < 0 || n > len(r.rest)/width {
		r.fail(ErrCorrupt, "a length of %d with %d bytes left", n, len(r.rest))
		return 0
	}
	return n
}

func (r *decoder) text() string {
	n := r.length(1)
	s := string(r.rest[:n])
	r.rest = r.rest[n:]
	return s
}

func (r *decoder) reference() *desc {
	i := r.number()
	if i < 0 || i >= len(r.records) {
		r.fail(ErrCorrupt, "a reference to record %d, with %d read", i, len(r.records))
		return nil
	}
	return r.records[i]
}

func (r *decoder) record() (*Type, error) {
	switch by := Constructor(r.number()); {
	case by == ByName:
		name := r.text()
		if t, _ := Predefined(name); t.Kind() == KindMarker {
			return t, nil
		}
		r.fail(ErrCorrupt, "%.40q is not a marker", name)
	case by == ByBasic:
		name, s := r.text(), storage{Kind(r.number()), r.number(), r.number()}
		if r.err == nil {
			return basicOf(name, s)
		}
	case by > ByBasic && by <= ByValueIndex:
		if a := r.call(by); r.err == nil {
			return rebuild(a)
		}
	default:
		r.fail(ErrCorrupt, "there is no constructor %d", int(by))
	}
	return nil, r.err
}

func (r *decoder) call(by Constructor) arguments {
	a := arguments{by: by}
	for i := range constructors[by].nums {
		a.nums[i] = r.number()
	}
	listLen := 0
	if lists := constructors[by].lists; lists > 0 {
		listLen = r.length(lists)
		a.ints = make([]int, lists*listLen)
		for i := 0; i < len(a.ints) && r.err == nil; i++ {
			a.ints[i] = r.number()
		}
	}
	switch by {
	case ByStruct:
		a.members = make([]*desc, listLen)
	case ByValueIndex:
		a.members = make([]*desc, 2)
	default:
		a.old = r.reference()
	}
	for i := 0; i < len(a.members) && r.err == nil; i++ {
		a.members[i] = r.reference()
	}
	return a
}
