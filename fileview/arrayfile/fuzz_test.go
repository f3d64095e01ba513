package arrayfile_test

import (
	"errors"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/fileview/arrayfile"
)

// checkListing requires a clear refusal of content, or arrays that can be read.
func checkListing(t *testing.T, content string) []arrayfile.Array {
	arrays, err := list(content)
	if err != nil {
		require.True(t, errors.Is(err, arrayfile.ErrFormat) || errors.Is(err, arrayfile.ErrCorrupt) || errors.Is(err, arrayfile.ErrUnsupported), err)
		require.False(t, strings.ContainsFunc(err.Error(), unicode.IsControl), "%q", err)
	}
	for _, a := range arrays {
		if a.Err != nil {
			require.ErrorIs(t, a.Err, arrayfile.ErrUnsupported)
			continue
		}
		require.False(t, strings.ContainsFunc(a.DType, unicode.IsControl), "%q", a.DType)
		whole, err := a.View().Type()
		require.NoError(t, err)
		require.LessOrEqual(t, a.Origin+int64(whole.Extent()), int64(len(content)))
		if whole.Size() > 0 {
			cells := cellsOf(t, a, a.View())
			require.NoError(t, a.Read(cells, strings.NewReader(content), a.View()))
		}
	}
	return arrays
}

// A headerWriter keeps the first write, which Create makes at offset 0.
type headerWriter struct{ header string }

func (w *headerWriter) WriteAt(p []byte, offset int64) (int, error) {
	if offset == 0 {
		w.header = string(p)
	}
	return len(p), nil
}

var someData = strings.Repeat("0123456789", 100)

func FuzzNpyHeader(f *testing.F) {
	for _, descr := range []string{"'<f8'", `u">M8[ns]"`, `[(('t', 'a'), '|S2', (2, 1)), ('', '|V3'), ('\xe9', [('c', '>U1')])]`, "'|O'"} {
		f.Add(byte(1), "{'descr': "+descr+", 'fortran_order': True, 'shape': (2L, 3), }\n")
	}
	f.Fuzz(func(t *testing.T, version byte, header string) {
		for _, a := range checkListing(t, npyWithHeader(version%4, header, someData)) {
			var w headerWriter
			_, err := arrayfile.Create(&w, a.Shape, a.Order, a.Element)
			require.NoError(t, err)
			again := only(t, w.header+someData)
			require.Equal(t, a.DType, again.DType)
			require.Equal(t, a.Shape, again.Shape)
			require.Equal(t, a.Order, again.Order)
			require.Equal(t, a.Element.String(), again.Element.String())
		}
	})
}

func FuzzSafetensorsHeader(f *testing.F) {
	f.Add(tensors)
	f.Fuzz(func(t *testing.T, header string) { checkListing(t, safetensors(header, someData)) })
}

func FuzzList(f *testing.F) {
	for _, content := range samples(f) {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) { checkListing(t, content) })
}
