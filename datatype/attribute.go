package datatype

import (
	"errors"
	"fmt"
)

// A Key attaches values of type V to types, as MPI's keyvals do. Such a value is
// called an attribute. Attributes are meant for bindings to other languages.
//
// Two keys are the same only if their pointers are equal. A Key is safe for
// concurrent use and needs no freeing. The zero Key has no callbacks.
type Key[V any] struct {
	onCopy   func(old *Type, v V) (V, bool, error)
	onDelete func(t *Type, v V) error
}

// NewKey returns a new key, as MPI_Type_create_keyval does. Either callback may
// be nil.
//
// [Dup] calls onCopy, which returns the value for the new type and whether to
// attach it. If onCopy is nil, the new type does not get the attribute.
//
// onDelete is called before a value is removed from a type, by [Key.Set],
// [Key.Delete] or the last [Type.Free]. If onDelete fails, the value stays and
// the call returns the error: Set attaches nothing, and Free keeps its
// reference, so either can be tried again.
//
// Callbacks run on the caller's goroutine with no lock held, so they may use the
// type, its handle and its other attributes. While onDelete runs, any other
// attempt to replace or delete the same value fails with [ErrArgument].
func NewKey[V any](onCopy func(old *Type, v V) (V, bool, error), onDelete func(t *Type, v V) error) *Key[V] {
	return &Key[V]{onCopy, onDelete}
}

// Set attaches v to t, in place of any value that t has under k. Predefined
// types take attributes too. If t has been freed, the error is [ErrFreed].
func (k *Key[V]) Set(t *Type, v V) error {
	if err := k.check("Set", t); err != nil {
		return err
	}
	l := t.d.lock()
	defer l.mu.Unlock()
	if old := l.attributes.byKey[k]; old != nil && !l.freed {
		if err := l.deleteAttribute(t.d, old); err != nil {
			return err
		}
	}
	if l.freed { // possibly by the callback
		return t.freedError("Set")
	}
	l.attributes.add(&attribute{key: k, value: &v})
	return nil
}

// Delete removes the value that t has under k, if there is one.
func (k *Key[V]) Delete(t *Type) error {
	if err := k.check("Delete", t); err != nil {
		return err
	}
	l := t.d.lock()
	defer l.mu.Unlock()
	if old := l.attributes.byKey[k]; old != nil {
		return l.deleteAttribute(t.d, old)
	}
	return nil
}

// Get returns the value that t has under k, and whether there is one.
func (k *Key[V]) Get(t *Type) (v V, ok bool) {
	if t.view().extra.Load() == nil {
		return v, false
	}
	l := t.d.lock()
	defer l.mu.Unlock()
	if a := l.attributes.byKey[k]; a != nil {
		return k.valueOf(a), true
	}
	return v, false
}

func (k *Key[V]) check(op string, t *Type) error {
	switch {
	case k == nil:
		return badArgument(op, "the key is nil")
	case t.desc() == nil:
		return noType(op, "t")
	}
	return nil
}

func (k *Key[V]) valueOf(a *attribute) V { return *a.value.(*V) }

// An anyKey is a *Key[V] of any V.
type anyKey interface {
	// callCopy passes a, an attribute of src, on to dst if the key's onCopy says so.
	callCopy(dst, src *desc, a *attribute) error
	// callDelete runs the key's onDelete for a, an attribute of d. The lifetime l
	// of d is locked on entry and on return, and unlocked while the callback runs.
	callDelete(l *lifetime, d *desc, a *attribute) error
}

func (k *Key[V]) callCopy(dst, src *desc, a *attribute) error {
	if k.onCopy == nil {
		return nil
	}
	v, keep, err := k.onCopy(src.typ(), k.valueOf(a))
	if err != nil {
		return fmt.Errorf("copying an attribute of %s: %w", src.brief(), err)
	}
	if !keep {
		return nil
	}
	return k.Set(dst.typ(), v)
}

func (k *Key[V]) callDelete(l *lifetime, d *desc, a *attribute) error {
	if k.onDelete == nil {
		return nil
	}
	l.mu.Unlock()
	defer l.mu.Lock()
	if err := k.onDelete(d.typ(), k.valueOf(a)); err != nil {
		return fmt.Errorf("deleting an attribute of %s: %w", d.brief(), err)
	}
	return nil
}

// An attribute is one value on one type. Its key and value never change, and the
// lock of the type's lifetime guards the other fields.
type attribute struct {
	key          anyKey
	value        any  // a *V, where key is a *Key[V]
	deleting     bool // the key's onDelete is running
	older, newer *attribute
}

// attributeSet holds the attributes of one type, in the order in which they were
// set. Finding, adding and removing one take constant time.
type attributeSet struct {
	byKey  map[anyKey]*attribute
	newest *attribute
}

func (s *attributeSet) add(a *attribute) {
	if s.byKey == nil {
		s.byKey = make(map[anyKey]*attribute)
	}
	if a.older = s.newest; a.older != nil {
		a.older.newer = a
	}
	s.byKey[a.key], s.newest = a, a
}

func (s *attributeSet) remove(a *attribute) {
	if a.older != nil {
		a.older.newer = a.newer
	}
	if a.newer != nil {
		a.newer.older = a.older
	} else {
		s.newest = a.older
	}
	delete(s.byKey, a.key)
}

// oldestFirst returns the attributes in a new slice.
func (s *attributeSet) oldestFirst() []*attribute {
	all := make([]*attribute, len(s.byKey))
	for i, a := len(all)-1, s.newest; a != nil; i, a = i-1, a.older {
		all[i] = a
	}
	return all
}

// deleteAttribute runs the delete callback of a, and removes a unless that fails.
// l is the lifetime of d, and is locked.
func (l *lifetime) deleteAttribute(d *desc, a *attribute) error {
	if a.deleting {
		return fmt.Errorf("%w: an attribute of %s is already being deleted", ErrArgument, d.brief())
	}
	a.deleting = true
	defer func() { a.deleting = false }()
	if err := a.key.callDelete(l, d, a); err != nil {
		return err
	}
	l.attributes.remove(a)
	return nil
}

// copyAttributes runs the copy callbacks for the new type dst. If one fails, it
// frees dst, which deletes the copies made so far.
func copyAttributes(dst, src *desc) error {
	if src.extra.Load() == nil {
		return nil
	}
	l := src.lock()
	attributes := l.attributes.oldestFirst()
	l.mu.Unlock()
	for _, a := range attributes {
		if err := a.key.callCopy(dst, src, a); err != nil {
			return errors.Join(err, discard(dst))
		}
	}
	return nil
}

// discard frees a type that the user never received. Nobody could try again
// later, so it also removes the attributes whose delete callbacks fail.
func discard(d *desc) error {
	l := d.lock()
	defer l.mu.Unlock()
	errs := []error{l.retire(d)}
	for l.attributes.newest != nil && !l.attributes.newest.deleting {
		l.attributes.remove(l.attributes.newest)
		errs = append(errs, l.retire(d))
	}
	return errors.Join(errs...)
}
