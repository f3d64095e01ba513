package segment_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/segment"
)

// A loop that counts in whole chunks would step past the largest int.
func TestCopyOfTheLongestStream(t *testing.T) {
	if math.MaxInt != math.MaxInt32 || testing.Short() {
		t.Skip("takes seconds with 32-bit counts, and years with more")
	}
	over := func(buf []byte, notation string) *segment.Segment {
		typ := parseType(t, notation)
		s, err := segment.New(buf, math.MaxInt/typ.Size(), parseType(t, fmt.Sprintf("resized(%s, 0, 0)", notation)))
		require.NoError(t, err)
		return s
	}
	for name, sides := range map[string][2]string{
		"direct": {"byte", "byte"},
		"staged": {"vector(2, 499, 500, byte)", "vector(2, 503, 504, byte)"},
	} {
		to, from := make([]byte, 1024), make([]byte, 1024)
		dst, src := over(to, sides[0]), over(from, sides[1])
		n, err := segment.Copy(dst, src)
		require.NoError(t, err, name)
		assert.Equal(t, src.Size(), n, name)
	}
}

// A plan takes several copies at a step, so its last step can end beyond the
// largest int. The end of the longest stream must move as a short stream does.
func TestEndOfTheLongestStream(t *testing.T) {
	types := []*datatype.Type{parseType(t, "struct([1, 1], [0, 2], [int8, int16])"), parseType(t, "vector(3, 1, 2, int32)")}
	rng := rand.New(rand.NewPCG(1, 2))
	for len(types) < 100 {
		if typ := fuzz.Generate(randomBytes(rng.IntN(256))); typ.Size() > 0 {
			types = append(types, typ)
		}
	}
	for _, typ := range types {
		typ = datatype.Must(datatype.Resized(typ, 0, 0))
		lo, hi, err := typ.TrueSpan(1)
		require.NoError(t, err)
		for _, opener := range streamOpeners {
			name := opener.name
			memory, short := randomBytes(hi-lo), 1+rng.IntN(1+8192/typ.Size())
			bind := func(count int) (anyStream, []byte, error) {
				buf := slices.Clone(memory)
				s, err := segment.NewAt(buf, -lo, count, typ)
				require.NoError(t, err)
				stream, err := opener.open(s)
				return stream, buf, err
			}
			want, wantMemory, err := bind(short)
			if errors.Is(err, datatype.ErrNotCovered) || errors.Is(err, segment.ErrUnsuitable) {
				continue
			}
			require.NoError(t, err, "%s of %v", name, typ)
			size := int(want.Size())
			got, gotMemory, err := bind(math.MaxInt / max(typ.Size(), size/short))
			require.NoError(t, err, "%s of %v", name, typ)
			tail := got.Size() - want.Size()

			p := randomBytes(size)
			if want, ok := want.(io.ReaderAt); ok {
				q := make([]byte, size)
				wantN, wantErr := want.ReadAt(p, 0)
				n, err := got.(io.ReaderAt).ReadAt(q, tail)
				require.Equal(t, wantErr == nil, err == nil, "%s of %v", name, typ)
				require.Equal(t, p[:wantN], q[:n], "%s of %v", name, typ)
				continue // so many copies in one place can be accumulated into, but not unpacked into
			}
			wantN, wantErr := want.Fill(bytes.NewReader(p))
			require.NoError(t, errOf(got.Seek(tail, io.SeekStart)))
			n, err := got.Fill(bytes.NewReader(p))
			require.Equal(t, wantN, n, "%s of %v", name, typ)
			require.Equal(t, wantErr == nil, err == nil, "%s of %v", name, typ)
			require.Equal(t, wantMemory, gotMemory, "%s of %v", name, typ)
		}
	}
}

// anyStream is what segments, converters and accumulators have in common.
type anyStream interface {
	io.Seeker
	Size() int64
	Fill(io.Reader) (int64, error)
}

var streamOpeners = []struct {
	name string
	open func(*segment.Segment) (anyStream, error)
}{
	{"native", func(s *segment.Segment) (anyStream, error) { return s, nil }},
	{"external32", func(s *segment.Segment) (anyStream, error) { return s.As(datatype.External32) }},
	{"replace", func(s *segment.Segment) (anyStream, error) { return s.Accumulator(segment.Replace) }},
	{"sum", func(s *segment.Segment) (anyStream, error) { return s.Accumulator(segment.Sum) }},
}

// A zip once listed every copy in its rows, which took 2 GiB for 2^28 of them.
func TestZipOfRowsTakesNoMemoryForTheirCopies(t *testing.T) {
	const copies = math.MaxInt / 4
	typ := parseType(t, "resized(byte, 0, 0)")
	var rows segment.Segment
	require.NoError(t, segment.ResetRows(&rows, [][]byte{{1}, {2}}, copies/2, typ))
	column, err := segment.New([]byte{9}, copies/2*2, typ)
	require.NoError(t, err)
	zip, got := zipped(t, column, &rows), make([]byte, 8)
	require.NoError(t, errOf(zip.ReadAt(got, copies/2*2-4)))
	require.Equal(t, []byte{9, 1, 9, 1, 9, 2, 9, 2}, got)
}
