package segment_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

// A binding is one way to bind a segment, and the stream that results.
type binding struct {
	name, stream string
	bind         func(*segment.Segment) error
}

// bindings returns each way, over memory of its own that holds the six letters.
// The lists in the two variants differ.
func bindings(letters string, variant int) []binding {
	buf, typ := []byte(letters), datatype.Uint8
	first, second := []int{4 + variant, 0, 2}, []uint16{1, 3, uint16(5 - variant)}
	rows, lens := [][]byte{buf[3:], buf[variant:]}, []uint16{2, 2, 1}
	pick := func(indexes ...int) (stream string) {
		for _, i := range indexes {
			stream += letters[i : i+1]
		}
		return stream
	}
	zip := pick(4+variant, 1, 0, 3, 2, 5-variant)
	var a, b, c segment.Segment
	columns := func() error {
		return errors.Join(segment.ResetIndexed(&a, buf, first, typ), segment.ResetIndexed(&b, buf, second, typ))
	}
	return []binding{
		{"plain", letters, func(s *segment.Segment) error { return segment.Reset(s, buf, 0, 6, typ) }},
		{"indexed", pick(first...), func(s *segment.Segment) error { return segment.ResetIndexed(s, buf, first, typ) }},
		{"rows", pick(3, 4, variant, variant+1), func(s *segment.Segment) error { return segment.ResetRows(s, rows, 2, typ) }},
		{"ragged", letters[3:] + letters[variant:], func(s *segment.Segment) error { return segment.ResetRagged(s, rows, typ) }},
		{"blocks", pick(1, 2, 3, 4, 5-variant), func(s *segment.Segment) error { return segment.ResetBlocks(s, buf, second, lens, typ) }},
		{"join of lists", pick(4+variant, 0, 2, 1, 3, 5-variant), func(s *segment.Segment) error {
			return errors.Join(columns(), segment.ResetJoin(s, &a, &b))
		}},
		{"zip of lists", zip, func(s *segment.Segment) error { return errors.Join(columns(), segment.ResetZip(s, &a, &b)) }},
		{"zip of rows and an array", pick(3, 2, 4, 3, variant, 4, variant+1, 5), func(s *segment.Segment) error {
			return errors.Join(segment.ResetRows(&a, rows, 2, typ), segment.Reset(&b, buf, 2, 4, typ), segment.ResetZip(s, &a, &b))
		}},
		{"join of zips", zip + zip, func(s *segment.Segment) error {
			return errors.Join(columns(), segment.ResetZip(&c, &a, &b), segment.ResetJoin(s, &c, &c))
		}},
	}
}

func TestAFailedRebindingChangesNothing(t *testing.T) {
	buf, rows := []byte("uvwxyz"), [][]byte{[]byte("123"), []byte("4"), []byte("56")}
	two, three, strs := text(t, "12"), text(t, "123"), []string{"a"}
	vast := datatype.Must(datatype.HVector(math.MaxInt/2+1, 1, 0, datatype.Byte))
	half := segmentOver(t, buf, 1, vast)
	for _, b := range bindings("abcdef", 0) {
		s := new(segment.Segment)
		require.NoError(t, b.bind(s))
		require.NoError(t, errOf(s.Seek(1, io.SeekStart)))
		refused := func(err, cause error, details string) {
			t.Helper()
			require.ErrorIs(t, err, cause, b.name)
			assert.Regexp(t, "^"+cause.Error()+": ", err.Error())
			assert.ErrorContains(t, err, details)
			rest, err := io.ReadAll(s.Clone())
			require.NoError(t, err)
			assert.Equal(t, b.stream[1:], string(rest), b.name)
		}
		refused(segment.Reset(s, buf, 0, 7, datatype.Byte), segment.ErrBounds, "6 bytes")

		refused(segment.ResetIndexed(s, buf, []int{1, 1, 1, 1, 1, 6}, datatype.Byte), segment.ErrBounds, "indexes[5] = 6")
		refused(segment.ResetIndexed(s, buf, []int{0}, datatype.Int64), segment.ErrBounds, "indexes[0] = 0")
		refused(segment.ResetIndexed(s, []byte(nil), []int{0}, datatype.Byte), segment.ErrBounds, "0 bytes")
		refused(segment.ResetIndexed(s, strs, []int{1}, datatype.Byte), segment.ErrPointers, "string")
		refused(segment.ResetIndexed(s, buf, []int{0, 0}, vast), segment.ErrOverflow, "2 times")
		refused(segment.ResetIndexed(s, buf, []int{0}, nil), segment.ErrArgument, "type")
		refused(segment.ResetIndexed(s, buf, []int{}, new(datatype.Type)), segment.ErrArgument, "type")
		refused(segment.ResetIndexed(nil, buf, []int{0}, datatype.Byte), segment.ErrArgument, "nil segment")

		refused(segment.ResetRows(s, rows, 2, datatype.Byte), segment.ErrBounds, "rows[1]")
		refused(segment.ResetRows(s, [][]byte{buf, buf, nil}, 1, datatype.Byte), segment.ErrBounds, "rows[2]")
		refused(segment.ResetRows(s, rows[:1], 2, parseType(t, "resized(byte, 0, -1)")), segment.ErrBounds, "rows[0]")
		refused(segment.ResetRows(s, [][]string{strs}, 1, datatype.Byte), segment.ErrPointers, "string")
		refused(segment.ResetRows(s, rows, 1, vast), segment.ErrOverflow, "3 times")
		refused(segment.ResetRows(s, rows, -1, datatype.Byte), segment.ErrArgument, "-1")
		refused(segment.ResetRows(s, rows, 1, nil), segment.ErrArgument, "type")
		refused(segment.ResetRows(nil, rows, 1, datatype.Byte), segment.ErrArgument, "nil segment")

		for _, reset := range []func(*segment.Segment, ...*segment.Segment) error{segment.ResetJoin, segment.ResetZip} {
			refused(reset(s, s, nil), segment.ErrArgument, "parts[1] is nil")
			refused(reset(s, half, half), segment.ErrOverflow, "parts[1]")
			refused(reset(nil, two), segment.ErrArgument, "nil segment")
		}
		refused(segment.ResetZip(s, two, two, three), segment.ErrArgument, "parts[2] has 3 copies, and parts[0] has 2")
		refused(segment.ResetZip(s, two, new(segment.Segment)), segment.ErrArgument, "parts[1] has 0 copies")
		refused(segment.ResetZip(s, two, joined(t, two)), segment.ErrArgument, "parts[1] is joined or zipped")
		refused(errOf(segment.Zip(zipped(t, two, two), two)), segment.ErrArgument, "parts[0] is joined or zipped")
	}
}

func TestRebindingAllocatesOnlyOnce(t *testing.T) {
	if !poolsKeep {
		t.Skip("pools drop their buffers")
	}
	for _, b := range bindings("abcdef", 0) {
		var s segment.Segment
		sum := accumulatorOver(t, []uint8{0}, 1, datatype.Uint8, segment.Sum)
		portable := converterOver(t, []uint8{0}, 1, datatype.Uint8, datatype.External32)
		stream := make([]byte, len(b.stream))
		var err error
		// One run to warm up, and one that counts.
		assert.Zero(t, testing.AllocsPerRun(1, func() {
			err = errors.Join(err, b.bind(&s), errOf(s.Read(stream)), errOf(s.WriteAt(stream, 0)), sum.Reset(&s), portable.Reset(&s))
		}), b.name)
		require.NoError(t, err)
		assert.Equal(t, b.stream, string(stream))
	}
}

func TestRebindingLeavesWhatWasMadeBefore(t *testing.T) {
	for i := range bindings("abcdef", 0) {
		for _, next := range bindings("UVWXYZ", 1) {
			b, s := bindings("abcdef", 0)[i], new(segment.Segment)
			name := b.name + ", then " + next.name
			require.NoError(t, errors.Join(b.bind(s), b.bind(s))) // the second reuses memory
			clone, join := s.Clone(), joined(t, s)
			portable, err1 := s.As(datatype.External32)
			xor, err2 := s.Accumulator(segment.BitXor)
			pieces, err3 := s.Slices(0, s.Size())
			stretches, err4 := s.Stretches(0, s.Size())
			require.NoError(t, errors.Join(err1, err2, err3, err4))

			require.NoError(t, errors.Join(next.bind(s), next.bind(s)))
			assert.Equal(t, b.stream, streamOf(t, clone), name)
			assert.Equal(t, b.stream, streamOf(t, join), name)
			assert.Equal(t, b.stream, streamOf(t, portable), name)
			assert.Equal(t, b.stream, string(bytes.Join(slices.Collect(pieces), nil)), name)
			var stretched []byte
			for _, memory := range stretches {
				stretched = append(stretched, memory...)
			}
			assert.Equal(t, b.stream, string(stretched), name)

			// Only the first byte changes case, wherever the stream names it.
			flip := make([]byte, len(b.stream))
			flip[0] = 'a' - 'A'
			require.NoError(t, errOf(xor.Write(flip)))
			want := bytes.ReplaceAll([]byte(b.stream), []byte{b.stream[0]}, []byte{b.stream[0] ^ flip[0]})
			assert.Equal(t, string(want), streamOf(t, clone), name)
			assert.Equal(t, next.stream, streamOf(t, s), name)
		}
	}
}
