package fuzz

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/testrig/sweep"
	"github.com/ddt/ddt/segment"
)

// The limits that the docs state.
const statedDepth, statedLength = 4096, 256 << 20

// capped runs f, and fails if it allocates more than limit bytes in all. One
// that runs away, in heap, stack or time, ends the process before it can take
// the machine down.
func capped(t *testing.T, limit uint64, f func()) {
	t.Helper()
	defer debug.SetMaxStack(debug.SetMaxStack(64 << 20))
	noise() // made on first use, which is not to count against f
	done, before := make(chan struct{}), totalAllocated()
	defer func() { done <- struct{}{} }() // waits, so that the watch ends with f
	go func() {
		poll, hang := time.NewTicker(50*time.Millisecond), time.After(5*time.Minute)
		defer poll.Stop()
		for totalAllocated()-before <= limit+256<<20 {
			select {
			case <-done:
				return
			case <-hang:
				panic(t.Name() + " hangs")
			case <-poll.C:
			}
		}
		panic(t.Name() + " allocates without end")
	}()
	f()
	require.LessOrEqual(t, totalAllocated()-before, limit, "bytes allocated")
}

// levels holds one more level of each constructor around a type, in the notation.
var levels = map[string]string{
	"dup":            "dup(T)",
	"contiguous":     "contiguous(1, T)",
	"vector":         "vector(1, 1, 3, T)",
	"hvector":        "hvector(1, 1, -3, T)",
	"indexed":        "indexed([0, 1], [5, 1], T)",
	"hindexed":       "hindexed([1, 0], [3, -7], T)",
	"indexed_block":  "indexed_block(1, [0], T)",
	"hindexed_block": "hindexed_block(1, [3], T)",
	"struct":         "struct([1, 1], [2, 0], [T, int8])",
	"struct of rows": "struct([1, 1, 1], [0, 9, 3], [hvector(2, 1, 2, byte), T, int16])",
	"subarray":       "subarray([1], [1], [0], c, T)",
	"darray":         "darray(1, 0, [1], [cyclic], [default], [1], fortran, T)",
	"resized":        "resized(T, -1, 5)",
}

func nest(level string, n int, core string) string {
	before, after, _ := strings.Cut(level, "T")
	return strings.Repeat(before, n) + core + strings.Repeat(after, n)
}

// deepest returns a type of as many levels as are allowed. Its core has a gap.
func deepest(level string) string { return nest(level, statedDepth-1, "vector(2, 1, 2, int16)") }

// ones returns an array type of that many dimensions, in both spellings.
func ones(dims int) (subarray, darray string) {
	list := func(item string) string { return "[" + strings.Repeat(item+",", dims) + "]" }
	return fmt.Sprintf("subarray(%s, %[1]s, %s, c, int16)", list("1"), list("0")),
		fmt.Sprintf("darray(1, 0, %s, %s, %[1]s, %[1]s, c, int16)", list("1"), list("cyclic"))
}

func TestTheDeepestTypesWorkInEveryOperation(t *testing.T) {
	texts := map[string]string{}
	texts["subarray dimensions"], texts["darray dimensions"] = ones(statedDepth)
	for name, level := range levels {
		texts[name] = deepest(level)
	}
	for name, text := range texts {
		t.Run(name, func(t *testing.T) {
			if !sweep.Long() && !strings.HasPrefix(name, "struct") {
				t.Skip("only the nests that stay deep once optimised run without DDT_LONG=1")
			}
			capped(t, 512<<20, func() {
				typ, err := datatype.Parse(text)
				require.NoError(t, err)
				checkOperations(t, typ, bigMaps{}.of(typ), &source{noiseAt(0, 64)})
				checkWholeStream(t, typ)
				_, err = datatype.Dup(typ)
				require.ErrorIs(t, err, datatype.ErrTooDeep)
			})
		})
	}
}

// checkWholeStream moves all of a type whose stream is short, however deep it
// is, in each way that there is. Its stretches are the model.
func checkWholeStream(t *testing.T, typ *datatype.Type) {
	deep := sampleOf(t, flattened(t, typ))
	deep.typ = typ

	w := &world{t: t, source: &source{noiseAt(0, 400)}}
	explained(t, w.String, func() {
		w.populate(deep, deep)
		s := w.streams[0]
		w.match(s)
		w.copy(s)
		for _, step := range []func(*stream){
			w.readAt, w.writeAt, w.readInChunks, w.writeShuffled, w.reset, w.writeTo, w.reset, w.fill,
			w.runs, w.runStart, w.runPairs, w.slices, w.join, w.pack, w.unpack, w.section,
		} {
			step(s)
		}
	})
}

// flattened returns a struct with a field for each stretch of typ, and typ's extent.
func flattened(t *testing.T, typ *datatype.Type) *datatype.Type {
	stretches, err := segment.Stretches(typ, 1, 0, typ.Size())
	require.NoError(t, err)
	var fields []datatype.Field
	for s := range stretches {
		fields = append(fields, datatype.Field{Count: s.Count, Offset: s.Offset, Type: s.Type})
	}
	return datatype.Must(datatype.Resized(datatype.Must(datatype.Struct(fields...)), 0, typ.Extent()))
}

func TestHeavilySharedTypesWorkInEveryOperation(t *testing.T) {
	most := bits.UintSize - 5 // doublings of a few bytes that fit an int
	hollow := datatype.Must(datatype.Resized(datatype.Must(datatype.Struct()), 0, 0))
	twice := func(a, b *datatype.Type, offset int) *datatype.Type {
		return datatype.Must(datatype.Struct(datatype.Field{Count: 1, Type: a}, datatype.Field{Count: 1, Offset: offset, Type: b}))
	}
	// Each step makes the next pair of types from the last.
	for name, c := range map[string]struct {
		levels int
		a, b   *datatype.Type
		step   func(a, b *datatype.Type) (_, _ *datatype.Type)
	}{
		"doubled": {most, datatype.Byte, nil, func(a, _ *datatype.Type) (_, _ *datatype.Type) {
			return twice(a, a, a.Extent()+1), nil
		}},
		"doubled in place": {most, datatype.Int16, nil, func(a, _ *datatype.Type) (_, _ *datatype.Type) {
			return twice(a, a, 2), nil
		}},
		"Thue-Morse": {most, datatype.Int8, datatype.Uint8, func(a, b *datatype.Type) (_, _ *datatype.Type) {
			return twice(a, b, a.Extent()+1), twice(b, a, b.Extent()+2)
		}},
		"Fibonacci in place": {most * 4 / 3, datatype.Int8, datatype.Int16, func(a, b *datatype.Type) (_, _ *datatype.Type) {
			return twice(a, b, 3), a
		}},
		"markers alone": {statedDepth - 2, hollow, datatype.UB, func(a, b *datatype.Type) (_, _ *datatype.Type) {
			return twice(a, b, 1), twice(b, a, -1)
		}},
		"one element among markers": {statedDepth - 2, datatype.Int32, hollow, func(a, b *datatype.Type) (_, _ *datatype.Type) {
			return twice(b, a, 4), twice(b, b, 1)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			capped(t, 256<<20, func() {
				for range c.levels {
					c.a, c.b = c.step(c.a, c.b)
				}
				x := bigMaps{}.of(c.a)
				for i := range 3 {
					checkOperations(t, c.a, x, &source{noiseAt(64*i, 64)})
				}
			})
			capped(t, 8<<20, func() {
				_, err := datatype.Format(c.a)
				require.ErrorIs(t, err, datatype.ErrTooLarge)
				require.Less(t, len(c.a.String()), 2<<10)
			})
		})
	}
}

func TestAVectorOfMostBlocksWorksInEveryOperation(t *testing.T) {
	for _, stride := range []int{0, 2, -2} {
		capped(t, 1<<20, func() {
			typ := datatype.Must(datatype.Vector(math.MaxInt/4, 1, stride, datatype.Int16))
			checkOperations(t, typ, bigMaps{}.of(typ), &source{noiseAt(0, 64)})
		})
	}
}

// encoding returns the encoding of a byte, and of records of the given numbers.
func encoding(t *testing.T, numbers ...int) []byte {
	data, err := datatype.Marshal(datatype.Byte)
	require.NoError(t, err)
	data = data[:len(data)-4]
	for _, n := range numbers {
		data = binary.AppendVarint(data, int64(n))
	}
	return seal(data)
}

func requireRefused[Input string | []byte](t *testing.T, decode func(Input) (*datatype.Type, error), input Input, want error, limit uint64) {
	t.Helper()
	capped(t, limit, func() {
		_, err := decode(input)
		require.ErrorIs(t, err, want)
		require.Less(t, len(err.Error()), 4<<10, "the error is too long to read")
	})
}

func TestNestingPastTheLimitIsRefused(t *testing.T) {
	// Going on for 25 times the limit must cost no more than reaching it.
	const far, limit = 25 * statedDepth, 16 << 20
	for name, level := range levels {
		t.Run(name, func(t *testing.T) {
			requireRefused(t, datatype.Parse, nest(level, 1, deepest(level)), datatype.ErrTooDeep, limit)
			requireRefused(t, datatype.Parse, nest(level, far, "byte"), datatype.ErrTooDeep, limit)
		})
	}
	t.Run("dimensions", func(t *testing.T) {
		subarray, darray := ones(statedDepth + 1)
		requireRefused(t, datatype.Parse, subarray, datatype.ErrTooDeep, limit)
		requireRefused(t, datatype.Parse, darray, datatype.ErrTooDeep, limit)
		shape := slices.Repeat([]int{1}, far)
		capped(t, limit, func() {
			_, err := datatype.Strided(shape, shape, datatype.Byte)
			require.ErrorIs(t, err, datatype.ErrTooDeep)
		})
	})
	t.Run("encoding", func(t *testing.T) {
		var dups []int
		for i := range far {
			dups = append(dups, int(datatype.ByDup), i)
		}
		_, err := datatype.Unmarshal(encoding(t, dups[:2*statedDepth]...))
		require.NoError(t, err)
		requireRefused(t, datatype.Unmarshal, encoding(t, dups[:2*statedDepth+2]...), datatype.ErrTooDeep, limit)
		requireRefused(t, datatype.Unmarshal, encoding(t, dups...), datatype.ErrTooDeep, limit)
	})
}

func TestClaimedLengthsCostNoMemory(t *testing.T) {
	for _, n := range []int{1 << 20, 1 << 30, math.MaxInt/4 + 1, math.MaxInt, -1} {
		for _, record := range [][]int{
			{int(datatype.ByName), n}, {int(datatype.ByBasic), n}, {int(datatype.ByStruct), n},
			{int(datatype.ByIndexed), n}, {int(datatype.ByHIndexedBlock), 1, n},
			{int(datatype.BySubarray), 0, n}, {int(datatype.ByDarray), 1, 0, 0, n},
		} {
			requireRefused(t, datatype.Unmarshal, encoding(t, append(record, 1, 1, 1, 1, 0)...), datatype.ErrCorrupt, allocatedFloor)
		}
	}
}

func TestLengthPastTheLimitIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("makes an input of 256 MiB")
	}
	requireRefused(t, datatype.Parse, strings.Repeat(" ", statedLength+1), datatype.ErrTooLarge, allocatedFloor)
	debug.FreeOSMemory()
	long := make([]byte, statedLength+1)
	copy(long, encoding(t))
	requireRefused(t, datatype.Unmarshal, long, datatype.ErrTooLarge, allocatedFloor)
}

func TestLongTokensCostMemoryInProportion(t *testing.T) {
	const n = 1 << 20
	for text, want := range map[string]error{
		strings.Repeat("X", n):                               datatype.ErrSyntax,
		strings.Repeat("(", n):                               datatype.ErrSyntax,
		"contiguous(" + strings.Repeat("9", n) + ", byte)":   datatype.ErrOverflow,
		`basic("` + strings.Repeat("x", n) + `", 1, 1)`:      datatype.ErrArgument,
		"hindexed([" + strings.Repeat("1,", n/2) + "], [], ": datatype.ErrArgument,
	} {
		requireRefused(t, datatype.Parse, text, want, 32*n)
	}
	requireRefused(t, datatype.Unmarshal, bytes.Repeat([]byte{0xFF}, n), datatype.ErrCorrupt, allocatedFloor)
}
