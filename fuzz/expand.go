package fuzz

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/checked"
)

// ErrTooLarge is the error for a map that is too large to write out.
var ErrTooLarge = errors.New("type map too large to expand")

// The limits keep an expansion within some hundreds of MiB, and every sum of
// two displacements within an int of 32 bits.
const (
	maxSteps        = 1 << 23 // entries written and array cells visited, on all levels together
	maxStream       = 1 << 25
	maxDisplacement = 1 << 29
)

// Expand writes out the type map of t. It gives [ErrTooLarge] where t and the
// types it is made of have more than 2^23 entries and array cells together, or
// where one of them has a size beyond 2^25 or a displacement beyond ±2^29.
func Expand(t *datatype.Type) (*Map, error) {
	x := expansion{done: map[*datatype.Type]*Map{}}
	m := x.expand(t)
	if x.err != nil {
		return nil, x.err
	}
	return m, nil
}

// An expansion keeps its first error, and does no more work after it.
type expansion struct {
	checked.Math
	done  map[*datatype.Type]*Map
	steps int
	err   error
}

// spend accounts for n steps, and reports whether they may be taken.
func (x *expansion) spend(n int) bool {
	x.steps = x.Add(x.steps, n)
	if x.err == nil && (x.Overflow || x.steps > maxSteps) {
		x.err = fmt.Errorf("%w: over %d entries, or a displacement that overflows", ErrTooLarge, maxSteps)
	}
	return x.err == nil
}

// finish returns the map of entries, if they are within the limits.
func (x *expansion) finish(entries []Entry) (*Map, error) {
	if !x.spend(0) {
		return nil, x.err
	}
	size := 0
	for _, e := range entries {
		if size += min(e.Type.Size(), maxStream+1); size > maxStream {
			return nil, fmt.Errorf("%w: over %d bytes", ErrTooLarge, maxStream)
		}
		if checked.Abs(e.Offset) > maxDisplacement {
			return nil, fmt.Errorf("%w: displacement %d", ErrTooLarge, e.Offset)
		}
	}
	return newMap(entries), nil
}

func (x *expansion) expand(t *datatype.Type) *Map {
	m := x.done[t]
	if m == nil && x.err == nil {
		m, x.err = x.finish(x.entries(t))
		x.done[t] = m
	}
	if x.err != nil {
		return new(Map)
	}
	return m
}

// block appends count copies of old to out, from displacement offset on.
func (x *expansion) block(out []Entry, count, offset int, old *Map) []Entry {
	n := x.Mul(count, len(old.entries))
	if n == 0 || !x.spend(n) {
		return out
	}
	out = slices.Grow(out, n)
	for i := range count {
		at := x.Add(offset, x.Mul(i, old.Extent()))
		for _, e := range old.entries {
			e.Offset = x.Add(e.Offset, at)
			out = append(out, e)
		}
	}
	return out
}

func (x *expansion) entries(t *datatype.Type) (out []Entry) {
	if t == nil || *t == (datatype.Type{}) {
		x.err = fmt.Errorf("%w: nil or zero type", datatype.ErrArgument)
		return nil
	}
	c := t.Contents()
	switch c.Constructor {
	case datatype.ByName, datatype.ByBasic, datatype.ByValueIndex, datatype.ByF90Real, datatype.ByF90Complex, datatype.ByF90Integer:
		for _, f := range c.Fields {
			out = append(out, Entry{Type: f.Type, Offset: f.Offset, Pair: t})
		}
		if out == nil {
			out = []Entry{{Type: t}}
		}
		return out
	case datatype.ByStruct:
		for _, f := range c.Fields {
			out = x.block(out, f.Count, f.Offset, x.expand(f.Type))
		}
		return out
	}

	old := x.expand(c.Old)
	switch c.Constructor {
	case datatype.ByDup:
		return x.block(nil, 1, 0, old)
	case datatype.ByContiguous:
		return x.block(nil, c.Count, 0, old)
	case datatype.ByVector:
		return x.vector(&c, old.Extent(), old)
	case datatype.ByHVector:
		return x.vector(&c, 1, old)
	case datatype.ByIndexed, datatype.ByIndexedBlock:
		return x.indexed(&c, old.Extent(), old)
	case datatype.ByHIndexed, datatype.ByHIndexedBlock:
		return x.indexed(&c, 1, old)
	case datatype.BySubarray:
		return x.array(c.Sizes, c.Order, old, func(dim, i int) bool {
			return c.Starts[dim] <= i && i-c.Starts[dim] < c.Subsizes[dim]
		})
	case datatype.ByDarray:
		return x.darray(&c, old)
	case datatype.ByResized:
		return remark(x.block(nil, 1, 0, old), c.LB, x.Add(c.LB, c.Extent))
	}
	x.err = fmt.Errorf("%w: constructor %v", errors.ErrUnsupported, c.Constructor)
	return nil
}

// vector lists a vector whose stride counts in units of unit bytes.
func (x *expansion) vector(c *datatype.Contents, unit int, old *Map) (out []Entry) {
	n := x.Mul(c.Count, x.Mul(c.BlockLen, len(old.entries)))
	if n == 0 || n > maxSteps {
		x.spend(n)
		return nil
	}
	out = make([]Entry, 0, max(n, 0))
	for i := 0; i < c.Count && x.spend(0); i++ {
		out = x.block(out, c.BlockLen, x.Mul(x.Mul(i, c.Stride), unit), old)
	}
	return out
}

// indexed lists an index list whose displacements count in units of unit bytes.
func (x *expansion) indexed(c *datatype.Contents, unit int, old *Map) (out []Entry) {
	for i, displ := range c.Displs {
		n := c.BlockLen
		if len(c.BlockLens) > 0 {
			n = c.BlockLens[i]
		}
		out = x.block(out, n, x.Mul(displ, unit), old)
	}
	return out
}

// darray lists the cells that are dealt to c.Rank. Ranks fill the process grid
// in row-major order, whatever the array's own.
func (x *expansion) darray(c *datatype.Contents, old *Map) []Entry {
	sizes, coords := make([]int, len(c.Dims)), make([]int, len(c.Dims))
	rank := c.Rank
	for i, d := range slices.Backward(c.Dims) {
		sizes[i], coords[i] = d.Size, rank%d.Procs
		rank /= d.Procs
	}
	return x.array(sizes, c.Order, old, func(dim, i int) bool { return owner(c.Dims[dim], i) == coords[dim] })
}

// owner returns the grid coordinate of the process that holds index i.
func owner(d datatype.Dim, i int) int {
	switch {
	case d.Dist == datatype.None:
		return 0
	case d.BlockLen > 0:
		return i / d.BlockLen % d.Procs
	case d.Dist == datatype.Cyclic:
		return i % d.Procs
	}
	return i / ((d.Size-1)/d.Procs + 1)
}

// array visits every cell of an array in memory order, and lists those whose
// index is selected in each dimension.
func (x *expansion) array(sizes []int, order datatype.Order, old *Map, selected func(dim, i int) bool) (out []Entry) {
	if slices.Contains(sizes, 0) {
		return remark(nil, 0, 0)
	}
	cells, fastestFirst := 1, slices.Backward(sizes)
	if order == datatype.ColumnMajor {
		fastestFirst = slices.All(sizes)
	}
	for _, size := range sizes {
		cells = x.Mul(cells, size)
	}
	if !x.spend(x.Mul(cells, len(sizes))) {
		return nil
	}
	for cell := range cells {
		rest, inside := cell, true
		for dim, size := range fastestFirst {
			inside = inside && selected(dim, rest%size)
			rest /= size
		}
		if inside {
			out = x.block(out, 1, x.Mul(cell, old.Extent()), old)
		}
	}
	return remark(out, 0, x.Mul(cells, old.Extent()))
}

// remark replaces the markers among entries with one of each kind.
func remark(entries []Entry, lb, ub int) []Entry {
	return append(slices.DeleteFunc(entries, Entry.isMarker),
		Entry{Type: datatype.LB, Offset: lb}, Entry{Type: datatype.UB, Offset: ub})
}
