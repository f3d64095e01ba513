package segment

import (
	"io"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/sequence"
)

func init() {
	sequence.OfSegment = func(s io.ReaderAt) (*datatype.Type, int, error) { return s.(*Segment).asType() }
}
