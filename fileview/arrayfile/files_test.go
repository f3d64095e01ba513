package arrayfile_test

// This file builds the files that the tests read.

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fileview/arrayfile"
	"github.com/ddt/ddt/segment"
)

func npyWithHeader(version byte, header, data string) string {
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(header)))
	if version == 1 {
		length = length[:2]
	}
	return "\x93NUMPY" + string([]byte{version, 0}) + string(length) + header + data
}

func npy(descr, shape, data string) string {
	return npyWithHeader(1, fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }\n", descr, shape), data)
}

func safetensors(header, data string) string {
	return string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + header + data
}

type member struct {
	name, content string
	method        uint16
}

func npz(t testing.TB, members ...member) string {
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for _, m := range members {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: m.name, Method: m.method})
		require.NoError(t, err)
		_, err = io.WriteString(w, m.content)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return b.String()
}

func list(content string) ([]arrayfile.Array, error) {
	return arrayfile.List(bytes.NewReader([]byte(content)), int64(len(content)))
}

// only returns the one array of a file.
func only(t *testing.T, content string) arrayfile.Array {
	arrays, err := list(content)
	require.NoError(t, err)
	require.Len(t, arrays, 1)
	return arrays[0]
}

func tempFile(t *testing.T, content string) *os.File {
	f, err := os.Create(filepath.Join(t.TempDir(), "file"))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, f.Close()) })
	_, err = f.WriteString(content)
	require.NoError(t, err)
	return f
}

func contents(t *testing.T, name string) string {
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(data)
}

func segmentOf[E any](t *testing.T, values []E) *segment.Segment {
	s, err := segment.New(values, len(values), datatype.Must(datatype.Of[E]()))
	require.NoError(t, err)
	return s
}

// cellsOf returns zeroed memory for the cells of v, which is a part of a.
func cellsOf(t testing.TB, a arrayfile.Array, v datatype.View) *segment.Segment {
	count := 1
	for _, length := range v.Shape() {
		count *= length
	}
	data := make([]byte, count*a.Element.Extent())
	s, err := segment.New(data, count, a.Element)
	require.NoError(t, err)
	return s
}

func encode[E any](t *testing.T, order binary.ByteOrder, values ...E) string {
	data, err := binary.Append(nil, order, values)
	require.NoError(t, err)
	return string(data)
}
