package datatype_test

import (
	"bytes"
	"io"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/segment"
)

func TestSwappedReversesEachNumber(t *testing.T) {
	const count = 70
	for _, typ := range append(slices.Collect(datatype.AllPredefined()), datatype.Must(datatype.NewBasic("blob", 6, 2))) {
		word := typ.Size()
		switch typ.Kind() {
		case datatype.KindMarker, datatype.KindPair:
			continue
		case datatype.KindX87, datatype.KindX87Complex, datatype.KindDoubleDouble, datatype.KindDoubleDoubleComplex:
			_, err := datatype.Swapped.PackSize(typ, 1)
			require.ErrorIs(t, err, datatype.ErrNotCovered)
			continue
		case datatype.KindOpaque:
			word = 1
		case datatype.KindComplex:
			word /= 2
		}
		data := make([]byte, count*typ.Size())
		for i := range data {
			data[i] = byte(i)
		}
		native, want := bytes.Clone(data), bytes.Clone(data)
		for number := range slices.Chunk(want, word) {
			slices.Reverse(number)
		}
		s, err := segment.New(data, count, typ)
		require.NoError(t, err)
		c, err := s.As(datatype.Swapped)
		require.NoError(t, err)
		got, err := io.ReadAll(c)
		require.NoError(t, err)
		require.Equal(t, want, got, typ)

		clear(data)
		_, err = c.WriteAt(want, 0)
		require.NoError(t, err)
		require.Equal(t, native, data, typ)
	}
}
