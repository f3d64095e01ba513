package datatype

import (
	"fmt"
	"slices"
	"sync"

	"github.com/ddt/ddt/internal/checked"
)

// maxNameLen bounds the name of a basic type, which errors and listings repeat.
const maxNameLen = 255

// basic describes a basic type. Markers and pairs use only the name and kind.
type basic struct {
	name string // as in the notation and encodings; SetName leaves it alone
	storage
	external int // the size in external32; 0 for an opaque type, which has none
	group    Group
}

// A format is what signatures know of a basic type.
type format struct {
	kind Kind
	size int
	name string // of an opaque type only
}

func (b *basic) format() format {
	if b.kind == KindOpaque {
		return format{b.kind, b.size, b.name}
	}
	return format{kind: b.kind, size: b.size}
}

// NewBasic returns a basic type of your own, of [KindOpaque]. Conversions and
// reductions treat each of its elements as a whole. The name must have 1 to 255
// bytes, align must be a power of two, and size a positive multiple of align.
//
// Two such types match if their names and sizes are equal, so each end of a message
// can make its own. They are still different pointers, as is each one that
// [Unmarshal] makes. To recognise a peer's type, compare the Name and Size in its
// [Type.Contents].
func NewBasic(name string, size, align int) (*Type, error) {
	return basicOf(name, storage{KindOpaque, size, align})
}

// basicOf returns the predefined type of that name if the host stores it that
// way, and otherwise a new basic type.
func basicOf(name string, s storage) (*Type, error) {
	op := ByBasic.String()
	switch {
	case name == "" || len(name) > maxNameLen:
		return nil, badArgument(op, "name has %d bytes, must have 1 to %d", len(name), maxNameLen)
	case s.align < 1 || s.align&(s.align-1) != 0:
		return nil, badArgument(op, "align is %d, must be a power of two", s.align)
	case s.size < 1 || s.size%s.align != 0:
		return nil, badArgument(op, "size is %d, must be a positive multiple of align, %d", s.size, s.align)
	case s.kind == KindOpaque:
		return newLeaf(ByBasic, basic{name: name, storage: s}).typ(), nil
	case !slices.Contains(numberKinds[s.kind].sizes, s.size):
		return nil, badArgument(op, "there is no number format %v of size %d", s.kind, s.size)
	}
	b, own := basic{name, s, s.size, numberKinds[s.kind].group}, named(name)
	if call, ok := f90CallOf(name); ok {
		own, _ = decodedF90(call) // nil if the host has none
		if s.kind == KindInt {
			b.group = GroupFortranInteger
		}
	}
	if own != nil && own.d.basic.name == name && own.d.basic.storage == s {
		return own, nil
	}
	if known := foreign()[format{s.kind, s.size, name}]; known != nil {
		b.external, b.group = known.external, known.group
	} else if s.kind == KindX87 || s.kind == KindX87Complex {
		b.external = (s.size + 15) &^ 15 // binary128 for each part
	}
	return newLeaf(ByBasic, b).typ(), nil
}

// foreign holds every number format that a predefined name has somewhere, so
// that another platform's MPI_LONG keeps its group and its size in external32.
var foreign = sync.OnceValue(func() map[format]*basic {
	m := make(map[format]*basic)
	for _, a := range []abi{
		abiOf("linux", "amd64", 8), abiOf("linux", "386", 4), abiOf("linux", "arm64", 8),
		abiOf("linux", "ppc64le", 8), abiOf("windows", "amd64", 8),
	} {
		for _, d := range predefine(a) {
			m[format{d.basic.kind, d.basic.size, d.basic.name}] = d.basic
		}
	}
	return m
})

// newLeaf returns the description of one entry at displacement 0.
func newLeaf(by Constructor, b basic) *desc {
	d := &desc{arguments: arguments{by: by, basic: &b}, extent: b.size}
	d.layout = layout{size: b.size, elements: 1, runs: 1, align: b.align, last: b.size, data: span{0, b.size}, unit: d}
	d.self.d = d
	return d
}

func newMarker(name string, l layout) *desc {
	d := &desc{arguments: arguments{by: ByName, basic: &basic{name: name, storage: storage{kind: KindMarker}}}, layout: l}
	d.self.d = d
	return d
}

// newPair lays two numbers out as a C struct. They are too small to overflow.
func newPair(by Constructor, name string, value, index *desc) *desc {
	var m checked.Math
	offset := alignUp(&m, value.size, index.align)
	d := Must(Struct(Field{1, 0, value.typ()}, Field{1, offset, index.typ()})).d
	d.by, d.depth = by, 0
	d.basic = &basic{name: name, storage: storage{kind: KindPair}}
	return d
}

// ValueIndex returns the type of a value followed by an index, laid out as a C
// struct. The reductions MinLoc and MaxLoc work on such pairs. Both arguments must
// be integer or floating-point basic types.
//
// If MPI predefines the pair, that type is returned: MPI_DOUBLE and MPI_INT give
// MPI_DOUBLE_INT. Any other pair is a new type on each call. It does not count as
// predefined, although it would with MPI_Type_get_value_index.
func ValueIndex(value, index *Type) (*Type, error) {
	for i, t := range []*Type{value, index} {
		if t.Kind() != KindInt && t.Kind() != KindUint && t.Group() != GroupFloat {
			return nil, badArgument(ByValueIndex.String(), "%s is %v, must be an integer or floating-point basic type", []string{"value", "index"}[i], t)
		}
	}
	for _, d := range predefined {
		if d.kind() == KindPair && d.members[0] == value.d && d.members[1] == index.d {
			return d.typ(), nil
		}
	}
	return newPair(ByValueIndex, "", value.d, index.d).typ(), nil
}

// MatchSize returns the predefined Fortran type of a kind and a size in bytes, and
// whether there is one, as MPI_Type_match_size does. For example, [KindFloat] and 8
// give MPI_REAL8. The kind must be [KindInt], [KindFloat], [KindComplex] or
// [KindBool].
func MatchSize(kind Kind, size int) (*Type, bool) {
	family := map[Kind]string{KindInt: "INTEGER", KindFloat: "REAL", KindComplex: "COMPLEX", KindBool: "LOGICAL"}[kind]
	return Predefined(fmt.Sprintf("MPI_%s%d", family, size))
}
