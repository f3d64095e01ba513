package arrayfile_test

import (
	"archive/zip"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ddt/ddt/datatype"
	"github.com/ddt/ddt/fileview/arrayfile"
)

func TestNpyHeadersAsProgramsWriteThem(t *testing.T) {
	for version, headers := range map[byte][]string{
		1: {
			"{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }      \n",
			"{'descr':'>i2','fortran_order':True,'shape':(2,3,)}",
			`{"shape": (2L, 3L), u'descr': u">i2", "fortran_order": True}` + "\r\n",
		},
		2: {"{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }\n"},
		3: {"{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }\n"},
	} {
		for _, header := range headers {
			start := npyWithHeader(version, header, "")
			assert.Equal(t, arrayfile.Array{
				Shape: []int{2, 3}, Order: datatype.ColumnMajor, Element: datatype.Int16, DType: "int16", BigEndian: true, Origin: int64(len(start)),
			}, only(t, start+"aabbccddeeff"))
		}
	}
}

func TestDTypes(t *testing.T) {
	for _, c := range []struct{ descr, dtype, element string }{
		{"'|b1'", "bool", "bool"},
		{"'<u1'", "uint8", "uint8"},
		{"'=f2'", "float16", "float16"},
		{"'<c16'", "complex128", "complex128"},
		{"'<M8[25us]'", "M8[25us]", "dup(int64)"},
		{"'>m8'", "m8", "dup(int64)"},
		{"'|S3'", "S3", "contiguous(3, uint8)"},
		{"'>U2'", "U2", "contiguous(2, int32)"},
		{"'|V5'", "V5", "contiguous(5, byte)"},
		{"'f16'", "f16", `basic("f16", 16, 1)`},
		{
			`[(('Title', 'a'), '|u1'), ('', '|V3'), ('it\'s \xe9\n', '>f4', (2L, 1)), ('c', [('d', '>i2')]), ('', '|V2')]`,
			`[(('Title', 'a'), 'u1'), ('', 'V3'), ('it\'s \u00e9\n', 'f4', (2, 1)), ('c', [('d', 'i2')]), ('', 'V2')]`,
			"resized(struct([1, 2, 1], [0, 4, 12], [uint8, float32, resized(struct([1], [0], [int16]), 0, 2)]), 0, 16)",
		},
	} {
		a := only(t, npy(c.descr, "()", strings.Repeat(".", 16)))
		assert.Equal(t, c.dtype, a.DType)
		assert.Equal(t, c.element, a.Element.String())
		assert.Equal(t, strings.Contains(c.descr, ">"), a.BigEndian && strings.ContainsAny(c.descr, "<>"), c.descr)
	}
	const header = "{'descr': [('\xc3\xa9', '|u1')], 'fortran_order': False, 'shape': (0,)}"
	assert.Equal(t, `[('\u00c3\u00a9', 'u1')]`, only(t, npyWithHeader(2, header, "")).DType)
	assert.Equal(t, `[('\u00e9', 'u1')]`, only(t, npyWithHeader(3, header, "")).DType)
}

const tensors = `{"b":{"dtype":"F8_E4M3","shape":[],"data_offsets":[8,9]},"__metadata__":{"format":"pt"},` +
	`"a":{"dtype":"BF16","shape":[2,2],"data_offsets":[0,8]},"none":{"dtype":"F32","shape":[0],"data_offsets":[8,8]},` +
	`"small":{"dtype":"F4","shape":[2],"data_offsets":[9,10]}}  `

func TestSafetensors(t *testing.T) {
	arrays, err := list(safetensors(tensors, "0123456789"))
	require.NoError(t, err)
	require.Len(t, arrays, 4)
	start := int64(8 + len(tensors))
	assert.Equal(t, arrayfile.Array{Name: "a", Shape: []int{2, 2}, Element: datatype.BFloat16, DType: "bfloat16", Origin: start}, arrays[0])
	assert.Equal(t, arrayfile.Array{Name: "none", Shape: []int{0}, Element: datatype.Float32, DType: "float32", Origin: start + 8}, arrays[1])
	assert.Equal(t, `basic("F8_E4M3", 1, 1)`, arrays[2].Element.String())
	assert.ErrorIs(t, arrays[3].Err, arrayfile.ErrUnsupported)

	arrays, err = list(safetensors("{}      ", ""))
	require.NoError(t, err)
	assert.Empty(t, arrays)
}

func TestNpzListsWhatItCannotRead(t *testing.T) {
	good := npy("'|u1'", "(4,)", "abcd")
	content := npz(t, member{"notes.txt", "", zip.Store}, member{"packed.npy", good, zip.Deflate},
		member{"objects.npy", npy("'|O'", "(1,)", ""), zip.Store}, member{"dir/x.npy", good, zip.Store})
	arrays, err := list(content)
	require.NoError(t, err)
	require.Len(t, arrays, 3)
	assert.ErrorContains(t, arrays[0].Read(nil, nil, arrays[0].View()), `array "packed" is compressed`)
	assert.ErrorContains(t, arrays[1].Read(nil, nil, arrays[1].View()), `array "objects" holds Python objects`)

	x, got := arrays[2], make([]uint8, 4)
	f := tempFile(t, content)
	require.NoError(t, x.Read(segmentOf(t, got), f, x.View()))
	assert.Equal(t, "dir/x abcd", x.Name+" "+string(got))
	assert.ErrorIs(t, x.Write(f, x.View(), segmentOf(t, []uint8("ABCD"))), arrayfile.ErrUnsupported)
	assert.Equal(t, content, contents(t, f.Name()))
}

func TestRefusedFiles(t *testing.T) {
	good := npy("'|u1'", "(4,)", "abcd")
	tensor := func(fields string) string { return safetensors(`{"a":{`+fields+`}}`, "abcd") }
	const whole = `{"dtype":"U8","shape":[2],"data_offsets":[0,2]}`
	for cause, files := range map[error]map[string]string{
		arrayfile.ErrFormat: {
			"":                                     "none of",
			"plain text that is long enough":       "none of",
			"\xff\xff\xff\xff\xff\xff\xff\xff{\"a": "none of",
			"PK\x03\x04 and no more":               "damaged zip",
			npz(t, member{"a.txt", "", zip.Store}): "no .npy file",
		},
		arrayfile.ErrUnsupported: {
			npy("'|O'", "(1,)", ""):                         "Python objects",
			npy("[('a', '|O8')]", "(1,)", ""):               "Python objects",
			npy("[('a', '<i2'), ('b', '>U1')]", "(0,)", ""): "mixed byte order",
			npyWithHeader(4, "{}", ""):                      "version 4.0",
			npz(t, member{"a.npy", good, zip.Deflate}):      "compressed",
		},
		arrayfile.ErrCorrupt: {
			"\x93NUMPY\x02\x00\xff\xff\xff\xff":                       "the limit is 1048576",
			npyWithHeader(1, "[1, 2]", ""):                            "not a dict",
			npyWithHeader(1, "{'descr': }", ""):                       "has no value",
			npyWithHeader(1, "{'descr", ""):                           "the rest of a string",
			npyWithHeader(1, "{} {}", ""):                             "expected the end",
			npyWithHeader(1, strings.Repeat("(", 9999), ""):           "nested over",
			npy("'|u1', 'more': 1", "()", "a"):                        "not a dict of just",
			strings.Replace(good, "False", "false", 1):                "fortran_order is false",
			npy("'<f3'", "()", "abc"):                                 "'<f3' is not a dtype",
			npy("[('a',)]", "()", ""):                                 "is not a field",
			npy("[('a', '<f8', (4611686018427387904,))]", "(0,)", ""): "too large",
			npy("'|u1'", "(-1,)", ""):                                 "not a tuple of lengths",
			npy("'|u1'", "(1 2)", ""):                                 `expected "," or ")"`,
			npy("'|u1'", "(4294967296, 4294967296)", ""):              "no file can hold",
			npy("'|u1'", "("+strings.Repeat("1,", 2000)+")", "a"):     "2000 axes",
			npy("'|u1'", "(5,)", "abcd"):                              "has 4 of 5 bytes",

			"\xff\xff\xff\xff\xff\xff\xff\xff" + `{"a":` + whole:     "the limit is 100000000",
			safetensors(`{"a":`+whole, "ab"):                         "not closed",
			safetensors(`{"a":`+whole+"}{}", "ab"):                   "more follows",
			safetensors(`{"a":`+whole+`,"b":`+whole+"}", "ab"):       `"b" overlaps array "a"`,
			tensor(`"shape":[4],"data_offsets":[0,4]`):               "no dtype",
			tensor(`"dtype":"U8","shape":[-4],"data_offsets":[0,4]`): "negative",
			tensor(`"dtype":"U8","shape":[4],"data_offsets":[4,0]`):  "not a start and an end",
			tensor(`"dtype":"U8","shape":"4","data_offsets":[0,4]`):  `entry "a"`,
			tensor(`"dtype":"F32","shape":[4],"data_offsets":[0,4]`): "has 4 bytes, but shape [4] of float32 takes 16",

			npz(t, member{"a.npy", good, zip.Store}, member{"a.npy", good, zip.Store}): `two arrays are named "a"`,
			npz(t, member{"a.npy", "not what its name says", zip.Store}):               "does not start as a .npy",
			npz(t, member{"a.npy", good[:len(good)-1], zip.Store}):                     "has 3 of 4 bytes",
		},
	} {
		for content, want := range files {
			_, err := list(content)
			assert.ErrorIs(t, err, cause, "%.80q", content)
			assert.ErrorContains(t, err, want)
		}
	}
	_, err := arrayfile.List(nil, 0)
	assert.ErrorIs(t, err, datatype.ErrArgument)
}

func samples(t testing.TB) []string {
	good := npy("[('a', '<i2', (2,)), ('', '|V1'), ('b', [('c', '<U1')])]", "(1, 2)", "0123456789abcdefgh")
	return []string{good, safetensors(tensors, "0123456789"), npz(t, member{"a.npy", good, zip.Store})}
}

func TestEveryCutIsCorrupt(t *testing.T) {
	const recognised = 36 // bytes, by which each format is known
	for _, content := range samples(t) {
		for n := range len(content) {
			_, err := list(content[:n])
			if n >= recognised || !errors.Is(err, arrayfile.ErrFormat) {
				require.ErrorIs(t, err, arrayfile.ErrCorrupt, "%q", content[:n])
			}
		}
	}
}

// A failingReader fails one request.
type failingReader struct {
	io.ReaderAt
	before int // the requests that come before it
}

var errDevice = errors.New("device failed")

func (r *failingReader) ReadAt(p []byte, offset int64) (int, error) {
	if r.before--; r.before == -1 {
		return 0, errDevice
	}
	return r.ReaderAt.ReadAt(p, offset)
}

func TestReadersErrorStaysReachable(t *testing.T) {
	for _, content := range samples(t) {
		for request := 0; ; request++ {
			r := &failingReader{strings.NewReader(content), request}
			_, err := arrayfile.List(r, int64(len(content)))
			if r.before >= 0 {
				require.NoError(t, err)
				break
			}
			if err != nil { // archive/zip reads ahead, and may not need what it missed
				require.ErrorIs(t, err, errDevice)
			}
		}
	}
}
