package datatype

// An arrayPart says of which array a type selects cells. Package arrayfile and the
// command compare it with a file's header.
type arrayPart struct {
	Shape []int
	Order Order
	Old   *Type

	// The stream is an array of shape Cells, in StreamOrder. Cells is nil for a
	// process's share of a distributed array.
	Cells       []int
	StreamOrder Order
}

// selecting records p in the new type t, whose constructors do not show it. The record
// is no part of the notation or the encoding.
func (p arrayPart) selecting(t *Type) *Type {
	if t != nil {
		t.d.extras().part = &p
	}
	return t
}

// partOf returns the arrayPart of a subarray, a darray, a view or a share.
func partOf(t *Type) (_ arrayPart, ok bool) {
	if e := t.d.extra.Load(); e != nil && e.part != nil {
		return *e.part, true
	}
	switch t.d.by {
	case BySubarray:
		c := t.Contents()
		return arrayPart{c.Sizes, c.Order, c.Old, c.Subsizes, c.Order}, true
	case ByDarray:
		c := t.Contents()
		return distributed(c.Dims, c.Order, c.Old), true
	}
	return arrayPart{}, false
}

func distributed(dims []Dim, order Order, old *Type) arrayPart {
	shape := make([]int, len(dims))
	for i, dim := range dims {
		shape[i] = dim.Size
	}
	return arrayPart{Shape: shape, Order: order, Old: old, StreamOrder: order}
}
