package handle

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"
)

const (
	// blockLen is the number of slots that a table grows by. The first block
	// is kept for the builtins, so that adding one moves no other index.
	blockLen = 1024
	// maxIndex keeps an index positive as a Fortran INTEGER.
	maxIndex = math.MaxInt32
	// generation is what a handle gains each time its slot is reused.
	generation Handle = 1 << 32
)

// An entry never changes, so one atomic load reads a handle with its value.
type entry[T any] struct {
	handle Handle
	value  T
}

type block[T any] [blockLen]atomic.Pointer[entry[T]]

// A Table maps handles to values. It is safe for concurrent use, and lookups take
// no lock. It must not be copied after first use.
//
// The zero Table is empty and ready to use. A nil *Table is empty too, but nothing
// can be added to it.
type Table[T any] struct {
	blocks atomic.Pointer[[]*block[T]] // only ever appended to

	mu   sync.Mutex // serialises changes
	free []Handle   // the next handle of each vacant slot
	used uint32     // slots ever given out, builtins aside
	live int
}

// NewTable returns a table in which builtins[i] has the handle i+1. Those values
// cannot be removed. If there are more than [MaxBuiltin], the error is [ErrFull].
func NewTable[T any](builtins ...T) (*Table[T], error) {
	if len(builtins) > int(MaxBuiltin) {
		return nil, fmt.Errorf("%w: %d builtins, at most %d fit", ErrFull, len(builtins), int(MaxBuiltin))
	}
	t := new(Table[T])
	for i, v := range builtins {
		t.store(Handle(i+1), v)
	}
	return t, nil
}

// Add stores v and returns its handle, which the table has never given out before.
// It reuses a vacant slot if there is one.
func (t *Table[T]) Add(v T) (Handle, error) {
	if t == nil {
		return Null, fmt.Errorf("%w: the table is nil", ErrFull)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	var h Handle
	switch n := len(t.free); {
	case n > 0:
		h, t.free = t.free[n-1], t.free[:n-1]
	case t.used > maxIndex-blockLen:
		return Null, fmt.Errorf("%w: %d handles are live", ErrFull, t.live)
	default:
		h = generation + Handle(blockLen+t.used)
		t.used++
	}
	t.store(h, v)
	t.live++
	return h, nil
}

// Remove takes the value that h names out of the table. From then on h is
// [ErrInvalid]. A builtin handle cannot be removed, and gives [ErrBuiltin].
func (t *Table[T]) Remove(h Handle) error {
	if t == nil {
		return fmt.Errorf("%w: %v in a nil table", ErrInvalid, h)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, err := t.Lookup(h); err != nil {
		return err
	}
	if h.IsBuiltin() {
		return fmt.Errorf("%w: %v cannot be removed", ErrBuiltin, h)
	}
	t.slot(h.Index()).Store(nil)
	t.live--
	// A slot that has used up its generations stays vacant.
	if h.Generation() < math.MaxUint32 {
		t.free = append(t.free, h+generation)
	}
	return nil
}

// Lookup returns the value that h names, or [ErrInvalid].
func (t *Table[T]) Lookup(h Handle) (T, error) {
	if e := t.load(h.Index()); e != nil && e.handle == h {
		return e.value, nil
	}
	var zero T
	return zero, fmt.Errorf("%w: %v", ErrInvalid, h)
}

// LookupIndex returns the value that is now in a slot, or [ErrInvalid] if the slot
// is vacant. An index has no generation, so after the slot has been reused, an old
// index finds the new value.
func (t *Table[T]) LookupIndex(index uint32) (T, error) {
	if e := t.load(index); e != nil {
		return e.value, nil
	}
	var zero T
	return zero, fmt.Errorf("%w: index %d", ErrInvalid, index)
}

// Live returns the number of handles added and not yet removed. Builtins do
// not count.
func (t *Table[T]) Live() int {
	if t == nil {
		return 0
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.live
}

// slot returns nil for an index that the table has not grown to.
func (t *Table[T]) slot(index uint32) *atomic.Pointer[entry[T]] {
	if t == nil {
		return nil
	}
	blocks := t.blocks.Load()
	if blocks == nil || int(index/blockLen) >= len(*blocks) {
		return nil
	}
	return &(*blocks)[index/blockLen][index%blockLen]
}

func (t *Table[T]) load(index uint32) *entry[T] {
	if s := t.slot(index); s != nil {
		return s.Load()
	}
	return nil
}

// store fills the slot of h, growing the table to reach it. Appending in place
// is safe, since readers never look past the length that they loaded.
func (t *Table[T]) store(h Handle, v T) {
	for t.slot(h.Index()) == nil {
		var blocks []*block[T]
		if old := t.blocks.Load(); old != nil {
			blocks = *old
		}
		blocks = append(blocks, new(block[T]))
		t.blocks.Store(&blocks)
	}
	t.slot(h.Index()).Store(&entry[T]{h, v})
}
