package picture

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ddt/ddt/datatype"
)

// A text map leaves room for its labels in a terminal of 80 columns.
const textCols, textLines = 64, 16

// Text returns a map of the data, gaps and bounds of t, with a key.
func Text(t *datatype.Type, o Options) string {
	rowBytes := cmp.Or(o.RowBytes, naturalRow(t))
	g := newGrid(t, rowBytes, textCols, textLines)
	margin := g.labelWidth()
	if 1+margin+2+textCols > 80 {
		g = newGrid(t, rowBytes, textCols/2, textLines)
		margin = g.labelWidth()
	}
	h := newHistogram(t, g, newPalette(t))
	overlap, indent := g.cellOf(o.Overlap), 1+margin+2

	var b strings.Builder
	fmt.Fprintf(&b, "map: %s\n", g.scale())
	for line := range g.lines {
		glyphs := make([]byte, g.cols)
		for col := range glyphs {
			glyphs[col] = h.glyph(line*g.cols+col, overlap)
		}
		fmt.Fprintf(&b, " %*d  %s\n", margin, g.lineStart(line), strings.TrimRight(string(glyphs), " "))
		for _, bound := range g.bounds(t) {
			if bound.line == line {
				b.WriteString(pointer(indent, bound.col(&g), bound.String()))
			}
		}
		if overlap >= 0 && overlap/g.cols == line {
			b.WriteString(pointer(indent, overlap%g.cols, fmt.Sprint("overlap at ", *o.Overlap)))
		}
	}
	switch {
	case h.samples > 0:
		fmt.Fprintf(&b, "key: ~ data  ? none found  * overlap\nestimated from %d sampled bytes: a cell marked ? may hold data\n", h.samples)
	case g.cellBytes == 1 && g.bandRows == 1:
		b.WriteString("key: # data  . gap  * named more than once\n")
	default:
		b.WriteString("key: . no data  + fewer data bytes than fit  # as many as fit  * overlap\n")
	}
	return b.String()
}

// glyph returns the character for a cell, given one that is known to overlap.
func (h *histogram) glyph(cell, overlap int) byte {
	bytes, room := h.cells[cell].bytes, h.room[cell].bytes
	switch {
	case room == 0:
		return ' '
	case cell == overlap || h.isOverfull(cell):
		return '*'
	case h.samples > 0 && bytes == 0:
		return '?'
	case h.samples > 0:
		return '~'
	case bytes == 0:
		return '.'
	case bytes < room:
		return '+'
	}
	return '#'
}

// col returns the column of the cell that b begins or lies in.
func (b bound) col(g *grid) int {
	if b.x == g.rowBytes {
		return g.cols
	}
	return int(b.x / g.cellBytes)
}

// pointer returns a line with a label that points at a column.
func pointer(indent, col int, label string) string {
	if col > len(label) {
		return fmt.Sprintf("%*s ^\n", indent+col-1, label)
	}
	return fmt.Sprintf("%*s^ %s\n", indent+col, "", label)
}

func (b bound) String() string { return fmt.Sprintf("%s %d", b.name, b.displacement) }

// labelWidth returns the most characters that a line's displacement takes.
func (g *grid) labelWidth() int {
	return max(len(fmt.Sprint(g.start)), len(fmt.Sprint(g.lineStart(g.lines-1))))
}

// scale says what a cell stands for.
func (g *grid) scale() string {
	text := fmt.Sprintf("rows of %s; a cell is %s", spell(g.rowBytes), spell(g.cellBytes))
	if g.bandRows > 1 {
		text += fmt.Sprintf(" in each of %d rows", g.bandRows)
	}
	return text
}

// spell returns an exact number of bytes, in the largest unit that divides it.
func spell(n uint64) string {
	if n == 1 {
		return "1 byte"
	}
	unit := "bytes"
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"} {
		if n == 0 || n%1024 != 0 {
			break
		}
		n, unit = n/1024, larger
	}
	return fmt.Sprint(n, " ", unit)
}
