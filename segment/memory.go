package segment

import (
	"fmt"
	"reflect"
	"sync"
	"unsafe"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/checked"
)

// A part is count copies of a type, checked against the buffer they lie in.
type part struct {
	first unsafe.Pointer // the first stream byte, from which the loop's offsets count
	loop  *dataloop.Loop // the stream is a prefix of it
	size  int
	start int // of the part in its segment's stream

	// The typed program is compiled on demand. A copy of the Type's value is
	// out of the caller's reach, so it keeps meaning what was checked.
	typ   datatype.Type
	count int
}

// bytes returns the n bytes that lie offset from the first one.
func (p *part) bytes(offset, n int) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(p.first, offset)), n)
}

// describe returns count copies of t.
func describe(t *datatype.Type, count int) (dataloop.Message, error) {
	if t == nil || *t == (datatype.Type{}) {
		return dataloop.Message{}, fmt.Errorf("segment: nil or zero type: %w", ErrArgument)
	}
	msg, err := t.Program().Repeat(count)
	if err != nil {
		return msg, fmt.Errorf("segment: %w", err)
	}
	return msg, nil
}

// locate returns the first stream byte of msg in buf, or nil if it is empty.
// It is the one check that stands between a type and the caller's memory.
func locate[E any](buf []E, origin int, msg *dataloop.Message) (unsafe.Pointer, error) {
	if err := checkElement[E](); err != nil || msg.Size == 0 {
		return nil, err
	}
	length := len(buf) * int(unsafe.Sizeof(buf[0]))
	var m checked.Math
	if lo, hi := m.Add(origin, msg.Lo), m.Add(origin, msg.Hi); m.Overflow || lo < 0 || hi > length {
		return nil, fmt.Errorf("segment: displacements [%d, %d) from origin %d, in a buffer of %d bytes: %w",
			msg.Lo, msg.Hi, origin, length, ErrBounds)
	}
	return unsafe.Add(unsafe.Pointer(unsafe.SliceData(buf)), origin+msg.Offset), nil
}

// pointerTypes caches holdsPointers for composite types, whose inspection
// allocates. It maps a reflect.Type to a bool.
var pointerTypes sync.Map

func checkElement[E any]() error {
	t := reflect.TypeOf((*E)(nil)).Elem()
	if isNumber(t.Kind()) {
		return nil
	}
	holds, ok := pointerTypes.Load(t)
	if !ok {
		holds, _ = pointerTypes.LoadOrStore(t, holdsPointers(t))
	}
	if holds.(bool) {
		return fmt.Errorf("segment: buffer of %v: %w", t, ErrPointers)
	}
	return nil
}

func isNumber(k reflect.Kind) bool { return reflect.Bool <= k && k <= reflect.Complex128 }

func holdsPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && holdsPointers(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if holdsPointers(t.Field(i).Type) {
				return true
			}
		}
		return false
	default:
		return !isNumber(t.Kind())
	}
}
