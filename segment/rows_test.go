package segment_test

import (
	"bytes"
	"errors"
	"io"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/internal/testrig/sweep"
	"github.com/ddt/ddt/segment"
)

// Rows were once reached by differences between addresses, which the collector does
// not follow. So it freed rows that only a segment referred to, in mid-call.
func TestRowsOutliveACallThatIsTheirLastUse(t *testing.T) {
	const rows, width = 64, 4096
	defer debug.SetGCPercent(debug.SetGCPercent(1))
	var wrong atomic.Int64
	var wg sync.WaitGroup
	for id := range byte(8) {
		wg.Add(1)
		go func() {
			defer wg.Done()
			out := make([]byte, rows*width)
			for range 40 {
				all := make([][]byte, rows)
				for i := range all {
					all[i] = bytes.Repeat([]byte{id}, width)
				}
				var s segment.Segment
				err := segment.ResetRows(&s, all, width, datatype.Byte)
				if err != nil || errOf(s.ReadAt(out, 0)) != nil || bytes.Count(out, []byte{id}) != len(out) {
					wrong.Add(1)
				}
			}
		}()
	}
	wg.Wait()
	require.Zero(t, wrong.Load())
}

// Under -race or checkptr, this fails if any operation computes its way from one
// row into another.
func TestRowsThatWereAllocatedApart(t *testing.T) {
	machines := []*machine.Machine{machine.Current()}
	if sweep.Long() {
		machines = machine.Variants()
	}
	for _, m := range machines {
		restore := machine.Force(m)
		for _, shape := range shapes {
			useRows(t, shape.count, shape.notation)
			useRows(t, 1, shape.notation)
		}
		for _, element := range []string{"int16", "float16", "bfloat16", "float32", "complex64", "MPI_COMPLEX4", "MPI_LONG", "MPI_LONG_DOUBLE", "MPI_DOUBLE_INT", "bool"} {
			useRows(t, 1, element)
			useRows(t, 3, "vector(2, 1, 2, "+element+")")
		}
		restore()
	}
}

func useRows(t *testing.T, count int, notation string) {
	const n = 20
	m := newMessage(t, count, notation)
	typ := datatype.Must(datatype.HIndexedBlock(1, []int{m.origin}, m.typ))
	sent, received := make([][]byte, n), make([][]byte, n)
	for i := range sent {
		sent[i], received[i] = slices.Clone(m.mem), make([]byte, len(m.mem))
	}
	src, dst := inRows(t, count, typ, sent...), inRows(t, count, typ, received...)
	require.Equal(t, string(bytes.Repeat(m.stream, n)), streamOf(t, src), notation)

	own, err := segment.NewOp("own", func(*datatype.Type) func(acc, in []byte) { return func(acc, in []byte) { copy(acc, in) } })
	require.NoError(t, err)
	other := func() *segment.Segment {
		return segmentOver(t, make([]byte, src.Size()), n*count, datatype.Must(datatype.Compact(typ)))
	}
	for _, pair := range [][2]*segment.Segment{{dst, src}, {dst, other()}, {other(), src}, {zipped(t, dst, other()), zipped(t, src, src)}} {
		to, from := pair[0], pair[1]
		want := streamOf(t, from)
		require.NoError(t, errOf(segment.Copy(to, from)))
		require.Equal(t, want, streamOf(t, to), notation)
		require.NoError(t, errOf(to.WriteAt([]byte(want[1:]), 1)))
		require.NoError(t, errors.Join(errOf(from.Clone().WriteTo(io.Discard)), errOf(to.Clone().Fill(from.Clone()))))
		require.NoError(t, segment.Reduce(to, from, segment.Replace))
		require.Equal(t, want, streamOf(t, to), notation)

		require.NoError(t, errOf(to.WriteAt(make([]byte, len(want)), 0))) // zeros are in every type's range
		for _, r := range []*datatype.Representation{datatype.External32, cast(t, datatype.Native, "float32", "bfloat16")} {
			c, err := to.As(r)
			require.NoError(t, err)
			require.NoError(t, errOf(c.Write([]byte(streamOf(t, c)))))
		}
		for _, op := range []segment.Op{segment.Sum, segment.Prod, segment.BitXor, segment.MaxLoc, segment.LogicalOr, own} {
			if err := segment.Reduce(to, from, op); !errors.Is(err, segment.ErrUnsuitable) {
				require.NoError(t, err)
			}
		}
	}
}
