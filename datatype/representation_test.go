package datatype_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
)

// codecOfSize returns a codec that these tests never run.
func codecOfSize(t *datatype.Type, size int) datatype.Codec {
	never := func(_, _ []byte) (int, error) { return 0, assert.AnError }
	return datatype.Codec{Type: t, Size: size, Encode: never, Decode: never}
}

func TestNewRepresentationRefusesBadCodecs(t *testing.T) {
	pair, _ := datatype.Predefined("MPI_2INT")
	for want, codecs := range map[string][]datatype.Codec{
		"codecs[0].Type is a nil or zero Type":  {codecOfSize(nil, 1)},
		"MPI_2INT, must be a basic type":        {codecOfSize(pair, 1)},
		"MPI_LB, must be a basic type":          {codecOfSize(datatype.LB, 1)},
		"dup(int8), must be a basic type":       {codecOfSize(datatype.Must(datatype.Dup(datatype.Int8)), 1)},
		"codecs[0].Size is 0":                   {codecOfSize(datatype.Int8, 0)},
		"codecs[0].Size is 16777217":            {codecOfSize(datatype.Int8, 16<<20+1)},
		"codecs[0] needs both Encode and":       {{Type: datatype.Int8, Size: 1}},
		"codecs[1] is a second codec for int16": {codecOfSize(datatype.Int16, 1), codecOfSize(datatype.Int16, 2)},
	} {
		_, err := datatype.NewRepresentation("mine", datatype.Native, codecs...)
		assert.ErrorIs(t, err, datatype.ErrArgument)
		assert.ErrorContains(t, err, want)
	}
	_, err := datatype.NewRepresentation("", nil)
	assert.ErrorIs(t, err, datatype.ErrArgument)
	for _, r := range []*datatype.Representation{nil, {}} {
		_, err = r.PackSize(datatype.Int8, 1)
		assert.ErrorIs(t, err, datatype.ErrArgument)
	}
}

func TestRepresentationsStack(t *testing.T) {
	first, err := datatype.NewRepresentation("first", datatype.External32, codecOfSize(datatype.Int8, 100), codecOfSize(datatype.Float64, 1000))
	require.NoError(t, err)
	second, err := datatype.NewRepresentation("second", first, codecOfSize(datatype.Int8, 10_000))
	require.NoError(t, err)
	typ := datatype.Must(datatype.Parse("struct([1, 1, 1, 1], [0, 8, 16, 24], [int8, float64, MPI_DOUBLE, MPI_LONG])"))
	for r, want := range map[*datatype.Representation]int{datatype.Native: typ.Size(), datatype.External32: 21, first: 1112, second: 11_012} {
		got, err := r.PackSize(typ, 1)
		require.NoError(t, err)
		assert.Equal(t, want, got, "%v", r)
	}
}

func TestSizeInARepresentationCanOverflow(t *testing.T) {
	r, err := datatype.NewRepresentation("wide", datatype.Native, codecOfSize(datatype.Int8, 4))
	require.NoError(t, err)
	_, err = r.PackSize(datatype.Int8, math.MaxInt/2)
	assert.ErrorIs(t, err, datatype.ErrOverflow)
	mixed := datatype.Must(datatype.Struct(datatype.Field{Count: math.MaxInt / 2, Type: datatype.Int8}, datatype.Field{Count: 1, Type: datatype.Byte}))
	_, err = r.PackSize(mixed, 1)
	assert.ErrorIs(t, err, datatype.ErrOverflow)
}

func TestCastRefusesOtherTypes(t *testing.T) {
	for _, pair := range [][2]string{
		{"float32", "int32"}, {"complex64", "complex128"}, {"MPI_REAL16", "float64"}, {"bool", "int8"},
		{"byte", "uint8"}, {"MPI_2INT", "int32"}, {"dup(int32)", "int16"}, {"MPI_WCHAR", "uint16"},
	} {
		_, err := datatype.Native.Cast(datatype.Must(datatype.Parse(pair[0])), datatype.Must(datatype.Parse(pair[1])))
		assert.ErrorIs(t, err, datatype.ErrArgument)
		assert.ErrorContains(t, err, "from "+pair[0]+" to "+pair[1])
	}
	_, err := datatype.Native.Cast(nil, datatype.Int8)
	assert.ErrorIs(t, err, datatype.ErrArgument)
	_, err = new(datatype.Representation).Cast(datatype.Int8, datatype.Int8)
	assert.ErrorIs(t, err, datatype.ErrArgument)
	bare, err := datatype.NewRepresentation("bare", nil)
	require.NoError(t, err)
	_, err = bare.Cast(datatype.Int16, datatype.Int8)
	assert.ErrorIs(t, err, datatype.ErrNotCovered)
}

func TestMatchInARepresentation(t *testing.T) {
	const long = `basic("MPI_LONG", 8, 8, int)`
	half, err := datatype.Native.Cast(datatype.Float32, datatype.BFloat16)
	require.NoError(t, err)
	custom, err := datatype.NewRepresentation("custom", datatype.Native, codecOfSize(datatype.Float64, 8))
	require.NoError(t, err)
	for _, tc := range []struct {
		r          *datatype.Representation
		sent, recv string
		want       error
		text       string
	}{
		{datatype.Native, long, "int64", nil, ""},
		{datatype.External32, long, "int32", nil, ""},
		{datatype.External32, "struct([2, 1], [0, 8], [int32, " + long + "])", "contiguous(3, int32)", nil, ""},
		{datatype.External32, `basic("MPI_LONG_DOUBLE", 12, 4, x87)`, "MPI_REAL16", nil, ""},
		{datatype.External32, "struct([1, 1], [0, 8], [int64, " + long + "])", "contiguous(2, int64)", datatype.ErrMismatch, "element 1 is sent as"},
		{datatype.External32, "contiguous(2, int32)", long, datatype.ErrTruncated, "8 bytes are sent, and there is room for 4"},
		{datatype.External32, "contiguous(0, int8)", "int8", nil, ""},
		{datatype.External32, "int8", `basic("own", 1, 1)`, datatype.ErrNotCovered, "own"},
		{half, "float32", "bfloat16", nil, ""},
		{half, "float32", "MPI_FLOAT", datatype.ErrMismatch, "sent as float32 but received as MPI_FLOAT"},
		{custom, "float64", "dup(float64)", nil, ""},
		{custom, "float64", "MPI_DOUBLE", datatype.ErrMismatch, "element 0"},
		{nil, "int8", "int8", datatype.ErrArgument, "Representation"},
	} {
		err := tc.r.Match(datatype.Must(datatype.Parse(tc.sent)), 1, datatype.Must(datatype.Parse(tc.recv)), 1)
		if assert.ErrorIs(t, err, tc.want, "%s as %s in %v", tc.sent, tc.recv, tc.r); err != nil {
			assert.ErrorContains(t, err, tc.text)
		}
	}
}
