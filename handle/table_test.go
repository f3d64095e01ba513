package handle

import (
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBuiltins(t *testing.T) {
	table, err := NewTable("a", "b")
	require.NoError(t, err)
	v, err := table.Lookup(2)
	require.NoError(t, err)
	assert.Equal(t, "b", v)
	assert.ErrorIs(t, table.Remove(2), ErrBuiltin)
	assert.ErrorIs(t, table.Remove(3), ErrInvalid)
	assert.Zero(t, table.Live())

	full, err := NewTable(make([]int, MaxBuiltin)...)
	require.NoError(t, err)
	h, err := full.Add(1)
	require.NoError(t, err)
	assert.Equal(t, "1024#1", h.String())
	assert.False(t, h.IsBuiltin())
	assert.False(t, Null.IsBuiltin())
	assert.True(t, MaxBuiltin.IsBuiltin())

	_, err = NewTable(make([]int, MaxBuiltin+1)...)
	assert.ErrorIs(t, err, ErrFull)
}

func TestInvalidHandles(t *testing.T) {
	var empty, used Table[int]
	_, err := used.Add(7)
	require.NoError(t, err)
	for _, table := range []*Table[int]{&empty, &used} {
		for _, h := range []Handle{Null, 1, blockLen, 2*generation + blockLen, generation + blockLen + 1, math.MaxUint64} {
			_, err := table.Lookup(h)
			assert.ErrorIs(t, err, ErrInvalid, h)
			assert.ErrorIs(t, table.Remove(h), ErrInvalid, h)
		}
		for _, index := range []uint32{0, 1, blockLen + 1, math.MaxUint32} {
			_, err := table.LookupIndex(index)
			assert.ErrorIs(t, err, ErrInvalid, index)
		}
	}
}

func TestSlotReuse(t *testing.T) {
	var table Table[string]
	old, _ := table.Add("old")
	require.NoError(t, table.Remove(old))
	next, _ := table.Add("next")
	assert.Equal(t, old.Index(), next.Index())
	assert.Equal(t, old.Generation()+1, next.Generation())

	_, err := table.Lookup(old)
	assert.ErrorIs(t, err, ErrInvalid)
	assert.ErrorIs(t, table.Remove(old), ErrInvalid)
	v, err := table.LookupIndex(old.Index())
	require.NoError(t, err)
	assert.Equal(t, "next", v)
	assert.Equal(t, 1, table.Live())
}

func TestExhaustion(t *testing.T) {
	var table Table[int]
	h, _ := table.Add(0)
	require.NoError(t, table.Remove(h))
	table.free[0] = math.MaxUint32*generation + Handle(h.Index())
	last, _ := table.Add(1)
	require.NoError(t, table.Remove(last))
	next, _ := table.Add(2)
	assert.NotEqual(t, last.Index(), next.Index(), "a slot out of generations is not reused")

	table.used = maxIndex - blockLen + 1
	h, err := table.Add(3)
	assert.ErrorIs(t, err, ErrFull)
	assert.Equal(t, "null", h.String())
}

func TestConcurrentGrowth(t *testing.T) {
	const workers, each = 4, 2 * blockLen
	var table Table[int]
	var wg sync.WaitGroup
	for w := range workers {
		wg.Add(1)
		go func() {
			defer wg.Done()
			kept := make(map[Handle]int)
			for i := range each {
				h, err := table.Add(w*each + i)
				assert.NoError(t, err)
				if i%2 == 0 {
					kept[h] = w*each + i
				} else {
					assert.NoError(t, table.Remove(h))
				}
			}
			for h, want := range kept {
				v, err := table.Lookup(h)
				assert.NoError(t, err)
				assert.Equal(t, want, v)
			}
		}()
	}
	wg.Wait()
	assert.Equal(t, workers*each/2, table.Live())
}

func TestLookupTakesNoLock(t *testing.T) {
	var table Table[int]
	h, _ := table.Add(7)
	table.mu.Lock()
	defer table.mu.Unlock()
	v, err := table.Lookup(h)
	require.NoError(t, err)
	assert.Equal(t, 7, v)
}

func TestNilTableIsEmptyAndHasNoRoom(t *testing.T) {
	var table *Table[int]
	_, err := table.Add(7)
	assert.ErrorIs(t, err, ErrFull)
	_, err = table.Lookup(1)
	assert.ErrorIs(t, err, ErrInvalid)
	_, err = table.LookupIndex(1)
	assert.ErrorIs(t, err, ErrInvalid)
	assert.ErrorIs(t, table.Remove(1), ErrInvalid)
	assert.Zero(t, table.Live())
}
