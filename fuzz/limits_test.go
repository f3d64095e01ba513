package fuzz

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
)

// FuzzLimits calls constructors with arguments near the limits of int. Each
// must refuse for a reason, or make a type that agrees with exact arithmetic.
func FuzzLimits(f *testing.F) {
	for input := range inputs(60) {
		f.Add(input[:120])
	}
	f.Fuzz(checkLimits)
}

func TestConstructorsAreExactAtTheLimits(t *testing.T) {
	for input := range inputs(1500) {
		checkLimits(t, input)
	}
}

func checkLimits(t *testing.T, input []byte) {
	g := &generator{source: &source{input}}
	models := bigMaps{}
	made := []*datatype.Type{g.leaf().Type, g.leaf().Type}
	for i := 0; i < 6 && len(g.data) > 0; i++ {
		c := extremeCall(g.source, made)
		explained(t, func() string { return fmt.Sprintf("%+v", c) }, func() {
			typ, err := construct(&c)
			if !isValid(&c) {
				require.ErrorIs(t, err, datatype.ErrArgument)
				return
			}
			x := models.call(&c)
			if err != nil {
				require.ErrorIs(t, err, datatype.ErrOverflow)
				require.True(t, x.strained || !x.fits(), "refused, though nothing overflows: %v", err)
				return
			}
			explained(t, func() string { return notationOf(typ) }, func() { checkOperations(t, typ, x, g.source) })
			made = append(made, typ)
		})
	}
}

// extremeCall returns a call on earlier types. Most are valid but for overflow.
func extremeCall(s *source, made []*datatype.Type) datatype.Contents {
	earlier := func() *datatype.Type { return pick(s, made[len(made)-1], pick(s, made...)) }
	old := earlier()
	factor := pick(s, old.Extent(), old.Size(), 1)
	count := func() int {
		if s.oneIn(64) {
			return ^s.edge(1)
		}
		return s.edge(factor)
	}
	c := datatype.Contents{Old: old, Constructor: pick(s,
		datatype.ByContiguous, datatype.ByVector, datatype.ByHVector, datatype.ByHVector, datatype.ByIndexed, datatype.ByHIndexed,
		datatype.ByIndexedBlock, datatype.ByHIndexedBlock, datatype.ByStruct, datatype.ByStruct,
		datatype.BySubarray, datatype.ByDarray, datatype.ByResized, datatype.ByResized,
	)}
	n := pick(s, 1, 2, 2, 3, 4, 0)
	switch c.Constructor {
	case datatype.ByContiguous:
		c.Count = count()
	case datatype.ByVector, datatype.ByHVector:
		c.Count, c.BlockLen = count(), pick(s, 1, count())
		c.Stride = s.signedEdge(pick(s, factor, c.Count))
	case datatype.ByResized:
		c.LB, c.Extent = s.signedEdge(1), s.signedEdge(1)
	case datatype.ByStruct:
		c.Old = nil
		for range n {
			c.Fields = append(c.Fields, datatype.Field{Count: pick(s, 1, count()), Offset: s.signedEdge(1), Type: earlier()})
		}
	case datatype.BySubarray:
		c.Order = pick(s, datatype.RowMajor, datatype.ColumnMajor)
		for range n {
			size := count()
			subsize := pick(s, size, size/2, min(size, s.intn(3)), count())
			start := pick(s, 0, size-subsize, (size-subsize)/2, size-subsize, count())
			c.Sizes, c.Subsizes, c.Starts = append(c.Sizes, size), append(c.Subsizes, subsize), append(c.Starts, start)
		}
	case datatype.ByDarray:
		c.Order, c.Size = pick(s, datatype.RowMajor, datatype.ColumnMajor), 1
		for range n {
			d := datatype.Dim{Size: count(), Dist: pick(s, datatype.Cyclic, datatype.Block, datatype.Cyclic, datatype.None)}
			d.BlockLen, d.Procs = pick(s, 0, count()), pick(s, 1, 2, 3, count())
			c.Dims, c.Size = append(c.Dims, d), c.Size*d.Procs
		}
		c.Rank = pick(s, 0, c.Size-1, c.Size/2, s.intn(3))
	default:
		for range n {
			c.Displs, c.BlockLens = append(c.Displs, s.signedEdge(factor)), append(c.BlockLens, count())
		}
		if c.Constructor == datatype.ByIndexedBlock || c.Constructor == datatype.ByHIndexedBlock {
			c.BlockLen, c.BlockLens = pick(s, 1, count()), nil
		}
	}
	return c
}

func construct(c *datatype.Contents) (*datatype.Type, error) {
	switch c.Constructor {
	case datatype.ByContiguous:
		return datatype.Contiguous(c.Count, c.Old)
	case datatype.ByVector:
		return datatype.Vector(c.Count, c.BlockLen, c.Stride, c.Old)
	case datatype.ByHVector:
		return datatype.HVector(c.Count, c.BlockLen, c.Stride, c.Old)
	case datatype.ByIndexed:
		return datatype.Indexed(c.BlockLens, c.Displs, c.Old)
	case datatype.ByHIndexed:
		return datatype.HIndexed(c.BlockLens, c.Displs, c.Old)
	case datatype.ByIndexedBlock:
		return datatype.IndexedBlock(c.BlockLen, c.Displs, c.Old)
	case datatype.ByHIndexedBlock:
		return datatype.HIndexedBlock(c.BlockLen, c.Displs, c.Old)
	case datatype.ByStruct:
		return datatype.Struct(c.Fields...)
	case datatype.BySubarray:
		return datatype.Subarray(c.Sizes, c.Subsizes, c.Starts, c.Order, c.Old)
	case datatype.ByDarray:
		return datatype.Darray(c.Size, c.Rank, c.Dims, c.Order, c.Old)
	case datatype.ByResized:
		return datatype.Resized(c.Old, c.LB, c.Extent)
	}
	return datatype.Dup(c.Old)
}

// isValid reports whether the standard allows the call, given integers of any size.
func isValid(c *datatype.Contents) bool {
	counts := slices.Concat([]int{c.Count, c.BlockLen, c.Rank}, c.BlockLens, c.Sizes, c.Subsizes, c.Starts)
	for _, f := range c.Fields {
		counts = append(counts, f.Count)
	}
	valid, procs := true, one
	for i, size := range c.Sizes {
		valid = valid && !numOf(size).less(numOf(c.Starts[i]).add(numOf(c.Subsizes[i])))
	}
	for _, d := range c.Dims {
		if d.Dist == datatype.None {
			d.BlockLen = 0 // ignored
		}
		counts, procs = append(counts, d.Size, d.BlockLen), procs.mul(numOf(d.Procs))
		covers := d.BlockLen == 0 || !numOf(d.BlockLen).mul(numOf(d.Procs)).less(numOf(d.Size))
		valid = valid && d.Procs > 0 && (d.Dist != datatype.None || d.Procs == 1) && (d.Dist != datatype.Block || covers)
	}
	switch c.Constructor {
	case datatype.BySubarray:
		valid = valid && len(c.Sizes) > 0
	case datatype.ByDarray:
		valid = valid && len(c.Dims) > 0 && c.Rank < c.Size && procs.is(numOf(c.Size))
	}
	return valid && slices.Min(counts) >= 0
}
