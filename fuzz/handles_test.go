package fuzz

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/handle"
)

// FuzzHandles runs a script of operations on references, handles, names and
// attributes against a model.
func FuzzHandles(f *testing.F) {
	for input := range inputs(30) {
		f.Add(input[:100])
	}
	f.Fuzz(checkHandles)
}

func TestHandlesFollowTheModel(t *testing.T) {
	for input := range inputs(300) {
		checkHandles(t, input)
	}
}

// A registry is the model of some types' lifetimes.
type registry struct {
	t *testing.T
	*source
	objects []*object
	issued  map[handle.Handle]*object // for good, also once retired
	keys    [4]*datatype.Key[int]
	live    int // handles, those of other tests included
	values  int // made so far; each attribute value is new

	releasing bool    // no callback fails any more
	got, want []event // the callbacks of the current step
	log       []string
}

type object struct {
	*datatype.Type
	refs       int // 0 once freed
	handle     handle.Handle
	name       string
	attributes []attribute // oldest first
}

type attribute struct{ key, value int }

// An event is one call of a callback.
type event struct {
	deleted bool // or else copied
	attribute
}

// Key 0 has no callbacks, and key 1 only deletes. Whether the others pass a
// value on, and whether a callback fails, depends on the value.
func (a attribute) hasCopy() bool     { return a.key >= 2 }
func (a attribute) isKept() bool      { return a.key == 2 || a.value%2 == 0 }
func (a attribute) copyFails() bool   { return a.value%7 == 0 }
func (a attribute) hasDelete() bool   { return a.key >= 1 }
func (a attribute) deleteFails() bool { return a.hasDelete() && a.value%5 == 0 }
func (a attribute) copied() attribute { return attribute{a.key, a.value + 1001} }

func checkHandles(t *testing.T, script []byte) {
	r := &registry{t: t, source: &source{script}, issued: map[handle.Handle]*object{}, live: datatype.LiveHandles()}
	r.makeKeys()
	r.objects = []*object{{Type: datatype.Float64, refs: 1, name: "float64"}}
	defer r.release()
	steps := []func(*object){
		r.derive, r.derive, r.dup, r.dup, r.retain, r.free, r.free, r.ask, r.ask, r.rename, r.set, r.set, r.set, r.unset, r.forge,
	}
	explained(t, func() string { return strings.Join(r.log, "\n") }, func() {
		for i := 0; i < 100 && len(r.data) > 0; i++ {
			n := len(r.objects) - 1 - r.intn(min(len(r.objects), 6))
			step := r.intn(len(steps))
			r.log = append(r.log, fmt.Sprintf("step %d on object %d, %v", step, n, r.objects[n].Type))
			steps[step](r.objects[n])
			requireItems(t, r.want, r.got)
			r.got, r.want = nil, nil
			r.verify(r.objects[n])
			require.Equal(t, r.live, datatype.LiveHandles(), "LiveHandles")
		}
		for _, o := range r.objects {
			r.verify(o)
		}
	})
}

func (r *registry) makeKeys() {
	r.keys[0] = new(datatype.Key[int])
	for key := 1; key < len(r.keys); key++ {
		onCopy := func(old *datatype.Type, value int) (int, bool, error) {
			a := attribute{key, value}
			r.got = append(r.got, event{false, a})
			held, _ := r.keys[key].Get(old)
			require.Equal(r.t, value, held, "the old type's value during Dup")
			return a.copied().value, a.isKept(), errorIf(a.copyFails(), errBroken)
		}
		if !(attribute{key: key}).hasCopy() {
			onCopy = nil
		}
		r.keys[key] = datatype.NewKey(onCopy, func(typ *datatype.Type, value int) error {
			a := attribute{key, value}
			r.got = append(r.got, event{true, a})
			if i := slices.IndexFunc(r.objects, func(o *object) bool { return o.Type == typ }); i >= 0 && r.objects[i].handle != handle.Null {
				found, err := datatype.Lookup(r.objects[i].handle)
				require.NoError(r.t, err, "the handle during a delete callback")
				require.Same(r.t, typ, found)
			}
			return errorIf(a.deleteFails() && !r.releasing, errBroken)
		})
	}
}

// release leaves nothing behind for the next input.
func (r *registry) release() {
	r.releasing = true
	for _, key := range r.keys {
		_ = key.Delete(datatype.Float64)
	}
	for _, o := range r.objects[1:] {
		for range o.refs {
			_ = o.Free()
		}
	}
}

// verify compares all that can be asked of o without changing it.
func (r *registry) verify(o *object) {
	require.Equal(r.t, o.name, o.Name())
	var want, got [len(r.keys)]int
	for _, a := range o.attributes {
		want[a.key] = a.value
	}
	for i, key := range r.keys {
		var ok bool
		got[i], ok = key.Get(o.Type)
		require.True(r.t, ok == (got[i] != 0), "Get gives %d, %v", got[i], ok)
	}
	require.Equal(r.t, want, got, "attributes")
	if o.handle != handle.Null {
		r.lookUp(o.handle)
	}
}

// lookUp tries a handle that is derived from one of the registry's own.
func (r *registry) lookUp(h handle.Handle) {
	found, err := datatype.Lookup(h)
	if o := r.issued[h]; o != nil && o.refs > 0 {
		require.NoError(r.t, err)
		require.Same(r.t, o.Type, found)
		found, err = datatype.LookupIndex(h.Index())
		require.NoError(r.t, err)
		require.Same(r.t, o.Type, found)
		return
	}
	require.ErrorIs(r.t, err, handle.ErrInvalid, "handle %v", h)
	require.Nil(r.t, found)
}

// forge tries another generation of o's slot.
func (r *registry) forge(o *object) {
	if o.handle != handle.Null {
		r.lookUp(o.handle + handle.Handle(r.signed(r.between(1, 3)))<<32)
	}
}

// derive builds on o, which may have been freed, and adds no reference to it.
func (r *registry) derive(o *object) {
	typ, err := datatype.Contiguous(1, o.Type)
	require.NoError(r.t, err)
	require.Equal(r.t, 8, typ.Size())
	r.objects = append(r.objects, &object{Type: typ, refs: 1})
}

// expectDeleted expects the delete callbacks of attributes, newest first, and
// returns the error that they give.
func (r *registry) expectDeleted(attributes ...attribute) error {
	for _, a := range slices.Backward(attributes) {
		if a.hasDelete() {
			r.want = append(r.want, event{true, a})
		}
	}
	return errorIf(slices.ContainsFunc(attributes, attribute.deleteFails), errBroken)
}

func (r *registry) dup(o *object) {
	typ, err := datatype.Dup(o.Type)
	var copies []attribute
	for _, a := range o.attributes {
		if !a.hasCopy() {
			continue
		}
		if r.want = append(r.want, event{false, a}); a.copyFails() {
			_ = r.expectDeleted(copies...) // the same error again, at most
			require.ErrorIs(r.t, err, errBroken)
			require.Nil(r.t, typ)
			return
		}
		if a.isKept() {
			copies = append(copies, a.copied())
		}
	}
	require.NoError(r.t, err)
	require.Equal(r.t, o.IsCommitted(), typ.IsCommitted())
	r.objects = append(r.objects, &object{Type: typ, refs: 1, attributes: copies})
}

func (r *registry) retain(o *object) {
	requireOutcome(r.t, errorIf(o.refs == 0, datatype.ErrFreed), o.Retain())
	if o.refs > 0 {
		o.refs++
	}
}

func (r *registry) free(o *object) {
	var want error
	switch err := o.Free(); {
	case o.IsPredefined():
		requireOutcome(r.t, datatype.ErrArgument, err)
	case o.refs == 0:
		requireOutcome(r.t, datatype.ErrFreed, err)
	default:
		for o.refs == 1 && len(o.attributes) > 0 && want == nil {
			want = r.remove(o, o.attributes[len(o.attributes)-1].key)
		}
		if want == nil {
			o.refs--
		}
		if o.refs == 0 && o.handle != handle.Null {
			r.live--
		}
		requireOutcome(r.t, want, err)
	}
}

func (r *registry) ask(o *object) {
	switch h := o.Handle(); {
	case o.refs == 0:
		require.Equal(r.t, handle.Null, h)
	case o.handle != handle.Null:
		require.Equal(r.t, o.handle, h)
	default:
		require.NotEqual(r.t, handle.Null, h)
		require.Equal(r.t, o.IsPredefined(), h.IsBuiltin())
		require.Nil(r.t, r.issued[h], "handle %v was issued before", h)
		if o.handle, r.issued[h] = h, o; !o.IsPredefined() {
			r.live++
		}
	}
}

func (r *registry) rename(o *object) {
	if !o.IsPredefined() { // whose name is the whole process's
		o.name = pick(r.source, "", "halo", "float64")
		require.NoError(r.t, o.SetName(o.name))
	}
}

// remove takes the attribute under key from the model, unless its delete callback
// fails. It returns the error to expect.
func (r *registry) remove(o *object, key int) error {
	i := slices.IndexFunc(o.attributes, func(a attribute) bool { return a.key == key })
	if i < 0 {
		return nil
	}
	err := r.expectDeleted(o.attributes[i])
	if err == nil {
		o.attributes = slices.Delete(o.attributes, i, i+1)
	}
	return err
}

func (r *registry) set(o *object) {
	r.values++
	a := attribute{r.intn(len(r.keys)), r.values}
	err := r.keys[a.key].Set(o.Type, a.value)
	if o.refs == 0 {
		requireOutcome(r.t, datatype.ErrFreed, err)
		return
	}
	requireOutcome(r.t, r.remove(o, a.key), err)
	if err == nil {
		o.attributes = append(o.attributes, a)
	}
}

func (r *registry) unset(o *object) {
	key := r.intn(len(r.keys))
	err := r.keys[key].Delete(o.Type)
	requireOutcome(r.t, r.remove(o, key), err)
}
