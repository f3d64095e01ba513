// Package sequence lets package fileview ask a segment for its elements, which the
// public API can only compare with those of another segment.
package sequence

import (
	"io"

	"github.com/ddt/ddt/datatype"
)

// OfSegment returns a type and a count with the elements of the whole stream of
// s, which must be a *segment.Segment. Package segment sets it.
var OfSegment func(s io.ReaderAt) (t *datatype.Type, count int, err error)
