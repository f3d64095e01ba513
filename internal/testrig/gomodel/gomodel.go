// Package gomodel is the oracle for what may lie where in a slice of a Go type. It
// describes each byte of the Go type, and judges each entry of an expanded type map.
package gomodel

import (
	"reflect"
	"slices"
	"sync"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
)

// A cell is one byte of a Go value. That of padding is zero.
type cell struct {
	kind         reflect.Kind // of the number or pointer that it is part of
	size, offset int          // of that number, and of the byte in it
	goByte       bool
}

func (c cell) isPointer() bool { return c.kind > reflect.Complex128 }
func (c cell) isInt() bool     { return reflect.Int <= c.kind && c.kind <= reflect.Int64 }
func (c cell) isUint() bool    { return reflect.Uint <= c.kind && c.kind <= reflect.Uintptr }
func (c cell) isFloat() bool   { return c.kind == reflect.Float32 || c.kind == reflect.Float64 }
func (c cell) isComplex() bool { return c.kind == reflect.Complex64 || c.kind == reflect.Complex128 }

// A Model is an endless slice of one Go type.
type Model struct{ cells []cell }

var models sync.Map // from reflect.Type to *Model

// Of returns the model of a []E.
func Of[E any]() *Model {
	t := reflect.TypeFor[E]()
	m, ok := models.Load(t)
	if !ok {
		m, _ = models.LoadOrStore(t, &Model{cellsOf(t, true)})
	}
	return m.(*Model)
}

func cellsOf(t reflect.Type, inArray bool) []cell {
	cells := make([]cell, t.Size())
	switch t.Kind() {
	case reflect.Array:
		return slices.Repeat(cellsOf(t.Elem(), true), t.Len())
	case reflect.Struct:
		for i := range t.NumField() {
			copy(cells[t.Field(i).Offset:], cellsOf(t.Field(i).Type, false))
		}
	default:
		for i := range cells {
			cells[i] = cell{t.Kind(), len(cells), i, inArray && t.Kind() == reflect.Uint8}
		}
	}
	return cells
}

// Size returns the size of the Go type.
func (m *Model) Size() int { return len(m.cells) }

func (m *Model) cell(at int) cell { return m.cells[(at%m.Size()+m.Size())%m.Size()] }

// A Verdict says what some entries do.
type Verdict struct {
	TouchPointer bool
	Misfit       bool // one lies where it may not, on a pointer or elsewhere
	BoolOnBool   bool
}

// Judge returns the verdict on one copy of entries from each origin.
func (m *Model) Judge(entries []fuzz.Entry, origins ...int) (v Verdict) {
	for _, origin := range origins {
		for _, e := range entries {
			at, kind, size := origin+e.Offset, e.Type.Kind(), e.Type.Size()
			pointer, goBytes := false, true
			for i := range size {
				c := m.cell(at + i)
				pointer, goBytes = pointer || c.isPointer(), goBytes && c.goByte
			}
			if pointer {
				return Verdict{TouchPointer: true, Misfit: true}
			}
			v.Misfit = v.Misfit || !goBytes && !m.allows(kind, size, at)
			v.BoolOnBool = v.BoolOnBool || kind == datatype.KindBool && m.cell(at).kind == reflect.Bool
		}
	}
	return v
}

// allows judges an entry that lies neither on a pointer nor wholly on Go bytes.
func (m *Model) allows(kind datatype.Kind, size, at int) bool {
	c := m.cell(at)
	exact := c.offset == 0 && c.size == size
	switch kind {
	case datatype.KindByte, datatype.KindPacked, datatype.KindOpaque:
		return true
	case datatype.KindInt:
		return exact && c.isInt()
	case datatype.KindUint, datatype.KindBFloat:
		return exact && c.isUint()
	case datatype.KindChar:
		return exact && (c.isInt() || c.isUint())
	case datatype.KindBool:
		return exact && (c.isInt() || c.isUint() || c.kind == reflect.Bool)
	case datatype.KindFloat:
		return exact && (c.isFloat() || size == 2 && c.isUint()) || c.isComplex() && c.size == 2*size && c.offset%size == 0
	case datatype.KindComplex:
		half := size / 2
		return exact && c.isComplex() || !c.isComplex() && !m.cell(at+half).isComplex() &&
			m.allows(datatype.KindFloat, half, at) && m.allows(datatype.KindFloat, half, at+half)
	}
	return false
}
