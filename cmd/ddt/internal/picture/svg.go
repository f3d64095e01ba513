package picture

import (
	"cmp"
	"fmt"
	"math"

	"github.com/ddt/ddt/datatype"
)

// Limits of a drawing that shows each entry. Past them it shows cells instead.
const (
	maxEntries    = 1024
	maxLanes      = 4
	maxRows       = 48
	maxRowEntries = 128 // of the smallest basic type
)

const (
	rowWidth = 704 // pixels
	svgCols  = 128
	svgLines = 32
)

const (
	// overlapStyle has a colour that no basic type has, and suits light and dark.
	overlapStyle = `fill="#e8352e"`
	rim          = 2 // pixels
)

// A drawing is a picture of a type on a grid.
type drawing struct {
	canvas
	grid
	t       *datatype.Type
	palette *palette
	overlap *int // as in Options

	left, top     float64 // of the grid
	perByte       float64 // pixels
	height, pitch float64 // of a line, and from one line to the next
}

// SVG returns a picture of t: where its basic types lie, their order in the
// stream, and its bounds.
func SVG(t *datatype.Type, o Options) string {
	rowBytes := cmp.Or(o.RowBytes, naturalRow(t))
	d := &drawing{t: t, palette: newPalette(t), overlap: o.Overlap}
	d.bottom = padding / 2
	d.paragraph("title", shorten(t.String(), 270))
	d.paragraph("note", fmt.Sprintf("size %d, extent %d, runs %d", t.Size(), t.Extent(), t.NumRuns()))
	if !d.drawEntries(rowBytes) {
		d.drawCells(rowBytes)
	}
	return d.document(t.String())
}

// drawEntries draws each entry as a numbered box, and reports false, having
// drawn nothing, if they would be too many or too small.
func (d *drawing) drawEntries(rowBytes int) bool {
	if d.t.Elements() > maxEntries {
		return false
	}
	entries, lanes := listEntries(d.t)
	unit := 8
	for _, e := range entries {
		unit = min(unit, e.basic.Size())
	}
	d.grid = newGrid(d.t, rowBytes, svgCols, maxRows)
	if rowBytes == 0 {
		// Rows are as short as lets all be drawn, and one row is enough for few entries.
		span := d.hi - d.lo
		rowBytes = unit * int(min(max(16, ceilPow2(ceilDiv(span, uint64(unit*maxRows/2)))), maxRowEntries))
		d.grid = newGrid(d.t, rowBytes, svgCols, maxRows)
		if span > 0 && span <= uint64(32*unit) {
			d.start, d.lo, d.hi, d.rowBytes, d.lines = d.start+int(d.lo), 0, span, span, 1
		}
	}
	if lanes > maxLanes || d.bandRows > 1 || d.rowBytes > uint64(maxRowEntries*unit) {
		return false
	}

	const laneHeight = 24
	d.setScale(min(rowWidth/float64(d.rowBytes), 44/float64(unit)), float64(lanes*laneHeight), 2)
	d.eachRow(d.lo, d.hi, func(x, y, w float64) { d.rect(x, y, w, d.height, `class="gap"`, "") })
	for at := ceilDiv(d.lo+1, uint64(unit)) * uint64(unit); at < d.hi; at += uint64(unit) {
		d.eachRow(at, at+1, func(x, y, _ float64) { d.upright(x, y, d.height, `class="rule"`) })
	}
	// The empty lanes beside entries that overlap must not look like gaps.
	for _, e := range entries {
		if at := d.offset(e.displacement); e.lanes > 1 {
			d.eachRow(at, at+uint64(e.basic.Size()), func(x, y, w float64) { d.rect(x, y, w, d.height, overlapStyle, "") })
		}
	}
	for i, e := range entries {
		at, height := d.offset(e.displacement), d.height/float64(e.lanes)
		fill := hues[d.palette.basics[*e.basic].index()].at(float64(i) / float64(max(len(entries)-1, 1)))
		tooltip := fmt.Sprintf("entry %d: %v at displacement %d, stream offset %d", i, e.basic, e.displacement, e.pos)
		d.eachRow(at, at+uint64(e.basic.Size()), func(x, y, w float64) {
			y += float64(e.lane) * height
			if e.lanes > 1 { // leave a rim of the overlap's colour
				d.rect(x+min(rim, w/4), y+rim, max(w-2*rim, w/2), height-2*rim, fmt.Sprintf(`fill="%s"`, fill), tooltip)
			} else {
				d.rect(x, y, w, height, fmt.Sprintf(`fill="%s" class="rule"`, fill), tooltip)
			}
			if label := fmt.Sprint(i); textWidth(label) <= w {
				d.text(x+w/2, y+height/2+4, atMiddle, "index", label)
			}
		})
	}
	d.drawAxes(uint64(unit))
	d.drawLegend(false)
	note := "Numbers and deepening colour give the order in the stream."
	if lanes > 1 {
		note += " Stacked entries overlap."
	}
	d.paragraph("note", note)
	return true
}

// drawCells draws how much data each cell of a grid holds.
func (d *drawing) drawCells(rowBytes int) {
	d.grid = newGrid(d.t, rowBytes, svgCols, svgLines)
	h := newHistogram(d.t, d.grid, d.palette)
	d.setScale(min(rowWidth/float64(d.rowBytes), 44/float64(d.cellBytes)), 13, 1)

	mixed := false
	for line := range d.lines {
		y := d.top + float64(line)*d.pitch
		// Neighbours that look alike are one rectangle.
		for col, next := 0, 1; col < d.cols; col, next = next, next+1 {
			look := h.look(line*d.cols+col, d.t.Size())
			for next < d.cols && h.look(line*d.cols+next, d.t.Size()) == look {
				next++
			}
			x := d.left + d.perByte*float64(uint64(col)*d.cellBytes)
			w := d.left + d.perByte*float64(min(uint64(next)*d.cellBytes, d.rowBytes)) - x
			if look.inside {
				d.rect(x, y, w, d.height, `class="gap" shape-rendering="crispEdges"`, "")
			}
			if bar := d.height * look.fullness; bar > 0 {
				fill := hues[look.hue].at(look.order)
				d.rect(x, y+d.height-bar, w, bar, fmt.Sprintf(`fill="%s" shape-rendering="crispEdges"`, fill), "")
				mixed = mixed || look.hue == grey
			}
		}
	}
	d.markOverlaps(h)
	d.drawAxes(d.cellBytes)
	d.drawLegend(mixed)
	note := "Colour deepens with the position of a cell's first byte in the stream. "
	if h.samples > 0 {
		note += fmt.Sprintf("Estimated from %d sampled bytes: a cell that looks empty may hold data.", h.samples)
	} else {
		note += "A low bar has fewer data bytes than fit; a full one has as many."
	}
	d.paragraph("note", "Scale: "+d.scale()+".")
	d.paragraph("note", note)
}

// markOverlaps colours the cells that are known to name a byte twice.
func (d *drawing) markOverlaps(h *histogram) {
	known := d.cellOf(d.overlap)
	for cell := range h.cells {
		if cell == known || h.isOverfull(cell) {
			lo := uint64(cell%d.cols) * d.cellBytes
			w := d.perByte * float64(min(d.cellBytes, d.rowBytes-lo))
			d.rect(d.left+d.perByte*float64(lo), d.top+float64(cell/d.cols)*d.pitch, max(w, rim), d.height,
				overlapStyle+` shape-rendering="crispEdges"`, "")
		}
	}
}

// A look is how a cell is drawn.
type look struct {
	inside          bool
	hue             int
	order, fullness float64 // from 0 to 1
}

func (h *histogram) look(cell, streamSize int) look {
	t, room := h.cells[cell], h.room[cell].bytes
	if t.bytes == 0 {
		return look{inside: room > 0}
	}
	l := look{true, t.hues.index(), math.Round(32*float64(t.first)/float64(streamSize)) / 32, 1}
	if h.samples == 0 && t.bytes < room {
		// Nearly empty and nearly full must not look empty and full.
		l.fullness = min(max(math.Round(8*float64(t.bytes)/float64(room)), 2), 6) / 8
	}
	return l
}

// setScale sizes the grid, and puts it below all else, with room for its labels.
func (d *drawing) setScale(perByte, height, spacing float64) {
	d.left, d.top = padding+charWidth*float64(d.labelWidth()+1)+2, d.bottom+2*lineHeight
	d.perByte, d.height, d.pitch = perByte, height, height+spacing
}

// eachRow calls draw with the corner and width of offsets [lo, hi) in each row.
func (d *drawing) eachRow(lo, hi uint64, draw func(x, y, w float64)) {
	for lo < hi {
		x := lo % d.rowBytes
		n := min(hi-lo, d.rowBytes-x)
		draw(d.left+d.perByte*float64(x), d.top+d.pitch*float64(lo/d.rowBytes), d.perByte*float64(n))
		lo += n
	}
}

// drawAxes labels lines and columns, the latter at multiples of unit, and marks
// the bounds.
func (d *drawing) drawAxes(unit uint64) {
	label := func(x uint64) string { return fmt.Sprint("+", x) }
	if d.lines == 1 && d.bandRows == 1 {
		label = func(x uint64) string { return fmt.Sprint(d.start + int(x)) }
	} else {
		for line := range d.lines {
			d.text(d.left-charWidth, d.top+float64(line)*d.pitch+d.height/2+4, atEnd, "note", fmt.Sprint(d.lineStart(line)))
		}
	}
	for unit < d.rowBytes && d.perByte*float64(unit) < max(textWidth(label(0)), textWidth(label(d.rowBytes)))+2*charWidth {
		unit *= 2
	}
	for x := uint64(0); x < d.rowBytes; x += unit {
		d.text(d.left+d.perByte*float64(x), d.top-7, atStart, "note", label(x))
	}
	d.grow(0, d.top+float64(d.lines)*d.pitch)

	for _, b := range d.bounds(d.t) {
		x, y := d.left+d.perByte*float64(b.x), d.top+float64(b.line)*d.pitch
		d.upright(x, y-3, d.height+6, b.stroke())
		// A foot points into the extent, as a bracket's does.
		if b.name == "ub" != (d.t.Extent() < 0) {
			x -= 6
		}
		d.rect(x, y-4, 6, 2, `class="bound"`, "")
		d.rect(x, y+d.height+2, 6, 2, `class="bound"`, "")
	}
}

func (b bound) stroke() string {
	if b.sticky {
		return `class="marker"`
	}
	return `class="marker" stroke-dasharray="3 2"`
}

// drawLegend names the hues, and gives the bounds.
func (d *drawing) drawLegend(mixed bool) {
	x, y := float64(padding), d.bottom+lineHeight+4
	item := func(class, text string) float64 {
		if x > padding && x+textWidth(text) > rowWidth {
			x, y = padding, y+lineHeight
		}
		d.text(x+22, y, atStart, class, text)
		left := x
		x += 22 + textWidth(text) + 18
		return left
	}
	swatch := func(h hue, text string) {
		left := item("", text)
		for i := range 2 {
			d.rect(left+8*float64(i), y-10, 8, 12, fmt.Sprintf(`fill="%s"`, h.at(float64(i))), "")
		}
	}
	for basic, n := range d.t.BasicCounts() {
		i := d.palette.basics[*basic].index()
		if i == grey {
			mixed = true
			break
		}
		swatch(hues[i], fmt.Sprintf("%d × %s", n, shorten(basic.String(), 60)))
	}
	if mixed {
		swatch(hues[grey], "several or other types")
	}
	left := item("", "gap")
	d.rect(left, y-10, 16, 12, `class="gap"`, "")
	if d.overlap != nil {
		left := item("", fmt.Sprint("overlap, as at ", *d.overlap))
		d.rect(left, y-10, 16, 12, overlapStyle, "")
	}
	for _, b := range d.bounds(d.t) {
		text := b.String()
		if b.sticky {
			text += ", sticky"
		}
		left := item("bound", text)
		d.upright(left+14, y-11, 14, b.stroke())
	}
	d.bottom += 4
}
