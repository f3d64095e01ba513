package main

// This file builds the array files that the tests use.

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// npy returns a .npy file whose data starts at byte 128.
func npy(descr, shape, data string) string {
	return fmt.Sprintf("\x93NUMPY\x01\x00\x76\x00%-117s\n%s", "{'descr': "+descr+", 'fortran_order': False, 'shape': "+shape+", }", data)
}

func inFortranOrder(npy string) string { return strings.Replace(npy, "False", "True ", 1) }

// safetensors returns a file whose data starts at byte 256.
func safetensors(header, data string) string {
	return fmt.Sprintf("\xf8\x00\x00\x00\x00\x00\x00\x00%s%s%s", header, strings.Repeat(" ", 248-len(header)), data)
}

// model has a matrix of 2 × 3 int16 and a vector of 4 uint8.
var model = safetensors(`{"layer.0.weight":{"dtype":"I16","shape":[2,3],"data_offsets":[0,12]},`+
	`"layer.0.bias":{"dtype":"U8","shape":[4],"data_offsets":[12,16]}}`, int16s(binary.LittleEndian, 1, 2, 3, 4, 5, 6)+"abcd")

// npz returns an archive with content twice: as the array "x", and compressed as "packed".
func npz(t *testing.T, content string) string {
	var b strings.Builder
	archive := zip.NewWriter(&b)
	for _, header := range []zip.FileHeader{{Name: "x.npy"}, {Name: "packed.npy", Method: zip.Deflate}} {
		w, err := archive.CreateHeader(&header)
		require.NoError(t, err)
		_, err = io.WriteString(w, content)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return b.String()
}

func int16s(order binary.AppendByteOrder, values ...uint16) string {
	var data []byte
	for _, v := range values {
		data = order.AppendUint16(data, v)
	}
	return string(data)
}

// native returns int16 values in the host's byte order.
func native(values ...uint16) string { return int16s(binary.NativeEndian, values...) }

// hostMark is NumPy's mark for the host's byte order.
var hostMark = map[string]string{"\x01\x00": "<", "\x00\x01": ">"}[native(1)]

// matrixFiles returns a matrix of 2 × 3 int16 as .npy files in both byte orders and both orders.
func matrixFiles(a, b, c, d, e, f uint16) (files []string) {
	for _, order := range []struct {
		descr string
		bytes binary.AppendByteOrder
	}{{"'<i2'", binary.LittleEndian}, {"'>i2'", binary.BigEndian}} {
		files = append(files, npy(order.descr, "(2, 3)", int16s(order.bytes, a, b, c, d, e, f)),
			inFortranOrder(npy(order.descr, "(2, 3)", int16s(order.bytes, a, d, b, e, c, f))))
	}
	return files
}
