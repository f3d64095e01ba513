package fuzz

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/internal/machine"
	"github.com/ddt/ddt/segment"
)

// The model's rows all lie in one array. These are allocated apart, so that their
// offsets lead from one allocation into another, which the pointer checks of -race
// and checkptr must let through on every path. A join of the rows is their model.
func TestRowsThatLieApartAreLikeTheirJoin(t *testing.T) {
	machines, i := machine.Variants(), 0
	for input := range inputs(600) {
		restore := machine.Force(machines[i%len(machines)])
		choose, typ := &source{input[400:]}, Generate(input[:300])
		typ = datatype.Must(datatype.Resized(movedBy(typ, -typ.TrueLB()), 0, typ.TrueExtent()))
		count := pick(choose, 1, 1, 2, 5)
		rows := min(pick(choose, 2, 7, 40), 2+(64<<10)/(count*max(typ.Extent(), typ.Size())+1))
		explained(t, func() string { return notationOf(typ) }, func() {
			at := choose.intn(rows*count*typ.Size() + 1)
			require.Equal(t, useRows(t, joinOfRows, rows, count, typ, at), useRows(t, segment.ResetRows[byte], rows, count, typ, at))
		})
		restore()
		i++
	}
}

func joinOfRows(s *segment.Segment, rows [][]byte, count int, typ *datatype.Type) error {
	parts := make([]*segment.Segment, len(rows))
	for i, row := range rows {
		parts[i] = new(segment.Segment)
		if err := segment.Reset(parts[i], row, 0, count, typ); err != nil {
			return err
		}
	}
	return segment.ResetJoin(s, parts...)
}

// useRows binds new rows, and returns what every kind of operation makes of them.
func useRows(t *testing.T, bind func(*segment.Segment, [][]byte, int, *datatype.Type) error, n, count int, typ *datatype.Type, cut int) (results [][]byte) {
	var sides [2]segment.Segment
	for k := range sides {
		rows := make([][]byte, n)
		for i := range rows {
			rows[i] = noiseAt(977*i+k, count*typ.Extent())
		}
		require.NoError(t, bind(&sides[k], rows, count, typ))
	}
	dst, src := &sides[0], &sides[1]
	all := func(r io.WriterTo) {
		var b bytes.Buffer
		if _, err := r.WriteTo(&b); err != nil { // noise need not fit a representation
			require.ErrorAs(t, err, new(*segment.ConversionError))
		}
		results = append(results, b.Bytes())
	}
	all(src.Clone())
	if c, err := src.As(datatype.External32); err == nil {
		all(c)
	}
	if segment.Reduce(dst, src, segment.Sum) == nil || segment.Reduce(dst, src, userOp) == nil {
		all(dst.Clone())
	}
	if _, overlaps, err := typ.Overlap(1); overlaps || err != nil {
		return results // it cannot be unpacked into
	}
	tail := noiseAt(5, int(dst.Size())-cut)
	_, errWrite := dst.WriteAt(tail, int64(cut))
	_, errRead := src.ReadAt(tail, int64(cut))
	require.NoError(t, errors.Join(errWrite, errRead))
	all(dst.Clone())
	_, err := segment.Copy(dst, src)
	require.NoError(t, err)
	all(dst)
	return append(results, tail)
}
