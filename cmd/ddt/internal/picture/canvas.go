package picture

import (
	"encoding/xml"
	"fmt"
	"strings"
	"unicode/utf8"
)

// A picture has a background of its own, so it can be read on any page, and
// turns dark where the reader prefers that.
const style = `text{font:12px ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace;fill:#1f2328}
.page{fill:#fff;stroke:#d0d7de}.gap{fill:#eef0f3}.rule{stroke:#fff}.note{fill:#59636e}
.title{font-weight:bold}.bound{fill:#cf222e}.marker{stroke:#cf222e;stroke-width:2}.index{fill:#10141a;font-size:11px}
@media (prefers-color-scheme:dark){text{fill:#e6edf3}.page{fill:#0d1117;stroke:#3d444d}.gap{fill:#262c36}
.rule{stroke:#0d1117}.note{fill:#9da7b3}.bound{fill:#ff7b72}.marker{stroke:#ff7b72}}`

// Lengths are in pixels.
const (
	padding    = 16
	charWidth  = 7.25
	lineHeight = 18
)

// A canvas collects the shapes of an SVG picture, which grows to hold them.
type canvas struct {
	body          strings.Builder
	right, bottom float64
}

func (c *canvas) grow(x, y float64) { c.right, c.bottom = max(c.right, x), max(c.bottom, y) }

// rect draws a rectangle with the given attributes, and a tooltip if not empty.
func (c *canvas) rect(x, y, w, h float64, attributes, tooltip string) {
	c.grow(x+w, y+h)
	fmt.Fprintf(&c.body, `<rect x="%.5g" y="%.5g" width="%.5g" height="%.5g" %s`, x, y, w, h, attributes)
	if tooltip == "" {
		c.body.WriteString("/>\n")
		return
	}
	fmt.Fprintf(&c.body, "><title>%s</title></rect>\n", escape(tooltip))
}

// upright draws a vertical line.
func (c *canvas) upright(x, y, h float64, attributes string) {
	fmt.Fprintf(&c.body, "<path d=\"M%.5g %.5gv%.5g\" %s/>\n", x, y, h, attributes)
}

// An anchor is the part of a text that lies at its x.
type anchor int

const (
	atStart anchor = iota
	atMiddle
	atEnd
)

// text draws s with its baseline at y.
func (c *canvas) text(x, y float64, a anchor, class, s string) {
	c.grow(x+textWidth(s)*float64(atEnd-a)/2, y)
	fmt.Fprintf(&c.body, "<text x=\"%.5g\" y=\"%.5g\" text-anchor=\"%s\" class=\"%s\">%s</text>\n",
		x, y, [...]string{"start", "middle", "end"}[a], class, escape(s))
}

// paragraph draws s below all else, broken into lines no wider than a row.
func (c *canvas) paragraph(class, s string) {
	line := ""
	for _, word := range strings.Fields(s) {
		if line != "" && textWidth(line+word) > rowWidth {
			c.text(padding, c.bottom+lineHeight, atStart, class, strings.TrimSpace(line))
			line = ""
		}
		line += word + " "
	}
	c.text(padding, c.bottom+lineHeight, atStart, class, strings.TrimSpace(line))
}

func (c *canvas) document(title string) string {
	w, h := int(c.right+padding), int(c.bottom+padding)
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img">
<title>%s</title>
<style>%s</style>
<rect x="0.5" y="0.5" width="%d" height="%d" rx="6" class="page"/>
%s</svg>
`, w, h, escape(title), style, w-1, h-1, &c.body)
}

func textWidth(s string) float64 { return charWidth * float64(utf8.RuneCountInString(s)) }

// shorten cuts s to at most n characters.
func shorten(s string, n int) string {
	if runes := []rune(s); len(runes) > n {
		return string(runes[:n-3]) + "..."
	}
	return s
}

func escape(s string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(s)) // a Builder does not fail
	return b.String()
}
