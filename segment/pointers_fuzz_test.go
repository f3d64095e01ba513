package segment_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/internal/testrig/gomodel"
	"github.com/ddt/ddt/internal/testrig/seeds"
	"github.com/ddt/ddt/segment"
)

// A bindTrial tries every way to bind one type to a []E, against the expanded type map.
type bindTrial[E any] struct {
	*testing.T
	*rand.Rand
	model   *gomodel.Model
	typ     *datatype.Type // has no data below displacement 0
	entries []fuzz.Entry
	buf     []E
}

// expect requires the verdict on lens[i] copies from origin + starts[i] extents. An
// error of the proof comes before any other.
func (b *bindTrial[E]) expect(call string, err error, origin int, starts, lens []int) {
	b.Helper()
	var origins []int
	for i, start := range starts {
		for k := range lens[i] {
			origins = append(origins, origin+(start+k)*b.typ.Extent())
		}
	}
	var want error
	switch v := b.model.Judge(b.entries, origins...); {
	case v.TouchPointer:
		want = segment.ErrPointers
	case v.Misfit:
		want = segment.ErrElements
	}
	if !errors.Is(err, want) || errors.Is(err, segment.ErrPointers) && errors.Is(err, segment.ErrElements) {
		b.Fatalf("%s of %v from %d, %v copies at %v, in %T: got %v, want %v", call, b.typ, origin, lens, starts, *new(E), err, want)
	}
}

// mostIndexes bounds all counts and indexes, so that the buffer can hold any of them.
const mostIndexes = 48

func tryBindings[E any](t *testing.T, r *rand.Rand, typ *datatype.Type, origin, count int) {
	// Move the data by whole elements into a buffer that holds every copy.
	size, reach := int(unsafe.Sizeof(*new(E))), mostIndexes*max(typ.Extent(), -typ.Extent())
	origin += (max(reach-origin-typ.TrueLB(), 0)/size + 2) * size
	moved := datatype.Must(datatype.HIndexedBlock(1, []int{origin}, typ))
	b := bindTrial[E]{T: t, Rand: r, model: gomodel.Of[E](), typ: datatype.Must(datatype.Resized(moved, 0, typ.Extent()))}
	end := b.typ.TrueLB() + b.typ.TrueExtent() + reach + size + 64
	if b.entries, _ = gomodel.Entries(b.typ); len(b.entries) == 0 || end > 8<<20 {
		return
	}
	b.buf = make([]E, end/size+1)
	for round := range 4 {
		if round > 0 {
			count = 1 + r.IntN(1<<r.IntN(6))
		}
		b.tryCopies(count)
		b.tryLists()
	}
}

func (b *bindTrial[E]) tryCopies(count int) {
	var s segment.Segment
	first, counts := []int{0}, []int{count}
	b.expect("New", errOf(segment.New(b.buf, count, b.typ)), 0, first, counts)
	origin := b.IntN(9) << b.IntN(4) * b.IntN(2)
	b.expect("NewAt", errOf(segment.NewAt(b.buf, origin, count, b.typ)), origin, first, counts)
	b.expect("Reset", segment.Reset(&s, b.buf, origin, count, b.typ), origin, first, counts)
	b.expect("ResetRows", segment.ResetRows(&s, [][]E{b.buf[1:], b.buf}, count, b.typ), 0, first, counts)
	b.expect("Alloc", func() error { _, _, err := segment.Alloc[E](count, b.typ); return err }(), 0, first, counts)

	stream := bytes.Repeat([]byte{2}, count*b.typ.Size())
	err := errOf(segment.Unpack(b.buf, count, b.typ, stream))
	if err == nil {
		b.expectTrueBools(count)
	} else if errors.Is(err, segment.ErrOverlap) {
		err = nil // the proof has passed
	}
	b.expect("Unpack", err, 0, first, counts)
	b.expect("Pack", errOf(segment.Pack(stream, b.buf, count, b.typ)), 0, first, counts)
}

// expectTrueBools requires that each logical on a Go bool, in count copies, holds 1.
func (b *bindTrial[E]) expectTrueBools(count int) {
	for i, e := range b.entries {
		for c := 0; c < count && e.Type.Kind() == datatype.KindBool; c++ {
			if origin := c * b.typ.Extent(); b.model.Judge(b.entries[i:i+1], origin).BoolOnBool {
				stored := *(*byte)(unsafe.Add(unsafe.Pointer(&b.buf[0]), origin+e.Offset))
				require.EqualValues(b, 1, stored, "at %d, with %d of %v in %T", origin+e.Offset, count, b.typ, *new(E))
			}
		}
	}
}

func (b *bindTrial[E]) tryLists() {
	var s segment.Segment
	n := b.IntN(1 << b.IntN(4))
	starts, lens := make([]int, n), make([]int, n)
	for i := range starts {
		starts[i], lens[i] = b.IntN(1<<b.IntN(6))*(1-b.IntN(2)*2), b.IntN(3)
	}
	b.expect("ResetIndexed", segment.ResetIndexed(&s, b.buf, starts, b.typ), 0, starts, slices.Repeat([]int{1}, n))
	b.expect("ResetBlocks", segment.ResetBlocks(&s, b.buf, starts, lens, b.typ), 0, starts, lens)
	if n > 0 {
		// This type may rely on the proof of the committed one that it repeats.
		indexed := datatype.Must(datatype.Indexed(lens, starts, b.typ))
		b.expect("New, of an indexed type", errOf(segment.New(b.buf, 1, indexed)), 0, starts, lens)
	}
}

// tryRagged is apart from the rest, since its data must lie within one element.
func tryRagged[E any](t *testing.T, r *rand.Rand, typ *datatype.Type, origin int) {
	size := int(unsafe.Sizeof(*new(E)))
	lo := ((origin+typ.TrueLB())%size + size) % size
	if lo+typ.TrueExtent() > size {
		return
	}
	moved := datatype.Must(datatype.HIndexedBlock(1, []int{lo - typ.TrueLB()}, typ))
	b := bindTrial[E]{T: t, Rand: r, model: gomodel.Of[E](), typ: datatype.Must(datatype.Resized(moved, 0, size))}
	if b.entries, _ = gomodel.Entries(b.typ); len(b.entries) > 0 {
		rows := [][]E{make([]E, r.IntN(3)), nil, make([]E, 1+r.IntN(2))}
		b.expect("ResetRagged", segment.ResetRagged(new(segment.Segment), rows, b.typ), 0, []int{0, 0}, []int{len(rows[0]), len(rows[2])})
	}
}

func drawBindings[E any](t *testing.T, r *rand.Rand, data []byte) {
	typ, origin := gomodel.Of[E]().Draw(r, data)
	tryBindings[E](t, r, typ, origin, 1)
	tryRagged[E](t, r, typ, origin)
}

// intricate is the input of FuzzPointers that stands for a layout whose copies wind
// their way past a pointer, in too many ways to try one by one.
const intricate = "intricate"

// FuzzPointers compares ErrPointers and ErrElements with the expanded type map, for
// false alarms as well as misses.
func FuzzPointers(f *testing.F) {
	draws := []func(*testing.T, *rand.Rand, []byte){
		drawBindings[byte], drawBindings[float64], drawBindings[complex64], drawBindings[[3]uint16], drawBindings[bool],
		drawBindings[gomodel.Numbers], drawBindings[gomodel.Framed], drawBindings[gomodel.Tagged],
		drawBindings[[3]gomodel.Sparse], drawBindings[gomodel.Nested], drawBindings[gomodel.Page],
	}
	f.Add([]byte(intricate))
	seeds.Add(f, 200, 300)
	f.Fuzz(func(t *testing.T, data []byte) {
		r := seeds.Rand(data)
		if string(data) != intricate {
			draws[r.IntN(len(draws))](t, r, data)
			return
		}
		typ, err := datatype.Parse("resized(hvector(3, 1, 720, hvector(6, 1, 120, hvector(29, 1, 4, hvector(7, 1, 4320, uint16)))), 0, 32775)")
		require.NoError(t, err)
		tryBindings[gomodel.Page](t, r, typ, 40066, 41)
	})
}
