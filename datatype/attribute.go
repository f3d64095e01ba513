package datatype

import (
	"errors"
	"fmt"
	"slices"
)

// A Key attaches values of type V to types, as MPI's keyvals do. Each *Key is
// a key of its own, safe for concurrent use and garbage-collected. The zero
// Key has no callbacks.
type Key[V any] struct {
	onCopy   func(old *Type, v V) (V, bool, error)
	onDelete func(t *Type, v V) error
	isKeyval bool
}

// NewKey returns a new key. Either callback may be nil.
//
// [Dup] calls onCopy, which returns the value for the new type and whether to
// attach it. With no onCopy the attribute is not passed on.
//
// onDelete is called once for each value that leaves a type: when it is
// replaced or deleted, or on the last Free. The value is gone even if the
// callback fails, and the error is passed on.
//
// Callbacks run on the caller's goroutine with no lock held, so they may use
// the type, its handle and its other attributes.
func NewKey[V any](onCopy func(old *Type, v V) (V, bool, error), onDelete func(t *Type, v V) error) *Key[V] {
	return &Key[V]{onCopy: onCopy, onDelete: onDelete}
}

// NewKeyval is like [NewKey], but deletes in MPI's order: onDelete runs while
// the type still has the old value, and if it fails, the value stays. Set then
// attaches nothing. The last Free stops at that attribute and keeps its
// reference, so it can be tried again.
//
// While onDelete runs, another attempt to replace or delete that value is
// [ErrArgument].
func NewKeyval[V any](onCopy func(old *Type, v V) (V, bool, error), onDelete func(t *Type, v V) error) *Key[V] {
	return &Key[V]{onCopy, onDelete, onDelete != nil}
}

// Set attaches v to t, in place of any value that t has under k. A predefined
// type takes attributes too. A freed one is [ErrFreed].
func (k *Key[V]) Set(t *Type, v V) error { return k.replace("Set", t, &binding[V]{key: k, value: v}) }

// Delete removes the value that t has under k, if there is one.
func (k *Key[V]) Delete(t *Type) error { return k.replace("Delete", t, nil) }

// Get returns the value that t has under k, and whether there is one.
func (k *Key[V]) Get(t *Type) (v V, ok bool) {
	if t.view().extra.Load() == nil {
		return v, false
	}
	l := t.d.lock()
	defer l.mu.Unlock()
	if b := k.find(l); b != nil {
		return b.value, true
	}
	return v, false
}

// replace removes k's attribute from t and attaches next unless that is nil.
func (k *Key[V]) replace(op string, t *Type, next *binding[V]) error {
	switch {
	case k == nil:
		return badArgument(op, "the key is nil")
	case t.desc() == nil:
		return noType(op, "t")
	}
	l := t.d.lock()
	defer l.mu.Unlock()
	old := k.find(l)
	if old != nil && k.isKeyval && (next == nil || !l.freed) {
		if kept, err := old.delete(l, t.d); kept {
			return err
		}
		old = nil
	}
	if next != nil {
		if l.freed {
			return t.freedError(op)
		}
		l.attributes = append(l.attributes, next)
	}
	if old == nil {
		return nil
	}
	_, err := old.delete(l, t.d)
	return err
}

// find returns k's attribute, or nil.
func (k *Key[V]) find(l *lifetime) *binding[V] {
	for _, a := range l.attributes {
		if b, ok := a.(*binding[V]); ok && b.key == k {
			return b
		}
	}
	return nil
}

// An attribute is a binding of any value type.
type attribute interface {
	copy(dst, src *desc) error
	// delete takes the attribute from l, which is d's and locked, unless it
	// reports it kept. It unlocks l while the callback runs.
	delete(l *lifetime, d *desc) (kept bool, err error)
}

type binding[V any] struct {
	key      *Key[V]
	value    V
	deleting bool // a keyval's callback is running; the lifetime's lock guards this
}

func (b *binding[V]) copy(dst, src *desc) error {
	if b.key.onCopy == nil {
		return nil
	}
	v, keep, err := b.key.onCopy(src.typ(), b.value)
	if err != nil {
		return fmt.Errorf("copying an attribute of %s: %w", src.brief(), err)
	}
	if !keep {
		return nil
	}
	return b.key.Set(dst.typ(), v)
}

func (b *binding[V]) delete(l *lifetime, d *desc) (kept bool, err error) {
	remove := func() { l.attributes = slices.DeleteFunc(l.attributes, func(a attribute) bool { return a == b }) }
	switch {
	case !b.key.isKeyval:
		remove()
		return false, b.callDelete(l, d)
	case b.deleting:
		return true, fmt.Errorf("%w: an attribute of %s is already being deleted", ErrArgument, d.brief())
	}
	b.deleting = true
	defer func() { b.deleting = false }()
	if err := b.callDelete(l, d); err != nil {
		return true, err
	}
	remove()
	return false, nil
}

func (b *binding[V]) callDelete(l *lifetime, d *desc) error {
	if b.key.onDelete == nil {
		return nil
	}
	l.mu.Unlock()
	defer l.mu.Lock()
	if err := b.key.onDelete(d.typ(), b.value); err != nil {
		return fmt.Errorf("deleting an attribute of %s: %w", d.brief(), err)
	}
	return nil
}

// copyAttributes runs the copy callbacks for the new type dst. If one fails,
// it frees dst, which deletes the copies made so far.
func copyAttributes(dst, src *desc) error {
	if src.extra.Load() == nil {
		return nil
	}
	l := src.lock()
	attributes := slices.Clone(l.attributes)
	l.mu.Unlock()
	for _, a := range attributes {
		if err := a.copy(dst, src); err != nil {
			return errors.Join(err, discard(dst))
		}
	}
	return nil
}

// discard frees a type that nobody else could free later, so it drops the
// attributes that keyvals would keep.
func discard(d *desc) error {
	l := d.lock()
	defer l.mu.Unlock()
	err := l.retire(d)
	for len(l.attributes) > 0 {
		l.attributes = l.attributes[:len(l.attributes)-1]
		err = errors.Join(err, l.retire(d))
	}
	return err
}
