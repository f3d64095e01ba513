package datatype

import (
	"encoding/binary"
	"hash/crc32"
)

// An encoding is the magic, a version byte, a record for each description with
// the root last, and a CRC-32 of all that. docs/formats.md has the details.
const (
	magic       = "DDT"
	version     = 1
	headerLen   = len(magic) + 1
	checksumLen = 4
)

// Marshal returns a compact encoding of t. From it, [Unmarshal] on any platform
// makes a type with the same type map and the same constructors. A part that t uses
// in several places is encoded only once.
//
// Attributes, handles and names given by [Type.SetName] are left out. An encoding
// of more than 256 MiB is [ErrTooLarge].
func Marshal(t *Type) ([]byte, error) {
	if t.desc() == nil {
		return nil, noType("Marshal", "t")
	}
	e := encoder{buf: append([]byte(magic), version), records: make(map[*desc]int)}
	for _, d := range postorder(t.d, (*desc).children) {
		if e.record(d); e.isFull() {
			return nil, tooLarge("the encoding of the type")
		}
	}
	return binary.LittleEndian.AppendUint32(e.buf, crc32.ChecksumIEEE(e.buf)), nil
}

// children yields the types that d was built from.
func (d *desc) children(yield func(child *desc, index int) bool) {
	if d.old != nil {
		yield(d.old, 0)
	}
	for i, member := range d.members {
		if !yield(member, i) {
			return
		}
	}
}

type encoder struct {
	buf     []byte
	records map[*desc]int // the index of each one written
}

func (e *encoder) isFull() bool { return len(e.buf) > maxEncoded-checksumLen }
func (e *encoder) number(n int) { e.buf = binary.AppendVarint(e.buf, int64(n)) }

func (e *encoder) text(s string) {
	e.number(len(s))
	e.buf = append(e.buf, s...)
}

// record writes d, whose children have been written. Predefined types are
// spelled out like any other, since their names mean other things elsewhere.
func (e *encoder) record(d *desc) {
	switch d.kind() {
	case KindDerived:
		e.call(d.by, &d.arguments)
	case KindPair:
		e.call(ByValueIndex, &arguments{members: d.members})
	case KindMarker:
		e.number(int(ByName))
		e.text(d.basic.name)
	default:
		e.number(int(ByBasic))
		e.text(d.basic.name)
		e.number(int(d.basic.kind))
		e.number(d.size)
		e.number(d.align)
	}
	e.records[d] = len(e.records)
}

func (e *encoder) call(by Constructor, a *arguments) {
	e.number(int(by))
	for _, n := range a.nums[:constructors[by].nums] {
		e.number(n)
	}
	if constructors[by].lists > 0 {
		e.number(a.listLen())
	}
	for i := 0; i < len(a.ints) && !e.isFull(); i++ {
		e.number(a.ints[i])
	}
	if a.old != nil {
		e.number(e.records[a.old])
	}
	for _, member := range a.members {
		e.number(e.records[member])
	}
}
