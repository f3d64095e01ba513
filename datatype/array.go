package datatype

import (
	"fmt"
	"iter"
	"slices"

	"github.com/ddt/ddt/internal/checked"
)

// An Order says how the cells of an array lie in memory: which index changes from
// one cell to the next.
//
// [Subarray] and [Darray] list the cells in that same order, so for them Order also
// decides the order of the stream. A view made by [Array] is different: its stream
// always has the last index varying fastest, as in NumPy. The example shows both.
type Order int

// The orders.
const (
	RowMajor    Order = iota // the last index varies fastest, as in Go and C
	ColumnMajor              // the first index varies fastest, as in Fortran
)

var orderWords = []string{RowMajor: "c", ColumnMajor: "fortran"}

// String returns the order's word in the notation.
func (o Order) String() string { return wordOf(orderWords, "Order", int(o)) }

func (o Order) check(op, arg string) error {
	if o != RowMajor && o != ColumnMajor {
		return badArgument(op, "%s is %d, must be RowMajor or ColumnMajor", arg, int(o))
	}
	return nil
}

// fastestFirst yields the dimensions of an array from the one whose index
// varies fastest to the slowest.
func fastestFirst[T any](o Order, dims []T) iter.Seq2[int, T] {
	if o == ColumnMajor {
		return slices.All(dims)
	}
	return slices.Backward(dims)
}

// A Distribution says how [Darray] divides one dimension of an array among
// processes.
type Distribution int

// The distributions.
const (
	Block  Distribution = iota // each process gets one block; by default its length is Size/Procs, rounded up
	Cyclic                     // the processes get blocks in turn until none is left; by default of length 1
	None                       // not distributed: Procs must be 1, and BlockLen is ignored
)

var distributionWords = []string{Block: "block", Cyclic: "cyclic", None: "none"}

// String returns the distribution's word in the notation.
func (d Distribution) String() string { return wordOf(distributionWords, "Distribution", int(d)) }

// wordOf returns the word for value i of the enumeration called name.
func wordOf(words []string, name string, i int) string {
	if i < 0 || i >= len(words) {
		return fmt.Sprintf("%s(%d)", name, i)
	}
	return words[i]
}

// A Dim is one dimension of a distributed array.
type Dim struct {
	Size     int // elements in the whole array
	Dist     Distribution
	BlockLen int // elements in a block, or 0 for the distribution's default
	Procs    int // processes along this dimension of the grid
}

// Subarray returns a box within an array of old, as MPI_Type_create_subarray does.
// In dimension i, the array has sizes[i] indexes, and the box takes subsizes[i] of
// them, beginning at starts[i]. The box may be empty.
//
// The stream lists the cells in the order in which they lie in memory. The result
// has the bounds of the whole array, so bind it to the whole array.
func Subarray(sizes, subsizes, starts []int, order Order, old *Type) (*Type, error) {
	if len(subsizes) != len(sizes) || len(starts) != len(sizes) {
		return nil, badArgument(BySubarray.String(), "%d sizes, %d subsizes and %d starts", len(sizes), len(subsizes), len(starts))
	}
	ints := make([]int, 0, 3*len(sizes))
	ints = append(append(append(ints, sizes...), subsizes...), starts...)
	return build(arguments{by: BySubarray, nums: [3]int{int(order)}, ints: ints, old: old.desc()})
}

// Darray returns the cells that one process owns of a distributed array of old, as
// MPI_Type_create_darray does. There are size processes, and rank is the number of
// this one, from 0. A process may own no cells.
//
// The processes form a grid with dims[i].Procs of them along dimension i, so the
// product of all Procs must be size. Ranks fill that grid in row-major order,
// whatever the order of the array.
//
// The result has the bounds of the whole array. For the same cells in a process's
// own local array, see [Share].
func Darray(size, rank int, dims []Dim, order Order, old *Type) (*Type, error) {
	n := len(dims)
	ints := make([]int, 4*n)
	for i, dim := range dims {
		ints[i], ints[n+i], ints[2*n+i], ints[3*n+i] = dim.Size, int(dim.Dist), dim.BlockLen, dim.Procs
	}
	return build(arguments{by: ByDarray, nums: [3]int{size, rank, int(order)}, ints: ints, old: old.desc()})
}

func (a *arguments) dim(i int) Dim {
	n := a.listLen()
	return Dim{a.ints[i], Distribution(a.ints[n+i]), a.ints[2*n+i], a.ints[3*n+i]}
}

func (a *arguments) order() Order {
	if a.by == ByDarray {
		return Order(a.nums[2])
	}
	return Order(a.nums[0])
}

// An axis is the indexes that a subarray or darray selects of the size in one
// dimension: from start on, blocks of blockLen that lie step apart, and one
// step after the last of them a shorter block of tail.
type axis struct {
	size                                int
	start, blocks, blockLen, step, tail int
}

// usualDims is how many axes fit on the stack.
const usualDims = 4

// axes appends the array's axes to buf, the fastest first. The arguments must
// have passed checkArray.
func (a *arguments) axes(buf []axis) []axis {
	if a.by == BySubarray {
		sizes, subsizes, starts := a.list(0), a.list(1), a.list(2)
		for i := len(sizes) - 1; i >= 0; i-- {
			buf = append(buf, axis{size: sizes[i], start: starts[i], blocks: 1, blockLen: subsizes[i]})
		}
	} else {
		rank := a.nums[1]
		for i := a.listLen() - 1; i >= 0; i-- {
			dim := a.dim(i)
			buf = append(buf, dim.share(rank%dim.Procs))
			rank /= dim.Procs
		}
	}
	if a.order() == ColumnMajor {
		slices.Reverse(buf)
	}
	return buf
}

// evenShare returns the shortest block with which one round covers dim.
func (dim Dim) evenShare() int { return max(dim.Size-1, 0)/dim.Procs + 1 }

// share returns what the process at coord gets. As in the standard, every
// distribution is a cyclic one with a suitable block length.
func (dim Dim) share(coord int) axis {
	blockLen := dim.BlockLen
	switch {
	case dim.Dist == None, dim.Dist == Block && blockLen == 0:
		blockLen = dim.evenShare()
	case blockLen == 0:
		blockLen = 1
	}
	// The products are below Size wherever they are used.
	x := axis{size: dim.Size, start: coord * blockLen, blockLen: blockLen, step: dim.Procs * blockLen}
	whole := dim.Size / blockLen
	if whole > coord {
		x.blocks = (whole-coord-1)/dim.Procs + 1
	}
	if whole%dim.Procs == coord {
		x.tail = dim.Size % blockLen
	}
	if x.blocks == 0 {
		x.blocks, x.blockLen, x.tail = 1, x.tail, 0
	}
	return x
}

func (d *desc) measureArray(m *checked.Math) error {
	if err := d.checkArray(); err != nil {
		return err
	}
	var buf [usualDims]axis
	axes := d.axes(buf[:0])
	d.hasLower, d.hasUpper = false, false
	stride := d.old.extent
	for _, x := range axes {
		// An empty dimension comes first, before the others can overflow.
		if x.blockLen == 0 {
			d.layout = layout{}
		}
		if x.size == 0 {
			stride = 0
		}
	}
	// Every offset lies within the whole array, so only its extent needs a check.
	offset := 0
	for _, x := range axes {
		var tail layout
		if x.tail > 0 {
			tail = d.layout
			tail.repeat(m, x.tail, stride)
			tail.shift(m, x.blocks*x.step*stride)
		}
		d.repeat(m, x.blockLen, stride)
		d.repeat(m, x.blocks, x.step*stride)
		d.append(m, &tail)
		offset += x.start * stride
		stride = m.Mul(stride, x.size)
	}
	d.shift(m, offset)
	d.mark(0, stride)
	return nil
}

func (a *arguments) checkArray() error {
	op := a.by.String()
	if a.listLen() == 0 {
		return badArgument(op, "the array has no dimensions")
	}
	if err := a.order().check(op, "order"); err != nil {
		return err
	}
	if a.by == ByDarray {
		return a.checkDarray()
	}
	subsizes, starts := a.list(1), a.list(2)
	for i, size := range a.list(0) {
		switch {
		case size < 0:
			return negative(op, indexed("sizes", i), size)
		case subsizes[i] < 0:
			return negative(op, indexed("subsizes", i), subsizes[i])
		case starts[i] < 0:
			return negative(op, indexed("starts", i), starts[i])
		case starts[i] > size-subsizes[i]:
			return badArgument(op, "starts[%d] + subsizes[%[1]d] is %d + %d, beyond sizes[%[1]d] = %[4]d", i, starts[i], subsizes[i], size)
		}
	}
	return nil
}

func (a *arguments) checkDarray() error {
	op, size, rank := a.by.String(), a.nums[0], a.nums[1]
	if size < 1 {
		return badArgument(op, "size is %d, must be positive", size)
	}
	if rank < 0 || rank >= size {
		return badArgument(op, "rank is %d, must be from 0 to %d", rank, size-1)
	}
	var m checked.Math
	procs := 1
	for i := range a.listLen() {
		dim := a.dim(i)
		if err := dim.check(op, "dims", i); err != nil {
			return err
		}
		procs = m.Mul(procs, dim.Procs)
	}
	if m.Overflow || procs != size {
		return badArgument(op, "size is %d, which is not the product of the dimensions' Procs", size)
	}
	return nil
}

// check checks dim, which is element i of op's argument list.
func (dim Dim) check(op, list string, i int) error {
	switch {
	case dim.Size < 0:
		return negative(op, indexed(list, i)+".Size", dim.Size)
	case dim.Dist < Block || dim.Dist > None:
		return badArgument(op, "%s[%d].Dist is %d, must be Block, Cyclic or None", list, i, int(dim.Dist))
	case dim.Dist != None && dim.BlockLen < 0:
		return negative(op, indexed(list, i)+".BlockLen", dim.BlockLen)
	case dim.Procs < 1:
		return badArgument(op, "%s[%d].Procs is %d, must be positive", list, i, dim.Procs)
	case dim.Dist == None && dim.Procs != 1:
		return badArgument(op, "%s[%d].Procs is %d, must be 1 where the dimension is not distributed", list, i, dim.Procs)
	case dim.Dist == Block && dim.BlockLen != 0 && dim.BlockLen < dim.evenShare():
		return badArgument(op, "%s[%d].BlockLen is %d, too short for %d blocks to cover %d elements", list, i, dim.BlockLen, dim.Procs, dim.Size)
	}
	return nil
}
