package main

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"slices"
)

// A chart shows ratios as bars that grow from 1× on a logarithmic axis, so
// that a loss is as visible as a gain.
type chart struct {
	title  string
	notes  []string
	groups []barGroup
}

// A barGroup is rows that share a geometric mean. A row has a bar for each direction.
type barGroup struct {
	name   string
	rows   []string
	ratios [2][]float64
}

// The chart's measures, in pixels.
const (
	chartWidth = 820
	plotLeft   = 170
	plotRight  = chartWidth - 24
	rowHeight  = 24
	barHeight  = 10
)

// Blue and orange stay apart under every common kind of colour blindness.
var barColors = [2]string{"#1f6fb2", "#e8890c"}

// A canvas is an SVG picture that grows downwards.
type canvas struct {
	bytes.Buffer
	y         float64
	low, high float64 // the ends of the axis, as powers of two
}

func (c *canvas) x(v float64) float64 {
	return plotLeft + (math.Log2(v)-c.low)/(c.high-c.low)*(plotRight-plotLeft)
}

func (c *canvas) text(x, y float64, attributes, s string) {
	fmt.Fprintf(&c.Buffer, "<text x=\"%.1f\" y=\"%.1f\" %s>%s</text>\n", x, y, attributes, html.EscapeString(s))
}

func (c *canvas) rect(x, y, width, height float64, color string) {
	fmt.Fprintf(&c.Buffer, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n", x, y, width, height, color)
}

func (c *canvas) bars(name, weight string, ratios [2]float64) {
	c.text(plotLeft-10, c.y+barHeight+4, `text-anchor="end" `+weight, name)
	for d, v := range ratios {
		if math.IsNaN(v) {
			continue
		}
		from, to, y := c.x(min(1, v)), c.x(max(1, v)), c.y+float64(d*barHeight)
		c.rect(from, y, max(to-from, 1), barHeight-1, barColors[d])
		c.text(to+4, y+barHeight-1.5, `font-size="10" `+weight, ratio(v))
	}
	c.y += rowHeight
}

func (c *canvas) group(g barGroup) {
	c.y += 34
	c.text(16, c.y-6, `font-weight="bold"`, g.name)
	for power := math.Ceil(c.low); power <= c.high; power++ {
		v, color := math.Exp2(power), "#dddddd"
		if power == 0 {
			color = "#555555"
		}
		c.rect(c.x(v)-0.5, c.y, 1, float64((len(g.rows)+1)*rowHeight+4), color)
		c.text(c.x(v), c.y-6, `text-anchor="middle" fill="#555555"`, fmt.Sprintf("%g×", v))
	}
	c.y += 4
	c.bars("geometric mean", `font-weight="bold"`, [2]float64{geomean(g.ratios[pack]), geomean(g.ratios[unpack])})
	for i, name := range g.rows {
		c.bars(name, "", [2]float64{g.ratios[pack][i], g.ratios[unpack][i]})
	}
}

func (ch chart) svg() []byte {
	all := []float64{1, 2}
	for _, g := range ch.groups {
		all = measured(slices.Concat(all, g.ratios[pack], g.ratios[unpack]))
	}
	c := &canvas{y: 28, low: math.Log2(slices.Min(all)) - 0.1, high: math.Log2(slices.Max(all))}
	c.high += (c.high - c.low) / 14 // room for the longest bar's label

	c.text(16, c.y, `font-size="17" font-weight="bold"`, ch.title)
	for _, d := range directions {
		x := float64(chartWidth - 160 + 64*int(d))
		c.rect(x, c.y-10, barHeight, barHeight, barColors[d])
		c.text(x+barHeight+4, c.y-1, "", d.String())
	}
	for _, note := range ch.notes {
		c.y += 18
		c.text(16, c.y, `fill="#555555"`, note)
	}
	for _, g := range ch.groups {
		if len(g.rows) > 0 {
			c.group(g)
		}
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%.0[2]f" viewBox="0 0 %[1]d %.0[2]f" font-family="sans-serif" font-size="12" fill="#222222">
<title>%s</title>
<rect width="100%%" height="100%%" fill="#ffffff"/>
%s</svg>
`, chartWidth, c.y+12, html.EscapeString(ch.title), c.Bytes())
}
