package golayout_test

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/access"
	"github.com/ddt/ddt/internal/golayout"
	"github.com/ddt/ddt/internal/testrig/gomodel"
)

const word = int(unsafe.Sizeof(uintptr(0)))

func parse(format string, args ...any) *datatype.Type {
	return datatype.Must(datatype.Parse(fmt.Sprintf(format, args...)))
}

func subjectOf(t *datatype.Type) *golayout.Subject {
	c := datatype.Internal.Export(&access.Key).Compiled(t)
	_, only := c.Unit()
	return &golayout.Subject{Bytes: t.Loop(), Uniform: only, Typed: c.TypedLoop, Extent: t.Extent()}
}

// shifted returns t with its data offset bytes further on.
func shifted(t *datatype.Type, offset int) *datatype.Type {
	return datatype.Must(datatype.Resized(datatype.Must(datatype.HIndexedBlock(1, []int{offset}, t)), 0, t.Extent()))
}

// check is Check with no older proofs.
func check[E any](t *datatype.Type, origin, count int) error {
	_, err := golayout.Check[E](new(golayout.Proofs), subjectOf(t), origin, count)
	return err
}

// allows requires that the types fit the start of a []E, and that the others do not.
func allows[E any](t *testing.T, types, others []string) {
	t.Helper()
	for _, notation := range types {
		assert.NoError(t, check[E](parse("%s", notation), 0, 1))
	}
	for _, notation := range others {
		assert.ErrorIs(t, check[E](parse("%s", notation), 0, 1), golayout.ErrElements, "%s in %T", notation, *new(E))
	}
}

func TestWhatMayLieOnWhat(t *testing.T) {
	type (
		list    = []string
		celsius float64
	)
	noGoNumber := list{"MPI_INTEGER16", "MPI_REAL16", "MPI_COMPLEX32", "MPI_LOGICAL16"}
	allows[byte](t, append(list{"float64", "bool", "MPI_LONG_DOUBLE_INT"}, noGoNumber...), nil)
	allows[[3]byte](t, list{"complex128"}, nil)
	allows[struct{ A, B [3]byte }](t, list{"float64"}, nil)
	allows[struct{ R, G, B, A uint8 }](t, list{"contiguous(5, uint8)", "MPI_CHAR", "bool"}, list{"uint32", "int8"})
	allows[[2]uint64](t, list{"uint64", "MPI_LOGICAL8"}, noGoNumber)
	allows[celsius](t, list{"float64", "MPI_DOUBLE", "complex128", "contiguous(3, byte)", "MPI_PACKED"}, list{"float32", "int64", "complex64"})
	allows[complex128](t, list{"complex128", "contiguous(3, float64)"}, list{"complex64", "hindexed([1], [8], complex128)", "MPI_REAL16"})
	allows[uint16](t, list{"float16", "bfloat16", "MPI_COMPLEX4", "MPI_LOGICAL2"}, list{"int16", "float32"})
	allows[int16](t, list{"MPI_SHORT"}, list{"float16", "uint16"})
	allows[int32](t, list{"MPI_INT", "MPI_2INT", "MPI_LOGICAL"}, list{"uint32", "float32", "MPI_FLOAT_INT", "bool", "MPI_CHAR"})
	allows[bool](t, list{"bool", "MPI_C_BOOL", "byte"}, list{"uint8", "MPI_CHAR", "MPI_LOGICAL"})
	signed, unsigned := list{fmt.Sprint("int", bits.UintSize)}, list{fmt.Sprint("uint", bits.UintSize)}
	allows[int](t, signed, unsigned)
	allows[uint](t, unsigned, signed)
	allows[uintptr](t, unsigned, signed)
	allows[struct {
		Value int16
		Rank  int32
	}](t, list{"contiguous(2, MPI_SHORT_INT)", "contiguous(8, byte)"}, list{"contiguous(2, int16)"})
	allows[struct{}](t, list{"float64"}, nil) // no data fits its bounds

	assert.NoError(t, check[float64](datatype.Must(datatype.NewBasic("triple", 3, 1)), 1, 5))
}

func TestErrorsNameTheEntryAndTheField(t *testing.T) {
	type body struct {
		Kind int8
		Legs [2]struct{ Bones, Length int32 }
		Name string
	}
	const elements = "type does not fit the buffer's elements: in a buffer of "
	for want, err := range map[string]error{
		"float64, an entry of float32 lies on an element (float64)":                                                                      check[float64](datatype.Float32, 0, 1),
		"float64, an entry of float64 begins at byte 1 of an element (float64); origins, extents and the strides of HVector count bytes": check[float64](datatype.Float64, 1, 4),
		"golayout_test.body, an entry of int8 lies on the padding after field Kind":                                                      check[body](datatype.Int8, 1, 1),
		"golayout_test.body, an entry of MPI_FLOAT lies on field Legs[1].Bones (int32)":                                                  check[body](parse("MPI_FLOAT_INT"), 12, 1),
		"[2]int32, an entry of int64 lies on field [0] (int32)":                                                                          check[[2]int32](datatype.Int64, 8, 1),
		"int32, an entry of int16 lies on an element (int32); copies lie 2 bytes apart, but elements 4":                                  check[int32](datatype.Int16, 0, 2),
	} {
		assert.EqualError(t, err, elements+want)
	}
	err := check[body](parse("contiguous(8, float32)"), 0, 1)
	assert.EqualError(t, err, "element type holds pointers: in a buffer of golayout_test.body, the data touches field Name (string)", "pointers come first")

	_, err = golayout.CheckListed[body](new(golayout.Proofs), subjectOf(datatype.Int32), []uint8{1, 4, 0})
	assert.ErrorContains(t, err, "lies on field Kind (int8), with indexes[2] = 0")
	_, err = golayout.CheckBlocks[body](new(golayout.Proofs), subjectOf(datatype.Int32), []int{1, 0, 3}, []int{4, 0, 4})
	assert.ErrorIs(t, err, golayout.ErrPointers)
	assert.ErrorContains(t, err, "with starts[2] = 3 and lens[2] = 4")
}

func TestHasPointers(t *testing.T) {
	for _, l := range []*golayout.Layout{golayout.Of[string](), golayout.Of[[2]error](), golayout.Of[struct{ _ *int }](), golayout.Of[gomodel.Page]()} {
		assert.True(t, l.HasPointers(), "%v", l)
	}
	for _, l := range []*golayout.Layout{golayout.Of[uintptr](), golayout.Of[[0]*int](), golayout.Of[gomodel.Numbers]()} {
		assert.False(t, l.HasPointers(), "%v", l)
	}
}

func TestAnIntricateLayoutIsDecided(t *testing.T) {
	if word != 8 {
		t.Skip("the layout is made for pointers of 8 bytes")
	}
	typ := parse("resized(hvector(3, 1, 720, hvector(6, 1, 120, hvector(29, 1, 4, hvector(7, 1, 4320, uint16)))), 0, 32775)")
	assert.NoError(t, check[gomodel.Page](typ, 40066, 41))
	assert.ErrorContains(t, check[gomodel.Page](typ, 40066, 4000), "touches field F")
}

// sums has 2^28 entries, at sums of multiples of step that few others have.
func sums(entry *datatype.Type, step int) *datatype.Type {
	for i := range 28 {
		entry = datatype.Must(datatype.HVector(2, 1, step*(1<<17+i*i*i*23), entry))
	}
	return entry
}

// evenOdd has a pointer in its second word, which is safe from data in even words.
type evenOdd[Rest any] struct {
	First uintptr
	Next  *int
	Rest  Rest
}

func TestSumsOfStrides(t *testing.T) {
	typ := sums(datatype.Byte, 2*word)
	assert.NoError(t, check[evenOdd[[1<<14 - 2]uintptr]](typ, 0, 1))
	assert.ErrorContains(t, check[evenOdd[[1<<14 - 2]uintptr]](typ, 3*word, 1), "touches field Next")

	err := check[evenOdd[[1<<22 - 2]uintptr]](typ, 0, 1)
	assert.ErrorIs(t, err, golayout.ErrPointers)
	assert.ErrorContains(t, err, "too intricate")

	err = check[struct {
		First, Second uint32
		Odd           float32
		Rest          [1<<22 - 3]uint32
	}](sums(datatype.Uint32, 16), 0, 1)
	assert.ErrorIs(t, err, golayout.ErrElements)
	assert.ErrorContains(t, err, "too intricate")
}

// The sets for a Go type of 1 MiB run out of room, but the search needs none.
func TestSearchGoesOnWithoutSets(t *testing.T) {
	type cells struct {
		Head *int
		Rest [1<<20 - 64]byte
	}
	size, fields := int(unsafe.Sizeof(cells{})), make([]datatype.Field, 400)
	for i := range fields {
		fields[i] = datatype.Field{Count: 1, Offset: 16, Type: parse("hvector(%d, 1, %d, byte)", 20+i%7, size+8*(i+1))}
	}
	typ := datatype.Must(datatype.Struct(fields...))
	assert.NoError(t, check[cells](datatype.Must(datatype.Resized(typ, 0, 16)), 0, 3))
}

func TestCostFollowsTheDescription(t *testing.T) {
	const n = 1 << (bits.UintSize/2 + 4)
	type world struct {
		Left  [n]float64
		Name  [32 / word / 2]string
		Right [n]float64
		Cells [n]struct {
			Heat float64
			Next *int
		}
	}
	var w *world
	size, cells, cell := int(unsafe.Sizeof(*w)), int(unsafe.Offsetof(w.Cells)), int(unsafe.Sizeof(w.Cells[0]))
	worlds := func(origin int, typ *datatype.Type) error {
		return check[world](datatype.Must(datatype.Resized(typ, 0, size)), origin, math.MaxInt)
	}
	assert.ErrorContains(t, worlds(0, parse("hvector(%d, 1, 64, float64)", n/4)), "touches field Name[0]")
	assert.NoError(t, worlds(32, parse("hvector(%d, 1, 64, float64)", n/4)), "over the name")
	assert.NoError(t, worlds(cells, parse("hvector(%d, 1, %d, float64)", n, cell)))
	assert.ErrorContains(t, worlds(cells, parse("hvector(%d, 1, %d, int64)", n, cell)), "lies on field Cells[0].Heat")
	assert.NoError(t, check[float32](parse("vector(%d, 3, 5, float32)", n<<4), 4, 1))

	shared := datatype.Float64
	for range bits.UintSize/2 - 2 - 12*(8-word)/4 {
		shared = datatype.Must(datatype.Struct(
			datatype.Field{Count: 1, Type: shared},
			datatype.Field{Count: 1, Offset: 2 * cell, Type: parse("MPI_DOUBLE")},
			datatype.Field{Count: 1, Offset: 3 * cell, Type: shared}))
	}
	assert.NoError(t, worlds(cells, shared))

	shared = datatype.Int8
	for range bits.UintSize - 14 {
		shared = datatype.Must(datatype.Struct(
			datatype.Field{Count: 1, Type: shared},
			datatype.Field{Count: 1, Offset: 3, Type: parse("MPI_CHAR")},
			datatype.Field{Count: 1, Offset: 5, Type: shared}))
	}
	assert.NoError(t, check[int8](shared, 0, 3))
	assert.NoError(t, check[struct {
		Values [1 << 22]int8
		Next   *int
	}](shared, 0, 3))
}

func TestProofsAreNotStretched(t *testing.T) {
	type record struct {
		Values [4]int64
		Next   *record
	}
	var p golayout.Proofs
	s := subjectOf(datatype.Int64)
	in := func(origin, count int) error {
		_, err := golayout.Check[record](&p, s, origin, count)
		return err
	}
	for range 2 {
		assert.NoError(t, in(0, 2))
		assert.NoError(t, in(16, 2))
		assert.Error(t, in(24, 2), "too far in the array")
		assert.Error(t, in(-8, 2), "before the array")
		assert.Error(t, in(4, 2), "between its numbers")
		assert.NoError(t, in(0, 4))
		assert.Error(t, in(0, 5), "more copies")
		_, err := golayout.Check[float64](&p, s, 0, 1)
		assert.Error(t, err, "another Go type")
	}
}

func TestBools(t *testing.T) {
	type flagged struct {
		On   bool
		Byte uint8
	}
	bools := func(b bool, err error) bool {
		require.NoError(t, err)
		return b
	}
	var p golayout.Proofs
	s := subjectOf(datatype.Bool)
	for range 2 {
		assert.True(t, bools(golayout.Check[bool](&p, s, 0, 3)))
		assert.True(t, bools(golayout.CheckListed[bool](&p, s, []int{1})))
		assert.True(t, bools(golayout.Check[flagged](&p, s, 0, 1)))
		assert.False(t, bools(golayout.Check[flagged](&p, s, 1, 1)))
		assert.False(t, bools(golayout.Check[byte](&p, s, 0, 3)))
	}
	assert.False(t, bools(golayout.Check[bool](new(golayout.Proofs), subjectOf(datatype.Byte), 0, 3)))
}

func TestPlainNumbersNeverAllocate(t *testing.T) {
	s := subjectOf(datatype.Must(datatype.IndexedBlock(1, rand.New(rand.NewPCG(1, 2)).Perm(1000), parse("vector(3, 1, 2, float64)"))))
	s.Typed = nil
	var p golayout.Proofs
	assert.Zero(t, testing.AllocsPerRun(3, func() {
		p = golayout.Proofs{}
		_, err := golayout.Check[float64](&p, s, 24, 1)
		assert.True(t, err == nil)
	}))
}

func TestAListThatIsJudgedEntryByEntryDoesNotAllocate(t *testing.T) {
	type particle struct {
		Position [3]float64
		ID       int64
	}
	var p golayout.Proofs
	s, indexes := subjectOf(parse("resized(vector(2, 1, 4, float64), 0, 8)")), make([]int, 1000)
	for i := range indexes {
		indexes[i] = 4*i + i%3
	}
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		_, err := golayout.CheckListed[particle](&p, s, indexes)
		assert.True(t, err == nil)
	}))
}

type gridded struct {
	Name string
	Grid [2][64]float64
}

func TestManyOriginsNeedNoMoreMemory(t *testing.T) {
	var p golayout.Proofs
	s := subjectOf(datatype.Float64)
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for i := range 128 {
			_, err := golayout.Check[gridded](&p, s, 2*word+8*i, 128-i)
			assert.True(t, err == nil)
		}
	}))
}

func TestConcurrentProofs(t *testing.T) {
	var p golayout.Proofs
	var wg sync.WaitGroup
	s := subjectOf(datatype.Float64)
	for g := range 4 {
		wg.Add(1)
		go func() {
			defer wg.Done()
			for i := range 100 {
				_, err := golayout.Check[gridded](&p, s, 2*word+8*i, 30+g)
				assert.Equal(t, i+30+g <= 128, err == nil)
				_, err = golayout.Check[complex128](&p, s, 4*i, g+1)
				assert.Equal(t, i%2 == 0, err == nil)
			}
		}()
	}
	wg.Wait()
}

func BenchmarkCheck(b *testing.B) {
	var p golayout.Proofs
	s := subjectOf(datatype.Float64)
	b.Run("first Go type", func(b *testing.B) { benchmarkCheck[float64](b, &p, s, 0) })
	b.Run("bytes", func(b *testing.B) { benchmarkCheck[byte](b, &p, s, 3) })
	b.Run("structs", func(b *testing.B) { benchmarkCheck[struct{ X, Y, Z float64 }](b, &p, s, 0) })
	b.Run("origins in a struct", func(b *testing.B) { benchmarkCheck[gridded](b, &p, s, 2*word) })
	list := subjectOf(datatype.Must(datatype.IndexedBlock(1, rand.New(rand.NewPCG(1, 2)).Perm(40_000)[:10_000], datatype.Float64)))
	for name, s := range map[string]*golayout.Subject{"column": subjectOf(parse("vector(100, 1, 100, float64)")), "list": list} {
		b.Run("first proof of a "+name, func(b *testing.B) {
			for range b.N {
				if _, err := golayout.Check[float64](new(golayout.Proofs), s, 0, 1); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func benchmarkCheck[E any](b *testing.B, p *golayout.Proofs, s *golayout.Subject, origin int) {
	for i := range b.N {
		if _, err := golayout.Check[E](p, s, origin+i%32*8, 4); err != nil {
			b.Fatal(err)
		}
	}
}
