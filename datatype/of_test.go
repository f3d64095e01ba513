package datatype

import (
	"fmt"
	"math/bits"
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func checkOf[T any](t *testing.T, want string) {
	t.Helper()
	typ, err := Of[T]()
	require.NoError(t, err)
	assert.Equal(t, want, typ.String())
	var v T
	assert.Equal(t, [2]int{0, int(unsafe.Sizeof(v))}, [2]int{typ.LB(), typ.UB()}, want)
}

func TestOf(t *testing.T) {
	type celsius float32
	type short struct {
		A int32
		_ int32
	}
	assert.Same(t, Float32, Must(Of[celsius]()))
	assert.Equal(t, bits.UintSize/8, Must(Of[int]()).Size())
	assert.Equal(t, KindUint, Must(Of[uintptr]()).Kind())
	checkOf[byte](t, "uint8")
	checkOf[[2][3]bool](t, "contiguous(2, contiguous(3, bool))")
	checkOf[struct{}](t, "struct([], [], [])")
	checkOf[struct {
		_ [0]func()
		A complex128
	}](t, "struct([1], [0], [complex128])")
	checkOf[struct {
		A [2]int32
		B int8
	}](t, "struct([2, 1], [0, 8], [int32, int8])")
	checkOf[struct {
		A int16 `ddt:"-"`
		B int16 `json:"b"`
	}](t, "resized(struct([1], [2], [int16]), 0, 4)")
	checkOf[short](t, "resized(struct([1], [0], [int32]), 0, 8)")
	checkOf[struct {
		S [2]short
		short
		B int32
	}](t, "struct([1, 1, 1], [0, 16, 24], [hvector(2, 1, 8, struct([1], [0], [int32])), struct([1], [0], [int32]), int32])")
}

func TestOfErrors(t *testing.T) {
	type node struct {
		Value float64
		Links [2]struct{ Next *node }
	}
	for want, err := range map[string]error{
		"datatype.node.Links[0].Next, of type *datatype.node, holds a pointer": errOf(Of[node]()),
		"of type string":         errOf(Of[string]()),
		"of type []int32":        errOf(Of[[]int32]()),
		"of type interface {}":   errOf(Of[any]()),
		"of type map[int]int":    errOf(Of[map[int]int]()),
		"of type chan int":       errOf(Of[chan int]()),
		"of type func()":         errOf(Of[func()]()),
		"of type unsafe.Pointer": errOf(Of[unsafe.Pointer]()),
		".Label, of type string": errOf(Of[struct{ Label string }]()),
		`.A[0] is of type int16, but the tag ddt:"float16" is for uint16`: errOf(Of[struct {
			A [2]int16 `ddt:"float16"`
		}]()),
		`but the tag ddt:"bfloat16" is for uint16`: errOf(Of[struct {
			A struct{ B uint16 } `ddt:"bfloat16"`
		}]()),
		`.A has the tag ddt:"skip"`: errOf(Of[struct {
			A int8 `ddt:"skip"`
		}]()),
	} {
		assert.ErrorIs(t, err, ErrArgument, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestOfTags(t *testing.T) {
	type bits uint16
	checkOf[struct {
		A [2][2]uint16 `ddt:"float16"`
		B [2][2]uint16
		C bits `ddt:"bfloat16"`
		D bits
	}](t, "struct([2, 2, 1, 1], [0, 8, 16, 18], [contiguous(2, float16), contiguous(2, uint16), bfloat16, uint16])")

	const word = unsafe.Sizeof(uintptr(0))
	checkOf[struct {
		Name string `ddt:"-"`
		ID   int32
		_    *int
	}](t, fmt.Sprintf("resized(struct([1], [%d], [int32]), 0, %d)", 2*word, 4*word))
}

func TestOfReflectsOnce(t *testing.T) {
	type record struct {
		A [3]float32
		B int8
	}
	first, second := Must(Of[record]()), Must(Of[record]())
	assert.Same(t, first.compiled(), second.compiled())
	assert.Equal(t, 1.0, testing.AllocsPerRun(10, func() { Must(Of[record]()).Commit() }))

	// Nothing that is done to one result shows in another.
	want := first.String()
	assert.NotEqual(t, first.Handle(), second.Handle())
	require.NoError(t, first.SetName("first"))
	require.NoError(t, first.Free())
	require.NoError(t, second.Free())
	*first = *Byte
	third := Must(Of[record]())
	assert.Equal(t, want, third.String())
	assert.Empty(t, third.Name())
	assert.Equal(t, Must(Parse(want)).Signature(), third.Signature())
	assert.NoError(t, third.Free())
}

type (
	corners struct {
		Label    string
		Min, Max [2]float32
	}
	identity struct{ Kind, ID int32 }
	remote   struct{ Far int32 }
	body     struct {
		Name string
		Box  corners
		identity
		*remote
		Weights [4]uint16 `ddt:"bfloat16"`
		Scratch int8      `ddt:"-"`
		_       int8
	}
)

func TestFieldsOf(t *testing.T) {
	var b body
	typ := Must(FieldsOf[body]("Scratch", "Box.Max", "ID", "identity.Kind", "Weights"))
	assert.Equal(t, fmt.Sprintf("resized(struct([1, 2, 1, 1, 4], [%d, %d, %d, %d, %d], [int8, float32, int32, int32, bfloat16]), 0, %d)",
		unsafe.Offsetof(b.Scratch), unsafe.Offsetof(b.Box)+unsafe.Offsetof(b.Box.Max), unsafe.Offsetof(b.ID),
		unsafe.Offsetof(b.identity), unsafe.Offsetof(b.Weights), unsafe.Sizeof(b)), typ.String())
	assert.Equal(t, "struct([1, 1], [4, 0], [int32, int32])", Must(FieldsOf[identity]("ID", "Kind")).String())
	assert.Equal(t, "resized(struct([], [], []), 0, 8)", Must(FieldsOf[identity]()).String())
}

func TestFieldsOfErrors(t *testing.T) {
	for name, want := range map[string]string{
		"Mass":       `FieldsOf: datatype.body has no field "Mass"`,
		"":           `has no field ""`,
		"_":          `has no field "_"`,
		"Box.":       `datatype.body.Box has no field ""`,
		"ID.Low":     `datatype.body.ID, of type int32, is not a struct`,
		"Name":       "datatype.body.Name, of type string, holds a pointer",
		"Box":        "datatype.body.Box.Label, of type string, holds a pointer",
		"Far":        "datatype.body.Far lies behind the embedded pointer *datatype.remote",
		"remote.Far": "datatype.body.remote, of type *datatype.remote, is not a struct",
	} {
		_, err := FieldsOf[body]("ID", name)
		assert.ErrorIs(t, err, ErrArgument, name)
		assert.ErrorContains(t, err, want)
	}
	assert.ErrorContains(t, errOf(FieldsOf[*body]("ID")), "*datatype.body is not a struct")
}

type (
	noCopy   struct{}
	spinLock int32
	ownMutex sync.Mutex
	guarded  struct {
		sync.Mutex `ddt:"-"`
		N          int32
	}
	holding[T any] struct {
		N     int32
		Inner [2]struct{ F T }
	}
)

func (*noCopy) Lock()     {}
func (*noCopy) Unlock()   {}
func (*spinLock) Lock()   {}
func (*spinLock) Unlock() {}

func TestOfRefusesWhatMustNotBeCopied(t *testing.T) {
	for want, err := range map[string]error{
		".Inner[0].F, of type sync.Mutex,":        errOf(Of[holding[sync.Mutex]]()),
		".Inner[0].F, of type sync.RWMutex,":      errOf(Of[holding[sync.RWMutex]]()),
		".Inner[0].F, of type sync.WaitGroup,":    errOf(Of[holding[sync.WaitGroup]]()),
		".Inner[0].F, of type sync.Once,":         errOf(Of[holding[sync.Once]]()),
		".Inner[0].F[0], of type atomic.Int64,":   errOf(Of[holding[[3]atomic.Int64]]()),
		".Inner[0].F, of type datatype.ownMutex,": errOf(Of[holding[ownMutex]]()),
		".Inner[0].F, of type datatype.spinLock,": errOf(Of[holding[spinLock]]()),
		".F._, of type datatype.noCopy,":          errOf(Of[holding[struct{ _ noCopy }]]()),
		".F._, of type [0]sync.Mutex,":            errOf(Of[holding[struct{ _ [0]sync.Mutex }]]()),
		".F.Mutex, of type sync.Mutex,":           errOf(Of[holding[struct{ sync.Mutex }]]()),
		".N, of type atomic.Int32,":               errOf(FieldsOf[struct{ N atomic.Int32 }]("N.v")),
		".Inner[0].F, of type atomic.Bool,":       errOf(FieldsOf[holding[atomic.Bool]]("N", "Inner")),
	} {
		assert.ErrorIs(t, err, ErrArgument, want)
		assert.ErrorContains(t, err, want+" must not be copied")
	}

	assert.Equal(t, 4, Must(Of[guarded]()).Size())
	assert.Equal(t, 4, Must(Of[struct{ guarded }]()).Size())
	assert.Equal(t, 4, Must(FieldsOf[holding[sync.Mutex]]("N")).Size())
	assert.Equal(t, 1, Must(Of[struct {
		_ noCopy `ddt:"-"`
		_ [0]atomic.Int64
		B byte
	}]()).Size())
}
