package ddt_test

import (
	"io"
	"math"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/dataloop"
	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fuzz"
	"github.com/ddt/ddt/segment"
)

func errorOf[T any](_ T, err error) error { return err }

func TestErrorsHaveOneShape(t *testing.T) {
	bytes := func(n int) *segment.Segment {
		s, err := segment.New(make([]byte, n), n, datatype.Byte)
		require.NoError(t, err)
		return s
	}
	long, err := segment.New([]int64{1 << 40}, 1, datatype.Must(datatype.Parse(`basic("MPI_LONG", 8, 8, int)`)))
	require.NoError(t, err)
	converter, err := long.As(datatype.External32)
	require.NoError(t, err)

	inManual := []error{errorOf(datatype.Vector(-1, 1, 1, datatype.Byte)), errorOf(segment.Copy(bytes(4), bytes(8))), errorOf(datatype.Parse("dup()"))}
	for _, err := range inManual {
		assert.Contains(t, filesEnding(t, ".md")["docs/promises.md"], "\n"+err.Error()+"\n")
	}
	for cause, errs := range map[error][]error{
		datatype.ErrArgument: {
			inManual[0], errorOf(dataloop.Contig(-1)), errorOf(fuzz.Expand(nil)), errorOf(bytes(1).Seek(0, 7)),
			errorOf(segment.New([]byte{}, -1, datatype.Byte)), errorOf(segment.Join(nil)),
		},
		datatype.ErrOverflow:    {errorOf(datatype.Int16.PackSize(math.MaxInt)), errorOf(segment.New([]byte{}, math.MaxInt, datatype.Int16))},
		datatype.ErrTruncated:   {inManual[1], errorOf(segment.Pack(nil, []int32{1}, 1, datatype.Int32)), datatype.Match(datatype.Byte, 2, datatype.Byte, 1)},
		datatype.ErrSyntax:      {inManual[2]},
		datatype.ErrCorrupt:     {errorOf(datatype.Unmarshal(nil))},
		datatype.ErrMismatch:    {segment.Match(bytes(1), long)},
		datatype.ErrRange:       {errorOf(converter.WriteTo(io.Discard))},
		segment.ErrBounds:       {errorOf(segment.New([]byte{}, 2, datatype.Byte))},
		segment.ErrPointers:     {errorOf(segment.New([]string{""}, 1, datatype.Byte))},
		segment.ErrUnsuitable:   {errorOf(bytes(1).Accumulator(segment.MaxLoc))},
		segment.ErrSplitElement: {errorOf(converter.WriteAt([]byte{1}, 1))},
	} {
		for _, err := range errs {
			require.ErrorIs(t, err, cause)
			assert.Regexp(t, `^((line|element) \d[^:]*: )?`+regexp.QuoteMeta(cause.Error())+": .", err.Error())
		}
	}
}
