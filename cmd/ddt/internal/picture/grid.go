// Package picture draws the layout of a datatype, as text and as SVG, in a time
// that does not depend on the size of the data.
package picture

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/ddt/ddt/datatype"
)

// Options say how to draw a type.
type Options struct {
	RowBytes int  // the width that memory is folded to, or 0 for one that suits the type
	Overlap  *int // the displacement of a byte to point out as named twice, or nil
}

// A grid folds memory into rows and divides those into cells. Where rows are too
// many to draw, one line of cells stands for a band of several rows.
//
// Offsets count from start. They are unsigned because data and bounds together
// can span more than an int.
type grid struct {
	start       int    // the displacement where the first row begins
	lo, hi      uint64 // the offsets between which all data and bounds lie
	rowBytes    uint64
	cellBytes   uint64 // of one row
	bandRows    uint64
	cols, lines int
}

// newGrid returns a grid over t of at most the given columns and lines. A
// rowBytes of 0 gives rows that each fill one line.
func newGrid(t *datatype.Type, rowBytes, cols, lines int) grid {
	lo, hi := min(t.LB(), t.UB()), max(t.LB(), t.UB())
	if t.Size() > 0 {
		lo, hi = min(lo, t.TrueLB()), max(hi, t.TrueLB()+t.TrueExtent())
	}
	span := uint64(hi) - uint64(lo)

	g := grid{start: lo, rowBytes: uint64(rowBytes)}
	if rowBytes == 0 {
		g.rowBytes = uint64(cols) * ceilPow2(ceilDiv(span, uint64(cols*lines)))
	} else if rest := mod(lo, rowBytes); lo >= math.MinInt+rest {
		g.start -= rest // an array's rows begin at displacement 0
	}
	g.lo, g.hi = g.offset(lo), g.offset(hi)
	g.cellBytes = ceilPow2(ceilDiv(g.rowBytes, uint64(cols)))
	rows := ceilDiv(g.hi, g.rowBytes)
	g.bandRows = ceilPow2(ceilDiv(rows, uint64(lines)))
	g.cols, g.lines = int(ceilDiv(g.rowBytes, g.cellBytes)), int(ceilDiv(rows, g.bandRows))
	return g
}

func (g *grid) offset(displacement int) uint64 { return uint64(displacement) - uint64(g.start) }

func (g *grid) bandBytes() uint64 { return g.rowBytes * g.bandRows }

// lineStart returns the displacement where a line begins.
func (g *grid) lineStart(line int) int { return g.start + int(uint64(line)*g.bandBytes()) }

// cell returns the index of the cell that holds an offset, and how many bytes
// from there on lie in the same cell and row.
func (g *grid) cell(offset uint64) (index int, room uint64) {
	x := offset % g.rowBytes
	index = int(offset/g.bandBytes())*g.cols + int(x/g.cellBytes)
	return index, min(g.cellBytes-x%g.cellBytes, g.rowBytes-x)
}

// cellOf returns the index of the cell that holds a displacement, or -1 for nil.
func (g *grid) cellOf(displacement *int) int {
	if displacement == nil {
		return -1
	}
	index, _ := g.cell(g.offset(*displacement))
	return index
}

// A bound is lb or ub, at x bytes into the rows of a line.
type bound struct {
	name         string
	displacement int
	sticky       bool
	line         int
	x            uint64
}

// bounds places the bounds of t. The higher one goes at the end of a row rather
// than at the start of the next.
func (g *grid) bounds(t *datatype.Type) [2]bound {
	both := [2]bound{
		{name: "lb", displacement: t.LB(), sticky: t.StickyLB()},
		{name: "ub", displacement: t.UB(), sticky: t.StickyUB()},
	}
	for i := range both {
		b := &both[i]
		offset := g.offset(b.displacement)
		if offset > 0 && (offset == g.hi || b.displacement > both[1-i].displacement) {
			offset, b.x = offset-1, 1
		}
		b.line, b.x = int(offset/g.bandBytes()), b.x+offset%g.rowBytes
	}
	return both
}

// naturalRow returns the bytes in a row of the array that t is cut from, or 0 if
// it suggests none. That is the row of a subarray or darray, or the stride of a
// vector with gaps, under whatever only repeats, moves or resizes it.
func naturalRow(t *datatype.Type) int {
	for t.Size() > 0 {
		c := t.Contents()
		if row := cmp.Or(arrayRow(c), vectorRow(c)); row > 0 {
			return row
		}
		if t = c.Old; len(c.Fields) == 1 {
			t = c.Fields[0].Type
		}
	}
	return 0
}

// arrayRow is naturalRow for a subarray or darray of two or more dimensions.
func arrayRow(c datatype.Contents) int {
	sizes := c.Sizes
	for _, d := range c.Dims {
		sizes = append(sizes, d.Size)
	}
	switch {
	case len(sizes) < 2 || c.Old.Extent() <= 0:
		return 0
	case c.Order == datatype.ColumnMajor:
		return sizes[0] * c.Old.Extent()
	}
	return sizes[len(sizes)-1] * c.Old.Extent()
}

// vectorRow is naturalRow for a vector whose blocks lie apart.
func vectorRow(c datatype.Contents) int {
	stride := c.Stride
	if c.Constructor == datatype.ByVector {
		stride *= c.Old.Extent()
	}
	stride = max(stride, -stride)
	if lo, hi, err := c.Old.TrueSpan(c.BlockLen); err != nil || c.Count < 2 || stride <= hi-lo {
		return 0
	}
	return stride
}

// ceilDiv returns a/b rounded up, and at least 1.
func ceilDiv(a, b uint64) uint64 { return (max(a, 1)-1)/b + 1 }

func ceilPow2(n uint64) uint64 { return 1 << bits.Len64(n-1) }

// mod returns a modulo b in [0, b).
func mod(a, b int) int {
	if a %= b; a < 0 {
		a += b
	}
	return a
}
