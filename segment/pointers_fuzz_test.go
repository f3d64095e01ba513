package segment_test

import (
	"errors"
	"hash/fnv"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/segment"
)

type sparse struct {
	A [40]int32
	P *int
	B [9]int64
}

// pointerChecks has elements with pointers that are dense, rare and in arrays.
var pointerChecks = []func(*testing.T, *rand.Rand, *datatype.Type){
	checkVerdicts[tagged],
	checkVerdicts[sparse],
	checkVerdicts[[3]sparse],
	checkVerdicts[struct {
		N [3]uintptr
		E error
	}],
	checkVerdicts[struct {
		Head [700]byte
		Rows [5][2]sparse
		None [0]*int
		M    map[int]int
		Tail [3000]int16
	}],
	checkVerdicts[struct {
		F    func()
		Data [1 << 15]byte
	}],
}

// pointerBytes says of each byte of t whether it belongs to a pointer.
func pointerBytes(t reflect.Type) []bool {
	switch kind := t.Kind(); kind {
	case reflect.Array:
		return slices.Repeat(pointerBytes(t.Elem()), t.Len())
	case reflect.Struct:
		bytes := make([]bool, t.Size())
		for i := range t.NumField() {
			copy(bytes[t.Field(i).Offset:], pointerBytes(t.Field(i).Type))
		}
		return bytes
	default:
		return slices.Repeat([]bool{kind > reflect.Complex128}, int(t.Size()))
	}
}

// checkVerdicts compares the verdicts on typ in a []E with the expanded type map.
// Random origins would nearly all be unsafe, so it seeks out safe ones, and tries
// their neighbours too.
func checkVerdicts[E any](t *testing.T, rng *rand.Rand, typ *datatype.Type) {
	size, pointer := int(unsafe.Sizeof(*new(E))), pointerBytes(reflect.TypeFor[E]())
	switch rng.IntN(4) {
	case 0:
		typ = datatype.Must(datatype.Resized(typ, 0, size*(rng.IntN(5)-2)))
	case 1:
		typ = datatype.Must(datatype.Resized(typ, 0, size/(1+rng.IntN(6))+rng.IntN(3)-1))
	case 2:
		typ = datatype.Must(datatype.HIndexedBlock(1, []int{size, 0, -3 * size, 8 * rng.IntN(3)}, typ))
	}
	if typ.Size() > 64<<10 {
		return // too slow to expand for every verdict
	}
	one, err := fuzz.Expand(typ)
	if errors.Is(err, fuzz.ErrTooLarge) {
		return
	}
	require.NoError(t, err)
	offsets := one.Offsets()
	touches := func(origin int, indexes ...int) bool {
		return slices.ContainsFunc(indexes, func(index int) bool {
			return slices.ContainsFunc(offsets, func(offset int) bool {
				return pointer[((origin+index*typ.Extent()+offset)%size+size)%size]
			})
		})
	}

	origin := rng.IntN(4*size) - 2*size
	for try := 0; try < 50 && touches(origin, 0); try++ {
		origin = rng.IntN(4*size) - 2*size
	}
	for range 8 {
		copies := make([]int, rng.IntN(1<<rng.IntN(7)))
		for i := range copies {
			copies[i] = i
		}
		_, err := segment.NewAt([]E(nil), origin, len(copies), typ)
		require.Equal(t, touches(origin, copies...), errors.Is(err, segment.ErrPointers),
			"%d of %v from %d in %T: %v", len(copies), typ, origin, *new(E), err)

		moved := datatype.Must(datatype.HIndexedBlock(1, []int{origin}, typ))
		moved = datatype.Must(datatype.Resized(moved, 0, typ.Extent()))
		for range 3 {
			indexes := make([]int, rng.IntN(1<<rng.IntN(5)))
			for i := range indexes {
				indexes[i] = rng.IntN(40) - 20
			}
			err = segment.CheckPointersIndexed[E](indexes, moved)
			require.Equal(t, touches(origin, indexes...), errors.Is(err, segment.ErrPointers), "%v at %v in %T: %v", moved, indexes, *new(E), err)
		}
		origin += rng.IntN(3) * (rng.IntN(17) - 8)
	}
}

func FuzzPointers(f *testing.F) {
	for n := range 250 {
		f.Add(randomBytes(n))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		h := fnv.New64a()
		_, _ = h.Write(data) // never fails
		rng := rand.New(rand.NewPCG(h.Sum64(), 0))
		pointerChecks[rng.IntN(len(pointerChecks))](t, rng, fuzz.Generate(data))
	})
}
