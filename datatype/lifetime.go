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

// Handle returns an integer that stands for t, for a binding to pass to C or
// Fortran. [Lookup] turns it back into t. Once t is freed, Handle returns
// [handle.Null].
//
// The first call enters t in a table, which keeps t from being garbage-collected
// until its last [Type.Free].
//
// The types of [AllPredefined] have small, fixed handles, which are the same on
// every platform and in every version.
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

// Lookup returns the type whose handle is h, without adding a reference. Once a
// type is freed, its handle gives [handle.ErrInvalid], and is never used again.
func Lookup(h handle.Handle) (*Type, error) {
	d, err := handles.Lookup(h)
	return d.typ(), err
}

// LookupIndex is like [Lookup], but takes only the [handle.Handle.Index] of a
// handle. It is for bindings whose handles have 32 bits. Unlike a handle, the index
// of a freed type may later be given to another type.
func LookupIndex(index uint32) (*Type, error) {
	d, err := handles.LookupIndex(index)
	return d.typ(), err
}

// LiveHandles returns the number of types that have been given a handle and have
// not been freed. Predefined types do not count. Use it to find leaks.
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

// Retain adds a reference to t, so that it takes one more [Type.Free] to free it.
// It has no effect on a predefined type. If t has been freed, the error is
// [ErrFreed].
func (t *Type) Retain() error {
	l, err := t.lockLive("Retain")
	if err != nil {
		return err
	}
	defer l.mu.Unlock()
	l.retained++
	return nil
}

// Revive is like [Type.Retain], but also accepts a freed type, which then has one
// reference again. The type does not get its attributes back, and [Type.Handle]
// gives it a new handle. A binding needs Revive for the types that
// MPI_Type_get_contents returns.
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

// Free drops one reference to t. A new type has one reference. Only a program that
// uses handles or delete callbacks needs to call Free.
//
// Dropping the last reference deletes the attributes of t, newest first, and then
// makes its handle invalid. If a delete callback fails, Free stops there, keeps the
// reference and returns the error.
//
// A freed type still describes its layout, so other types and segments that use it
// keep working. Freeing it again is [ErrFreed]. Freeing a predefined type is
// [ErrArgument].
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

// Name returns the name last given to [Type.SetName]. Before any such call, a
// predefined or basic type has the name that it was made with, and any other type
// has the empty name.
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

// SetName gives t a name for debuggers and logs. The name does not appear in the
// notation or the encoding, and does not affect the signature.
func (t *Type) SetName(name string) error {
	if t.desc() == nil {
		return noType("SetName", "t")
	}
	l := t.d.lock()
	defer l.mu.Unlock()
	l.name = &name
	return nil
}
