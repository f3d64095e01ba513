package nest

// Slice returns count steps of d from step first on, and where their offsets
// count from on both sides.
func (d Dim) Slice(first, count int) (_ Dim, dst, src int) {
	d.Count = count
	if d.DstList != nil {
		d.DstList = entry(d.DstList, first)
	} else {
		dst = first * d.Dst
	}
	if d.SrcList != nil {
		d.SrcList = entry(d.SrcList, first)
	} else {
		src = first * d.Src
	}
	return d, dst, src
}

// Flip exchanges the two sides of d.
func (d *Dim) Flip() { d.Dst, d.Src, d.DstList, d.SrcList = d.Src, d.Dst, d.SrcList, d.DstList }
