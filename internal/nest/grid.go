package nest

import (
	"unsafe"

	"github.com/ddt/ddt/internal/ptr"
)

// A Dim is one loop: Count steps, with a stride on both sides. On a side that
// has a list of Count byte offsets, step i lies at offset i of that list
// instead, and the stride is 0. The assembly reads it.
type Dim struct {
	Count, Dst, Src  int
	DstList, SrcList *int
}

// At returns where step i lies on both sides.
func (d *Dim) At(i int) (dst, src int) {
	dst, src = i*d.Dst, i*d.Src
	if d.DstList != nil {
		dst = *entry(d.DstList, i)
	}
	if d.SrcList != nil {
		src = *entry(d.SrcList, i)
	}
	return dst, src
}

// Listed reports whether either side has a list.
func (d *Dim) Listed() bool { return d.DstList != nil || d.SrcList != nil }

func entry(list *int, i int) *int {
	return (*int)(ptr.Add(unsafe.Pointer(list), i*int(unsafe.Sizeof(i))))
}

// A Grid is the two loops of one kernel call: rows of items, in that order.
// Both counts are at least 1. The assembly reads it.
type Grid struct{ Items, Rows Dim }
