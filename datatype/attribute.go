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
	return &Key[V]{onCopy, onDelete}
}

// Set attaches v to t, in place of any value that t has under k. A predefined
// type takes attributes too. A freed one is [ErrFreed].
func (k *Key[V]) Set(t *Type, v V) error { return k.replace("Set", t, &binding[V]{k, v}) }

// Delete removes the value that t has under k, if there is one.
func (k *Key[V]) Delete(t *Type) error { return k.replace("Delete", t, nil) }

// Get returns the value that t has under k, and whether there is one.
func (k *Key[V]) Get(t *Type) (v V, ok bool) {
	if t.view().extra.Load() == nil {
		return v, false
	}
	l := t.d.lock()
	defer l.mu.Unlock()
	if i := k.index(l); i >= 0 {
		return l.attributes[i].(*binding[V]).value, true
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
	if next != nil && l.freed {
		l.mu.Unlock()
		return t.freedError(op)
	}
	var old attribute
	if i := k.index(l); i >= 0 {
		old = l.take(i)
	}
	if next != nil {
		l.attributes = append(l.attributes, next)
	}
	l.mu.Unlock()
	if old == nil {
		return nil
	}
	return old.delete(t.d)
}

func (k *Key[V]) index(l *lifetime) int {
	return slices.IndexFunc(l.attributes, func(a attribute) bool {
		b, ok := a.(*binding[V])
		return ok && b.key == k
	})
}

// take removes and returns attribute i.
func (l *lifetime) take(i int) attribute {
	a := l.attributes[i]
	l.attributes = slices.Delete(l.attributes, i, i+1)
	return a
}

// An attribute is a binding of any value type.
type attribute interface {
	copy(dst, src *desc) error
	delete(from *desc) error
}

type binding[V any] struct {
	key   *Key[V]
	value V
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

func (b *binding[V]) delete(from *desc) error {
	if b.key.onDelete == nil {
		return nil
	}
	if err := b.key.onDelete(from.typ(), b.value); err != nil {
		return fmt.Errorf("deleting an attribute of %s: %w", from.brief(), err)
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
			return errors.Join(err, dst.typ().Free())
		}
	}
	return nil
}
