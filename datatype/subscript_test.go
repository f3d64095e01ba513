package datatype

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSubscriptIsTheNotationsView(t *testing.T) {
	whole := Array([]int{60, 5, 4}, ColumnMajor, Float32)
	for text, shape := range map[string][]int{
		"[10:50:2, ::-1, 3]": {20, 5}, "[]": {60, 5, 4}, " [..., -1] ": {60, 5}, "[None, 58:99]": {1, 2, 5, 4}, "[1, 2, 3]": {},
	} {
		v := whole.Subscript(text)
		got, err := v.Type()
		require.NoError(t, err)
		assert.Equal(t, shape, v.Shape())
		assert.Equal(t, Must(Parse("view([60, 5, 4], fortran, "+text+", [], float32)")).String(), got.String())
	}
	for text, want := range map[string]error{"": ErrSyntax, "1:2": ErrSyntax, "[1][2]": ErrSyntax, "[60]": ErrArgument, "[1, 1, 1, 1]": ErrArgument} {
		_, err := whole.Subscript(text).Type()
		assert.ErrorIs(t, err, want, text)
	}
	_, err := View{}.Subscript("[]").Type()
	assert.ErrorIs(t, err, ErrArgument)
}
