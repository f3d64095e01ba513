package datatype

import (
	"fmt"
	"slices"

	"github.com/ddt/ddt/internal/checked"
)

// A View selects cells of a dense array, as subscripts do in NumPy. [Array] returns
// the view of a whole array. [View.Slice], [View.Index], [View.Flip],
// [View.Permute] and [View.Subscript] each return a new view, and leave the old one
// as it is. [View.Type] turns the last view into a type.
//
// Axes and indexes count from 0. A negative one counts from the end, so -1 is the
// last.
//
// The methods return no errors, so that calls can be chained. After a mistake, the
// later calls do nothing, and [View.Type] reports that first mistake.
type View struct {
	old    *desc
	shape  []int // of the whole array, as are order and extent
	order  Order
	extent int
	offset int // of the cell whose indexes in the view are all 0
	axes   []viewAxis
	err    error
}

// A viewAxis has length indexes, stride bytes apart. Every offset that a view
// can reach lies within the whole array, so only the extent can overflow.
type viewAxis struct{ length, stride int }

// Array returns the view of a whole array of old, with shape[i] indexes on axis i.
//
// The order says how the array lies in memory. It does not affect the order of the
// stream, in which the last index always varies fastest. To pack a column-major
// array in the order in which it lies, end the view with Permute(), or use
// [Subarray].
func Array(shape []int, order Order, old *Type) View { return newView("Array", shape, order, old) }

func newView(op string, shape []int, order Order, old *Type) View {
	switch {
	case old.desc() == nil:
		return View{err: noType(op, "old")}
	case len(shape) > maxDepth:
		return View{err: tooDeep(op, len(shape))}
	}
	if err := order.check(op, "order"); err != nil {
		return View{err: err}
	}
	v := View{old: old.d, shape: slices.Clone(shape), order: order, extent: old.d.extent, axes: make([]viewAxis, len(shape))}
	for i, length := range shape {
		if length < 0 {
			return View{err: badArgument(op, "axis %d has length %d, must not be negative", i, length)}
		}
		if length == 0 {
			v.extent = 0 // before the other axes can overflow it
		}
	}
	var m checked.Math
	for i, length := range fastestFirst(order, shape) {
		v.axes[i] = viewAxis{length, v.extent}
		v.extent = m.Mul(v.extent, length)
	}
	if m.Overflow {
		return View{err: fmt.Errorf("%w: %s: the extent of an array of %v", ErrOverflow, op, old)}
	}
	return v
}

// Slice keeps the indexes start, start+step, ... that lie below stop on one axis.
// A negative start or stop counts from the end. The step must be positive; [View.Flip]
// reverses an axis. As in Go, it is a mistake if start lies after stop, or if either
// lies outside the axis.
func (v View) Slice(axis, start, stop, step int) View {
	const op = "Slice"
	if v, axis = v.edit(op, axis); v.err != nil {
		return v
	}
	length := v.axes[axis].length
	first, end := fromEnd(start, length), fromEnd(stop, length)
	switch {
	case first < 0 || first > end || end > length:
		return View{err: badArgument(op, "%d:%d is no range within axis %d, of length %d", start, stop, axis, length)}
	case step < 1:
		return View{err: badArgument(op, "step is %d on axis %d, must be positive; Flip reverses an axis", step, axis)}
	}
	v.narrow(axis, first, end, step)
	return v
}

// Index keeps only index i on one axis, and drops that axis. The axes after it
// move down by one.
func (v View) Index(axis, i int) View {
	const op = "Index"
	if v, axis = v.edit(op, axis); v.err != nil {
		return v
	}
	length := v.axes[axis].length
	if i < -length || i >= length {
		return View{err: badIndex(op, i, axis, length)}
	}
	v.drop(axis, fromEnd(i, length))
	return v
}

func badIndex(op string, i, axis, length int) error {
	return badArgument(op, "index %d lies outside axis %d, of length %d", i, axis, length)
}

// Flip reverses one axis.
func (v View) Flip(axis int) View {
	if v, axis = v.edit("Flip", axis); v.err == nil {
		v.narrow(axis, v.axes[axis].length-1, -1, -1)
	}
	return v
}

// Permute reorders the axes, as NumPy's transpose does: axis i of the result is
// axis axes[i] of v. With no arguments it reverses the order of the axes, which
// transposes a matrix.
func (v View) Permute(axes ...int) View { return v.permute("Permute", axes) }

func (v View) permute(op string, axes []int) View {
	before, n := v.axes, len(v.axes)
	v.axes = slices.Clone(before)
	switch {
	case v.err != nil:
		return v
	case len(axes) == 0:
		slices.Reverse(v.axes)
	case len(axes) != n:
		return View{err: badArgument(op, "the view has %d axes, but the new order names %d", n, len(axes))}
	}
	taken := make([]bool, n)
	for i, axis := range axes {
		if axis < -n || axis >= n {
			return View{err: noAxis(op, axis, n)}
		}
		if axis = fromEnd(axis, n); taken[axis] {
			return View{err: badArgument(op, "axis %d is named twice", axis)}
		}
		v.axes[i], taken[axis] = before[axis], true
	}
	return v
}

func noAxis(op string, axis, axes int) error {
	return badArgument(op, "there is no axis %d in a view with %d", axis, axes)
}

// Shape returns the length of each axis, or nil after a mistake.
func (v View) Shape() []int {
	if v.old == nil {
		return nil
	}
	shape := make([]int, len(v.axes))
	for i, x := range v.axes {
		shape[i] = x.length
	}
	return shape
}

// Type returns the type of the view's cells, or the first mistake that was made in
// building v. In the stream, the last index of the view varies fastest.
//
// The type has the bounds of the whole array, and its displacements count from the
// start of that array. So bind it to the whole array, with a count of 1.
func (v View) Type() (*Type, error) {
	switch {
	case v.err != nil:
		return nil, v.err
	case v.old == nil:
		return nil, badArgument("Type", "the View is zero, and not made by Array")
	case slices.Contains(v.Shape(), 0):
		return v.nothing()
	}
	var c chain
	t := v.old.typ()
	for _, x := range slices.Backward(v.axes) {
		if x.length > 1 {
			t = c.keep(HVector(x.length, 1, x.stride, t))
		}
	}
	t, err := v.finish(&c, t, v.offset)
	return arrayPart{v.shape, v.order, v.old.typ(), v.Shape(), RowMajor}.selecting(t), err
}

// finish ends the chain c: it moves t by offset bytes and gives it the bounds of v.
func (v View) finish(c *chain, t *Type, offset int) (*Type, error) {
	if offset != 0 {
		t = c.keep(HIndexedBlock(1, []int{offset}, t))
	}
	t = c.keep(Resized(t, 0, v.extent))
	return t, c.err
}

// nothing returns a type with no cells and the bounds of v.
func (v View) nothing() (*Type, error) {
	var c chain
	return v.finish(&c, c.keep(Contiguous(0, v.old.typ())), 0)
}

// edit returns a copy of v that the methods below may change, and the number of
// the axis counted from the start.
func (v View) edit(op string, axis int) (View, int) {
	n := len(v.axes)
	if v.err == nil && (axis < -n || axis >= n) {
		return View{err: noAxis(op, axis, n)}, 0
	}
	v.axes = slices.Clone(v.axes)
	return v, fromEnd(axis, n)
}

// narrow keeps the indexes from start on, step apart, that come before stop.
// The step may be negative. Both ends lie within one index of the axis.
func (v *View) narrow(axis, start, stop, step int) {
	x := &v.axes[axis]
	switch {
	case step > 0 && start < stop:
		x.length = (stop-start-1)/step + 1
	case step < 0 && start > stop:
		x.length = (stop-start+1)/step + 1
	default:
		x.length = 0
		return
	}
	v.offset += start * x.stride
	x.stride *= step // wraps only where one index is left, and the stride means nothing
}

// drop removes an axis, at its index i.
func (v *View) drop(axis, i int) {
	v.offset += i * v.axes[axis].stride
	v.axes = slices.Delete(v.axes, axis, axis+1)
}

// A chain keeps the first error of constructors that build on each other, so
// that they can be checked once. The types from then on are nil.
type chain struct{ err error }

func (c *chain) keep(t *Type, err error) *Type {
	if c.err == nil {
		c.err = err
	}
	if c.err != nil {
		return nil
	}
	return t
}
