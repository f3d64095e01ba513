// Package pointers says where a Go type keeps its pointers, so that package
// segment can keep stream bytes away from them.
//
// All of a string, slice or interface counts as pointer, since a forged length
// or type word does as much harm as a forged address.
package pointers

import (
	"fmt"
	"reflect"
	"sort"
	"sync"
	"sync/atomic"
)

// A Map locates the pointers of a Go type. It is a tree that follows the type's
// declaration, so an array of any length is one node.
//
// Positions are bytes from the start of an endless array of the type. They have
// 64 bits so that the sum of two cannot overflow.
type Map struct {
	typ    reflect.Type
	size   int64
	elem   *Map    // of an array
	fields []field // of a struct: those that hold pointers, ascending
}

type field struct {
	*Map
	name   string
	offset int64
}

// A known type is kept, since reflection allocates. Its key is the address of
// the descriptor of a pointer to it, which takes no zero value to find.
type known struct {
	key uintptr
	m   *Map
}

var (
	all    sync.Map                   // every *known, by that pointer type
	recent [256]atomic.Pointer[known] // by a hash of its key, at a fifth of the cost
)

// Of returns the map of E, or nil if E holds no pointer.
func Of[E any]() *Map { return lookUp(reflect.TypeOf((*E)(nil))) }

func lookUp(pointer reflect.Type) *Map {
	key := reflect.ValueOf(pointer).Pointer()
	slot := &recent[(key>>5^key>>13)%uintptr(len(recent))]
	k := slot.Load()
	if k == nil || k.key != key {
		found, ok := all.Load(pointer)
		if !ok {
			found, _ = all.LoadOrStore(pointer, &known{key, newMap(pointer.Elem())})
		}
		k = found.(*known)
		slot.Store(k)
	}
	return k.m
}

// isNumber reports whether k is a number or a bool.
func isNumber(k reflect.Kind) bool { return reflect.Bool <= k && k <= reflect.Complex128 }

func newMap(t reflect.Type) *Map {
	if isNumber(t.Kind()) || t.Size() == 0 {
		return nil
	}
	m := &Map{typ: t, size: int64(t.Size())}
	switch t.Kind() {
	case reflect.Array:
		if m.elem = newMap(t.Elem()); m.elem == nil {
			return nil
		}
	case reflect.Struct:
		for i := range t.NumField() {
			f := t.Field(i)
			if inner := newMap(f.Type); inner != nil {
				m.fields = append(m.fields, field{inner, f.Name, int64(f.Offset)})
			}
		}
		if m.fields == nil {
			return nil
		}
	}
	return m
}

// String returns the name of the type.
func (m *Map) String() string { return m.typ.String() }

// Size returns the size of the type, which is not 0.
func (m *Map) Size() int64 { return m.size }

// Add returns the position in the first element that is like at+offset.
func (m *Map) Add(at int64, offset int) int64 {
	if at += int64(offset) % m.size; at < 0 {
		return at + m.size
	}
	if at >= m.size {
		return at - m.size
	}
	return at
}

// fieldFrom returns the first field that ends after position at, or nil.
func (m *Map) fieldFrom(at int64) *field {
	i := sort.Search(len(m.fields), func(i int) bool { return m.fields[i].offset+m.fields[i].size > at })
	if i == len(m.fields) {
		return nil
	}
	return &m.fields[i]
}

// Free returns the number of bytes from position at, in the first element, to
// the next pointer. It is 0 inside one.
func (m *Map) Free(at int64) int64 {
	next, ok := m.next(at)
	if !ok {
		next, _ = m.next(0)
		next += m.size
	}
	return next - at
}

// next returns the first pointer byte from at on, within one value.
func (m *Map) next(at int64) (int64, bool) {
	switch {
	case m.elem != nil:
		next := at + m.elem.Free(at%m.elem.size)
		return next, next < m.size
	case m.fields == nil:
		return at, true
	}
	for f := m.fieldFrom(at); f != nil; f = m.fieldFrom(f.offset + f.size) {
		if next, ok := f.next(max(at-f.offset, 0)); ok {
			return f.offset + next, true
		}
	}
	return 0, false
}

// Period returns a distance at which pointers repeat throughout the n bytes
// from position at, in the first element: the size of the elements of the
// innermost array that holds them all.
func (m *Map) Period(at, n int64) int64 {
	period := m.size
	for n <= m.size-at {
		if m.elem != nil {
			m = m.elem
			period, at = m.size, at%m.size
			continue
		}
		f := m.fieldFrom(at)
		if f == nil || at < f.offset {
			break
		}
		m, at = f.Map, at-f.offset
	}
	return period
}

// Name names what holds the pointer byte at, in the first element, for an error.
func (m *Map) Name(at int64) string {
	path := ""
	for m.elem != nil || m.fields != nil {
		if m.elem != nil {
			m = m.elem
			path, at = fmt.Sprintf("%s[%d]", path, at/m.size), at%m.size
			continue
		}
		f := m.fieldFrom(at)
		m, path, at = f.Map, path+"."+f.name, at-f.offset
	}
	switch {
	case path == "":
		return "a whole element"
	case path[0] == '.':
		path = path[1:]
	}
	return fmt.Sprintf("field %s (%v)", path, m.typ)
}
