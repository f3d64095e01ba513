package segment_test

import (
	"fmt"
	"math"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

func refusesPointers[E any](t *testing.T) {
	buf := make([]E, 1)
	for range 2 { // the second answer is from the cache
		assert.ErrorIs(t, errOf(segment.New(buf, 1, datatype.Byte)), segment.ErrPointers, "%T", buf)
	}
	assert.ErrorIs(t, errOf(segment.Unpack(buf, 1, datatype.Byte, []byte{1})), segment.ErrPointers, "%T", buf)
	_, _, err := segment.Alloc[E](1, datatype.Byte)
	assert.ErrorIs(t, err, segment.ErrPointers, "%T", buf)
}

func TestPointersAreRefused(t *testing.T) {
	refusesPointers[*int](t)
	refusesPointers[unsafe.Pointer](t)
	refusesPointers[string](t)
	refusesPointers[[]byte](t)
	refusesPointers[map[int]int](t)
	refusesPointers[chan int](t)
	refusesPointers[func()](t)
	refusesPointers[error](t)
	refusesPointers[[2]struct {
		_ [1]*byte
		N int
	}](t)
	assert.NoError(t, errOf(segment.New(make([]struct {
		None [0]*byte
		N    [2]uintptr
		C    complex128
	}, 1), 1, datatype.Byte)))
}

type tagged struct {
	ID   int64
	Name string
	Mass float64
	Tags [2]struct {
		Weight int64
		Values []float32
	}
	Born time.Time
}

func TestPointerErrorsNameTheField(t *testing.T) {
	buf := make([]tagged, 3)
	const word = unsafe.Sizeof(uintptr(0))
	for want, at := range map[string]uintptr{
		"field Name (string)":              unsafe.Offsetof(buf[0].Name) + word, // its length
		"field Tags[1].Values ([]float32)": unsafe.Offsetof(buf[0].Born) - 1,    // its capacity
		"field Born.loc (*time.Location)":  2*unsafe.Sizeof(buf[0]) - 1,
	} {
		err := errOf(segment.NewAt(buf, int(at), 1, datatype.Byte))
		assert.ErrorIs(t, err, segment.ErrPointers)
		assert.ErrorContains(t, err, want)
	}
	assert.ErrorContains(t, errOf(segment.New(buf, 3, datatype.Int64)),
		fmt.Sprintf("field Name (string); copies lie 8 bytes apart, but elements %d", unsafe.Sizeof(buf[0])))
	assert.ErrorContains(t, errOf(segment.New([]string{""}, 1, datatype.Byte)), "an element (string)")
}

func TestAProofIsNotStretched(t *testing.T) {
	type record struct {
		Values [4]int64
		Next   *record
	}
	type other struct{ Next *record }
	buf, typ := make([]record, 2), datatype.Must(datatype.Dup(datatype.Int64))
	for range 2 {
		assert.NoError(t, errOf(segment.New(buf, 2, typ)))
		assert.NoError(t, errOf(segment.New(buf, 4, typ)))
		assert.ErrorIs(t, errOf(segment.New(buf, 5, typ)), segment.ErrPointers, "more copies")
		assert.ErrorIs(t, errOf(segment.NewAt(buf, 1, 4, typ)), segment.ErrPointers, "another origin")
		assert.ErrorIs(t, errOf(segment.New(make([]other, 2), 1, typ)), segment.ErrPointers, "another element")
	}
}

// A proof comes before the check of bounds, so an empty buffer shows its verdict
// on layouts that no memory could hold.
func TestProofsFollowTheDescription(t *testing.T) {
	const n = 1 << 20
	type world struct {
		Left  [n]float64
		Name  string
		Right [n]float64
		Cells [n]struct {
			Heat float64
			Next *int
		}
	}
	var w *world
	cells, cell := unsafe.Offsetof(w.Cells), unsafe.Sizeof(w.Cells[0])
	worlds := func(notation string, args ...uintptr) error {
		for _, arg := range args {
			notation = strings.Replace(notation, "?", fmt.Sprint(arg), 1)
		}
		typ := datatype.Must(datatype.Resized(parseType(t, notation), 0, int(unsafe.Sizeof(*w))))
		return errOf(segment.New([]world(nil), math.MaxInt/int(unsafe.Sizeof(*w))-1, typ))
	}
	assert.ErrorIs(t, worlds("hvector(?, 1, 32, float64)", n/2-1), segment.ErrPointers, "onto the name")
	assert.ErrorIs(t, worlds("hindexed([1], [24], hvector(?, 1, 32, float64))", n/2-1), segment.ErrBounds, "over the name")
	assert.ErrorIs(t, worlds("hindexed([1], [?], hvector(?, 1, ?, float64))", cells, n, cell), segment.ErrBounds, "every cell")

	shared := datatype.Byte
	for range 26 {
		shared = datatype.Must(datatype.Struct(
			datatype.Field{Count: 1, Type: shared},
			datatype.Field{Count: 1, Offset: 3, Type: datatype.Must(datatype.Contiguous(2, parseType(t, "MPI_BYTE")))},
			datatype.Field{Count: 1, Offset: int(unsafe.Sizeof(tagged{})), Type: shared}))
	}
	assert.ErrorIs(t, errOf(segment.New([]tagged(nil), 1, shared)), segment.ErrBounds, "shared levels")
}

func TestAHardProofIsRefused(t *testing.T) {
	// The data lies in even words and the pointer in an odd one, which is safe,
	// but the sums of the strides reach too many words to try.
	type odd struct {
		First uintptr
		Next  *int
		Rest  [1<<21 - 2]uintptr
	}
	const step = 2 * int(unsafe.Sizeof(uintptr(0)))
	typ := datatype.Byte
	for i := range 28 {
		typ = datatype.Must(datatype.HVector(2, 1, step*(1<<18+i*i*i*37), typ))
	}
	err := errOf(segment.New([]odd(nil), 1, typ))
	assert.ErrorIs(t, err, segment.ErrPointers)
	assert.ErrorContains(t, err, "too intricate")
}

func TestProvedBindingsDoNotAllocate(t *testing.T) {
	buf, packed := make([]tagged, 4), make([]byte, 64)
	typ := datatype.Must(datatype.FieldsOf[tagged]("Mass", "ID"))
	grids := make([]struct {
		Name string
		Grid [2][64]float64
	}, 1)
	column := parseType(t, "vector(2, 1, 64, float64)")
	var s segment.Segment
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		_, err := segment.Pack(packed, buf, len(buf), typ)
		require.NoError(t, err)
		for i := range 64 { // more origins than are remembered
			require.NoError(t, segment.Reset(&s, grids, int(unsafe.Offsetof(grids[0].Grid))+8*i, 1, column))
		}
	}))
}

// The collector and another goroutine use the pointers between the data, on every tier.
func TestUnpackingBesideLivePointers(t *testing.T) {
	type node struct {
		A    int32
		Name string
		B    [3]int16
		Next *int
		C    uint8
	}
	onEachTier(t, func(t *testing.T) {
		nodes := make([]node, 500)
		typ := datatype.Must(datatype.FieldsOf[node]("A", "B", "C"))
		s, err := segment.New(nodes, len(nodes), typ)
		require.NoError(t, err)
		stream, done := randomBytes(int(s.Size())), make(chan struct{})

		go func() {
			defer close(done)
			for round := range 10 {
				for i := range nodes {
					n := round*len(nodes) + i
					nodes[i].Name, nodes[i].Next = strconv.Itoa(n), &n
				}
				runtime.GC()
			}
		}()
		for running := true; running; runtime.Gosched() {
			select {
			case <-done:
				running = false
			default:
			}
			_, err := s.WriteAt(stream, 0)
			require.NoError(t, err)
		}

		for i, n := range nodes {
			require.Equal(t, 9*len(nodes)+i, *n.Next)
			require.Equal(t, strconv.Itoa(*n.Next), n.Name)
		}
		packed := make([]byte, len(stream))
		_, err = s.ReadAt(packed, 0)
		require.NoError(t, err)
		assert.Equal(t, stream, packed)
	})
}

func BenchmarkReset(b *testing.B) {
	b.Run("numbers", benchmarkReset[float64])
	b.Run("structs", benchmarkReset[struct{ X, Y float64 }])
	b.Run("pointers", benchmarkReset[tagged])
}

func benchmarkReset[E any](b *testing.B) {
	buf := make([]E, 8)
	typ := datatype.Must(datatype.Resized(datatype.Int64, 0, int(unsafe.Sizeof(buf[0]))))
	var s segment.Segment
	for range b.N {
		if err := segment.Reset(&s, buf, 0, len(buf), typ); err != nil {
			b.Fatal(err)
		}
	}
}
