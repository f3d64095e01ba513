package datatype

import (
	"math/bits"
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
		".Label, of type string": errOf(Of[struct {
			Label string `ddt:"-"`
		}]()),
		`.A has the tag ddt:"skip"`: errOf(Of[struct {
			A int8 `ddt:"skip"`
		}]()),
	} {
		assert.ErrorIs(t, err, ErrArgument, want)
		assert.ErrorContains(t, err, want)
	}
}
