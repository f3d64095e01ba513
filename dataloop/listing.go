package dataloop

import (
	"fmt"
	"strings"
)

// A listing is for people, so it leaves out what they would not read.
const (
	maxListedSteps = 12
	maxListedLines = 100
)

// String returns a listing of l, one loop a line, with children indented and
// long lists cut short. A nonzero offset stands after an @:
//
//	vector 64 stride 68640 @16
//	  indexed 3 offsets [0 8 20] sizes [1 10 12]
//	    contig 12
func (l *Loop) String() string { return l.listing(false) }

// Explain is like [Loop.String], and adds the kernel that moves each loop. A program
// that does not import package datatype has no kernels, and gets the plain listing.
func (l *Loop) Explain() string { return l.listing(true) }

// kernelOf is set by export.NameKernelsBy.
var kernelOf func(*Loop) string

func (l *Loop) listing(kernels bool) string {
	if l == nil {
		return "<nil>"
	}
	w := lister{kernels: kernels}
	w.loop(l, 0, l.offset)
	return strings.Join(w.lines, "\n")
}

type lister struct {
	lines   []string
	kernels bool
}

// add adds a line, and reports whether there is room for more.
func (w *lister) add(level int, text string) bool {
	if len(w.lines) == maxListedLines {
		text = "..."
	}
	if len(w.lines) <= maxListedLines {
		w.lines = append(w.lines, strings.Repeat("  ", level)+text)
	}
	return len(w.lines) <= maxListedLines
}

func (w *lister) loop(l *Loop, level, offset int) {
	text := l.heading()
	if offset != 0 {
		text += fmt.Sprintf(" @%d", offset)
	}
	if w.kernels && l.size > 0 && kernelOf != nil {
		if kernel := kernelOf(l); kernel != "" {
			text += "  <" + kernel + ">"
		}
	}
	if !w.add(level, text) {
		return
	}
	if l.child != nil {
		w.loop(l.child, level+1, 0)
		return
	}
	for i := range min(l.count, maxListedSteps) {
		at, _, child := l.Step(i)
		w.loop(child, level+1, at)
	}
	if l.count > maxListedSteps {
		w.add(level+1, "...")
	}
}

func (l *Loop) heading() string {
	text := fmt.Sprintf("%v %d", l.kind, l.count)
	switch l.kind {
	case KindContig:
		text = fmt.Sprintf("%v %d", l.kind, l.size)
	case KindVector:
		text += fmt.Sprintf(" stride %d", l.stride)
	case KindBlockIndexed, KindIndexed:
		var offsets, sizes []string
		for i := range min(l.count, maxListedSteps) {
			at, size, _ := l.Step(i)
			offsets, sizes = append(offsets, fmt.Sprint(at)), append(sizes, fmt.Sprint(size))
		}
		if l.count > maxListedSteps {
			offsets, sizes = append(offsets, "..."), append(sizes, "...")
		}
		text += fmt.Sprint(" offsets ", offsets)
		if l.kind == KindIndexed {
			text += fmt.Sprint(" sizes ", sizes)
		}
	}
	if l.elem != nil {
		text += " of " + l.elem.String()
	}
	return text
}
