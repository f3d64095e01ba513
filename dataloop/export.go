package dataloop

import (
	"github.com/ddt/ddt/internal/access"
	"github.com/ddt/ddt/internal/element"
	"github.com/ddt/ddt/internal/position"
)

// Internal is for ddt's own packages. It is no part of the API, and panics if
// other code uses it.
var Internal exporter

type exporter struct{}

// Export returns the functions that reach inside a [Loop].
func (exporter) Export(key *access.NotForPublicUse) export {
	access.Check(key)
	return export{}
}

type export struct{}

// Tag returns l as the indivisible element e. The optimiser joins neighbouring
// contig loops of the same element, and otherwise leaves a tagged loop whole.
func (export) Tag(e *element.Type, l *Loop) *Loop {
	tagged := *l
	tagged.elem = e
	return &tagged
}

// Element returns the tag of l, or nil. A tagged contig loop holds a whole number
// of elements, and any other tagged loop is one pair with a gap.
func (export) Element(l *Loop) *element.Type { return l.elem }

// End returns the offset just past the last stream byte of l.
func (export) End(l *Loop) int { return l.end }

// List returns the steps of a loop that is neither contig nor a vector. The caller
// must not change them. A block-indexed loop has no positions in starts, and only
// a struct has children.
func (export) List(l *Loop) (offsets []int, starts *position.Starts, children []*Loop) {
	return l.list.offsets, &l.list.starts, l.list.children
}

// NameKernelsBy gives [Loop.Explain] the function that names the kernel of a loop.
// The engine calls it when the program starts.
func (export) NameKernelsBy(name func(*Loop) string) { kernelOf = name }
