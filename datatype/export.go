package datatype

import (
	"iter"

	"github.com/ddt/ddt/internal/access"
	"github.com/ddt/ddt/internal/compiled"
	"github.com/ddt/ddt/internal/element"
)

// Internal is for ddt's own packages. It is no part of the API, and panics if
// other code uses it.
var Internal exporter

type exporter struct{}

// Export returns the functions that lead from a [Type] to its compiled form, and back.
func (exporter) Export(key *access.NotForPublicUse) export {
	access.Check(key)
	return export{}
}

type export struct{}

// Compiled commits t and returns its compiled form, or nil for a nil or zero Type.
func (export) Compiled(t *Type) *compiled.Type { return t.compiledOr((*desc).commit) }

// TypeOf returns a type that compiles to c.
func (export) TypeOf(c *compiled.Type) *Type { return c.Description.(*desc).typ() }

// ElementType returns the basic type or pair that e stands for.
func (export) ElementType(e *element.Type) *Type { return e.Description.(*desc).typ() }

// Representation returns r in the form that a compiled type takes.
func (export) Representation(r *Representation) compiled.Representation { return (*compilable)(r) }

// PartOf returns the array of which t selects cells, if t was made by [Subarray],
// [Darray], [View.Type] or [Share.Types]. The caller must not change its slices.
func (export) PartOf(t *Type) (_ arrayPart, ok bool) { return partOf(t) }

// Cut yields the elements in stream bytes [from, to) of any number of copies of c, as
// types with their numbers of copies. Both positions lie between basic elements.
func (export) Cut(c *compiled.Type, from, to int) iter.Seq2[*Type, int] {
	return func(yield func(*Type, int) bool) {
		c.Description.(*desc).unit.cut(from, to, func(unit *desc, n int) bool { return yield(unit.typ(), n) })
	}
}

// CountBasics yields each basic type of c, with its number of elements in stream bytes
// [from, to) of any number of copies.
func (export) CountBasics(c *compiled.Type, from, to int) iter.Seq2[*element.Type, int] {
	return func(yield func(*element.Type, int) bool) {
		c.Description.(*desc).unit.countBasics(from, to, func(basic *desc, n int) bool { return yield(basic.asElement(), n) })
	}
}
