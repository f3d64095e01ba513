package datatype

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/internal/element"
)

func TestBounds(t *testing.T) {
	for notation, want := range map[string]facts{
		"complex64":                                   {8, 0, 8, 0, 8, 4, 1, 1, false, false},
		"MPI_SHORT_INT":                               {6, 0, 8, 0, 8, 4, 2, 2, false, false},
		"MPI_UB":                                      {0, 0, 0, 0, 0, 1, 0, 0, false, true},
		"struct([], [], [])":                          {0, 0, 0, 0, 0, 1, 0, 0, false, false},
		"vector(3, 2, 4, int32)":                      {24, 0, 40, 0, 40, 4, 6, 3, false, false},
		"vector(3, 2, 2, int32)":                      {24, 0, 24, 0, 24, 4, 6, 1, false, false},
		"vector(3, 1, -1, int32)":                     {12, -8, 12, -8, 12, 4, 3, 3, false, false},
		"vector(3, 0, 2, int32)":                      {0, 0, 0, 0, 0, 1, 0, 0, false, false},
		"hvector(2, 1, 5, int32)":                     {8, 0, 12, 0, 9, 4, 2, 2, false, false},
		"indexed([2, 0, 1, 1], [1, 99, 3, 0], int16)": {8, 0, 8, 0, 8, 2, 4, 2, false, false},
		"hindexed_block(2, [6, 10], int16)":           {8, 6, 8, 6, 8, 2, 4, 1, false, false},
		"contiguous(3, resized(int32, 0, -4))":        {12, -8, 4, -8, 12, 4, 3, 3, true, true},

		"contiguous(3, resized(contiguous(0, int32), 6, 9))":                        {0, 6, 27, 0, 0, 1, 0, 0, true, true},
		"struct([1, 1], [0, 16], [resized(int32, 0, 6), int32])":                    {8, 0, 6, 0, 20, 4, 2, 2, true, true},
		"struct([1, 1], [0, 64], [int32, contiguous(0, int32)])":                    {4, 0, 4, 0, 4, 4, 1, 1, false, false},
		"struct([1, 1], [0, 1], [byte, struct([1, 1], [0, 4], [int32, byte])])":     {6, 0, 8, 0, 6, 4, 3, 1, false, false},
		"struct([1, 1], [20, 8], [MPI_LB, int32])":                                  {4, 20, 0, 8, 4, 4, 1, 1, true, false},
		"struct([1, 1], [-3, 8], [MPI_UB, int32])":                                  {4, -3, 0, 8, 4, 4, 1, 1, false, true},
		"subarray([4, 5], [2, 3], [1, 2], c, int16)":                                {12, 0, 40, 14, 16, 2, 6, 2, true, true},
		"subarray([4, 5], [2, 3], [1, 2], fortran, int16)":                          {12, 0, 40, 18, 20, 2, 6, 3, true, true},
		"subarray([4, 5], [0, 3], [4, 2], c, int16)":                                {0, 0, 40, 0, 0, 1, 0, 0, true, true},
		"darray(4, 1, [2, 6], [block, block], [default, default], [2, 2], c, byte)": {3, 0, 12, 3, 3, 1, 3, 1, true, true},
	} {
		typ := parsed(t, notation)
		assert.Equal(t, want, factsOf(typ), notation)
		assert.Equal(t, want.LB+want.Extent, typ.UB(), notation)
	}
}

func TestContiguity(t *testing.T) {
	for notation, want := range map[string][2]bool{
		"hindexed([2], [40], int32)":            {true, true},
		"resized(contiguous(0, int32), 0, 8)":   {true, true},
		"resized(int32, 0, 8)":                  {true, false},
		"indexed_block(1, [1, 0], int32)":       {false, false},
		"resized(vector(2, 1, 2, int32), 0, 8)": {false, false},
	} {
		typ := parsed(t, notation)
		assert.Equal(t, want, [2]bool{typ.IsContiguous(), typ.IsDense()}, notation)
	}
}

// TestDarrayShares deals the indexes of a dimension out one by one.
func TestDarrayShares(t *testing.T) {
	for size := range 12 {
		for procs := 1; procs <= 4; procs++ {
			for blockLen := 1; blockLen <= size+1; blockLen++ {
				shares := make([][]int, procs)
				for i := range size {
					shares[i/blockLen%procs] = append(shares[i/blockLen%procs], i)
				}
				for rank, share := range shares {
					got := Must(Darray(procs, rank, []Dim{{size, Cyclic, blockLen, procs}}, RowMajor, Int16))
					want := Must(Resized(Must(IndexedBlock(1, share, Int16)), 0, 2*size))
					require.Equal(t, factsOf(want), factsOf(got), got)
				}
			}
		}
	}
}

func TestBadArguments(t *testing.T) {
	for notation, want := range map[string]string{
		"contiguous(-1, byte)":                                 "contiguous: count is -1",
		"vector(-2, 0, 1, byte)":                               "vector: count is -2",
		"hvector(0, -3, 1, byte)":                              "hvector: blockLen is -3",
		"indexed([1, -1], [0, 0], byte)":                       "blockLens[1] is -1",
		"hindexed_block(-1, [], byte)":                         "blockLen is -1",
		"struct([0, -1], [0, 0], [byte, byte])":                "fields[1].Count is -1",
		"subarray([], [], [], c, byte)":                        "no dimensions",
		"subarray([-1], [0], [0], c, byte)":                    "sizes[0] is -1",
		"subarray([4], [-1], [0], c, byte)":                    "subsizes[0] is -1",
		"subarray([4], [1], [-1], c, byte)":                    "starts[0] is -1",
		"subarray([4], [3], [2], c, byte)":                     "starts[0] + subsizes[0] is 2 + 3, beyond sizes[0] = 4",
		"darray(0, 0, [4], [block], [default], [1], c, byte)":  "size is 0",
		"darray(2, 2, [4], [block], [default], [2], c, byte)":  "rank is 2",
		"darray(2, 0, [-4], [block], [default], [2], c, byte)": "dims[0].Size is -4",
		"darray(2, 0, [4], [block], [default], [3], c, byte)":  "not the product",
		"darray(2, 0, [4], [block], [default], [0], c, byte)":  "dims[0].Procs is 0",
		"darray(2, 0, [5], [block], [2], [2], c, byte)":        "too short for 2 blocks to cover 5",
		"darray(2, 0, [5], [cyclic], [-2], [2], c, byte)":      "dims[0].BlockLen is -2",
		"darray(2, 0, [4], [none], [default], [2], c, byte)":   "not distributed",
		`basic("", 1, 1)`:                                      "name has 0 bytes",
		`basic("x", 6, 3)`:                                     "align is 3",
		`basic("x", 6, 4)`:                                     "size is 6",
		`basic("x", 3, 1, float)`:                              "no number format float of size 3",
		"value_index(complex64, int32)":                        "value is complex64",
		"value_index(float32, dup(int32))":                     "index is dup(int32)",
	} {
		_, err := Parse(notation)
		assert.ErrorIs(t, err, ErrArgument, notation)
		assert.ErrorContains(t, err, want)
	}

	one := []int{1}
	for want, err := range map[string]error{
		"1 blockLens but 0 displs":         errOf(Indexed(one, nil, Byte)),
		"1 sizes, 1 subsizes and 0 starts": errOf(Subarray(one, one, nil, RowMajor, Byte)),
		"order is 2":                       errOf(Subarray(one, one, []int{0}, 2, Byte)),
		"dims[0].Dist is 3":                errOf(Darray(1, 0, []Dim{{1, 3, 0, 1}}, RowMajor, Byte)),
		"but strides has 0":                errOf(Strided(one, nil, Byte)),
		"shape[0] is -1":                   errOf(Strided([]int{-1}, one, Byte)),
		"count is -1":                      errOf(Byte.PackSize(-1)),
		"n is -1":                          errOf(Byte.Count(-1)),
		"has no data":                      errOf(LB.Count(1)),
		"recvCount is -1":                  Match(Byte, 1, Byte, -1),
	} {
		assert.ErrorIs(t, err, ErrArgument, want)
		assert.ErrorContains(t, err, want)
	}
	assert.Panics(t, func() { Must(Contiguous(-1, Byte)) })
}

func errOf[T any](_ T, err error) error { return err }

func TestNilAndZeroTypes(t *testing.T) {
	one, key := []int{1}, new(Key[int])
	for _, z := range []*Type{nil, {}} {
		_, _, spanErr := z.TrueSpan(1)
		for i, err := range []error{
			errOf(Contiguous(0, z)), errOf(Vector(1, 1, 1, z)), errOf(HVector(1, 1, 1, z)),
			errOf(Indexed(one, one, z)), errOf(HIndexed(nil, nil, z)), errOf(IndexedBlock(1, one, z)),
			errOf(HIndexedBlock(1, one, z)), errOf(Struct(Field{Type: z})), errOf(Resized(z, 0, 1)), errOf(Dup(z)),
			errOf(Subarray(one, one, []int{0}, RowMajor, z)), errOf(Darray(1, 0, []Dim{{1, None, 0, 1}}, RowMajor, z)),
			errOf(Strided(nil, nil, z)), errOf(ValueIndex(z, Int32)), errOf(Compact(z)), errOf(Format(z)), errOf(Marshal(z)),
			errOf(z.PackSize(0)), errOf(z.Count(0)), errOf(z.SizeOfElements(0)), z.Revive(), spanErr, Match(z, 0, Byte, 0), Match(Byte, 0, z, 0),
			z.Retain(), z.Free(), z.SetName("x"), key.Set(z, 1), key.Delete(z),
		} {
			assert.ErrorIs(t, err, ErrArgument, i)
		}
		z.Commit()
		basic, homogeneous := z.Basic()
		value, found := key.Get(z)
		for i, answer := range []any{
			z.Signature(), z.Handle(), z.Name(), z.Kind(), z.Group(), z.Contents(), z.IsPredefined(), z.IsCommitted(),
			z.Loop().Size(), z.compiled(), basic, homogeneous, value, found,
		} {
			assert.Zero(t, answer, i)
		}
		for range z.BasicCounts() {
			t.Error("a basic type in nothing")
		}
		assert.Equal(t, facts{Align: 1}, factsOf(z))
		assert.Equal(t, "<nil>", z.String())
	}
}

func TestOverflow(t *testing.T) {
	limits := strings.NewReplacer("MAX-4", strconv.Itoa(math.MaxInt-4), "MAX", strconv.Itoa(math.MaxInt),
		"MIN", strconv.Itoa(math.MinInt), "HALF", strconv.Itoa(math.MaxInt/2+1))
	for _, notation := range []string{
		"contiguous(HALF, int16)",
		"hvector(HALF, 1, 0, int16)",
		"vector(2, 1, HALF, int16)",
		"hvector(2, 1, MIN, byte)",
		"indexed([1], [HALF], int32)",
		"hindexed([MAX, MAX, 3], [0, 0, 0], resized(byte, 0, 0))",
		"hindexed([5], [0], resized(byte, 0, HALF))",
		"hindexed_block(1, [-HALF, HALF], byte)",
		"hindexed_block(1, [MAX], byte)",
		"resized(byte, 1, MAX)",
		"struct([1, 1], [MIN, MAX], [MPI_LB, MPI_UB])",
		"struct([1, 1], [0, MAX], [int32, hindexed([1, 1], [-MAX, 0], MPI_LB)])", // by its padding
		"hindexed_block(1, [HALF, MAX-4], int32)",                                // only the upper bound, by its padding
		"hvector(2, 1, -MAX, resized(byte, 0, 0))",                               // only the true extent
		"subarray([HALF, 2], [1, 1], [0, 0], c, byte)",
		"darray(1, 0, [HALF], [none], [default], [1], c, int16)",
		// The block overflows before its offset brings it back.
		"struct([2], [-HALF], [resized(hindexed([1], [HALF], byte), 0, HALF)])",
		"hindexed([2], [-HALF], resized(hindexed([1], [HALF], byte), 0, HALF))",
		"contiguous(MAX0, byte)",
	} {
		_, err := Parse(limits.Replace(notation))
		assert.ErrorIs(t, err, ErrOverflow, notation)
	}
	for notation, size := range map[string]int{
		"contiguous(MAX, byte)":                                               math.MaxInt,
		"vector(1, 1, MAX, int32)":                                            4,
		"vector(MAX, 0, MAX, int32)":                                          0,
		"vector(0, MAX, MAX, int32)":                                          0,
		"hvector(MAX, MAX, MAX, contiguous(0, byte))":                         0,
		"indexed([0, 1, 0], [MAX, 0, MIN], int32)":                            4,
		"hindexed([MAX, MAX, MAX], [0, 0, 0], MPI_LB)":                        0,
		"indexed_block(0, [MAX], int32)":                                      0,
		"struct([0, 1, 9], [MAX, 0, MIN], [int32, byte, struct([], [], [])])": 1,
		"subarray([0, MAX, MAX], [0, MAX, MAX], [0, 0, 0], c, int32)":         0,
		"darray(MAX, 2, [3], [cyclic], [default], [MAX], c, int32)":           4,
		"darray(3, 2, [9], [block], [MAX], [3], c, int32)":                    0,
	} {
		typ := parsed(t, limits.Replace(notation))
		assert.Equal(t, size, typ.Size(), notation)
		assert.Equal(t, size, typ.Loop().Size(), notation)
	}
	assert.ErrorIs(t, errOf(Int16.PackSize(math.MaxInt)), ErrOverflow)
	assert.ErrorIs(t, errOf(Strided([]int{2}, []int{math.MaxInt}, Int16)), ErrOverflow)
	assert.ErrorIs(t, Match(Int16, math.MaxInt, Int16, 1), ErrOverflow)
	assert.ErrorIs(t, Match(Int16, 1, Int16, math.MaxInt), ErrOverflow)
}

// TestLoweringAgrees checks that every type that a constructor accepts
// compiles, and that dataloop, with arithmetic of its own, measures it alike.
func TestLoweringAgrees(t *testing.T) {
	for seed := range uint64(trials(20000)) {
		g := newTypeMaker(seed, seed%3 != 0)
		typ := g.make(1 + g.IntN(4))
		c := typ.compiled()
		one := c.Span(1)
		require.Equal(t, typ.Size(), c.TypedLoop().Size(), typ)
		require.Equal(t, [4]int{typ.Size(), typ.TrueLB(), typ.TrueExtent(), typ.NumRuns()}, [4]int{one.Size, one.Lo, one.Hi - one.Lo, typ.Loop().NumRuns()}, typ)

		count := max(g.count(), 0)
		size, sizeErr := typ.PackSize(count)
		lo, hi, spanErr := typ.TrueSpan(count)
		require.Equal(t, c.Allows(count), sizeErr == nil && spanErr == nil, "%d of %v", count, typ)
		if c.Allows(count) {
			many := c.Span(count)
			require.Equal(t, [3]int{size, lo, hi}, [3]int{many.Size, many.Lo, many.Hi}, "%d of %v", count, typ)
		}
	}
}

func TestCommit(t *testing.T) {
	inner := Must(Vector(3, 1, 2, Int32))
	outer := Must(Resized(inner, 0, 4))
	assert.False(t, outer.IsCommitted())
	assert.False(t, Must(Dup(outer)).IsCommitted())
	outer.Commit()
	assert.True(t, outer.IsCommitted())
	assert.True(t, Must(Dup(outer)).IsCommitted())
	assert.False(t, inner.IsCommitted())
	assert.Same(t, outer.Loop(), inner.Loop())
	assert.Same(t, outer.compiled().Layout(), outer.compiled().Layout())
	assert.True(t, Bool.IsCommitted())
}

func TestTypedLoopTags(t *testing.T) {
	for _, leaf := range []*Type{Float32, named("MPI_2INT"), named("MPI_SHORT_INT"), Must(ValueIndex(Int8, Int32)), Must(NewBasic("rgb", 3, 1))} {
		typ := Must(Vector(3, 1, 2, Must(Dup(leaf))))
		_, _, child := typ.d.TypedLoop().Step(0)
		assert.Same(t, leaf, export{}.ElementType(loops.Element(child)))
		_, _, child = typ.Loop().Step(0)
		assert.Nil(t, loops.Element(child))
	}
}

func TestContents(t *testing.T) {
	a, b, c := []int{4, 5}, []int{2, 3}, []int{1, 0}
	fields := []Field{{1, 8, Int16}, {0, -1, UB}}
	dims := []Dim{{9, Cyclic, 2, 3}, {4, None, 7, 1}}
	for typ, want := range map[*Type]Contents{
		Int32:                                       {Constructor: ByName},
		named("MPI_SHORT_INT"):                      {Constructor: ByName, Fields: []Field{{1, 0, named("MPI_SHORT")}, {1, 4, named("MPI_INT")}}},
		Must(ValueIndex(Int8, Int16)):               {Constructor: ByValueIndex, Fields: []Field{{1, 0, Int8}, {1, 2, Int16}}},
		Must(NewBasic("x", 6, 2)):                   {Constructor: ByBasic, Name: "x", Size: 6, Align: 2},
		Must(Dup(Byte)):                             {Constructor: ByDup, Old: Byte},
		Must(Contiguous(3, Byte)):                   {Constructor: ByContiguous, Count: 3, Old: Byte},
		Must(Vector(3, 2, -5, Int16)):               {Constructor: ByVector, Count: 3, BlockLen: 2, Stride: -5, Old: Int16},
		Must(HVector(3, 2, -5, Int16)):              {Constructor: ByHVector, Count: 3, BlockLen: 2, Stride: -5, Old: Int16},
		Must(Indexed(a, b, Int16)):                  {Constructor: ByIndexed, BlockLens: a, Displs: b, Old: Int16},
		Must(HIndexed(a, b, Int16)):                 {Constructor: ByHIndexed, BlockLens: a, Displs: b, Old: Int16},
		Must(IndexedBlock(7, b, Int16)):             {Constructor: ByIndexedBlock, BlockLen: 7, Displs: b, Old: Int16},
		Must(HIndexedBlock(7, b, Int16)):            {Constructor: ByHIndexedBlock, BlockLen: 7, Displs: b, Old: Int16},
		Must(Struct(fields...)):                     {Constructor: ByStruct, Fields: fields},
		Must(Resized(Byte, -1, 9)):                  {Constructor: ByResized, LB: -1, Extent: 9, Old: Byte},
		Must(Subarray(a, b, c, ColumnMajor, Byte)):  {Constructor: BySubarray, Sizes: a, Subsizes: b, Starts: c, Order: ColumnMajor, Old: Byte},
		Must(Darray(3, 2, dims, ColumnMajor, Byte)): {Constructor: ByDarray, Size: 3, Rank: 2, Dims: dims, Order: ColumnMajor, Old: Byte},
	} {
		got := typ.Contents()
		assert.Equal(t, want, got, typ)
		assert.Equal(t, want.Constructor, typ.Constructor())
		assert.True(t, want.Old == got.Old, typ)
	}
	assert.Equal(t, "Constructor(-1) Order(2) Kind(99)", fmt.Sprint(Constructor(-1), Order(2), Kind(99)))
}

func TestTypesAreImmutable(t *testing.T) {
	displs := []int{0, 2}
	inner := Must(IndexedBlock(1, displs, Int32))
	outer := Must(Contiguous(2, inner))
	displs[1] = 9
	inner.Contents().Displs[1] = 9
	*inner = *Byte
	assert.Equal(t, "contiguous(2, indexed_block(1, [0, 2], int32))", outer.String())
	assert.Equal(t, 8, outer.Contents().Old.Size())
	assert.Equal(t, 16, outer.Loop().Size())
}

func TestStrided(t *testing.T) {
	assert.Equal(t, "hvector(2, 1, -4, hvector(3, 1, 8, int32))", Must(Strided([]int{2, 3}, []int{-1, 2}, Int32)).String())
	assert.Equal(t, "contiguous(1, int32)", Must(Strided(nil, nil, Int32)).String())
}

// TestBoundsPage checks the tables of the manual.
func TestBoundsPage(t *testing.T) {
	page, err := os.ReadFile("../docs/bounds.md")
	require.NoError(t, err)
	rows := regexp.MustCompile("(?m)^\\| `(.+?)` \\| ((?:-?\\d+ \\| ){4})").FindAllStringSubmatch(string(page), -1)
	require.Len(t, rows, strings.Count(string(page), "\n| `"))
	for _, row := range rows {
		typ := parsed(t, row[1])
		assert.Equal(t, row[2], fmt.Sprintf("%d | %d | %d | %d | ", typ.LB(), typ.Extent(), typ.TrueLB(), typ.TrueExtent()), typ)
	}
}

// Lowering passes its lists to dataloop in memory that it then uses again.
func TestLoopKeepsItsOwnOffsets(t *testing.T) {
	for _, text := range []string{"indexed_block(1, [%d, 9, 2, 14], int32)", "indexed([1, 2, 1, 3], [%d, 9, 2, 14], int32)"} {
		loop := parsed(t, fmt.Sprintf(text, 0)).Loop()
		listing := loop.String()
		parsed(t, fmt.Sprintf(text, 5)).Commit()
		assert.Equal(t, listing, loop.String())
	}
}

// The engine's kinds and groups are converted from these by their values.
func TestTheEngineKnowsEachKindAndGroup(t *testing.T) {
	for want, got := range map[Kind]element.Kind{
		KindDerived: element.Derived, KindMarker: element.Marker, KindPair: element.Pair, KindByte: element.Byte, KindBool: element.Bool,
		KindInt: element.Int, KindUint: element.Uint, KindFloat: element.Float, KindBFloat: element.BFloat, KindComplex: element.Complex,
		KindChar: element.Char, KindPacked: element.Packed, KindX87: element.X87, KindX87Complex: element.X87Complex,
		KindDoubleDouble: element.DoubleDouble, KindDoubleDoubleComplex: element.DoubleDoubleComplex, KindOpaque: element.Opaque,
	} {
		assert.Equal(t, want, Kind(got))
	}
	for want, got := range map[Group]element.Group{
		GroupNone: element.NoGroup, GroupCInteger: element.CInteger, GroupFortranInteger: element.FortranInteger,
		GroupMultiLanguage: element.MultiLanguage, GroupFloat: element.FloatingPoint, GroupLogical: element.Logical,
		GroupComplex: element.ComplexNumber, GroupByte: element.Bits,
	} {
		assert.Equal(t, want, Group(got))
	}
}
