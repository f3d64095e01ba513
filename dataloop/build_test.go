package dataloop_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/internal/access"
	"github.com/ddt/ddt/internal/element"
)

func must(l *dataloop.Loop, err error) *dataloop.Loop {
	if err != nil {
		panic(err)
	}
	return l
}

func Example() {
	word := must(dataloop.Contig(8))
	fmt.Println(must(dataloop.BlockIndexed([]int{16, 32, 48, 116, 132, 148}, word)))
	// Output:
	// vector 2 stride 100 @16
	//   vector 3 stride 16
	//     contig 8
}

var loops = dataloop.Internal.Export(&access.Key)

// Long lists have an index, whose buckets may hold many steps or none.
func TestFindInLongLists(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	one, err := dataloop.Contig(1)
	require.NoError(t, err)
	for range 40 {
		var offsets, counts, starts []int
		size, rare := 0, 2+rng.IntN(200)
		for i := range 20 + rng.IntN(400) {
			n := 1 + rng.IntN(5)
			if rng.IntN(rare) == 0 {
				n += rng.IntN(300)
			}
			offsets, counts, starts = append(offsets, size+i), append(counts, n), append(starts, size)
			size += n
		}
		l, err := dataloop.Indexed(offsets, counts, 1, one)
		require.NoError(t, err)
		require.Equal(t, len(starts), l.Count())
		for want, from := range starts {
			for _, pos := range []int{from, from + counts[want] - 1} {
				step, start := l.Find(pos)
				require.Equal(t, [2]int{want, from}, [2]int{step, start}, "Find(%d)", pos)
			}
		}
	}
}

func TestBuildersRefuse(t *testing.T) {
	word := must(dataloop.Contig(8))
	errOf := func(_ *dataloop.Loop, err error) error { return err }
	for want, errs := range map[error][]error{
		dataloop.ErrArgument: {
			errOf(dataloop.Contig(-1)),
			errOf(dataloop.Vector(0, -1, 8, word)),
			errOf(dataloop.Vector(0, 1, 8, nil)),
			errOf(dataloop.BlockIndexed(nil, nil)),
			errOf(dataloop.Indexed([]int{0}, nil, 8, word)),
			errOf(dataloop.Indexed([]int{0}, []int{-1}, 8, word)),
			errOf(dataloop.Struct([]int{0}, nil)),
			errOf(dataloop.Struct([]int{0}, []*dataloop.Loop{nil})),
		},
		dataloop.ErrOverflow: {
			errOf(dataloop.Vector(0, math.MaxInt/8+1, 0, word)),
			errOf(dataloop.Vector(0, 2, math.MaxInt-7, word)),
			errOf(dataloop.Vector(0, 2, 7-math.MaxInt, word)),
			errOf(dataloop.BlockIndexed([]int{-8, math.MaxInt - 8}, word)),
			errOf(dataloop.Indexed([]int{math.MinInt}, []int{2}, -1, word)),
			errOf(dataloop.Struct([]int{math.MaxInt - 7}, []*dataloop.Loop{word})),
			errOf(dataloop.Vector(math.MaxInt-7, 1, 0, word)),
		},
	} {
		for i, err := range errs {
			assert.ErrorIs(t, err, want, "case %d", i)
		}
	}
}

func TestDepthIsLimited(t *testing.T) {
	// Nine members are too many to splice, and the two kinds cannot be listed.
	dot, dots := must(dataloop.Contig(1)), must(dataloop.Vector(0, 2, 3, must(dataloop.Contig(1))))
	l, depth := dot, 0
	for ; ; depth++ {
		next, err := dataloop.Struct(make([]int, 9), []*dataloop.Loop{l, dots, dot, dots, dot, dots, dot, dots, dot})
		if err != nil {
			require.ErrorIs(t, err, dataloop.ErrTooDeep)
			break
		}
		l = next
	}
	assert.Greater(t, depth, 4*4096)
	assert.Len(t, strings.Split(l.String(), "\n"), 101, "a listing stays short")
}

func TestQueriesTakeAnyArgument(t *testing.T) {
	word := must(dataloop.Contig(4))
	for _, l := range []*dataloop.Loop{{}, word, must(dataloop.Vector(0, 3, 8, word)), must(dataloop.Indexed([]int{0, 20}, []int{1, 2}, 4, word))} {
		for _, i := range []int{math.MinInt, -1, 12, math.MaxInt} {
			_, _, child := l.Step(i)
			assert.Nil(t, child)
			step, start := l.Find(i)
			assert.Equal(t, []int{l.Count(), l.Size()}, []int{step, start})
			assert.Equal(t, min(max(i, 0), l.Size()), l.RunStart(i))
		}
	}
}

func TestATaggedVectorDoesNotFuseWithItsCopies(t *testing.T) {
	pair := loops.Tag(new(element.Type), must(dataloop.Vector(0, 2, 8, must(dataloop.Contig(4)))))
	l := must(dataloop.Vector(0, 3, 16, pair))
	_, size, child := l.Step(0)
	assert.Equal(t, []int{3, 8}, []int{l.Count(), size})
	assert.Same(t, loops.Element(pair), loops.Element(child))
}
