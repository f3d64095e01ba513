package nest

// SetSlice makes d count steps of all, from step first on. It returns the offsets on both
// sides from which the steps of d count. It goes field by field, because a copy of a
// whole Dim would wait for the stores that have just filled it.
func (d *Dim) SetSlice(all *Dim, first, count int) (dst, src int) {
	d.Count, d.Dst, d.Src, d.DstList, d.SrcList = count, all.Dst, all.Src, all.DstList, all.SrcList
	if all.DstList != nil {
		d.DstList = entry(all.DstList, first)
	}
	if all.SrcList != nil {
		d.SrcList = entry(all.SrcList, first)
	}
	return first * all.Dst, first * all.Src
}

// Flip exchanges the two sides of d.
func (d *Dim) Flip() { d.Dst, d.Src, d.DstList, d.SrcList = d.Src, d.Dst, d.SrcList, d.DstList }

// Slice is [Dim.SetSlice] by value. It is slower, but lets the lists of d stay on the
// stack, where the compiler moves whatever is stored through a pointer to the heap.
func (d *Dim) Slice(first, count int) (part Dim, dst, src int) {
	part = Dim{Count: count, Dst: d.Dst, Src: d.Src}
	if d.DstList != nil {
		part.DstList = entry(d.DstList, first)
	}
	if d.SrcList != nil {
		part.SrcList = entry(d.SrcList, first)
	}
	return part, first * d.Dst, first * d.Src
}
