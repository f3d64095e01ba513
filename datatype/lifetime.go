package datatype

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ddt/ddt/handle"
)

// lifetime is the part of a type that changes. Its zero value is a new type,
// with one reference. No callback runs with mu held.
type lifetime struct {
	mu         sync.Mutex
	retained   int64 // references beyond the first
	freed      bool  // the last reference is gone
	retired    bool  // and the delete callbacks, which may still use the handle, are done
	handle     handle.Handle
	name       *string
	attributes attributeSet
}

// The stages of a description's lifetime. Most types are freed, if at all, with
// no handle, attribute or second reference, and that allocates nothing.
const (
	unused uint32 = iota
	freedUnused
	inUse // the lifetime has the facts
)

// lock returns d's lifetime, locked.
func (d *desc) lock() *lifetime {
	l := &d.extras().lifetime
	l.mu.Lock()
	if d.stage.Swap(inUse) == freedUnused {
		l.freed, l.retired = true, true
	}
	return l
}

// handles starts with the predefined types, which are far fewer than the
// handle.MaxBuiltin that NewTable accepts.
var handles, _ = handle.NewTable(predefined...)

// f90Handles counts the predefined types that were added to handles later.
var f90Handles atomic.Int32

// Handle returns the integer that names t in [Lookup], or [handle.Null] once t
// is freed. The first call takes a slot in a table, which keeps t alive until
// its last Free.
//
// The handle of one of [AllPredefined] is its stable id: a small number that
// equals its index and is the same on every platform and in every version.
func (t *Type) Handle() handle.Handle {
	d := t.desc()
	if d == nil {
		return handle.Null
	}
	if d.by.isF90() {
		d = f90Types.keep(d) // its handle is never freed, so equal types must share one
	}
	l := d.lock()
	defer l.mu.Unlock()
	switch {
	case l.handle != handle.Null || l.retired:
	case d.by == ByName:
		l.handle = handle.Handle(slices.Index(predefined, d) + 1)
	default:
		l.handle, _ = handles.Add(d) // Null if 2^31 handles are live
		if d.by.isF90() && l.handle != handle.Null {
			f90Handles.Add(1)
		}
	}
	return l.handle
}

// Lookup returns the type that h names, and adds no reference. The handle of a
// freed type is [handle.ErrInvalid] for good.
func Lookup(h handle.Handle) (*Type, error) {
	d, err := handles.Lookup(h)
	return d.typ(), err
}

// LookupIndex is [Lookup] by [handle.Handle.Index] alone, for bindings whose
// handles have 32 bits. A freed type's index may come to name another type.
func LookupIndex(index uint32) (*Type, error) {
	d, err := handles.LookupIndex(index)
	return d.typ(), err
}

// LiveHandles returns the number of types that were asked for their handle and
// are not yet freed, predefined ones aside. It finds leaks.
func LiveHandles() int { return handles.Live() - int(f90Handles.Load()) }

// lockLive is lock for an operation that a freed type refuses.
func (t *Type) lockLive(op string) (*lifetime, error) {
	if t.desc() == nil {
		return nil, noType(op, "t")
	}
	l := t.d.lock()
	if l.freed {
		l.mu.Unlock()
		return nil, t.freedError(op)
	}
	return l, nil
}

func (t *Type) freedError(op string) error { return fmt.Errorf("%w: %s: %v", ErrFreed, op, t) }

// Retain adds a reference, which a further [Type.Free] must drop. It does
// nothing to a predefined type, and a freed one is [ErrFreed].
func (t *Type) Retain() error {
	l, err := t.lockLive("Retain")
	if err != nil {
		return err
	}
	defer l.mu.Unlock()
	l.retained++
	return nil
}

// Revive is like [Type.Retain], but also brings a freed type back, with one
// reference. Its attributes and its old handle stay gone, and [Type.Handle] gives
// a new one. MPI_Type_get_contents needs this for the parts that it returns.
func (t *Type) Revive() error {
	if t.desc() == nil {
		return noType("Revive", "t")
	}
	l := t.d.lock()
	defer l.mu.Unlock()
	l.revive()
	return nil
}

func (l *lifetime) revive() {
	if !l.freed {
		l.retained++
	}
	l.freed, l.retired = false, false
}

// Free drops a reference; a new type has one. Only a program that uses handles
// or delete callbacks needs it. The last Free deletes the attributes, newest
// first, and then retires the handle. If a delete callback fails, Free stops
// there, keeps the reference and returns the error.
//
// The Type itself stays usable, so types built on it and segments in flight do
// not notice. Freeing a predefined type is [ErrArgument], and freeing a freed one
// is [ErrFreed].
func (t *Type) Free() error {
	if t.IsPredefined() {
		return badArgument("Free", "%v is predefined", t)
	}
	if d := t.desc(); d != nil && d.stage.CompareAndSwap(unused, freedUnused) {
		return nil
	}
	l, err := t.lockLive("Free")
	if err != nil {
		return err
	}
	defer l.mu.Unlock()
	if l.retained > 0 {
		l.retained--
		return nil
	}
	return l.retire(t.d)
}

// retire drops the last reference to d. It deletes one attribute at a time, so
// that a callback can still read the older ones, and stops if d is revived.
func (l *lifetime) retire(d *desc) (err error) {
	for l.freed = true; l.freed && l.attributes.newest != nil; {
		if err = l.deleteAttribute(d, l.attributes.newest); err != nil {
			l.revive()
		}
	}
	if !l.freed {
		return err
	}
	if l.handle != handle.Null {
		err = handles.Remove(l.handle)
	}
	l.handle, l.retired = handle.Null, true
	return err
}

// Name returns the name last given to SetName. Until then a predefined or
// basic type has the name that it was made with, and any other has none.
func (t *Type) Name() string {
	d := t.view()
	if d.extra.Load() != nil {
		l := d.lock()
		defer l.mu.Unlock()
		if l.name != nil {
			return *l.name
		}
	}
	if d.basic != nil {
		return d.basic.name
	}
	return ""
}

// SetName labels t for debuggers and logs. The label is no part of the
// notation, the encoding or the signature.
func (t *Type) SetName(name string) error {
	if t.desc() == nil {
		return noType("SetName", "t")
	}
	l := t.d.lock()
	defer l.mu.Unlock()
	l.name = &name
	return nil
}
