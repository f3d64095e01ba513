package segment

import (
	"io"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/access"
)

// Internal is for ddt's own packages. It is no part of the API, and panics if
// other code uses it.
var Internal exporter

type exporter struct{}

// Export returns the functions that packages fileview and fragment need beyond the API.
func (exporter) Export(key *access.NotForPublicUse) export {
	access.Check(key)
	return export{}
}

type export struct{}

// Elements returns a type and a count with the elements of the whole stream of s.
func (export) Elements(s *Segment) (t *datatype.Type, count int, err error) {
	if err := s.check(); err != nil {
		return nil, 0, err
	}
	return s.asType()
}

// Version points to a number that changes whenever target is bound anew. It is nil
// unless target is a segment, converter or accumulator.
func (export) Version(target io.WriterAt) *uint32 {
	if h, ok := target.(holder); ok && h.memory() != nil {
		return &h.memory().version
	}
	return nil
}
