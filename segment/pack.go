package segment

import (
	"fmt"
	"io"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/plan"
)

// Pack packs count copies of t, with displacement 0 at the start of buf, into
// dst, and returns their size. It checks buf as [New] does. If dst is too short
// it reports [ErrTruncated], which here is also an [io.ErrShortBuffer], and
// changes nothing. It leaves the rest of dst alone.
func Pack[E any](dst []byte, buf []E, count int, t *datatype.Type) (int, error) {
	return whole(packing, dst, buf, count, t)
}

// Unpack is the inverse of [Pack], and returns the bytes of src that it used.
// If src is too short it reports [ErrTruncated], which here is also an
// [io.ErrUnexpectedEOF], and changes nothing.
func Unpack[E any](buf []E, count int, t *datatype.Type, src []byte) (int, error) {
	return whole(unpacking, src, buf, count, t)
}

func whole[E any](m plan.Mode, stream []byte, buf []E, count int, t *datatype.Type) (int, error) {
	program := t.Program()
	if program == nil {
		return 0, errNoType
	}
	_, span, err := program.Repeat(count)
	if err != nil || span.Size == 0 {
		return 0, err
	}
	first, err := locate(buf, 0, count, t, span)
	if err != nil {
		return 0, err
	}
	if len(stream) < span.Size {
		return 0, shortStream(m, len(stream), span.Size)
	}
	plan.Of(program, count).Move(m.Sized(span.Size), stream[:span.Size], first, 0)
	return span.Size, nil
}

func shortStream(m plan.Mode, have, need int) error {
	if m == packing {
		return fmt.Errorf("%w: Pack: dst has %d of %d bytes (%w)", ErrTruncated, have, need, io.ErrShortBuffer)
	}
	return fmt.Errorf("%w: Unpack: src has %d of %d bytes (%w)", ErrTruncated, have, need, io.ErrUnexpectedEOF)
}
