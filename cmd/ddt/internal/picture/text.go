package picture

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ddt/ddt/datatype"
)

// A text map leaves room for its labels in a terminal of 80 columns.
const textCols, textLines = 64, 16

// Text returns a map of the data, gaps and bounds of t, with a key. Memory is
// folded into rows of rowBytes, or of a width that suits t if that is 0.
func Text(t *datatype.Type, rowBytes int) string {
	rowBytes = cmp.Or(rowBytes, naturalRow(t))
	g := newGrid(t, rowBytes, textCols, textLines)
	margin := g.labelWidth()
	if 1+margin+2+textCols > 80 {
		g = newGrid(t, rowBytes, textCols/2, textLines)
		margin = g.labelWidth()
	}
	h := newHistogram(t, g, newPalette(t))

	var b strings.Builder
	fmt.Fprintf(&b, "map: %s\n", g.scale())
	for line := range g.lines {
		glyphs := make([]byte, g.cols)
		for col := range glyphs {
			glyphs[col] = h.glyph(line*g.cols + col)
		}
		fmt.Fprintf(&b, " %*d  %s\n", margin, g.lineStart(line), strings.TrimRight(string(glyphs), " "))
		for _, bound := range g.bounds(t) {
			if bound.line == line {
				b.WriteString(bound.pointer(&g, 1+margin+2))
			}
		}
	}
	switch {
	case h.samples > 0:
		fmt.Fprintf(&b, "key: ~ data  ? none found\nestimated from %d sampled bytes: a cell marked ? may hold data\n", h.samples)
	case g.cellBytes == 1 && g.bandRows == 1:
		b.WriteString("key: # data  . gap  * named more than once\n")
	default:
		b.WriteString("key: . no data; data bytes are + fewer than, # as many as, * more than fit\n")
	}
	return b.String()
}

func (h *histogram) glyph(cell int) byte {
	bytes, room := h.cells[cell].bytes, h.room[cell].bytes
	switch {
	case room == 0:
		return ' '
	case h.samples > 0 && bytes == 0:
		return '?'
	case h.samples > 0:
		return '~'
	case bytes == 0:
		return '.'
	case bytes < room:
		return '+'
	case bytes == room:
		return '#'
	}
	return '*'
}

// pointer returns a line that points at the cell that b begins or lies in.
func (b bound) pointer(g *grid, indent int) string {
	col := int(b.x / g.cellBytes)
	if b.x == g.rowBytes {
		col = g.cols
	}
	if label := b.String(); col > len(label) {
		return fmt.Sprintf("%*s ^\n", indent+col-1, label)
	}
	return fmt.Sprintf("%*s^ %v\n", indent+col, "", b)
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
