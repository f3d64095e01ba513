package golayout

import (
	"reflect"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ddt/ddt/internal/element"
)

// A Layout describes the memory of a slice of one Go type. It is immutable.
type Layout struct {
	key    typeKey
	goType reflect.Type
	size   int64

	// The slice is an endless run of either unit. They are nil if size is 0.
	numbers  *unit // tells all numbers apart
	pointers *unit // has Go bytes wherever there is no pointer
	fields   int64 // in all units, as a measure of the declaration's length
}

// A unit is a leaf or a struct. An array is no unit, but a run of them, so its
// length costs nothing. Equal leaves are the same *unit.
type unit struct {
	size     int64
	number   element.Format // of a number or a bool
	runs     []run          // of a struct: two or more, ascending, without gaps
	hasBools bool
}

// A run is copies of a unit that fill bytes [start, end) of a struct.
type run struct {
	unit       *unit
	start, end int64
}

// The leaves that are no numbers. Each is one byte.
var (
	goByte      = &unit{size: 1}
	paddingByte = &unit{size: 1}
	pointerByte = &unit{size: 1}
)

// A typeKey identifies a Go type. It is the address of a type descriptor that
// the compiler made, which is never moved or freed.
type typeKey uintptr

// A token stands for a Go type E in code that is not generic: it holds a nil *E.
type token any

// keyOf returns the first word of t. Asking package reflect for the same address
// takes longer than all the rest of [Check].
func keyOf(t token) typeKey { return *(*typeKey)(unsafe.Pointer(&t)) }

// hash drops the low bits, in which descriptors hardly differ.
func (k typeKey) hash() uint { return uint(k >> 5) }

var (
	layouts sync.Map                    // from token to *Layout
	recent  [256]atomic.Pointer[Layout] // by the hash of the key, at a fifth of the cost
)

// Of returns the layout of a []E. Only the first call for an E allocates.
func Of[E any]() *Layout { return layoutOf((*E)(nil)) }

func layoutOf(t token) *Layout {
	key := keyOf(t)
	slot := &recent[key.hash()%uint(len(recent))]
	if l := slot.Load(); l != nil && l.key == key {
		return l
	}
	found, ok := layouts.Load(t)
	if !ok {
		found, _ = layouts.LoadOrStore(t, newLayout(key, reflect.TypeOf(t).Elem()))
	}
	slot.Store(found.(*Layout))
	return found.(*Layout)
}

// HasPointers reports whether the Go type holds a pointer, string, slice, map,
// channel, function or interface.
func (l *Layout) HasPointers() bool { return l.size > 0 && l.pointers != goByte }

// String returns the name of the Go type.
func (l *Layout) String() string { return l.goType.String() }

// add returns the position that lies offset bytes from position at.
func (l *Layout) add(at, offset int64) int64 { return modulo(at+offset%l.size, l.size) }

// modulo returns the remainder of x/m in [0, m).
func modulo(x, m int64) int64 {
	if x %= m; x < 0 {
		return x + m
	}
	return x
}

func newLayout(key typeKey, goType reflect.Type) *Layout {
	l := &Layout{key: key, goType: goType, size: int64(goType.Size())}
	if l.size > 0 {
		all := builder{units: map[reflect.Type]*unit{}}
		onlyPointers := builder{units: map[reflect.Type]*unit{}, onlyPointers: true}
		l.numbers, l.pointers = all.unitOfArray(goType), onlyPointers.unitOfArray(goType)
		l.fields = all.fields
	}
	return l
}

// A builder makes the unit of each Go type once.
type builder struct {
	onlyPointers bool // all else becomes Go bytes
	units        map[reflect.Type]*unit
	fields       int64
}

// unitOfArray returns the unit of which an array or slice of t is a run.
func (b *builder) unitOfArray(t reflect.Type) *unit {
	if t.Kind() == reflect.Uint8 {
		return goByte
	}
	return b.unitOf(t)
}

// unitOf returns the unit of which a t is a run. The size of t is not 0.
func (b *builder) unitOf(t reflect.Type) *unit {
	switch kind := t.Kind(); {
	case kind == reflect.Array:
		return b.unitOfArray(t.Elem())
	case isLock(t) && !b.onlyPointers:
		return paddingByte
	case kind == reflect.Struct:
		if b.units[t] == nil {
			b.units[t] = b.unitOfStruct(t)
		}
		return b.units[t]
	case kind > reflect.Complex128:
		return pointerByte
	case b.onlyPointers:
		return goByte
	}
	format := element.Format{Kind: kindOf(t.Kind()), Size: int(t.Size())}
	for _, leaf := range b.units {
		if leaf.number == format {
			return leaf
		}
	}
	b.units[t] = &unit{size: int64(format.Size), number: format, hasBools: format.Kind == element.Bool}
	return b.units[t]
}

// isLock reports whether t is a struct of package sync. Its numbers are no data.
func isLock(t reflect.Type) bool { return t.Kind() == reflect.Struct && t.PkgPath() == "sync" }

// kindOf returns the kind of entry that goes with a Go number or bool.
func kindOf(kind reflect.Kind) element.Kind {
	switch {
	case kind == reflect.Bool:
		return element.Bool
	case kind <= reflect.Int64:
		return element.Int
	case kind <= reflect.Uintptr:
		return element.Uint
	case kind <= reflect.Float64:
		return element.Float
	}
	return element.Complex
}

// unitOfStruct merges neighbouring fields of one unit, so a struct of three
// float64s is a run of float64, as an array of them is.
func (b *builder) unitOfStruct(t reflect.Type) *unit {
	s, padding := new(unit), paddingByte
	if b.onlyPointers {
		padding = goByte
	}
	for i := range t.NumField() {
		if f := t.Field(i); f.Type.Size() > 0 {
			s.extend(padding, int64(f.Offset))
			s.extend(b.unitOf(f.Type), int64(f.Offset+f.Type.Size()))
		}
	}
	s.extend(padding, int64(t.Size()))
	b.fields += int64(len(s.runs))
	if len(s.runs) == 1 {
		return s.runs[0].unit
	}
	return s
}

// extend fills the struct u with copies of next, up to byte end.
func (u *unit) extend(next *unit, end int64) {
	switch last := len(u.runs) - 1; {
	case end == u.size:
		return
	case last >= 0 && u.runs[last].unit == next:
		u.runs[last].end = end
	default:
		u.runs = append(u.runs, run{next, u.size, end})
	}
	u.size, u.hasBools = end, u.hasBools || next.hasBools
}

// A window is some consecutive bytes, seen from the innermost run that holds
// them all. The Go memory under them repeats every unit.size bytes.
type window struct {
	unit   *unit
	offset int64 // of the first byte in its copy of the unit

	// How many bytes of the run lie before and after the window. Both are
	// endless if the run is the whole slice.
	before, after int64
}

const endless = -1

// window returns the width bytes from position at of an endless run of u.
func (u *unit) window(at, width int64) window {
	w := window{u, at % u.size, endless, endless}
	for w.unit.runs != nil {
		r := w.unit.runAt(w.offset)
		if width > r.end-w.offset {
			break
		}
		before := w.offset - r.start
		w = window{r.unit, before % r.unit.size, before, r.end - w.offset - width}
	}
	return w
}

// runAt returns the run of the struct u that holds byte offset.
func (u *unit) runAt(offset int64) *run {
	runs := u.runs
	for len(runs) > 1 {
		if half := len(runs) / 2; offset < runs[half].start {
			runs = runs[:half]
		} else {
			runs = runs[half:]
		}
	}
	return &runs[0]
}
