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

// describe returns count copies of t, as [dataloop.Program.Repeat] does.
func describe(t *datatype.Type, count int) (*dataloop.Loop, dataloop.Span, error) {
	p := t.Program()
	if p == nil {
		return nil, dataloop.Span{}, errNoType
	}
	l, span, err := p.Repeat(count)
	if err != nil {
		err = fmt.Errorf("segment: %w", err)
	}
	return l, span, err
}

// locate returns the first stream byte of a span in buf, or nil if it is empty.
// It is the one check that stands between a type and the caller's memory.
func locate[E any](buf []E, origin int, span dataloop.Span) (unsafe.Pointer, error) {
	if err := checkElement[E](); err != nil || span.Size == 0 {
		return nil, err
	}
	length := len(buf) * int(unsafe.Sizeof(buf[0]))
	var m checked.Math
	if lo, hi := m.Add(origin, span.Lo), m.Add(origin, span.Hi); m.Overflow || lo < 0 || hi > length {
		return nil, outOfBounds(span, origin, length)
	}
	return unsafe.Add(unsafe.Pointer(unsafe.SliceData(buf)), origin+span.Offset), nil
}

func outOfBounds(span dataloop.Span, origin, length int) error {
	return fmt.Errorf("segment: displacements [%d, %d) from origin %d, in a buffer of %d bytes: %w",
		span.Lo, span.Hi, origin, length, ErrBounds)
}

// pointerTypes caches holdsPointers for composite types, whose inspection
// allocates. It maps a reflect.Type to a bool.
var pointerTypes sync.Map

func checkElement[E any]() error {
	if unsafe.Sizeof(*new(E)) < unsafe.Sizeof(uintptr(0)) { // no room for a pointer
		return nil
	}
	return checkElementType(reflect.TypeFor[E]())
}

func checkElementType(t reflect.Type) error {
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
