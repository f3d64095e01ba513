package fuzz

import (
	"io"
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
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
	require.NotNil(t, typ.Program(), "no program")
	require.NotNil(t, typ.TypedProgram(), "no typed program")
	require.Equal(t, [2]int{typ.Size(), typ.NumRuns()}, [2]int{typ.Loop().Size(), typ.Loop().NumRuns()}, "the loop")
	typed := typ.TypedProgram().Loop()
	require.Equal(t, [2]int{typ.Size(), typ.NumRuns()}, [2]int{typed.Size(), typed.NumRuns()}, "the typed loop")
	require.NotEmpty(t, typ.Loop().Explain())
	checkRoundTrips(t, typ)

	elements := 0
	for _, n := range typ.BasicCounts() {
		elements += n
	}
	require.Equal(t, typ.Elements(), elements, "BasicCounts")
	twin, err := datatype.Compact(typ)
	require.NoError(t, err)
	require.True(t, twin.IsDense())
	require.Equal(t, typ.Signature(), twin.Signature())
	require.NoError(t, datatype.Match(typ, 1, twin, 1))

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
	displacements := make([]int, min(size-first, 12))
	for i := range displacements {
		displacements[i], _, _ = x.locate(first + i)
	}
	runs, err := segment.Runs(typ, count, first, first+len(displacements))
	require.NoError(t, err)
	require.Equal(t, listRuns(displacements), slices.Collect(runs), "Runs of count %d from %d", count, first)

	_, elements, into := x.locate(first)
	got, err := typ.Count(first)
	require.NoError(t, err)
	require.Equal(t, [2]int{elements, into}, [2]int{got.Elements, got.ElementRest}, "Count(%d)", first)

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
	head, _, _ := x.locate(start)
	tail, _, _ := x.locate(end - 1)
	require.Equal(t, end-1-start, tail-head, "run %d of count %d is not consecutive", index, count)
	if start > 0 {
		before, _, _ := x.locate(start - 1)
		require.NotEqual(t, before+1, head, "run %d of count %d goes on from the one before", index, count)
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
	offsets := make([]int, len(displacements))
	for i, d := range displacements {
		offsets[i] = origin + d
	}
	_, err = seg.Seek(int64(first), io.SeekStart)
	require.NoError(t, err)
	w.packInto(len(offsets), offsets, func(p []byte) {
		n, err := seg.Clone().Read(p)
		w.requireResult(len(p), nil, n, err)
	})
	p := w.noise(len(offsets))
	n, err := seg.Write(p)
	w.requireResult(len(p), nil, n, err)
	w.requireUnpacked(offsets, p)
}
