package datatype

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
)

// Of returns the type of one Go value of type T. T may be a number, a bool, or any
// nesting of arrays and structs of those. The extent is the size of T, so n copies
// of the result describe a []T of length n.
//
// Of takes the fields of a struct in order, whether they are exported or not. It
// leaves out padding, blank fields and fields that are tagged `ddt:"-"`.
//
// Two kinds of field cannot be sent, and must have that tag: a field that holds a
// pointer, as a string or slice does, and a field that must not be copied, such as
// a [sync.Mutex], an atomic.Int64 or a noCopy marker. Without the tag, Of returns
// an [ErrArgument] that names the field.
//
// Go's int, uint and uintptr become the sized integers that they equal on this
// platform. A byte becomes [Uint8], since Go does not tell the two apart. The tags
// `ddt:"float16"` and `ddt:"bfloat16"` turn a uint16 field, or an array of them,
// into [Float16] or [BFloat16].
//
// The result is committed. It has markers only if its bounds would be wrong without
// them. Only the first call for each T uses reflection. Later calls take one
// allocation, so that each result has its own handle, name and attributes.
func Of[T any]() (*Type, error) {
	goType := reflect.TypeFor[T]()
	cached, ok := goTypes.Load(goType)
	if !ok {
		m := newMirror("Of")
		t, err := m.typeOf(goType, nil, pathOf(goType))
		if err == nil {
			t, err = withBoundsOf(goType, t)
		}
		if err != nil {
			return nil, err
		}
		cached, _ = goTypes.LoadOrStore(goType, t)
	}
	return cached.(*Type).reissue(), nil
}

// goTypes maps a reflect.Type to the *Type that Of made for it. That one is
// never handed out, so nobody can free or rename it.
var goTypes sync.Map

// reissue returns what a second call of t's constructor would, but committed,
// with t's measurements and compiled form.
func (t *Type) reissue() *Type {
	if t.IsPredefined() {
		return t.d.typ()
	}
	d := &desc{arguments: t.d.arguments, layout: t.d.layout, lb: t.d.lb, extent: t.d.extent, depth: t.d.depth}
	d.self.d = d
	d.compiled.Store(t.compiled())
	d.loop.Store(t.d.loop.Load())
	return &d.self
}

// FieldsOf returns the named fields of the struct T, in the order given. The extent
// is the size of T, so n copies of the result describe those fields in a []T of
// length n.
//
// A name is a selector as you would write it in Go: "Pos", "Box.Min", or a field of
// an embedded struct. Each named field is described as by [Of], even if it is
// tagged `ddt:"-"`. The other fields may hold anything.
//
// It is [ErrArgument] if T has no such field, if the field is reached through a
// pointer, or if Of would refuse it.
func FieldsOf[T any](names ...string) (*Type, error) {
	goType, m := reflect.TypeFor[T](), newMirror("FieldsOf")
	root := pathOf(goType)
	if goType.Kind() != reflect.Struct {
		return nil, badArgument(m.op, "%s is not a struct", root)
	}
	fields := make([]Field, len(names))
	for i, name := range names {
		goField, err := m.find(goType, root, name)
		if err == nil {
			fields[i], err = m.field(goField, root+"."+name)
		}
		if err != nil {
			return nil, err
		}
	}
	t, err := Struct(fields...)
	if err != nil {
		return nil, err
	}
	return withBoundsOf(goType, t)
}

// pathOf names a value of goType in errors. Selectors and indexes are appended.
func pathOf(goType reflect.Type) string { return fmt.Sprintf("%.100v", goType) }

func withBoundsOf(goType reflect.Type, t *Type) (*Type, error) {
	if size := int(goType.Size()); t.LB() != 0 || t.Extent() != size {
		return Resized(t, 0, size)
	}
	return t, nil
}

// A mirror makes types for Go's types, each once. They have no markers, which
// would stick to every type around them, so their bounds may be off.
type mirror struct {
	op   string // the caller, for errors
	made map[taggedType]*Type
}

// A taggedType is a Go type, and the 16-bit float that a tag makes of its
// numbers, or nil.
type taggedType struct {
	goType reflect.Type
	half   *Type
}

func newMirror(op string) mirror { return mirror{op, make(map[taggedType]*Type)} }

// typeOf returns the type of the Go value at path.
func (m mirror) typeOf(goType reflect.Type, half *Type, path string) (t *Type, err error) {
	key := taggedType{goType, half}
	if t = m.made[key]; t != nil {
		return t, nil
	}
	switch kind := goType.Kind(); {
	case mustNotBeCopied(goType):
		err = m.uncopyable(goType, path)
	case kind == reflect.Array:
		var f Field
		if f, err = m.arrayField(goType, half, path); err == nil {
			t, err = Contiguous(f.Count, f.Type)
		}
	case half != nil && kind == reflect.Uint16:
		t = half
	case half != nil:
		err = badArgument(m.op, `%s is of type %v, but the tag ddt:"%v" is for uint16`, path, goType, half)
	case kind == reflect.Int:
		t = named(fmt.Sprint("int", goType.Bits()))
	case kind == reflect.Uint, kind == reflect.Uintptr:
		t = named(fmt.Sprint("uint", goType.Bits()))
	case kind == reflect.Struct:
		t, err = m.structOf(goType, path)
	default:
		// The other numbers and bool are predefined under Go's names.
		if t = named(kind.String()); t == nil {
			err = badArgument(m.op, "%s, of type %v, holds a pointer%s", path, goType, pointerHint(goType, path))
		}
	}
	m.made[key] = t
	return t, err
}

// pointerHint says what to do about the pointer of type goType at path.
func pointerHint(goType reflect.Type, path string) string {
	switch {
	case path != pathOf(goType):
		return `; the tag ddt:"-" leaves a field out, and FieldsOf picks fields`
	case goType.Kind() == reflect.Slice:
		return "; segment.ResetRagged binds a slice of slices"
	}
	return ""
}

func (m mirror) arrayField(goType reflect.Type, half *Type, path string) (Field, error) {
	n, stride := goType.Len(), int(goType.Elem().Size())
	if n == 0 { // holds no pointer, whatever its elements would
		return Field{Type: named("byte")}, nil
	}
	elem, err := m.typeOf(goType.Elem(), half, path+"[0]")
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
		switch {
		case isLeftOut(goField):
			continue
		case isNoCopyMarker(goField.Type):
			return nil, m.uncopyable(goField.Type, path+"."+goField.Name)
		case goField.Name == "_":
			continue
		}
		f, err := m.field(goField, path+"."+goField.Name)
		if err != nil {
			return nil, err
		}
		if f.Count > 0 && f.Type.Size() > 0 {
			fields = append(fields, f)
		}
	}
	return Struct(fields...)
}

func isLeftOut(goField reflect.StructField) bool { return goField.Tag.Get("ddt") == "-" }

func (m mirror) uncopyable(goType reflect.Type, path string) error {
	return badArgument(m.op, `%s, of type %v, must not be copied; the tag ddt:"-" leaves a field out`, path, goType)
}

// isLock reports whether a value of goType can be locked, which is how go vet
// knows that it must not be copied.
func isLock(goType reflect.Type) bool {
	return reflect.PointerTo(goType).Implements(reflect.TypeFor[sync.Locker]())
}

// isNoCopyMarker reports whether goType is a lock of no size, such as noCopy or
// [0]sync.Mutex. Such a field forbids copying the struct that holds it.
func isNoCopyMarker(goType reflect.Type) bool {
	if goType.Kind() == reflect.Array && goType.Len() == 0 {
		return isLock(goType.Elem())
	}
	return goType.Size() == 0 && isLock(goType)
}

// mustNotBeCopied reports whether goType itself is a lock, or a struct of package
// sync or sync/atomic. It is false for a struct that only contains such a value,
// since that field may be left out.
func mustNotBeCopied(goType reflect.Type) bool {
	if goType.Kind() == reflect.Struct {
		for i := range goType.NumField() {
			// The field's package also reveals a type defined as "type T sync.Mutex".
			switch goField := goType.Field(i); {
			case goField.PkgPath == "sync" || goField.PkgPath == "sync/atomic":
				return true
			case isLeftOut(goField) || isLock(goField.Type):
				return false
			}
		}
	}
	return isLock(goType)
}

// field returns the block for the Go field at path.
func (m mirror) field(goField reflect.StructField, path string) (f Field, err error) {
	var half *Type
	switch tag := goField.Tag.Get("ddt"); tag {
	case "", "-":
	case "float16", "bfloat16":
		half = named(tag)
	default:
		return f, badArgument(m.op, `%s has the tag ddt:%q, which is not "-", "float16" or "bfloat16"`, path, tag)
	}
	if goField.Type.Kind() == reflect.Array {
		f, err = m.arrayField(goField.Type, half, path)
	} else {
		f.Count = 1
		f.Type, err = m.typeOf(goField.Type, half, path)
	}
	f.Offset = int(goField.Offset)
	return f, err
}

// find returns the field that selector names in the struct at path, with its
// offset from the start of that struct.
func (m mirror) find(goType reflect.Type, path, selector string) (reflect.StructField, error) {
	found := reflect.StructField{Type: goType}
	for _, name := range strings.Split(selector, ".") {
		if found.Type.Kind() != reflect.Struct {
			return found, badArgument(m.op, "%s, of type %v, is not a struct, so it has no field %.40q", path, found.Type, name)
		}
		if found.Type != goType && mustNotBeCopied(found.Type) {
			return found, m.uncopyable(found.Type, path)
		}
		goField, ok := found.Type.FieldByName(name)
		if !ok || name == "_" {
			return found, badArgument(m.op, "%s has no field %.40q, or several embedded ones", path, name)
		}
		for _, i := range goField.Index { // several, for a field of an embedded struct
			if found.Type.Kind() != reflect.Struct {
				return found, badArgument(m.op, "%s.%s lies behind the embedded pointer %v", path, name, found.Type)
			}
			offset := found.Offset
			found = found.Type.Field(i)
			found.Offset += offset
		}
		path += "." + name
	}
	return found, nil
}
