package fuzz

import (
	"errors"
	"io"
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/access"
	"github.com/ddt/ddt/segment"
)

// edge returns a number close to 0, to a power of two or to the limit, or one
// whose product with factor is.
func (s *source) edge(factor int) int {
	n := s.intn(4)
	switch s.intn(8) {
	case 3:
		n = math.MaxInt
	case 4, 5:
		n = 1 << s.intn(bits.UintSize-1)
	case 6:
		n = math.MaxInt / max(factor, -factor, 1)
	case 7:
		n = math.MaxInt / max(factor, -factor, 1) / s.between(2, 4)
	default:
		return n
	}
	return (n + pick(s, 0, -1, 1, -2, -8)) & math.MaxInt
}

// signedEdge is like edge, and reaches down to the lower limit.
func (s *source) signedEdge(factor int) int {
	n := s.edge(factor)
	return pick(s, n, n, -n, ^n)
}

// checkOperations uses a type of any size in every operation whose cost follows
// the description, and holds the results against its exact model.
func checkOperations(t *testing.T, typ *datatype.Type, x *bigMap, choose *source) {
	require.True(t, x.fits(), "a type was made whose size or bounds overflow")
	require.Equal(t, x.measures(), measuresOf(typ))
	require.Equal(t, x.runs.int(), typ.NumRuns(), "NumRuns")
	typ.Commit()
	require.Equal(t, [2]int{typ.Size(), typ.NumRuns()}, [2]int{typ.Loop().Size(), typ.Loop().NumRuns()}, "the loop")
	typed := datatype.Internal.Export(&access.Key).Compiled(typ).TypedLoop()
	require.Equal(t, [2]int{typ.Size(), typ.NumRuns()}, [2]int{typed.Size(), typed.NumRuns()}, "the typed loop")
	require.NotEmpty(t, typ.Loop().Explain())
	checkRoundTrips(t, typ)

	elements := 0
	for _, n := range typ.BasicCounts() {
		elements += n
	}
	require.Equal(t, typ.Elements(), elements, "BasicCounts")
	compact, err := datatype.Compact(typ)
	require.NoError(t, err)
	require.True(t, compact.IsDense())
	require.Equal(t, typ.Signature(), compact.Signature())
	require.NoError(t, datatype.Match(typ, 1, compact, 1))

	checkMessage(t, typ, 1, x, choose)
	count := choose.edge(pick(choose, typ.Size(), typ.Extent()))
	checkMessage(t, typ, count, sequence(x.copies(count, zero)), choose)
}

// checkMessage looks into count copies of typ, whose model is x.
func checkMessage(t *testing.T, typ *datatype.Type, count int, x *bigMap, choose *source) {
	lo, hi, err := typ.TrueSpan(count)
	requireOutcome(t, errorIf(!x.spanFits(), datatype.ErrOverflow), err)
	_, err = segment.Runs(typ, count, 0, 0)
	requireOutcome(t, errorIf(!x.dataFits(), datatype.ErrOverflow), err)
	if err != nil || x.data == nil {
		_, newErr := segment.New([]byte{}, count, typ)
		requireOutcome(t, errorIf(err != nil, segment.ErrOverflow), newErr)
		return
	}
	require.Equal(t, [2]int{x.data.lo.int(), x.data.hi.int()}, [2]int{lo, hi}, "TrueSpan(%d)", count)

	size := x.size.int()
	first := min(choose.edge(1), size-1)
	first = pick(choose, first, size-1-first, size/3)
	displacements := x.displacements(first, min(size-first, 12))
	runs, err := segment.Runs(typ, count, first, first+len(displacements))
	require.NoError(t, err)
	require.Equal(t, listRuns(displacements), slices.Collect(runs), "Runs of count %d from %d", count, first)

	at := x.locate(first)
	got, err := typ.Count(first)
	require.NoError(t, err)
	require.Equal(t, [2]int{at.before, at.into}, [2]int{got.Elements, got.ElementRest}, "Count(%d)", first)

	stretches, err := segment.Stretches(typ, count, first-at.into, first-at.into+at.basic.Size())
	require.NoError(t, err)
	own := slices.Collect(stretches)
	require.Len(t, own, 1, "the stretches of the element at %d", first)
	require.Same(t, at.basic, own[0].Type)
	require.Equal(t, [2]int{at.displacement - at.into, 1}, [2]int{own[0].Offset, own[0].Count}, "the stretch at %d", first)

	checkRunStart(t, typ, count, x, choose)
	checkAccess(t, typ, count, x, pick(choose, -lo, -lo, choose.signedEdge(1)), first, displacements)
}

func checkRunStart(t *testing.T, typ *datatype.Type, count int, x *bigMap, choose *source) {
	index := min(choose.edge(1), x.runs.int()-1)
	index = pick(choose, index, x.runs.int()-1-index)
	start, err := segment.RunStart(typ, count, index)
	require.NoError(t, err)
	end, err := segment.RunStart(typ, count, index+1)
	require.NoError(t, err)
	require.True(t, start < end && (start == 0) == (index == 0) && (end == x.size.int()) == (index+1 == x.runs.int()),
		"run %d of count %d is [%d, %d)", index, count, start, end)
	head, tail := x.locate(start).displacement, x.locate(end-1).displacement
	require.Equal(t, end-1-start, tail-head, "run %d of count %d is not consecutive", index, count)
	if start > 0 {
		require.NotEqual(t, x.locate(start-1).displacement+1, head, "run %d of count %d goes on from the one before", index, count)
	}
}

// checkAccess offers a small buffer. If the data lies inside, as a huge stream
// can by naming bytes again and again, it moves the bytes from position first on.
func checkAccess(t *testing.T, typ *datatype.Type, count int, x *bigMap, origin, first int, displacements []int) {
	size := 64
	if span := x.data.hi.sub(x.data.lo).int(); span <= 1<<18 {
		size = span
	}
	memory := noiseAt(0, size)
	seg, err := segment.NewAt(memory, origin, count, typ)
	outside := x.data.lo.add(numOf(origin)).less(zero) || numOf(size).less(x.data.hi.add(numOf(origin)))
	requireOutcome(t, errorIf(outside, segment.ErrBounds), err)
	if outside {
		return
	}
	require.Equal(t, [2]int{x.size.int(), x.runs.int()}, [2]int{int(seg.Size()), seg.NumRuns()}, "size and runs of count %d", count)

	w := &world{t: t, memory: memory, want: noiseAt(0, size)}
	offsets := shifted(displacements, origin)
	_, err = seg.Seek(int64(first), io.SeekStart)
	require.NoError(t, err)
	w.packInto(len(offsets), offsets, func(p []byte) {
		n, err := seg.Clone().Read(p)
		w.requireResult(len(p), nil, n, err)
	})
	p := w.noise(len(offsets))
	n, err := seg.Write(p)
	if errors.Is(err, segment.ErrOverlap) {
		_, overlaps, err := typ.Overlap(count)
		require.True(t, overlaps || err != nil, "count %d is refused, but names no byte twice", count)
		w.requireUnpacked(nil, nil)
	} else {
		w.requireResult(len(p), nil, n, err)
		require.False(t, repeats(offsets), "count %d names a byte twice, but is not refused", count)
		w.requireUnpacked(offsets, p)
	}

	w.checkEncodedByte(seg, typ, x.locate(first), origin, first)
	replacer, err := seg.Accumulator(segment.Replace)
	require.NoError(t, err)
	below, above := replacer.Boundaries(int64(first))
	require.True(t, below <= int64(first) && int64(first) <= above, "%d is not between %d and %d", first, below, above)
	require.Zero(t, x.locate(int(below)).into, "the boundary below %d", first)
	if _, above = replacer.Boundaries(below + 1); above-below <= 64 {
		p := w.noise(int(above - below))
		n, err := replacer.WriteAt(p, below)
		w.requireResult(len(p), nil, n, err)
		w.requireUnpacked(shifted(x.displacements(int(below), len(p)), origin), p)
	}
}

func shifted(displacements []int, origin int) []int {
	offsets := make([]int, len(displacements))
	for i, d := range displacements {
		offsets[i] = origin + d
	}
	return offsets
}

// checkEncodedByte reads stream byte pos in external32, if typ consists of
// numbers that only change their byte order there.
func (w *world) checkEncodedByte(seg *segment.Segment, typ *datatype.Type, at location, origin, pos int) {
	converter, err := seg.As(datatype.External32)
	for basic := range typ.BasicCounts() {
		size, _ := datatype.External32.PackSize(basic, 1) // 0 if it has no encoding
		swapped := []datatype.Kind{datatype.KindByte, datatype.KindInt, datatype.KindUint, datatype.KindFloat}
		if size != basic.Size() || !slices.Contains(swapped, basic.Kind()) {
			return
		}
	}
	require.NoError(w.t, err)
	require.Equal(w.t, seg.Size(), converter.Size())
	from := origin + at.displacement
	if !isBigEndian {
		from += at.basic.Size() - 1 - 2*at.into
	}
	w.packInto(1, []int{from}, func(p []byte) {
		n, err := converter.ReadAt(p, int64(pos))
		w.requireResult(1, nil, n, err)
	})
}
