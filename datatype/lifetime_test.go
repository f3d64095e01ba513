package datatype

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/handle"
)

func TestLifetime(t *testing.T) {
	live := LiveHandles()
	typ := Must(Contiguous(2, Int32))
	user := Must(Dup(typ))
	assert.Equal(t, live, LiveHandles(), "no slot until a handle is asked for")
	h := typ.Handle()
	assert.Equal(t, h, typ.Handle())
	assert.Equal(t, live+1, LiveHandles())

	require.NoError(t, typ.Retain())
	require.NoError(t, typ.Free())
	assert.Same(t, typ, Must(Lookup(h)))
	assert.Same(t, typ, Must(LookupIndex(h.Index())))
	require.NoError(t, typ.Free())
	assert.Equal(t, live, LiveHandles())
	assert.Equal(t, handle.Null, typ.Handle())
	assert.ErrorIs(t, typ.Free(), ErrFreed)
	assert.ErrorIs(t, typ.Retain(), ErrFreed)
	assert.ErrorIs(t, errOf(LookupIndex(h.Index())), handle.ErrInvalid)

	assert.Equal(t, h.Index(), user.Handle().Index())
	assert.ErrorIs(t, errOf(Lookup(h)), handle.ErrInvalid)
	assert.Equal(t, 8, user.Loop().Size())
	assert.Equal(t, 8, Must(Dup(typ)).Size())
	require.NoError(t, user.Free())

	assert.NoError(t, Int32.Retain())
	assert.ErrorIs(t, Int32.Free(), ErrArgument)
}

func TestNames(t *testing.T) {
	typ := Must(NewBasic("rgb", 3, 1))
	assert.Equal(t, "rgb", typ.Name())
	require.NoError(t, typ.SetName("pixel"))
	assert.Equal(t, "pixel", typ.Name())
	assert.Equal(t, `basic("rgb", 3, 1)`, typ.String())
	assert.Empty(t, Must(Dup(typ)).Name())
	require.NoError(t, typ.SetName(""))
	assert.Empty(t, typ.Name())
}

func TestAttributes(t *testing.T) {
	var deleted []int
	newKey := func() *Key[int] {
		return NewKey(
			func(_ *Type, v int) (int, bool, error) { return v + 100, v%2 == 0, nil },
			func(typ *Type, v int) error {
				deleted = append(deleted, v)
				return errOf(Lookup(typ.Handle()))
			})
	}
	a, b, plain := newKey(), newKey(), new(Key[string])
	typ := Must(Contiguous(2, Int32))
	require.NoError(t, errors.Join(a.Set(typ, 1), a.Set(typ, 2), b.Set(typ, 3), plain.Set(typ, "x")))
	assert.Equal(t, []int{1}, deleted)

	dup := Must(Dup(typ))
	v, hasA := a.Get(dup)
	_, hasB := b.Get(dup)
	_, hasPlain := plain.Get(dup)
	assert.Equal(t, []any{102, true, false, false}, []any{v, hasA, hasB, hasPlain})
	require.NoError(t, errors.Join(a.Delete(dup), a.Delete(dup), dup.Free()))
	assert.Equal(t, []int{1, 102}, deleted)

	require.NoError(t, errors.Join(typ.Retain(), typ.Free()))
	assert.Len(t, deleted, 2)
	require.NoError(t, typ.Free())
	assert.Equal(t, []int{1, 102, 3, 2}, deleted)
	assert.Equal(t, handle.Null, typ.Handle())
	_, hasPlain = plain.Get(typ)
	assert.False(t, hasPlain)
	assert.ErrorIs(t, a.Set(typ, 4), ErrFreed)
	assert.ErrorIs(t, (*Key[int])(nil).Set(dup, 4), ErrArgument)
}

func TestAttributeErrors(t *testing.T) {
	errCopy, errDelete := errors.New("no copy"), errors.New("no delete")
	var deleted []string
	key := func(copyErr error) *Key[string] {
		return NewKey(
			func(_ *Type, v string) (string, bool, error) { return v + "'", true, copyErr },
			func(_ *Type, v string) error { deleted = append(deleted, v); return errDelete })
	}
	typ := Must(Contiguous(2, Int32))
	require.NoError(t, errors.Join(key(nil).Set(typ, "a"), key(errCopy).Set(typ, "b")))
	assert.ErrorIs(t, errOf(Dup(typ)), errCopy)
	assert.Equal(t, []string{"a'"}, deleted)

	assert.ErrorIs(t, typ.Free(), errDelete)
	assert.Equal(t, []string{"a'", "b"}, deleted)
	assert.NoError(t, typ.Retain(), "the type is not freed")
}

func TestOnlyDupCopiesAttributes(t *testing.T) {
	errCopy := errors.New("copied")
	key := NewKey(func(*Type, int) (int, bool, error) { return 0, false, errCopy }, nil)
	require.NoError(t, key.Set(BFloat16, 1))
	assert.ErrorIs(t, errOf(Dup(BFloat16)), errCopy)
	assert.NoError(t, errOf(Parse("dup(bfloat16)")))
	require.NoError(t, key.Delete(BFloat16))
}

func TestConcurrentUse(t *testing.T) {
	const workers = 8
	live := LiveHandles()
	var deletes atomic.Int32
	shared := new(Key[int])
	typ := nest(5, Int32, doubled)
	for range workers - 1 {
		require.NoError(t, typ.Retain())
	}
	var wg sync.WaitGroup
	var seen [workers][4]any
	for w := range workers {
		wg.Add(1)
		go func() {
			defer wg.Done()
			seen[w] = [4]any{typ.compiled(), typ.compiled().Layout(), typ.Signature(), typ.Handle()}
			own := NewKey(nil, func(*Type, int) error { deletes.Add(1); return nil })
			assert.NoError(t, errors.Join(own.Set(typ, w), shared.Set(typ, w), typ.SetName(typ.Name()+"x"), typ.Free()))
		}()
	}
	wg.Wait()
	for _, s := range seen {
		assert.True(t, s == seen[0])
	}
	assert.EqualValues(t, workers, deletes.Load())
	assert.Equal(t, live, LiveHandles())
}

func TestRevive(t *testing.T) {
	live, key := LiveHandles(), new(Key[int])
	for _, hadHandle := range []bool{false, true} {
		typ, old := Must(Contiguous(2, Int32)), handle.Null
		if hadHandle {
			old = typ.Handle()
			require.NoError(t, errors.Join(key.Set(typ, 1), typ.Revive(), typ.Free()))
			assert.Equal(t, old, typ.Handle(), "a live type is only retained")
		}
		require.NoError(t, errors.Join(typ.Free(), typ.Revive()))
		assert.Same(t, typ, Must(Lookup(typ.Handle())))
		assert.ErrorIs(t, errOf(Lookup(old)), handle.ErrInvalid)
		_, ok := key.Get(typ)
		assert.False(t, ok)
		require.NoError(t, typ.Free())
		assert.ErrorIs(t, typ.Free(), ErrFreed)
	}

	typ := Must(Contiguous(2, Int32))
	h, reviver := typ.Handle(), NewKey(nil, func(typ *Type, _ int) error { return typ.Revive() })
	require.NoError(t, errors.Join(reviver.Set(typ, 1), typ.Free()))
	assert.Same(t, typ, Must(Lookup(h)), "revived during its last Free")
	require.NoError(t, typ.Free())
	assert.Equal(t, live, LiveHandles())
}

func TestKeyKeepsWhatItCannotDelete(t *testing.T) {
	live, errBusy := LiveHandles(), errors.New("busy")
	var key *Key[int]
	var failure error
	var seen []int
	key = NewKey(nil, func(typ *Type, v int) error {
		held, _ := key.Get(typ)
		assert.Equal(t, v, held)
		assert.ErrorIs(t, key.Delete(typ), ErrArgument)
		assert.Error(t, key.Set(typ, -1))
		seen = append(seen, v)
		return failure
	})
	typ, older, newer := Must(Contiguous(2, Int32)), new(Key[int]), new(Key[int])
	h := typ.Handle()
	require.NoError(t, errors.Join(older.Set(typ, 10), key.Set(typ, 1), key.Set(typ, 2), newer.Set(typ, 20)))

	failure = errBusy
	for _, err := range []error{key.Set(typ, 3), key.Delete(typ), typ.Free()} {
		assert.ErrorIs(t, err, errBusy)
	}
	for key, want := range map[*Key[int]]int{older: 10, key: 2, newer: 0} {
		got, _ := key.Get(Must(Lookup(h)))
		assert.Equal(t, want, got)
	}

	failure = nil
	require.NoError(t, errors.Join(key.Delete(typ), key.Set(typ, 4), typ.Free()))
	assert.Equal(t, []int{1, 2, 2, 2, 2, 4}, seen)
	assert.ErrorIs(t, typ.Free(), ErrFreed)
	assert.Equal(t, live, LiveHandles())
}

func TestFailedDupLeavesNoHandle(t *testing.T) {
	live, errCopy, deletes := LiveHandles(), errors.New("no copy"), 0
	typ := Must(Contiguous(2, Int32))
	for _, copyErr := range []error{nil, nil, errCopy} {
		key := NewKey(
			func(*Type, int) (int, bool, error) { return 0, true, copyErr },
			func(typ *Type, _ int) error { deletes++; return errors.New(typ.Handle().String()) })
		require.NoError(t, key.Set(typ, 1))
	}
	assert.ErrorIs(t, errOf(Dup(typ)), errCopy)
	assert.Equal(t, 2, deletes)
	assert.Equal(t, live, LiveHandles())
}

func TestPanicInCallbackLeavesTypeUsable(t *testing.T) {
	typ, calls := Must(Contiguous(2, Int32)), 0
	key := NewKey(nil, func(*Type, int) error {
		if calls++; calls == 1 {
			panic("once")
		}
		return nil
	})
	require.NoError(t, key.Set(typ, 1))
	assert.PanicsWithValue(t, "once", func() { _ = key.Delete(typ) })
	assert.NoError(t, typ.Free())
	assert.Equal(t, 2, calls)
}

// Searching a list for each of these attributes would take minutes.
func TestManyAttributesKeepTheirOrder(t *testing.T) {
	const n = 100_000
	var deleted, want []int
	typ, keys := Must(Contiguous(2, Int32)), make([]*Key[int], n)
	var err error
	for i := range keys {
		keys[i] = NewKey(
			func(_ *Type, v int) (int, bool, error) { return v, true, nil },
			func(_ *Type, v int) error { deleted = append(deleted, v); return nil })
		err = errors.Join(err, keys[i].Set(typ, i))
	}
	for i, key := range keys {
		if v, _ := key.Get(typ); v%3 == 0 {
			err = errors.Join(err, key.Delete(typ))
		} else {
			want = append(want, i)
		}
	}
	deleted = nil
	require.NoError(t, errors.Join(err, Must(Dup(typ)).Free()))
	slices.Reverse(want)
	assert.True(t, slices.Equal(want, deleted))
}
