package datatype

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// displacements lists where t's entries lie, from its Contents alone.
func displacements(t *Type) []int {
	all, c := []int{}, t.Contents()
	block := func(count, offset int, old *Type) {
		once := displacements(old)
		for i := range count {
			for _, displ := range once {
				all = append(all, offset+i*old.Extent()+displ)
			}
		}
	}
	switch c.Constructor {
	case ByName:
		return []int{0}
	case ByResized:
		block(1, 0, c.Old)
	case ByContiguous:
		block(c.Count, 0, c.Old)
	case ByVector, ByHVector:
		for i := range c.Count {
			block(c.BlockLen, i*c.Stride*t.d.scale(), c.Old)
		}
	case ByIndexed:
		for i, displ := range c.Displs {
			block(c.BlockLens[i], displ*c.Old.Extent(), c.Old)
		}
	case ByHIndexedBlock:
		for _, displ := range c.Displs {
			block(c.BlockLen, displ, c.Old)
		}
	case ByStruct:
		for _, f := range c.Fields {
			block(f.Count, f.Offset, f.Type)
		}
	default:
		panic(c.Constructor)
	}
	return all
}

// A table is a view written out: the offsets along each axis, and the one that
// dropped axes add.
type table struct {
	offset int
	axes   [][]int
}

func tableOf(shape []int, order Order, extent int) (tb table, whole int) {
	tb.axes = make([][]int, len(shape))
	for k := range shape {
		if order == RowMajor {
			k = len(shape) - 1 - k
		}
		for i := range shape[k] {
			tb.axes[k] = append(tb.axes[k], i*extent)
		}
		extent *= shape[k]
	}
	return tb, extent
}

// cells lists the offsets of all cells, the last index fastest.
func (tb table) cells() []int {
	cells := []int{tb.offset}
	for _, axis := range tb.axes {
		next := []int{}
		for _, cell := range cells {
			for _, offset := range axis {
				next = append(next, cell+offset)
			}
		}
		cells = next
	}
	return cells
}

func pickAll[T any](from []T, indexes []int) (picked []T) {
	for _, i := range indexes {
		picked = append(picked, from[i])
	}
	return picked
}

func requireCells(t *testing.T, typ *Type, want []int, extent int) {
	t.Helper()
	require.Equal(t, want, displacements(typ), typ)
	require.Equal(t, [2]int{0, extent}, [2]int{typ.LB(), typ.Extent()}, typ)
	require.True(t, typ.StickyLB() && typ.StickyUB(), typ)
}

func TestViewsAgainstIndexLoops(t *testing.T) {
	olds := []*Type{Int16, Must(Resized(Int16, -2, 6)), Must(Resized(Byte, 0, -3))}
	for seed := range uint64(trials(3000)) {
		r := rand.New(rand.NewPCG(seed, 0))
		shape := draw(r.IntN(5), func() int { return (1 + r.IntN(20)) % 7 })
		order, old := Order(r.IntN(2)), olds[r.IntN(len(olds))]
		v := Array(shape, order, old)
		tb, extent := tableOf(shape, order, old.Extent())
		for i := r.IntN(6); i > 0 && len(tb.axes) > 0; i-- {
			before, cells := v, tb.cells()
			axis := r.IntN(len(tb.axes))
			switch offsets := tb.axes[axis]; r.IntN(4) {
			case 0:
				start := r.IntN(len(offsets)/2 + 1)
				stop, step := len(offsets)-r.IntN((len(offsets)-start+1)/2+1), 1+r.IntN(3)
				v, tb.axes[axis] = v.Slice(axis, start, stop, step), nil
				for i := start; i < stop; i += step {
					tb.axes[axis] = append(tb.axes[axis], offsets[i])
				}
			case 1:
				if len(offsets) > 0 {
					i := r.IntN(len(offsets))
					v, tb = v.Index(axis, i), table{tb.offset + offsets[i], slices.Delete(tb.axes, axis, axis+1)}
				}
			case 2:
				v = v.Flip(axis)
				slices.Reverse(offsets)
			case 3:
				axes := r.Perm(len(tb.axes))
				v, tb.axes = v.Permute(axes...), pickAll(tb.axes, axes)
			}
			requireCells(t, Must(before.Type()), cells, extent)
		}
		requireCells(t, Must(v.Type()), tb.cells(), extent)
		require.Len(t, v.Shape(), len(tb.axes))
		for i, length := range v.Shape() {
			require.Len(t, tb.axes[i], length)
		}
	}
}

// sliced lists the indexes of start:stop:step as a loop over the whole axis
// finds them. An end that is nil is omitted.
func sliced(length int, start, stop *int, step int) []int {
	direction, i := 1, 0
	if step < 0 {
		direction, i = -1, length-1
	}
	reached := func(end *int) bool {
		if *end < 0 {
			return (i-length-*end)*direction >= 0
		}
		return (i-*end)*direction >= 0
	}
	indexes, seen := []int{}, 0
	for ; 0 <= i && i < length && (stop == nil || !reached(stop)); i += direction {
		if start == nil || reached(start) {
			if seen%step == 0 {
				indexes = append(indexes, i)
			}
			seen++
		}
	}
	return indexes
}

func TestEverySmallSlice(t *testing.T) {
	ends := map[string]*int{"": nil}
	for end := -6; end <= 6; end++ {
		ends[fmt.Sprint(end)] = &end
	}
	for length := range 5 {
		for startText, start := range ends {
			for stopText, stop := range ends {
				for stepText, step := range map[string]int{"": 1, ":": 1, ":2": 2, ":7": 7, ":-1": -1, ":-3": -3} {
					text := fmt.Sprintf("view([%d], c, [%s:%s%s], [], byte)", length, startText, stopText, stepText)
					require.Equal(t, sliced(length, start, stop, step), displacements(parsed(t, text)), text)
				}
			}
		}
	}
}

func TestViewNotation(t *testing.T) {
	a := Array([]int{60, 5, 4}, RowMajor, Float32)
	for arguments, want := range map[string]View{
		"[10:50:2, ::-1, 3], [1, 0]":           a.Slice(0, 10, 50, 2).Flip(1).Index(2, 3).Permute(1, 0),
		"[], []":                               a,
		"[...], [-1, 1, -3]":                   a.Permute(),
		"[-50:-10:2, ::-1, -1], []":            a.Slice(-3, -50, -10, 2).Flip(-2).Index(-1, -1),
		"[-1], []":                             a.Index(0, 59),
		"[..., -4,], []":                       a.Index(2, 0),
		"[1, ..., 2, 3], []":                   a.Index(0, 1).Index(0, 2).Index(0, 3),
		"[None, 7, newaxis, 1:], [3, 0, 2, 1]": a.Index(0, 7).Slice(0, 1, 5, 1).Permute(1, 0),
		fmt.Sprintf("[%d:%d:%[2]d, ::%[1]d], []", math.MinInt, math.MaxInt): a.Index(0, 0).Index(0, 4),
	} {
		assert.Equal(t, Must(want.Type()).String(), parsed(t, "view([60, 5, 4], c, "+arguments+", float32)").String(), arguments)
	}
	requireCells(t, parsed(t, "View([2, 3], Fortran, [], [], byte,)"), []int{0, 2, 4, 1, 3, 5}, 6)

	for arguments, want := range map[string]string{
		"[0, 5], []":       "view: index 5 lies outside axis 1, of length 5",
		"[..., -5], []":    "view: index -5 lies outside axis 2, of length 4",
		"[0, ::0], []":     "view: step is 0 on axis 1",
		"[0, 0, 0, :], []": "view: 4 subscripts for 3 axes",
		"[..., ...], []":   "more than once",
		"[0], [0, 1, 2]":   "view: the view has 2 axes, but the new order names 3",
		"[1:2:3:4], []":    `expected "," or "]", found ":"`,
		"[..], []":         `expected ".", found "]"`,
		"[[0, 1]], []":     `expected a whole number, found "["`,
		"[" + strings.Repeat("None,", 2*maxDepth) + "], []": "the limit is 4096",
	} {
		assert.ErrorContains(t, errOf(Parse("view([60, 5, 4], c, "+arguments+", float32)")), want)
	}
}

func TestViewMistakes(t *testing.T) {
	a := Array([]int{6, 4}, RowMajor, Int32)
	for want, v := range map[string]View{
		"Array: old is a nil":                       Array(nil, RowMajor, nil),
		"Array: order is 2":                         Array(nil, 2, Int32),
		"Array: axis 1 has length -1":               Array([]int{0, -1}, RowMajor, Int32),
		"Slice: 0:5 is no range within axis 1":      a.Slice(1, 0, 5, 1),
		"Slice: -1:2 is no range within axis 0":     a.Slice(0, -1, 2, 1),
		"Slice: 3:2 is no range within axis 0":      a.Slice(0, 3, 2, 1),
		"Slice: step is 0 on axis 1":                a.Slice(1, 0, 4, 0),
		"Index: index 4 lies outside axis 1":        a.Index(1, 4),
		"Index: index -7 lies outside axis 0":       a.Index(0, -7),
		"Flip: there is no axis 1 in a view with 1": a.Index(0, 0).Flip(1),
		"Flip: there is no axis -3":                 a.Flip(-3),
		"Permute: axis 1 is named twice":            a.Permute(1, -1),
		"Permute: there is no axis 2":               a.Permute(0, 2),
		"has 2 axes, but the new order names 1":     a.Permute(0),
	} {
		v = v.Slice(9, 0, 0, 0).Index(9, 9).Flip(9).Permute(9) // the first mistake stays
		assert.ErrorIs(t, errOf(v.Type()), ErrArgument, want)
		assert.ErrorContains(t, errOf(v.Type()), want)
		assert.Nil(t, v.Shape())
	}
	assert.ErrorIs(t, errOf(View{}.Permute().Type()), ErrArgument)
	assert.ErrorIs(t, errOf(Array([]int{math.MaxInt / 2, 3}, RowMajor, Byte).Index(0, 0).Type()), ErrOverflow)
	assert.ErrorIs(t, errOf(Array(make([]int, maxDepth+1), RowMajor, Byte).Type()), ErrTooDeep)
	assert.Zero(t, Must(Array([]int{0, math.MaxInt, math.MaxInt}, RowMajor, Int32).Flip(1).Type()).Extent())
}
