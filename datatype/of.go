package datatype

import (
	"fmt"
	"reflect"
)

// Of returns the type of a Go value of type T: a number, a bool, or arrays and
// structs of them. It takes every field in order, exported or not, except
// padding, blank fields and those tagged `ddt:"-"`. The bounds are 0 and the
// size of T, so that n copies describe a []T of length n. They are markers only
// where the usual padding would not give them.
//
// Go's int, uint and uintptr become the integer of their size. A byte is a
// uint8, as in Go. Anything that holds a pointer, also in a field left out, is
// an [ErrArgument] that names the field: package segment accepts no such memory.
func Of[T any]() (*Type, error) {
	goType := reflect.TypeFor[T]()
	t, err := make(mirror).typeOf(goType, fmt.Sprintf("%.100v", goType))
	if size := int(goType.Size()); err == nil && (t.LB() != 0 || t.Extent() != size) {
		return Resized(t, 0, size)
	}
	return t, err
}

// A mirror holds the types made for Go's types so far. They have no markers,
// which would stick to every type around them, so their bounds may be off.
type mirror map[reflect.Type]*Type

// typeOf returns the type of the Go value at path.
func (m mirror) typeOf(goType reflect.Type, path string) (t *Type, err error) {
	if t = m[goType]; t != nil {
		return t, nil
	}
	switch kind := goType.Kind(); kind {
	case reflect.Int:
		t = named(fmt.Sprint("int", goType.Bits()))
	case reflect.Uint, reflect.Uintptr:
		t = named(fmt.Sprint("uint", goType.Bits()))
	case reflect.Array:
		var f Field
		if f, err = m.arrayField(goType, path); err == nil {
			t, err = Contiguous(f.Count, f.Type)
		}
	case reflect.Struct:
		t, err = m.structOf(goType, path)
	default:
		// The other numbers and bool are predefined under Go's names.
		if t = named(kind.String()); t == nil {
			err = badArgument("Of", "%s, of type %v, holds a pointer", path, goType)
		}
	}
	m[goType] = t
	return t, err
}

func (m mirror) arrayField(goType reflect.Type, path string) (Field, error) {
	n, stride := goType.Len(), int(goType.Elem().Size())
	if n == 0 { // holds no pointer, whatever its elements would
		return Field{Type: named("byte")}, nil
	}
	elem, err := m.typeOf(goType.Elem(), path+"[0]")
	if err != nil || elem.Extent() == stride {
		return Field{Count: n, Type: elem}, err
	}
	spaced, err := HVector(n, 1, stride, elem)
	return Field{Count: 1, Type: spaced}, err
}

func (m mirror) structOf(goType reflect.Type, path string) (*Type, error) {
	var fields []Field
	for i := range goType.NumField() {
		goField := goType.Field(i)
		path, tag := path+"."+goField.Name, goField.Tag.Get("ddt")
		if tag != "" && tag != "-" {
			return nil, badArgument("Of", `%s has the tag ddt:%q, and only ddt:"-" has a meaning`, path, tag)
		}
		f := Field{Count: 1}
		var err error
		if goField.Type.Kind() == reflect.Array {
			f, err = m.arrayField(goField.Type, path)
		} else {
			f.Type, err = m.typeOf(goField.Type, path)
		}
		if err != nil {
			return nil, err
		}
		if f.Offset = int(goField.Offset); tag == "" && goField.Name != "_" && f.Count > 0 && f.Type.Size() > 0 {
			fields = append(fields, f)
		}
	}
	return Struct(fields...)
}
