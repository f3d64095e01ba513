//go:build linux || darwin

package segment_test

// These tests hold every operation to the promise that it touches no page that
// is without data, by making all such pages inaccessible.

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"slices"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/internal/ptr"
	"github.com/ddt/ddt/internal/testrig/guard"
	"github.com/ddt/ddt/internal/testrig/sweep"
	"github.com/ddt/ddt/segment"
)

var pageSize = os.Getpagesize()

// bind returns the segment of an MPI call's buffer, which is nil for MPI_BOTTOM.
func bind(buffer unsafe.Pointer, count int, t *datatype.Type) (*segment.Segment, error) {
	lo, hi, err := t.TrueSpan(count)
	if err != nil {
		return nil, err
	}
	span := unsafe.Slice((*byte)(unsafe.Add(buffer, lo)), hi-lo)
	return segment.NewAt(span, -lo, count, t)
}

func TestForeignMemoryAndAbsoluteAddresses(t *testing.T) {
	a, b := guard.New(t, 1).Flush(3, true), guard.New(t, 1).Flush(4, false)
	copy(a, "abc")
	copy(b, "defg")
	pack := func(buffer unsafe.Pointer, count int, typ *datatype.Type) string {
		s, err := bind(buffer, count, typ)
		require.NoError(t, err)
		packed, err := io.ReadAll(s)
		require.NoError(t, err)
		return string(packed)
	}
	assert.Equal(t, "gfe", pack(unsafe.Pointer(&b[3]), 3, parseType(t, "resized(byte, 0, -1)")))
	assert.Empty(t, pack(nil, 0, datatype.Byte))

	addresses := []int{int(uintptr(unsafe.Pointer(&a[0]))), int(uintptr(unsafe.Pointer(&b[0])))}
	if addresses[0]^addresses[1] < 0 {
		t.Skip("the two mappings lie in different halves of a 32-bit address space")
	}
	ptr.Forget(a) // the two are now parts of one buffer
	ptr.Forget(b)
	assert.Equal(t, "abcdefg", pack(nil, 1, datatype.Must(datatype.HIndexed([]int{3, 4}, addresses, datatype.Byte))))
}

// spreadOut returns a type and count whose items lie whole pages apart, so that
// all of them can touch an empty page at once.
func spreadOut(rng *rand.Rand) (*datatype.Type, int) {
	must := datatype.Must
	item := fuzz.Generate(randomBytes(rng.IntN(256)))
	if _, overlaps, _ := item.Overlap(1); rng.IntN(3) > 0 || overlaps {
		item = []*datatype.Type{datatype.Uint8, datatype.Int16, datatype.Float32, datatype.Float64, datatype.Complex128}[rng.IntN(5)]
		switch n := 1 + rng.IntN(2<<rng.IntN(7)); rng.IntN(4) {
		case 0:
			item = must(datatype.Contiguous(n, item))
		case 1:
			item = must(datatype.Vector(n, 1+rng.IntN(3), 3+rng.IntN(3), item))
		case 2:
			item = must(datatype.Struct(datatype.Field{Count: 1, Type: datatype.Int16}, datatype.Field{Count: n, Offset: 8, Type: item}))
		}
	}
	item = must(datatype.Resized(item, item.TrueLB(), item.TrueExtent()))
	cols := 1 + rng.IntN(max(1, min(40, 4096/(1+item.Extent()))))
	pitch := (cols*item.Extent()/pageSize + 2) * pageSize
	rows := 1 + rng.IntN(max(1, min(70, 1<<20/pitch, 1<<16/(1+cols*item.Size()))))
	starts, lengths := rng.Perm(rows + 3)[:rows], make([]int, rows)
	for i := range starts {
		starts[i], lengths[i] = starts[i]*pitch, 1+rng.IntN(cols)
	}

	switch rng.IntN(8) {
	case 0:
		return must(datatype.Resized(item, 0, pitch)), rows
	case 1:
		return must(datatype.HVector(rows, 1, -pitch, item)), 1
	case 2:
		return must(datatype.HVector(rows, cols, pitch, item)), 1
	case 3: // a transpose
		return must(datatype.Resized(must(datatype.HVector(rows, 1, pitch, item)), 0, item.Extent())), cols
	case 4:
		return must(datatype.HIndexedBlock(1, starts, item)), 1
	case 5: // ragged at the end
		return must(datatype.HIndexed(lengths, starts, item)), 1
	case 6: // ragged at the start
		for i := range starts {
			starts[i] -= lengths[i] * item.Extent()
		}
		return must(datatype.HIndexed(lengths, starts, item)), 1
	}
	return must(datatype.Struct(
		datatype.Field{Count: cols, Type: item},
		datatype.Field{Count: 1, Offset: -pitch - pageSize, Type: must(datatype.HVector(rows, 1, -pitch, datatype.Int32))},
	)), 1
}

// A pagedMessage has accessible memory only on the pages that hold its data.
type pagedMessage struct {
	*segment.Segment
	memory  []byte // from displacement 0 on, or nil if some data lies below
	offsets []int  // of each stream byte, in arena
	arena   guard.Arena
}

// newPagedMessage puts the lowest or the highest byte at the edge of its page.
func newPagedMessage(t *testing.T, typ *datatype.Type, count int, all *fuzz.Map, upper bool) *pagedMessage {
	m := &pagedMessage{offsets: all.Offsets(), arena: guard.New(t, all.TrueExtent())}
	origin := -all.TrueLB()
	if upper {
		origin += len(m.arena) - all.TrueExtent()
	}
	used, values := make([]bool, len(m.arena)/pageSize), randomBytes(len(m.offsets))
	for i := range m.offsets {
		m.offsets[i] += origin
		m.arena[m.offsets[i]], used[m.offsets[i]/pageSize] = values[i], true
	}
	for page := range used {
		if !used[page] {
			require.NoError(t, syscall.Mprotect(m.arena[page*pageSize:][:pageSize], syscall.PROT_NONE))
		}
	}
	if origin >= 0 && all.TrueLB() >= 0 {
		m.memory = m.arena[origin:]
	}
	var err error
	m.Segment, err = segment.NewAt([]byte(m.arena), origin, count, typ)
	require.NoError(t, err)
	return m
}

// rebind describes the same stream by an index list or as rows, or leaves it.
func (m *pagedMessage) rebind(t *testing.T, rng *rand.Rand, typ *datatype.Type, count int) {
	if m.memory == nil {
		return
	}
	indexes, rows := make([]int, count), make([][]byte, count)
	for i := range count {
		indexes[i], rows[i] = i, m.memory[i*typ.Extent():]
	}
	switch rng.IntN(4) {
	case 0:
		require.NoError(t, segment.ResetIndexed(m.Segment, m.memory, indexes, typ))
	case 1:
		require.NoError(t, segment.ResetRows(m.Segment, rows, 1, typ))
	}
}

func (m *pagedMessage) stream() []byte {
	stream := make([]byte, len(m.offsets))
	for i, at := range m.offsets {
		stream[i] = m.arena[at]
	}
	return stream
}

func TestNoPageWithoutDataIsTouched(t *testing.T) {
	cases := sweep.Cases(40, 300)
	onEachTier(t, func(t *testing.T) {
		for seed := range cases {
			t.Run("", func(t *testing.T) {
				rng := rand.New(rand.NewPCG(uint64(seed), 0))
				typ, count := spreadOut(rng)
				if typ.Size() == 0 {
					return
				}
				defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
				for _, upper := range []bool{false, true} {
					require.NotPanics(t, func() { useEveryOperation(t, rng, typ, count, upper) }, "%d of %v", count, typ)
				}
			})
		}
	})
}

func useEveryOperation(t *testing.T, rng *rand.Rand, typ *datatype.Type, count int, upper bool) {
	one, err := fuzz.Expand(typ)
	require.NoError(t, err)
	all, err := one.Repeat(count)
	require.NoError(t, err)
	m, other := newPagedMessage(t, typ, count, all, upper), newPagedMessage(t, typ, count, all, !upper)
	m.rebind(t, rng, typ, count)
	want, got := m.stream(), make([]byte, len(m.offsets))
	packed := func(_ int, err error) {
		require.NoError(t, err)
		require.True(t, bytes.Equal(want, got))
		clear(got)
	}

	if m.memory != nil {
		packed(segment.Pack(got, m.memory, count, typ))
		require.NoError(t, errOf(segment.Unpack(m.memory, count, typ, want)))
	}
	for _, limit := range []int{len(want), 1 + len(want)/3, 1 + len(want)/40} {
		reader, writer := m.Clone(), m.Clone()
		for pos := 0; pos < len(want); {
			n := min(len(want)-pos, limit+rng.IntN(8))
			require.NoError(t, errors.Join(
				errOf(reader.Read(got[pos:pos+n])), errOf(m.ReadAt(got[pos:pos+n], int64(pos))),
				errOf(writer.Write(want[pos:pos+n])), errOf(m.WriteAt(want[pos:pos+n], int64(pos)))))
			pos += n
		}
		packed(0, nil)
	}
	packed(0, errOf(m.Clone().WriteTo(bytes.NewBuffer(got[:0]))))
	require.NoError(t, errOf(m.Clone().Fill(bytes.NewReader(want))))

	dense, err := segment.New(got, len(got), datatype.Byte)
	require.NoError(t, err)
	joined, err := segment.Join(other.Segment, m.Segment)
	require.NoError(t, err)
	require.NoError(t, errors.Join(
		errOf(segment.Copy(other.Clone(), m.Clone())), errOf(segment.Copy(dense.Clone(), other.Clone())),
		errOf(segment.Copy(m.Clone(), dense.Clone())), errOf(joined.WriteTo(io.Discard))))
	packed(0, nil)
	zipped, err := segment.Zip(m.Segment, other.Segment)
	require.NoError(t, err)
	records, err := io.ReadAll(zipped.Clone())
	require.NoError(t, errors.Join(err, errOf(zipped.ReadAt(records, 0)), errOf(zipped.Write(records))))
	require.True(t, slices.Equal(want, m.stream()))

	useTypedOperations(t, m, other)
}

func useTypedOperations(t *testing.T, m, other *pagedMessage) {
	// Random bytes need not suit a representation or an operation.
	suits := func(err error) bool {
		if err != nil && !errors.Is(err, datatype.ErrNotCovered) && !errors.Is(err, segment.ErrUnsuitable) {
			require.ErrorAs(t, err, new(*segment.ConversionError))
		}
		return err == nil
	}
	if c, err := m.As(datatype.External32); suits(err) {
		encoded := make([]byte, c.Size())
		suits(errOf(c.ReadAt(encoded, 0)))
		suits(errOf(c.WriteAt(encoded, 0)))
	}
	own, err := segment.NewOp("own", func(*datatype.Type) func(acc, in []byte) {
		return func(acc, in []byte) { copy(acc, in) }
	})
	suits(err)
	for _, op := range []segment.Op{segment.Sum, segment.Max, segment.Replace, own} {
		if a, err := m.Accumulator(op); suits(err) {
			suits(errOf(a.Write(other.stream())))
			suits(segment.Reduce(m.Segment, other.Segment, op))
		}
	}
}
